"""What a generator hands back when plain data is not enough: a reply with its delivery."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict, Unpack

from msgspec import Meta, Struct

from .errors import bad_config, within
from .fault import Fault
from .jsontext import Json, checked_text, dumps, snapshot
from .options import (
    ChunkSize,
    Count,
    ErrorStatus,
    Milliseconds,
    Name,
    check,
    check_keys,
    checked,
    hints,
)
from .parts import Reasoning, ReplyPart, Text, ToolCall

FinishReason = Literal["stop", "length", "tool_calls", "content_filter"]


class TokenCounts(Struct, frozen=True, forbid_unknown_fields=True):
    prompt_tokens: Count
    completion_tokens: Count
    total_tokens: Count | None = None


class StreamOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """How replies are streamed unless they say otherwise. No `chunk_size` means by token."""

    chunk_size: ChunkSize | None = None
    interval_ms: Milliseconds = 0
    wire_chunk_size: ChunkSize | None = None


class ModelOutput(Struct, frozen=True):
    """What the model says in one choice, and how it wants that delivered."""

    parts: tuple[ReplyPart, ...] = ()
    finish_reason: str | None = None
    """A FinishReason, or the name of the fault that ended it."""
    stop_sequence: str | None = None
    usage: TokenCounts | None = None
    delay_ms: float | None = None
    interval_ms: float | None = None
    chunk_size: int | None = None
    wire_chunk_size: int | None = None
    interrupt_after: int | None = None

    @property
    def content(self) -> str | None:
        return self._joined(Text)

    @property
    def reasoning(self) -> str | None:
        return self._joined(Reasoning)

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(part for part in self.parts if isinstance(part, ToolCall))

    @property
    def size(self) -> int:
        """In characters."""
        size = 0
        for part in self.parts:
            size += (
                len(part.text) + len(part.name) if isinstance(part, ToolCall) else len(part.text)
            )
        return size

    def _joined(self, kind: type[Text | Reasoning]) -> str | None:
        texts = [part.text for part in self.parts if isinstance(part, kind)]
        return "".join(texts) if texts else None


class HttpFault(Struct, frozen=True):
    status: int
    body: Json = None


class ResponseDescription(Struct, frozen=True):
    """Made by `responses`. `value` is a ModelOutput, an HttpFault or a message, by `kind`."""

    kind: Literal["model", "http", "reject"]
    value: Any
    faults: tuple[Fault, ...] = ()


class OutputOptions(TypedDict, total=False):
    reasoning: str
    finish_reason: FinishReason
    usage: TokenCounts | Mapping[str, int]
    delay_ms: Milliseconds
    interval_ms: Milliseconds
    chunk_size: ChunkSize
    wire_chunk_size: ChunkSize
    interrupt_after: Annotated[int, Meta(ge=0, le=60_000)]


class ProposedCall(Struct, forbid_unknown_fields=True):
    name: Name
    arguments: Json = {}
    id: Name | None = None


OUTPUT_OPTIONS = {**hints(OutputOptions), "usage": TokenCounts}


def text(content: str, **options: Unpack[OutputOptions]) -> ResponseDescription:
    """A text reply."""
    return _describe(check("content", content, str), (), options)


def tool_calls(
    tools: Sequence[Mapping[str, Any]], content: str | None = None, **options: Unpack[OutputOptions]
) -> ResponseDescription:
    """Proposed tool calls, each with `name`, `arguments` and perhaps `id`, after any `content`."""
    proposed = check("tools", tools, Annotated[list[ProposedCall], Meta(min_length=1)])
    with within("`arguments`"):
        calls = [ToolCall(c.name, snapshot(c.arguments, "MOCK_CONFIG"), c.id) for c in proposed]
    ids = [call.id for call in calls if call.id]
    if len(set(ids)) < len(ids):
        raise bad_config("`tools`: two calls have the same id; change or remove one")
    return _describe(check("content", content, str | None), tuple(calls), options)


@checked
def http_error(status: ErrorStatus, body: Json = None) -> ResponseDescription:
    """An error status. A string `body` is a message for the provider's envelope."""
    return ResponseDescription("http", HttpFault(status, snapshot(body, "MOCK_CONFIG")))


@checked
def reject(message: str = "Simulated network failure") -> ResponseDescription:
    """A network failure before any response."""
    return ResponseDescription("reject", message)


def describe(generated: Json) -> ResponseDescription:
    """Any generator's result as a description. Plain JSON becomes JSON text, never control."""
    if isinstance(generated, ResponseDescription):
        return generated
    content = generated if isinstance(generated, str) else dumps(generated)
    return ResponseDescription("model", ModelOutput((Text(content),)))


def _describe(
    content: str | None, calls: tuple[ToolCall, ...], options: Mapping[str, Any]
) -> ResponseDescription:
    check_keys(options, OUTPUT_OPTIONS, "option")
    given = {k: check(k, v, OUTPUT_OPTIONS[k]) for k, v in options.items() if v is not None}
    if usage := given.get("usage"):
        total = usage.prompt_tokens + usage.completion_tokens
        if usage.total_tokens not in (None, total):
            raise bad_config(f"`usage`: total_tokens must be the sum of the other two, {total}")
        given["usage"] = TokenCounts(usage.prompt_tokens, usage.completion_tokens, total)
    parts: list[ReplyPart] = []
    if reasoning := given.pop("reasoning", None):
        parts.append(Reasoning(checked_text(reasoning, "MOCK_CONFIG")))
    if content is not None:
        parts.append(Text(checked_text(content, "MOCK_CONFIG")))
    return ResponseDescription("model", ModelOutput((*parts, *calls), **given))
