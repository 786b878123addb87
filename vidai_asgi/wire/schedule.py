"""When each frame is due.

A stream starts as runs of lazily rendered frames. If nothing paces or disturbs it, they are simply
chained. Otherwise they become steps, which faults rearrange, and then writes with deadlines.
Deadlines count from the start of the response, so a late write never delays the next.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice, repeat
from typing import Literal

from msgspec import Struct

from ..core.tokens import count_tokens
from .chunks import Chunks
from .framing import JsonArray

Role = Literal["start", "open", "delta", "close", "stop", "extra"]
Write = tuple[float, bytes | None]
"""Seconds from the start of the response, and the bytes to send then. None cuts the connection."""

BATCH_BYTES = 64 * 1024
_PAUSE = 0.001
_PAUSED_SPLITS = 32


class Run(Struct):
    """Frames with one role. A delta run has one frame for each of its chunks."""

    role: Role
    frames: Iterator[bytes]
    chunks: Chunks | Collection[str] = ()
    tool: bool = False
    cost: int = 1
    """How many frames OpenAI chat sends for it, or for each delta, for `interrupt_after`."""


class Step(Struct, gc=False):
    wait: float
    data: bytes | None
    role: Role = "extra"
    cost: int = 0


def paced(runs: Iterable[Run], interval: float, token_seconds: float) -> Iterator[Step]:
    """Wait `interval` before each frame that counts, or else for the tokens before a delta."""
    owed = 0.0
    for run in runs:
        role, cost = run.role, run.cost
        if role == "delta" and not interval:
            by_token = isinstance(run.chunks, Chunks) and run.chunks.size is None
            sizes = repeat(1) if by_token or not token_seconds else map(count_tokens, run.chunks)
            for frame, tokens in zip(run.frames, sizes, strict=False):
                yield Step(owed, frame, role, cost)
                owed = tokens * token_seconds
        elif role in ("delta", "stop"):
            for frame in run.frames:
                yield Step(interval or owed, frame, role, cost)
                owed = 0.0
        else:
            first = next(run.frames, b"")
            yield Step(interval if cost and first else 0.0, first, role, cost)
            yield from (Step(0.0, frame, role) for frame in run.frames)


def timed(steps: Iterable[Step]) -> Iterator[Write]:
    due = 0.0
    for step in steps:
        due += step.wait
        yield due, step.data


def bracketed(writes: Iterable[Write]) -> Iterator[Write]:
    """Make a JSON array of its items: the first separator becomes the opening bracket."""
    due, opening = 0.0, b"["
    for due, data in writes:
        if data and opening:
            data, opening = opening + data.removeprefix(JsonArray.SEPARATOR), b""
        yield due, data
    yield due, opening + b"]"


def sliced(writes: Iterable[Write], size: int) -> Iterator[Write]:
    """Cut writes into pieces of `size` bytes.

    TCP would join them up again, so the first few cuts inside a character also get a pause.
    """
    pauses = 0
    for due, data in writes:
        if not data:
            yield due + pauses * _PAUSE, data
            continue
        for at in range(0, len(data), size):
            pauses += pauses < _PAUSED_SPLITS and data[at] & 0xC0 == 0x80
            yield due + pauses * _PAUSE, data[at : at + size]


class Playback:
    """Hands out writes as they fall due, merged into batches of about `batch_bytes`."""

    __slots__ = ("_batch_bytes", "_next", "_writes", "cut", "due")

    def __init__(self, writes: Iterator[Write], batch_bytes: int = BATCH_BYTES) -> None:
        self._writes = writes
        self._batch_bytes = batch_bytes
        self._next: bytes | None = b""
        self.due: float | None = 0.0
        """When to call `take` again; None once nothing is left."""
        self.cut = False

    def take(self, now: float) -> list[bytes]:
        """The frames that are due by `now`, which is no earlier than `due`."""
        if self._next is None:
            self.due, self.cut = None, True
            return []
        batch = [self._next] if self._next else []
        room = self._batch_bytes - len(self._next) if self._next else self._batch_bytes or 1
        for due, data in self._writes:
            if due > now or room <= 0 or data is None:
                self.due, self._next = due, data
                return batch
            if data:
                batch.append(data)
                room -= len(data)
        self.due = None
        return batch


class AtOnce(Playback):
    """Runs whose frames are all due at the start. No Python code runs for each frame."""

    __slots__ = ("_runs",)

    def __init__(self, runs: list[Run]) -> None:
        self._runs = runs[::-1]
        self.due, self.cut = 0.0, False

    def take(self, now: float) -> list[bytes]:
        runs, room = self._runs, BATCH_BYTES
        batch: list[bytes] = []
        while runs and room > 0:
            run, before = runs[-1], len(batch)
            if run.role != "delta":
                for frame in runs.pop().frames:
                    batch.append(frame)
                    room -= len(frame)
            elif (first := next(run.frames, None)) is None:
                runs.pop()
            else:
                size = max(len(first), 64)  # a run's deltas are much of a size
                batch.append(first)
                batch += islice(run.frames, room // size)
                room -= size * (len(batch) - before)
        self.due = 0.0 if runs else None
        return batch
