"""Responses that are kept, to be continued, fetched or deleted."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct, json

from ..core.errors import ProviderError
from ..core.jsontext import Json, encode
from ..core.reading import read_arguments, shaped
from ..core.reply import Reply
from ..core.request import Message, ToolCall
from ..engine.state import Stored
from .scene import Scene


class _Page(Struct):
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    order: Literal["asc", "desc"] = "desc"
    after: str | None = None


def to_store(scene: Scene, reply: Reply) -> Stored:
    """A response's instructions are left out of its history, since they do not carry over."""
    request, choice = scene.request, reply.choices[0]
    calls = [ToolCall(p.name, read_arguments(p.text), p.call_id) for p in choice.tool_calls]
    said = Message("assistant", choice.text or choice.refusal or "", tuple(calls))
    if request.keep == "thread":
        return Stored((*request.messages, said), tools=request.tools)
    earlier = request.messages[1:] if request.body.get("instructions") else request.messages
    return Stored((*earlier, said), scene["body"].encode(), encode(request.body.get("input")))


def not_stored(kind: str, response_id: str) -> ProviderError:
    status = 400 if kind == "no_previous" else 404
    message = f"Response with id '{response_id:.200}' not found."
    return ProviderError(kind, message, status, id=response_id[:200])


def stored_view(scene: Scene, stored: Stored) -> dict[str, Any]:
    """The `stored` variable: the response, and the page of its input that the query asks for."""
    page = shaped(scene.incoming.query, _Page, strict=False)
    given = json.decode(stored.input) or []
    given = [{"role": "user", "content": given}] if isinstance(given, str) else given
    stem = scene.route.params["id"].rpartition("_")[2][:42]
    items = [_item(item, f"msg_{stem}{at:08x}") for at, item in enumerate(given)]
    if page.order == "desc":
        items.reverse()
    items = items[next((at for at, item in enumerate(items, 1) if item["id"] == page.after), 0) :]
    return {
        "response": Raw(stored.body),
        "input": items[: page.limit],
        "has_more": len(items) > page.limit,
    }


def _item(given: dict[str, Json], new_id: str) -> dict[str, Json]:
    item = {"id": new_id, "type": "message", "status": "completed"} | given
    if isinstance(item.get("content"), str):
        block = {"type": "input_text", "text": item["content"]}
        if item.get("role") == "assistant":
            block |= {"type": "output_text", "annotations": []}
        item["content"] = [block]
    return item
