"""Sends a body that is still arriving through the same faults and pacer as any other.

Those take steps from an iterator, which cannot wait. So when no frame has arrived, the iterator
gives an empty step that they pass along, and that tells the writer to fetch more.
"""

import math
from collections.abc import Iterator

from ..core.outcome import LiveBody
from .frames import Step
from .schedule import Playback, Write


class _NothingYet(bytes):
    """No bytes, but unlike `b""` it can be told by its identity."""


_NOTHING_YET = _NothingYet()


def live_steps(body: LiveBody) -> Iterator[Step]:
    yield Step(b"", "start")
    has_finished = False
    while body.frames or not body.has_ended:
        if not body.frames:
            yield Step(_NOTHING_YET)
            continue
        frame = body.frames.popleft()
        if frame.role == "stop" and not has_finished:
            has_finished = True
            yield Step(b"", "no more deltas")
        yield Step(b"".join(frame.writes), frame.role, paced=frame.role != "open")


class Relay(Playback):
    def __init__(self, body: LiveBody, writes: Iterator[Write], batch_bytes: int) -> None:
        super().__init__(self._until_starved(writes), batch_bytes)
        self._body = body
        self._starved_at: float | None = None

    def take(self, now: float) -> list[bytes]:
        self._starved_at = self.waits_for = None
        batch = super().take(now)
        if self._starved_at is not None:
            self.due, self.waits_for = self._starved_at, self._body
        return batch

    def _until_starved(self, writes: Iterator[Write]) -> Iterator[Write]:
        """A write that is never due ends the batch."""
        for due, data in writes:
            if data is _NOTHING_YET:
                self._starved_at, due = due, math.inf
            yield due, data
