"""When each frame is due.

Deadlines count from the start of the response, so a late write never delays the next.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from ..core.outcome import LiveBody
from .frames import Run, Step
from .framing import JsonArray

Write = tuple[float, bytes | None]
"""Seconds from the start of the response, and the bytes to send then. None cuts the connection."""

BATCH_BYTES = 64 * 1024
SPLIT_PAUSE = 0.001
"""Seconds between two writes that must arrive apart, which TCP would otherwise join up again."""
_PAUSED_SPLITS = 32


def paced(steps: Iterable[Step], interval: float, token_seconds: float) -> Iterator[Write]:
    """Give each step its deadline. An `interval` takes the place of the time for tokens."""
    due = 0.0
    for step in steps:
        if interval:
            due += interval if step.paced else step.pause
        else:
            due += step.tokens * token_seconds + step.pause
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
            yield due + pauses * SPLIT_PAUSE, data
            continue
        for at in range(0, len(data), size):
            pauses += pauses < _PAUSED_SPLITS and data[at] & 0xC0 == 0x80
            yield due + pauses * SPLIT_PAUSE, data[at : at + size]


class Playback:
    """Hands out writes as they fall due, merged into batches of about `batch_bytes`."""

    __slots__ = ("_batch_bytes", "_next", "_writes", "cut", "due")
    waits_for: LiveBody | None = None
    """A body that has to be fetched from before there is more to take."""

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

    __slots__ = ("_deltas", "_runs")

    def __init__(self, runs: list[Run]) -> None:
        self._runs = iter(runs)
        self._deltas: Iterator[bytes] = iter(())
        self.due, self.cut = 0.0, False

    def take(self, now: float) -> list[bytes]:
        batch: list[bytes] = []
        room = self._take_deltas(batch, BATCH_BYTES)  # those that the last batch had no room for
        if room <= 0:
            return batch
        for run in self._runs:
            if run.role != "delta":
                batch += run.frames
                continue
            self._deltas = iter(run.frames)
            if (room := self._take_deltas(batch, room)) <= 0:
                return batch
        self.due = None
        return batch

    def _take_deltas(self, batch: list[bytes], room: int) -> int:
        """Add as many as fit, and say what room is left. A run's deltas are much of a size."""
        first = next(self._deltas, None)
        if first is None:
            return room
        size, before = max(len(first), 64), len(batch)
        batch.append(first)
        batch += islice(self._deltas, room // size)
        return room - size * (len(batch) - before)
