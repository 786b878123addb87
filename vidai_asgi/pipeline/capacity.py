"""The slots in which calls generate, and the queues for them, as one model server has them.

Each set of slots has a clock that runs slower as they fill. A stream keeps its deadlines by that
clock, so it slows down and speeds up with the load, though its schedule never changes.

One app may be called on several event loops, so a lock guards every change.
"""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from typing import Protocol

from msgspec import Struct

from ..core.options import SAFE_INTEGER
from ..engine.conditions import Capacity
from ..engine.records import CallRecord
from ..engine.state.scope import ScopeSettings
from .alarm import alarm_of_this_loop
from .conditions import Conditions, ConditionsTable

_UNLIMITED = Capacity(SAFE_INTEGER)
_LOOK_AGAIN_SECONDS = 0.05
"""How soon a sleeping call notices that its clock has sped up."""
_NEAR_ENOUGH_SECONDS = 0.001


class Claimant(Protocol):
    """A call, as far as its place has to know it."""

    record: CallRecord
    scope: str
    settings: ScopeSettings


class _Clock(Struct, frozen=True):
    """It showed `reading` at the loop's time `since`."""

    reading: float = 0.0
    since: float = 0.0
    slowdown: float = 1.0

    def at(self, now: float) -> float:
        return self.reading + (now - self.since) / self.slowdown


class _Slots:
    def __init__(self, key: Hashable, capacity: Capacity) -> None:
        self.key, self.capacity = key, capacity
        self.running = 0
        self.waiting: OrderedDict[Place, None] = OrderedDict()
        self.clock = _Clock()

    @property
    def is_full(self) -> bool:
        has_a_slot = self.running < self.capacity.concurrency
        return not has_a_slot and len(self.waiting) >= self.capacity.queue

    def add(self, place: "Place") -> None:
        if place.is_running:
            self.running += 1
        else:
            self.waiting[place] = None

    def remove(self, place: "Place") -> None:
        if place.is_running:
            self.running -= 1
        else:
            del self.waiting[place]

    def settle(self, now: float) -> None:
        """After any change: start those whose turn it is, and set the clock's pace."""
        while self.waiting and self.running < self.capacity.concurrency:
            first, _ = self.waiting.popitem(last=False)
            self.running += 1
            first.start()
        self.clock = _Clock(self.clock.at(now), now, self.capacity.slowdown_with(self.running))


class Place:
    """One call's: in a queue at first, and then in a slot."""

    def __init__(self, replica: "Replica", slots: _Slots, call: Claimant) -> None:
        self.replica, self.slots = replica, slots
        self.model, self.scope, self.settings = call.record.model, call.scope, call.settings
        self.is_running = False
        self._loop = asyncio.get_running_loop()
        self._started: asyncio.Event | None = None
        now = self._loop.time()
        self._ahead = now - slots.clock.at(now)
        """Seconds added to its slots' clock, so that a move to other slots shifts no deadline."""

    def start(self) -> None:
        self.is_running = True
        if self._started:
            with suppress(RuntimeError):  # its loop has closed
                self._loop.call_soon_threadsafe(self._started.set)

    async def turn(self) -> None:
        """Wait until it has a slot."""
        self._started = asyncio.Event()
        if not self.is_running:
            await self._started.wait()

    def leave(self) -> None:
        self.replica.leave(self, self._loop.time())

    def move_to(self, slots: _Slots, now: float) -> None:
        self._ahead += self.slots.clock.at(now) - slots.clock.at(now)
        self.slots.remove(self)
        slots.add(self)
        self.slots = slots

    def time(self) -> float:
        return self.slots.clock.at(asyncio.get_running_loop().time()) + self._ahead

    async def sleep_until(self, deadline: float) -> None:
        """By its own clock. That never runs faster than the loop's, so `left` is never too long."""
        alarm, left = alarm_of_this_loop(), deadline - self.time()
        while True:
            seconds = min(left * self.slots.clock.slowdown, max(left, _LOOK_AGAIN_SECONDS))
            await alarm.sleep_until(alarm.time() + seconds)
            if (left := deadline - self.time()) < _NEAR_ENOUGH_SECONDS:
                return


class Replica:
    """All the slots of one process. It remembers only those that are in use."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots: dict[Hashable, _Slots] = {}
        self.places: dict[str, dict[Place, None]] = {}
        """Those of each scope, in the order of their arrival."""

    def enter(
        self, call: Claimant, conditions: Conditions, has_begun: bool = False
    ) -> Place | None:
        """None if the slots and the queue are full. A call that `has_begun` runs on regardless."""
        now = asyncio.get_running_loop().time()
        with self._lock:
            slots = self._slots_for(conditions)
            if slots.is_full and not has_begun:
                return None
            place = Place(self, slots, call)
            place.is_running = has_begun
            self.places.setdefault(call.scope, {})[place] = None
            slots.add(place)
            slots.settle(now)
            return place

    def leave(self, place: Place, now: float) -> None:
        with self._lock:
            if place not in (of_its_scope := self.places.get(place.scope, {})):
                return
            del of_its_scope[place]
            if not of_its_scope:
                del self.places[place.scope]
            place.slots.remove(place)
            self._settle(place.slots, now)

    def settings_of(self, scope: str) -> ScopeSettings | None:
        """Those that the scope's places were given by, if it has any."""
        with self._lock:
            places = self.places.get(scope)
            return next(reversed(places)).settings if places else None

    def follow(self, scope: str, settings: ScopeSettings, table: ConditionsTable) -> None:
        """Move the scope's places to the slots that its new settings give them.

        No call is stopped or refused, even where there is now less room than they take.
        """
        now = asyncio.get_running_loop().time()
        with self._lock:
            places = self.places.get(scope, {})
            models = {place.model for place in places}
            new = {model: self._slots_for(table.of(model, scope, settings)) for model in models}
            changed = {*new.values(), *(place.slots for place in places)}
            for place in places:
                place.settings = settings
                if place.slots is not new[place.model]:
                    place.move_to(new[place.model], now)
            for slots in changed:
                self._settle(slots, now)

    def _slots_for(self, conditions: Conditions) -> _Slots:
        key, capacity = conditions.slots, conditions.capacity or _UNLIMITED
        if key not in self._slots:
            self._slots[key] = _Slots(key, capacity)
        self._slots[key].capacity = capacity
        return self._slots[key]

    def _settle(self, slots: _Slots, now: float) -> None:
        slots.settle(now)
        if not slots.running:
            del self._slots[slots.key]
