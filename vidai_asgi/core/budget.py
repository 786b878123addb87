"""One request's budget of work and memory, which also keeps its long work off the event loop.

Code whose cost a request can multiply calls `spend` as it goes. That is where a request is refused,
where long work moves to a thread, and where it stops if the client has left. Costs are counted and
not timed, so a request gets the same answer on any machine. A step is a microsecond or two.
"""

import asyncio
import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from time import perf_counter, thread_time
from typing import Literal, TypeVar, TypeVarTuple

from msgspec import Struct

from . import limits
from .errors import ProviderError
from .threads import turn, working_threads

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

BRIEF_STEPS = 10_000
"""A request that has spent no more than this is served on the loop, as nearly all are."""
_BRIEF_SECONDS = 0.025
_BURST_SECONDS = 0.0005
_STEPS_BETWEEN_CHECKS = 200
_TURN_SECONDS = 0.001
"""How long a thread works before it lets the loop, and the other threads, have a turn."""

_current: ContextVar["Budget | None"] = ContextVar("vidai_budget", default=None)
_last_move = -math.inf


class OverBudget(ProviderError):
    def __init__(self, purpose: str, limit: str) -> None:
        message = f"This request is over its budget of {limit}, which ran out on {purpose}."
        super().__init__("invalid_request", message, param=None)


class _Interrupted(BaseException):
    """Ends work at a `spend`. It is no Exception, so that nothing takes it for a failure."""


class Budget(Struct):
    scale: float = 1.0
    """How many times the usual budget this is."""
    steps: int = 0
    size: int = 0
    is_long: bool = False
    """Whether the request's work has moved to a thread."""
    _check_at: int = _STEPS_BETWEEN_CHECKS
    _running: Literal["on the loop", "in a thread", None] = None
    _pause_at: float = 0.0
    _give_up_at: float = 0.0
    _abandoned: bool = False

    async def run(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Do `work` here and now. If it turns out to be long, start it again in a thread.

        So `work` must have no effect but its result. All of the request's later work follows it.
        """
        if not self.is_long:
            spent = self.steps, self.size, self._check_at
            self._running, self._pause_at = "on the loop", 0.0
            before = _current.set(self)
            try:
                return work(*arguments)
            except _Interrupted:
                self.steps, self.size, self._check_at = spent
            finally:
                self._running = None
                _current.reset(before)
        return await self.run_in_thread(work, *arguments)

    async def run_in_thread(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        def in_thread() -> T:
            self._running = "in a thread"
            self._give_up_at = thread_time() + limits.WORK_SECONDS * self.scale
            try:
                with turn():
                    return self.charge_for(work, *arguments)
            finally:
                self._running = None

        self.is_long = True
        try:
            return await asyncio.get_running_loop().run_in_executor(working_threads(), in_thread)
        except asyncio.CancelledError:
            self._abandoned = True
            raise

    def charge_for(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Do `work` wherever we are, as we must when a user's function has called it."""
        before = _current.set(self)
        try:
            return work(*arguments)
        finally:
            _current.reset(before)

    def spend(self, purpose: str, steps: int, size: int = 0) -> None:
        self.steps += steps
        self.size += size
        if self.steps >= self._check_at or self.size > limits.WORK_BYTES:
            self.check(purpose)

    def refund(self) -> None:
        """Forget all that has been spent, since its result turns out not to be needed."""
        self.steps, self.size, self._check_at = 0, 0, _STEPS_BETWEEN_CHECKS

    def check(self, purpose: str) -> None:
        """If need be, refuse the request, move its work to a thread, or give the loop a turn."""
        self.afford(purpose)
        self._check_at = self.steps + _STEPS_BETWEEN_CHECKS
        self.is_long |= self.steps > BRIEF_STEPS
        now = perf_counter()
        if self._running == "on the loop":
            self._move_if_long(now)
        elif self._running and now > self._pause_at:
            self._pause(purpose)

    def afford(self, purpose: str, steps: int = 0, size: int = 0) -> None:
        """Refuse the request now if this much more would be too much."""
        if self.size + size > (most := limits.WORK_BYTES * self.scale):
            raise OverBudget(purpose, f"{most / limits.MIB:,.0f} MiB of memory")
        if self.steps + steps > (most := limits.WORK_STEPS * self.scale):
            raise OverBudget(purpose, f"{most:,.0f} steps of work")

    def _move_if_long(self, now: float) -> None:
        """In a burst of long requests, their brief starts would add up. So they are cut shorter."""
        global _last_move
        if not self._pause_at:
            is_burst = now - _last_move < _BRIEF_SECONDS
            self._pause_at = now + (_BURST_SECONDS if is_burst else _BRIEF_SECONDS)
        if self.is_long or now > self._pause_at:
            _last_move = now
            raise _Interrupted

    def _pause(self, purpose: str) -> None:
        if self._abandoned:
            raise _Interrupted
        if thread_time() > self._give_up_at:  # in case a cost is counted far too low
            raise OverBudget(purpose, f"{limits.WORK_SECONDS * self.scale:.0f} seconds of work")
        time.sleep(0)  # for the loop, while no other thread can start
        turn().release()
        time.sleep(0)  # for the other threads
        turn().acquire()
        self._pause_at = perf_counter() + _TURN_SECONDS


class Forecast:
    """Refuses a request as soon as the rest of some like things would be over its budget."""

    def __init__(self, purpose: str, count: int, budget: Budget | None = None) -> None:
        self._purpose, self._count = purpose, count
        self._budget = budget or _current.get() or Budget()
        self._steps_before, self._size_before = self._budget.steps, self._budget.size

    def after(self, done: int) -> None:
        """That many have been made. The others are taken to cost as much on average."""
        budget, left = self._budget, self._count - done
        if done == 1:  # the first also does the work that all share, such as reading the prompt
            self._steps_before = budget.steps
        steps = (budget.steps - self._steps_before) * left // max(1, done - 1)
        size = (budget.size - self._size_before) * left // done
        budget.afford(self._purpose, steps, size)


def spend(purpose: str, steps: int, size: int = 0) -> None:
    """Charge the request that is being served. `purpose` is for the message that refuses it."""
    if budget := _current.get():
        budget.spend(purpose, steps, size)


def may_pause(purpose: str) -> None:
    """For work that has been paid for in advance."""
    if budget := _current.get():
        budget.check(purpose)


def leave_the_loop(purpose: str) -> None:
    """For work that must be in a thread, whatever it has cost so far."""
    if budget := _current.get():
        budget.is_long = True
        budget.check(purpose)
