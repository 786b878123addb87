"""What a call comes to, before it is written in a provider's format."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from .errors import MockGPTError
from .jsontext import Json
from .kinds import ReplyPart
from .output import ModelOutput
from .parts import ToolCall
from .reply import Choice

Headers = list[tuple[bytes, bytes]]


class Usage(Struct, frozen=True):
    input: int = 0
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    reasoning: int = 0
    total: int = 0
    long_cache_write: int = 0
    """The share of `cache_write` that is kept for an hour."""
    tool_input: int = 0
    """What the provider's own tools gave the model, where that is not within `input`."""


class ErrorReport(Struct, frozen=True):
    """What a call's record says of a response that was, or stood for, a failure."""

    code: str
    message: str | None = None
    retry_after: float | None = None
    retryable: bool | None = True


class Draft(Struct, frozen=True):
    """What is left of a body that a template wrote, once its reply has been read out of it."""

    variables: Mapping[str, Any]
    """The values that the template saw, so that a stream's hooks see the same."""
    pieces: tuple[Json, ...] = ()
    """Its tool calls as it wrote them; or the whole body, if that is JSON of no known shape."""
    chunks: Sequence[Json] | None = None
    """What its stream is cut into, where the spec says so itself."""


class Answer(Struct, frozen=True):
    """What the model says, as far as its provider can carry it."""

    choices: list[Choice]
    usage: Usage
    options: ModelOutput
    """The first choice as it was said. How it wants to be delivered holds for them all."""
    draft: Draft | None = None

    @property
    def said(self) -> Sequence[ReplyPart]:
        """The first choice's parts, with the ids that its calls were given."""
        parts, calls = self.options.parts, self.choices[0].tool_calls
        if not calls:
            return parts
        ids = (call.call_id for call in calls)
        return [replace(one, id=next(ids)) if isinstance(one, ToolCall) else one for one in parts]


class Failure(Struct, frozen=True):
    """An error, which the spec words. A `body` takes the place of its envelope."""

    error: MockGPTError
    body: bytes | None = None


class RawFrame(Struct, frozen=True):
    """One event of a stream whose bytes are given."""

    writes: tuple[bytes, ...]
    """More than one if the event arrives in pieces."""
    delay: float | None = None
    """Seconds before it. Without them, it is paced as any frame is."""
    role: Literal["open", "delta", "stop"] = "delta"
    """A delta has content. Once the model has finished, every frame is a `stop`."""
    text: str = ""
    """What the model says in it, where it is to be paced by tokens."""


class LiveBody(Protocol):
    """A body that is still arriving. It is read no faster than it is sent on."""

    frames: deque[RawFrame]
    """Those that have arrived, for the sender to take."""
    has_ended: bool

    async def fetch(self) -> None:
        """Wait for more frames, or for the end."""

    async def close(self) -> None: ...


class LongBody(Struct, frozen=True):
    """An unstreamed body whose `rest` is made as it is sent."""

    start: bytes
    rest: Iterator[bytes]


class Raw(Struct, frozen=True):
    """A response whose bytes are given, whole or as a stream."""

    status: int
    headers: Headers
    body: bytes | LongBody | tuple[RawFrame, ...] | LiveBody
    error: ErrorReport | None = None
    batched: bool = False
    """Whether frames that are due together may share a write."""


class Drop(Struct, frozen=True):
    """No response: the connection is dropped after `seconds`."""

    message: str
    seconds: float = 0.0


Outcome = Answer | Failure | Raw | Drop


def is_transient(status: int) -> bool:
    """Whether clients retry an error with this status."""
    return status in (408, 409, 429) or status >= 500
