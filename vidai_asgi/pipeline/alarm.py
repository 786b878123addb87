"""Wakes paced streams when their frames are due, a few at a time.

With a timer each, thousands of streams would wake in one pass of the loop, and a new request needs
several passes to be answered. Here a pass stays short. When the loop cannot keep up, the streams
fall behind alike and send more frames in each write, while new requests still get through.
"""

import asyncio
import math
import threading
from collections.abc import Awaitable
from heapq import heappop, heappush
from itertools import count

_WOKEN_AT_ONCE = 32
_LONGEST_SECONDS = 1
"""A sleeper that is cancelled stays until its deadline, so a longer wait gets its own timer."""

_of_this_thread = threading.local()


class Alarm:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop, self.time = loop, loop.time
        self._sleepers: list[tuple[float, int, asyncio.Future[None]]] = []
        self._arrivals = count()
        self._timer: asyncio.TimerHandle | None = None
        self._rings_at = math.inf

    def sleep_until(self, deadline: float) -> Awaitable[None]:
        """Even if that has passed, other tasks get to run."""
        if not 0 < (seconds := deadline - self.time()) <= _LONGEST_SECONDS:
            return asyncio.sleep(seconds)
        woken = self.loop.create_future()
        heappush(self._sleepers, (deadline, next(self._arrivals), woken))
        if deadline < self._rings_at:
            self._set(deadline)
        return woken

    def _set(self, deadline: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._rings_at = self.loop.call_at(deadline, self._ring), deadline

    def _ring(self) -> None:
        sleepers, now = self._sleepers, max(self.time(), self._rings_at)  # a timer may be early
        self._timer, self._rings_at = None, math.inf
        for _ in range(_WOKEN_AT_ONCE):
            if not sleepers or sleepers[0][0] > now:
                break
            *_, woken = heappop(sleepers)
            if not woken.cancelled():
                woken.set_result(None)
        if sleepers:
            self._set(sleepers[0][0])


def alarm_of_this_loop() -> Alarm:
    loop = asyncio.get_running_loop()
    alarm: Alarm | None = getattr(_of_this_thread, "alarm", None)
    if alarm is None or alarm.loop is not loop:
        alarm = _of_this_thread.alarm = Alarm(loop)
    return alarm
