"""What a generator hands back when plain data is not enough: a reply with its delivery."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict, Unpack

from msgspec import Meta, Struct, structs

from .errors import bad_config, within
from .fault import Fault
from .hosted import HostedPart
from .jsontext import Json, checked_text, dumps, snapshot
from .kinds import ReplyPart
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
from .parts import Reasoning, Text, ToolCall

FinishReason = Literal["stop", "length", "tool_calls", "content_filter"]


class TokenCounts(Struct, frozen=True, forbid_unknown_fields=True):
    """As OpenAI counts: the prompt's include the cache's, and the completion's the reasoning."""

    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    total_tokens: Count | None = None
    cached_tokens: Count = 0
    cache_write_tokens: Count = 0
    reasoning_tokens: Count | None = None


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
            size += len(part.text)
            if isinstance(part, ToolCall):
                size += len(part.name)
            elif isinstance(part, HostedPart):
                size += len(part.result_text)
        return size

    def _joined(self, kind: type[Text | Reasoning]) -> str | None:
        texts = [part.text for part in self.parts if isinstance(part, kind)]
        return "".join(texts) if texts else None


class HttpFault(Struct, frozen=True):
    status: int
    body: Json = None


class ResponseDescription(Struct, frozen=True):
    """Made by `responses`. By `kind`, `value` is a ModelOutput, an HttpFault, a message, a Raw
    response, or the result for an endpoint other than chat.
    """

    kind: Literal["model", "http", "reject", "raw", "result"]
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
    return described([Text(checked_text(check("content", content, str), "MOCK_CONFIG"))], options)


def tool_calls(
    tools: Sequence[Mapping[str, Any]], content: str | None = None, **options: Unpack[OutputOptions]
) -> ResponseDescription:
    """Proposed tool calls, each with `name`, `arguments` and perhaps `id`, after any `content`."""
    proposed = check("tools", tools, Annotated[list[ProposedCall], Meta(min_length=1)])
    with within("`arguments`"):
        calls = [ToolCall(c.name, snapshot(c.arguments, "MOCK_CONFIG"), c.id) for c in proposed]
    with within("`tools`"):
        _check_ids(calls)
    if (content := check("content", content, str | None)) is None:
        return described(calls, options)
    return described([Text(checked_text(content, "MOCK_CONFIG")), *calls], options)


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


def described(said: Sequence[ReplyPart], options: Mapping[str, Any]) -> ResponseDescription:
    check_keys(options, OUTPUT_OPTIONS, "option")
    _check_ids(said)
    given = {k: check(k, v, OUTPUT_OPTIONS[k]) for k, v in options.items() if v is not None}
    if usage := given.get("usage"):
        with within("`usage`"):
            given["usage"] = _checked_counts(usage)
    if reasoning := given.pop("reasoning", None):
        said = [Reasoning(checked_text(reasoning, "MOCK_CONFIG")), *said]
    return ResponseDescription("model", ModelOutput(tuple(said), **given))


def _check_ids(said: Sequence[ReplyPart]) -> None:
    ids = [part.id for part in said if isinstance(part, ToolCall) and part.id]
    if len(set(ids)) < len(ids):
        raise bad_config("two calls have the same id; change or remove one")


def _checked_counts(usage: TokenCounts) -> TokenCounts:
    read, written = usage.prompt_tokens, usage.completion_tokens
    if read is None or written is None:
        if (read, written, usage.total_tokens) != (None, None, None) or usage == TokenCounts():
            raise bad_config("give both `prompt_tokens` and `completion_tokens`")
        return usage
    if usage.total_tokens not in (None, read + written):
        raise bad_config(f"total_tokens must be the sum of the other two, {read + written}")
    if usage.cached_tokens + usage.cache_write_tokens > read:
        raise bad_config("`prompt_tokens` includes the cache's tokens, so it must be as large")
    if (usage.reasoning_tokens or 0) > written:
        raise bad_config("`completion_tokens` includes the reasoning, so it must be as large")
    return structs.replace(usage, total_tokens=read + written)
