"""Responses that are kept, to be continued, fetched or deleted."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct, json

from ...core.credentials import masked
from ...core.errors import MockGPTError, ProviderError
from ...core.hosted import Audio, Compaction, McpApproval
from ...core.jsontext import Json, encode, parse_or
from ...core.kinds import ReplyPart
from ...core.parts import SUMMARY, Part, Refusal, Text, ToolCall
from ...core.reading import read_arguments, shaped
from ...core.request import Message, ModelRequest
from ...engine.state.collection import StoredResponse
from ...engine.state.sizes import packed
from .context import RenderContext, Variables
from .envelopes import worded
from .renderer import Renderer

_PREFIXES = {"function_call": "fc", "function_call_output": "fco", "reasoning": "rs"}


class _Page(Struct):
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    order: Literal["asc", "desc"] = "desc"
    after: str | None = None


class _Interaction(Struct):
    """One of Google's, which is decoded only if a template asks."""

    stored: StoredResponse

    @property
    def body(self) -> Json:
        return json.decode(self.stored.body)

    @property
    def input_steps(self) -> list[Json]:
        from ..readers.interactions import steps_of

        return [step for _, step in steps_of(json.decode(self.stored.input))]


def completed_response(variables: Variables) -> StoredResponse:
    assert variables.answer is not None
    request, answer = variables.context.request, as_message(variables.answer.said)
    if request.keep == "thread":
        return StoredResponse((*request.messages, answer), tools=request.tools)
    return _fetchable(variables.context, variables["body"], answer)


def failed_response(
    renderer: Renderer, variables: Variables, error: MockGPTError
) -> StoredResponse | None:
    """For a stream that told of an error. Its history lacks what the model had begun to say."""
    context = variables.context
    if renderer.failed_body is None or context.request.keep == "thread":
        return None
    body = renderer.failed_body.render(variables.having({"error": worded(error, context)}))
    return _fetchable(context, body.strip())


def history_after(request: ModelRequest, *answer: Message) -> tuple[Message, ...]:
    """A response's instructions are left out of its history, since they do not carry over."""
    body, earlier = request.body, request.messages
    if (body.get("instructions") or body.get("system_instruction")) and request.system:
        earlier = earlier[1:]
    return (*earlier, *answer)


def _fetchable(context: RenderContext, body: str, *answer: Message) -> StoredResponse:
    request = context.request
    given, tools, data = request.body.get("input"), request.body.get("tools"), body.encode()
    given = [given] if isinstance(given, dict) else given
    if isinstance(given, list):
        given = masked(given, "input")
    if tools and masked(tools) is not tools:  # the body repeats them
        data = packed(masked(parse_or(data, None)))
    return StoredResponse(history_after(request, *answer), data, packed(given))


def as_message(said: Iterable[ReplyPart]) -> Message:
    """A reply as a later request would send it back. Only a function's call is paired by id."""
    parts: list[Part] = []
    for part in said:
        if isinstance(part, ToolCall):
            call_id = part.id if part.kind == "tool" else None
            parts.append(ToolCall(part.name, read_arguments(part.text), call_id))
        elif type(part) is McpApproval:
            parts.append(ToolCall(part.name, part.arguments))
        elif isinstance(part, Compaction):
            parts.append(SUMMARY)
        elif isinstance(part, Text | Refusal | Audio) and part.text:
            parts.append(Text(part.text))
    return Message.of("assistant", parts)


def unfinished(body: bytes, status: str) -> bytes:
    """A response in the background, as it looks while it has no result."""
    nothing_yet = dict.fromkeys(("completed_at", "error", "incomplete_details", "usage"))
    return encode(json.decode(body) | nothing_yet | {"status": status, "output": []})


def not_stored(kind: str, response_id: str) -> ProviderError:
    status = 400 if kind == "no_previous" else 404
    message = f"Response with id '{response_id:.200}' not found."
    return ProviderError(kind, message, status, id=response_id[:200])


def stored_view(stored: StoredResponse, context: RenderContext) -> dict[str, Any]:
    """The `stored` variable: the response, and the page of its input that the query asks for."""
    page = shaped(context.incoming.query, _Page, strict=False)
    stem = item_stem(context.params["id"])
    given = list(enumerate(input_items(json.decode(stored.input))))
    given = given[::-1] if page.order == "desc" else given
    ids = [_id_of(item, stem, number) for number, item in given]
    start = ids.index(page.after) + 1 if page.after and page.after in ids else 0
    end = start + page.limit
    return {
        "response": Raw(stored.body),
        "input": [as_item(item, stem, number) for number, item in given[start:end]],
        "has_more": len(given) > end,
        "interaction": _Interaction(stored),
    }


def input_items(given: Json) -> list[dict[str, Json]]:
    """A response's `input`, which may be only text."""
    return [{"role": "user", "content": given}] if given and isinstance(given, str) else given or []


def item_stem(response_id: str) -> str:
    """The part of a response's id that the ids of its input items repeat."""
    return response_id.rpartition("_")[2][:42]


def _id_of(item: dict[str, Json], stem: str, number: int) -> Json:
    return item.get("id") or f"{_PREFIXES.get(str(item.get('type')), 'msg')}_{stem}{number:08x}"


def as_item(given: dict[str, Json], stem: str, number: int) -> dict[str, Json]:
    """As it is listed. If it has no id, it gets one from the `stem` and its `number`."""
    item = {"id": "", "type": "message", "status": "completed"} | given
    item["id"] = _id_of(given, stem, number)
    if isinstance(item.get("content"), str):
        block = {"type": "input_text", "text": item["content"]}
        if item.get("role") == "assistant":
            block |= {"type": "output_text", "annotations": []}
        item["content"] = [block]
    return item
