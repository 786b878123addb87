"""Tells Redis how far the open calls have come, so that any process can show them.

The cost is bounded: a short call is never written, and many long ones take turns.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ...core import limits
from ...core.errors import MockGPTError
from ..records import CallRecord
from .kept import KeptRecord

_TICK_SECONDS = 0.25
_WRITES_PER_TICK = int(limits.PROGRESS_WRITES * _TICK_SECONDS)

_Stage = tuple[object, ...]


class OpenRecords:
    """A thread writes them while there are any."""

    def __init__(self, write: Callable[[str, KeptRecord], None]) -> None:
        self._write = write
        self._lock = threading.Lock()
        self._open: dict[KeptRecord, tuple[str, _Stage]] = {}
        """Each one's scope, and its stage as it was last written. The next in turn is first."""
        self._thread: threading.Thread | None = None

    def add(self, scope: str, kept: KeptRecord) -> None:
        with self._lock:
            self._open[kept] = scope, _stage(kept.record)
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(None, self._run, "vidai-asgi-progress", daemon=True)
                self._thread.start()

    def remove(self, kept: KeptRecord) -> None:
        with self._lock:
            self._open.pop(kept, None)

    def _run(self) -> None:
        while True:
            with self._lock:
                open_before = list(self._open)
            time.sleep(_TICK_SECONDS)
            with suppress(MockGPTError):  # the next tick tries again
                self._write_some(open_before)
            with self._lock:
                if not self._open:
                    self._thread = None
                    return

    def _write_some(self, records: list[KeptRecord]) -> None:
        left = _WRITES_PER_TICK
        for kept in records:
            stage = _stage(kept.record)
            scope, written = self._open.get(kept, ("", stage))
            if stage == written:  # or the call has ended
                continue
            self._write(scope, kept)
            with self._lock:
                if self._open.pop(kept, None):
                    self._open[kept] = scope, stage
            left -= 1
            if not left:
                return


def _stage(record: CallRecord) -> _Stage:
    source = record.rule_id, record.fallback, record.cassette, record.upstream
    return *source, record.fault, record.usage, record.http_status, record.frame_count
