"""What a chat request says, in a form that is the same whichever API it was sent to."""

from collections.abc import Iterator, Sequence

from ..core.budget import spend
from ..core.jsontext import Json, parse_or
from ..core.parts import Attachment, Text, ToolCall
from ..core.request import Message, ModelRequest
from .loosening import is_users_data

_LISTS = ("messages", "contents", "input", "chat_history")
_MODELS_ROLES = ("assistant", "model", "CHATBOT")
_MODELS_TYPES = (
    *("reasoning", "thought", "model_output", "google_search_result", "google_maps_result"),
    *("url_context_result", "code_execution_result", "file_search_result"),
    "mcp_server_tool_result",
)
"""Besides calls. The results of Google's own tools are part of the model's reply."""
_HELD_ELSEWHERE = ("conversation", "cachedContent", "cached_content", "documents")
_MEDIA = (
    *("url", "uri", "image_url", "file_url", "fileUri", "file_uri", "file_id"),
    *("data", "bytes", "file_data", "images"),
)
_WRAPPERS = ("result", "output", "content", "return_value", "response")
"""Gemini takes only an object as a tool's result, so clients put one of these around it."""


def conversation_of(request: ModelRequest, turns: list[list[Json]]) -> Json:
    """`turns` are the request's. The model, sampling settings and tools' wording are left out."""
    body, schema = request.body, request.output_schema
    fields = schema.get("properties") if isinstance(schema, dict) else None
    own = without_the_models_turns(body)
    return {
        "turns": list(_without_reasoning(turns)),
        "media": list(_media({key: own.get(key) for key in (*_LISTS, "images")})),
        "elsewhere": [request.previous_id, *map(body.get, _HELD_ELSEWHERE), _stored_prompt(body)],
        "tools": sorted(tool.name for tool in request.tools),
        "choice": [request.tool_choice, *(request.allowed_tools or ())] if request.tools else None,
        "format": None if schema is None else sorted(fields if isinstance(fields, dict) else ()),
        "n": request.n,
    }


def _stored_prompt(body: dict[str, Json]) -> Json:
    return prompt if isinstance(prompt := body.get("prompt"), dict) else None


def turns_of(messages: Sequence[Message]) -> list[list[Json]]:
    """Texts, attachments, and calls with their results. APIs group them differently."""
    turns: list[list[Json]] = []
    unanswered: dict[object, list[Json]] = {}
    for message in messages:
        spend("the search for its recording", 2 + len(message.parts))
        if message.role == "tool":
            key: object = message.tool_call_id
            key = key if key in unanswered else next(iter(unanswered), None)
            if (call := unanswered.pop(key, None)) is None:
                turns.append(call := ["result"])
            call.append(_result(message.content))
            continue
        for part in message.parts:
            if isinstance(part, ToolCall):
                turns.append(["call", part.name, part.arguments])
                unanswered[part.id or len(turns)] = turns[-1]
            elif isinstance(part, Attachment) and message.role != "assistant":
                turns.append(["attachment"])
            elif isinstance(part, Text) and part.text:
                if not turns or turns[-1][0] != message.role:
                    turns.append([message.role])
                turns[-1].append(part.text)
    return list(map(_joined, turns))


def _joined(turn: list[Json]) -> list[Json]:
    """A model's text may come back in any number of pieces."""
    kind, *pieces = turn
    if kind not in ("system", "user", "assistant"):
        return turn
    return [kind, ("" if kind == "assistant" else "\n").join(pieces).strip()]


def _without_reasoning(turns: list[list[Json]]) -> Iterator[list[Json]]:
    """Some clients send one provider's reasoning to another as text, in `<think>` tags."""
    for turn in turns:
        if turn[0] != "assistant" or not turn[1].startswith("<think>"):
            yield turn
        elif text := turn[1].split("</think>", 1)[-1].lstrip():
            yield ["assistant", text]


def _result(text: str) -> Json:
    value = parse_or(text, text)
    while isinstance(value, dict) and len(value) == 1 and next(iter(value)) in _WRAPPERS:
        [value] = value.values()
        value = parse_or(value, value) if isinstance(value, str) else value
    return value


def without_the_models_turns(body: dict[str, Json]) -> dict[str, Json]:
    """A client sends those back as it got them, which depends on whether they were streamed."""
    return body | {
        key: [item for item in items if not _is_the_models(item)]
        for key in _LISTS
        if isinstance(items := body.get(key), list)
    }


def _is_the_models(item: Json) -> bool:
    if not isinstance(item, dict):
        return False
    kind = str(item.get("type"))
    return item.get("role") in _MODELS_ROLES or kind in _MODELS_TYPES or kind.endswith("_call")


def _media(value: Json, key: str = "") -> Iterator[str]:
    """Each attachment's address or its base64, without what APIs write around that."""
    if isinstance(value, str) and key in _MEDIA:
        data = value.partition(",")[2] if value.startswith("data:") else value
        yield data.replace("-", "+").replace("_", "/").rstrip("=")
    elif isinstance(value, list):
        spend("the search for its recording", len(value))
        for item in value:
            yield from _media(item, key)
    elif isinstance(value, dict):
        for name, item in value.items():
            if not is_users_data(name, item):
                yield from _media(item, name)
