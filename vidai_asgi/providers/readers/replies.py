"""Finds the reply in a body that a template wrote, so that it can be streamed."""

from collections.abc import Iterator

from ...core.digging import dig, list_at
from ...core.jsontext import Json, parse_or
from ...core.kinds import ReplyPart
from ...core.output import FinishReason, ModelOutput, TokenCounts
from ...core.parts import Text, ToolCall
from ...core.reading import read_arguments

_BLOCK_LISTS = ("output", "output.message.content", "content", "candidates.0.content.parts")
_TEXTS = ("choices.0.text", "choices.0.message.content")
_REASONS = ("choices.0.finish_reason", "stop_reason", "stopReason", "candidates.0.finishReason")
_USAGE = (
    ("usage.prompt_tokens", "usage.completion_tokens"),
    ("usage.input_tokens", "usage.output_tokens"),
    ("usage.inputTokens", "usage.outputTokens"),
    ("usageMetadata.promptTokenCount", "usageMetadata.candidatesTokenCount"),
)
_FINISHES: dict[str, FinishReason] = {
    "length": "length",
    "max_tokens": "length",
    "content_filter": "content_filter",
    "safety": "content_filter",
}

Found = str | tuple[ToolCall, Json]
"""Text, or a call beside the JSON that stood for it."""


def read_reply(text: str) -> tuple[ModelOutput, tuple[Json, ...]]:
    """The output, and each call's own JSON; or the whole body, if it is JSON of no known shape."""
    body = parse_or(text, None)
    found = list(_said(body))
    if not found:
        output = ModelOutput((Text(body if isinstance(body, str) else text.strip()),))
        return output, (body,) if isinstance(body, dict | list) else ()
    calls = [item for item in found if not isinstance(item, str)]
    parts: list[ReplyPart] = [Text("".join(item for item in found if isinstance(item, str)))]
    parts += (call for call, _ in calls)
    reason = next(filter(None, (dig(body, path) for path in _REASONS)), "")
    counts = ([dig(body, path) for path in paths] for paths in _USAGE)
    usage = next((pair for pair in counts if all(type(n) is int for n in pair)), None)
    output = ModelOutput(
        tuple(parts),
        finish_reason=_FINISHES.get(str(reason).lower()),
        usage=TokenCounts(*usage) if usage else None,
    )
    return output, tuple(written for _, written in calls)


def _said(body: Json) -> Iterator[Found]:
    yield from (text for path in _TEXTS if isinstance(text := dig(body, path), str))
    for entry in list_at(body, "choices.0.message.tool_calls"):
        yield _call(dig(entry, "function"), dig(entry, "id")), [entry]
    for path in _BLOCK_LISTS:
        for block in list_at(body, path):
            kind = dig(block, "type")
            if kind == "function_call":
                yield _call(block, dig(block, "call_id")), [block]
            elif kind == "tool_use":
                yield _call(block, dig(block, "id")), block
            elif call := dig(block, "functionCall") or dig(block, "toolUse"):
                yield _call(call, dig(call, "toolUseId") or dig(call, "id")), block
            elif kind != "reasoning":
                texts = (dig(inner, "text") for inner in list_at(block, "content") or [block])
                yield from (text for text in texts if isinstance(text, str))


def _call(holder: Json, call_id: Json) -> ToolCall:
    arguments = next(filter(None, (dig(holder, k) for k in ("arguments", "input", "args"))), None)
    if not isinstance(arguments, str):
        arguments = read_arguments(arguments)
    return ToolCall(str(dig(holder, "name") or ""), arguments, call_id and str(call_id))
