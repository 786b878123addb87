"""A stream before it has any timing: runs of frames, which are rendered as they are read."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import repeat
from typing import Any, Literal, Protocol

from msgspec import Struct

from ..core.errors import MockGPTError
from ..core.outcome import LiveBody
from ..core.tokens import count_tokens
from .chunks import Chunks

Role = Literal["start", "open", "delta", "close", "stop", "extra", "no more deltas"]
"""`open` and `close` surround a part's deltas. `extra` is whatever a fault inserts.

The last is a mark with no bytes, for a stream whose deltas cannot be counted ahead.
"""


class Run(Struct, frozen=True):
    """Frames with one role. A delta run has one frame for each of its chunks."""

    role: Role
    frames: Iterable[bytes]
    chunks: Chunks | Collection[Any] = ()
    tool: bool = False
    cost: int = 1
    """How many frames OpenAI chat sends for it, or for each delta, for `interrupt_after`."""
    paced: bool = True
    pause: float = 0.0
    """For a recorded frame, as in a Step."""


class Forms(Protocol):
    """A provider's own bytes for what faults insert. Where it has none, a method raises.

    `sent` is how many deltas come first. A function is called when its frame's turn comes.
    """

    def error(self, error: MockGPTError, sent: int) -> Callable[[], bytes]: ...

    def ping(self, sent: int) -> Callable[[], bytes]: ...

    def comment(self) -> bytes: ...

    def malformed(self) -> bytes: ...

    def empty_event(self) -> bytes: ...

    def rewrite(self, quirk: str) -> Callable[[bytes], bytes]:
        """What a quirk makes of each frame."""

    def require_error_kind(self, error_kind: str) -> None:
        """Raises unless the provider's streams can end in an error of that kind."""


class Stream(Struct, frozen=True):
    runs: list[Run]
    forms: Forms
    array: bool = False
    """The frames are the items of a JSON array, which still needs its brackets."""
    batched: bool = True
    """Frames that are due together may share a write."""
    live: LiveBody | None = None
    """If there is one, the frames come from it and not from runs."""


class Step(Struct, frozen=True, gc=False):
    """One frame, with what the pacer needs to know of it."""

    data: bytes | None
    """None cuts the connection."""
    role: Role = "extra"
    cost: int = 0
    tokens: int = 0
    """How many the model writes between the last delta and this frame."""
    paced: bool = False
    """Whether an interval between frames is waited before it."""
    pause: float = 0.0
    """Seconds to wait before it, unless it waits for an interval."""


def steps_of(runs: Iterable[Run], counting: bool) -> Iterator[Step]:
    """One step for each frame. Tokens are counted only if `counting`, as that takes time."""
    tokens = 0
    for run in runs:
        role, cost, frames = run.role, run.cost, iter(run.frames)
        if role in ("delta", "stop"):
            sizes = _token_counts(run.chunks) if counting and role == "delta" else repeat(0)
            for frame, size in zip(frames, sizes, strict=False):
                yield Step(frame, role, cost, tokens, run.paced, run.pause)
                tokens = size
        else:
            first = next(frames, b"")
            yield Step(first, role, cost, 0, run.paced and bool(cost and first), run.pause)
            yield from (Step(frame, role) for frame in frames)


def _token_counts(chunks: Chunks | Collection[Any]) -> Iterator[int]:
    if isinstance(chunks, Chunks) and chunks.size is None:
        return repeat(1)
    return (count_tokens(str(chunk)) for chunk in chunks)
