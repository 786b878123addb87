"""OpenAI's conversations: items that each response reads, and then adds to."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Struct, field, json
from msgspec.structs import replace

from ..core import limits
from ..core.budget import Budget, spend
from ..core.credentials import masked
from ..core.errors import MockGPTError, missing_field
from ..core.jsontext import Json, dumps, parse_body
from ..core.reading import Object
from ..core.request import ModelRequest
from ..engine.state.collection import StoredResponse
from ..engine.state.conversations import History
from ..pipeline.checks import remember_own_id
from ..pipeline.inputs import read_request
from ..providers.readers.openai import read_items
from ..providers.readers.resources.openai import NewConversation, NewItems, NewMetadata
from ..providers.rendering.stored import as_item, input_items, item_stem
from ..providers.specs.fields import Operation
from .kind import Handler, Kind, cursor_of, page_for
from .resource import Resource
from .shelf import Shelf, not_found
from .visit import View, Visit


class Item(Struct, frozen=True, array_like=True, gc=False):
    id: str
    text: str = ""
    """Its JSON. A deleted one has none, and stays until the next is added, to be paged from."""


class Conversation(Resource, frozen=True, kw_only=True):
    kind = "conversation"
    metadata: dict[str, str] = field(default_factory=dict)
    items: tuple[Item, ...] = ()

    @property
    def live_items(self) -> list[Item]:
        return [item for item in self.items if item.text]

    def having(self, added: Sequence[Item]) -> "Conversation":
        """An item that it has already, by its id, is not added twice."""
        items = tuple({item.id: item for item in (*self.live_items, *added)}.values())
        _check_size(len(items), sum(len(item.text) for item in items))
        return replace(self, items=items)

    def without(self, ids: set[str]) -> "Conversation":
        items = (Item(item.id) if item.id in ids else item for item in self.items)
        return replace(self, items=tuple(items))


def _check_size(items: int, size: int) -> None:
    if items > limits.CONVERSATION_ITEMS or size > limits.CONVERSATION_BYTES:
        most = (
            f"{limits.CONVERSATION_ITEMS:,} items and {limits.CONVERSATION_BYTES // limits.MIB} MiB"
        )
        message = f"A conversation may have {most}. Delete some of its items, or start another."
        raise MockGPTError("MOCK_LIMIT", message, 400)


async def create(visit: Visit) -> View:
    sent = visit.sent(NewConversation)
    items = await _accepted(visit, sent.items or [])
    empty = Conversation(id=visit.new_id(), created_at=visit.now, metadata=sent.metadata or {})
    await visit.shelf.add(conversation := empty.having(items))
    return View(conversation)


async def update(visit: Visit) -> View:
    conversation = await visit.shelf.get(Conversation, visit.id)
    change = partial(replace, metadata=visit.sent(NewMetadata).metadata or {})
    return View(await visit.shelf.change(conversation, change))


async def add_items(visit: Visit) -> View:
    conversation = await visit.shelf.get(Conversation, visit.parent)
    items = await _accepted(visit, visit.sent(NewItems).items)
    await visit.shelf.change(conversation, lambda latest: latest.having(items))
    return View(page=await visit.given.budget.run(_decoded, items))


async def list_items(visit: Visit) -> View:
    conversation, cursor = await visit.shelf.get(Conversation, visit.parent), cursor_of(visit)
    items = {item.id: item for item in conversation.items if item.text or item.id == cursor}
    page = page_for(visit, list(items))
    shown = await visit.given.budget.run(_decoded, [items[name] for name in page.names])
    return View(page=shown, has_more=page.has_more)


async def get_item(visit: Visit) -> View:
    _, item = await _item_asked_for(visit)
    return View(*await visit.given.budget.run(_decoded, [item]))


async def delete_item(visit: Visit) -> View:
    conversation, item = await _item_asked_for(visit)
    changed = await visit.shelf.change(conversation, lambda latest: latest.without({item.id}))
    return View(changed, form="deleted")


async def _item_asked_for(visit: Visit) -> tuple[Conversation, Item]:
    conversation = await visit.shelf.get(Conversation, visit.parent)
    for item in conversation.live_items:
        if item.id == visit.id:
            return conversation, item
    raise not_found("item", visit.id, visit.parent)


async def _accepted(visit: Visit, given: list[Object]) -> list[Item]:
    """The items that a client wants to add, checked and with ids."""
    items = await visit.given.budget.run(_checked_items, given, visit.new_id("stem"))
    for item, sent in zip(items, given, strict=True):
        if sent.get("type") == "reasoning":
            # The Agents SDK later sends this back by itself, which a check would object to.
            await remember_own_id(visit.call, "last_reasoning", item.id)
    return items


def _checked_items(given: list[Object], stem: str) -> list[Item]:
    """They must be fit to be a later response's input."""
    read_items(given, partial=True, within="items")
    for number, item in enumerate(given):
        if "role" in item and item.get("content") is None:
            raise missing_field(f"items[{number}].content")
    return _items(masked(given, "input"), stem)


def _items(given: Sequence[Object], stem: str) -> list[Item]:
    spend("its messages", 10 * len(given))
    whole = [as_item(item, stem, number) for number, item in enumerate(given)]
    return [Item(str(item["id"]), dumps(item)) for item in whole]


def _decoded(items: Sequence[Item]) -> Json:
    return parse_body(f"[{','.join(item.text for item in items)}]")


async def with_conversation(visit: Visit, request: ModelRequest) -> ModelRequest:
    """The request as if its input had the conversation's items first."""
    conversation = await visit.shelf.find(Conversation, request.extras.conversation)
    if conversation is None or request.previous_id:
        return request
    items = conversation.live_items
    size = sum(len(item.text) for item in items)
    _check_size(len(items) + 1, size + len(visit.incoming.raw))
    joined = await visit.given.budget.run(_after, items, request, visit)
    visit.call.note_history(History(size=size), joined)
    visit.call.keeper = partial(_keep, visit, conversation)
    return joined


def _after(items: Sequence[Item], request: ModelRequest, visit: Visit) -> ModelRequest:
    own = input_items(request.body.get("input"))
    repeated = {item["id"] for item in own if isinstance(item.get("id"), str)}
    earlier = _decoded([item for item in items if item.id not in repeated])
    body = request.body | {"input": [*earlier, *own], "conversation": None}
    whole = read_request(visit.given.route, replace(visit.incoming, body=body), False)
    extras = replace(whole.extras, conversation=request.extras.conversation)
    return replace(whole, body=request.body, extras=extras)


async def _keep(visit: Visit, conversation: Conversation, key: str, stored: StoredResponse) -> None:
    """Store a response as usual, and add its turn to the conversation, if that is still there."""
    await visit.call.save_response(key, stored)
    items = await Budget().run(_turn, visit.context.request, key, stored)
    if items and await visit.shelf.find(Conversation, conversation.id):
        await visit.shelf.change(conversation, lambda latest: latest.having(items))


def _turn(request: ModelRequest, key: str, stored: StoredResponse) -> list[Item]:
    """A response that failed adds nothing. Of a recorded one, only the words are known."""
    if not stored.body:
        output = [{"role": "assistant", "content": stored.history[-1].content}]
    elif (response := parse_body(stored.body)).get("status") == "failed":
        return []
    else:
        output = response.get("output", [])
    given = masked(input_items(request.body.get("input")), "input")
    return _items([*given, *output], item_stem(key))


async def take_back(shelf: Shelf, body: bytes) -> None:
    """Remove the output of a response that has been cancelled from its conversation."""
    response = json.decode(body)
    name = (response.get("conversation") or {}).get("id", "")
    if conversation := await shelf.find(Conversation, str(name)):
        ids = {item["id"] for item in response["output"]}
        await shelf.change(conversation, lambda latest: latest.without(ids))


CONVERSATIONS = Kind(Conversation, {"create": create, "update": update})
ITEM_OPERATIONS: Mapping[Operation, Handler] = {
    "create": add_items,
    "list": list_items,
    "get": get_item,
    "delete": delete_item,
}
