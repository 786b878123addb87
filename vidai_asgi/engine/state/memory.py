"""State in this process. A lock makes it exact under threads, and is never held for long."""

import math
import threading
import time
from collections import OrderedDict, defaultdict, deque
from collections.abc import AsyncIterator, Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from ...core import limits
from ...core.budget import Budget
from ..records import CallRecord
from ..rules import NO_RULES, RuleSet
from . import (
    ChangedRules,
    Draw,
    RuleChange,
    changed_rules,
    no_room_for_hits,
    no_room_for_rules,
    too_many_scopes,
)
from .collection import Collection, Link, buckets
from .eviction import evict, with_room_to_spare
from .kept import KeptRecord
from .scope import AS_CONFIGURED, ScopeSettings, ScopeSummary
from .table import Table

T = TypeVar("T")


class _Scope:
    def __init__(self) -> None:
        self.calls = 0
        self.counts: dict[str, int] = {}
        self.records: deque[KeptRecord] = deque()
        self.record_bytes = 0
        self.rules = NO_RULES
        self.rule_bytes = 0
        self.settings = AS_CONFIGURED
        self.since = 0
        self.used = 0.0

    def summary(self, name: str) -> ScopeSummary:
        oldest = self.records[0].record.index if self.records else 0
        return ScopeSummary(name, self.calls, len(self.records), oldest, self.since, self.settings)


class MemoryStore:
    shared = False

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._default = _Scope()
        self._scopes: OrderedDict[str, _Scope] = OrderedDict()
        self._tables: defaultdict[str, Table[Any]] = defaultdict(Table)
        # The totals of all scopes
        self._record_bytes = self._rule_bytes = self._hit_counts = 0

    def _open(self, name: str) -> _Scope:
        """The scope, made if need be. Call this, like every private method, with the lock held."""
        if not name:
            return self._default
        self._free_idle_scopes()
        scopes = self._scopes
        if name not in scopes:
            if len(scopes) >= limits.SCOPES:
                raise too_many_scopes()
            scopes[name] = _Scope()
        scopes.move_to_end(name)
        scopes[name].used = time.monotonic()
        return scopes[name]

    def _free_idle_scopes(self) -> None:
        now, scopes = time.monotonic(), self._scopes
        while scopes and now - next(iter(scopes.values())).used > limits.SCOPE_IDLE_SECONDS:
            self._release(scopes.popitem(last=False)[1])

    def _find(self, name: str) -> _Scope | None:
        return self._scopes.get(name) if name else self._default

    def _peek(self, name: str) -> _Scope:
        return self._find(name) or _Scope()

    def _release(self, state: _Scope) -> None:
        while state.records:
            self._drop_oldest_record(state)
        self._rule_bytes -= state.rule_bytes
        self._hit_counts -= len(state.counts)

    async def begin(self, scope: str) -> tuple[int, RuleSet, ScopeSettings]:
        with self._lock:
            state = self._open(scope)
            state.calls += 1
            state.since = state.since or time.time_ns() // 1000
            return state.calls, state.rules, state.settings

    async def set_settings(self, scope: str, settings: ScopeSettings) -> None:
        with self._lock:
            self._open(scope).settings = settings

    async def scope_names(self) -> list[str]:
        with self._lock:
            self._free_idle_scopes()
            return ["", *reversed(self._scopes)]

    async def scopes(self, names: Sequence[str]) -> list[ScopeSummary]:
        with self._lock:
            return [self._peek(name).summary(name) for name in names]

    async def claim(self, scope: str, rule_id: str, times: int | None) -> int:
        with self._lock:
            if (state := self._find(scope)) is None:  # a reset has just freed it
                return 1
            hit = state.counts.get(rule_id, 0) + 1
            if times is not None and hit > times:
                return 0
            if hit == 1:
                if self._hit_counts >= limits.ALL_HIT_COUNTS:
                    raise no_room_for_hits()
                self._hit_counts += 1
            state.counts[rule_id] = hit
            return hit

    async def counts(self, scope: str) -> dict[str, int]:
        with self._lock:
            return dict(self._peek(scope).counts)

    async def add_record(self, scope: str, kept: KeptRecord, limit: int) -> None:
        with self._lock:
            if state := self._find(scope):
                state.records.append(kept)
                if len(state.records) > limit:
                    self._drop_oldest_record(state)
                self._count_record(state, kept)

    def update_record(self, scope: str, kept: KeptRecord) -> None:
        """The store holds the very record that the call changes, so only its size is news."""
        if kept.is_plain():
            return
        with self._lock:
            if kept.size:
                self._count_record(self._peek(scope), kept)

    def _count_record(self, state: _Scope, kept: KeptRecord) -> None:
        growth = kept.measure() - kept.size
        kept.size += growth
        state.record_bytes += growth
        self._record_bytes += growth
        if self._record_bytes > limits.ALL_RECORD_BYTES:
            self._make_room_for(kept)

    def _make_room_for(self, kept: KeptRecord) -> None:
        def drop_one(state: _Scope) -> bool:
            if not state.records or state.records[0] is kept:
                return False
            self._drop_oldest_record(state)
            return True

        goal = with_room_to_spare(limits.ALL_RECORD_BYTES)
        scopes = [*self._scopes.values(), self._default]
        evict(scopes, attrgetter("record_bytes"), drop_one, lambda: self._record_bytes <= goal)

    def _drop_oldest_record(self, state: _Scope) -> None:
        kept = state.records.popleft()
        state.record_bytes -= kept.size
        self._record_bytes -= kept.size
        kept.size = 0

    async def summaries(
        self, scope: str, after: int = 0, before: float = math.inf, *, backwards: bool = False
    ) -> AsyncIterator[KeptRecord]:
        with self._lock:
            records = self._peek(scope).records
            found = [kept for kept in records if after < kept.record.index < before]
        for kept in sorted(found, key=attrgetter("record.index"), reverse=backwards):
            yield kept

    async def with_details(self, scope: str, summaries: Sequence[KeptRecord]) -> list[KeptRecord]:
        return [kept for kept in summaries if kept.size]

    async def records(self, scope: str) -> list[CallRecord]:
        return [kept.whole() async for kept in self.summaries(scope)]

    async def rules(self, scope: str) -> RuleSet:
        return self._peek(scope).rules

    async def change_rules(self, scope: str, change: RuleChange) -> RuleSet:
        """The lock is not held for the long part, so that is tried again if the rules change."""
        while True:
            before = await self.rules(scope)
            changed = await Budget().run(changed_rules, before, change)
            with self._lock:
                if (state := self._open(scope)).rules is before:
                    self._swap_rules(state, changed)
                    return changed.rules

    def _swap_rules(self, state: _Scope, changed: ChangedRules) -> None:
        growth = changed.size - state.rule_bytes
        if self._rule_bytes + growth > limits.ALL_RUNTIME_RULE_BYTES:
            raise no_room_for_rules()
        state.rules, state.rule_bytes = changed.rules, changed.size
        self._rule_bytes += growth
        for rule_id in changed.dropped_ids:
            if state.counts.pop(rule_id, None):
                self._hit_counts -= 1

    async def put(
        self,
        scope: str,
        kind: Collection[T],
        key: str,
        item: T,
        lifetime: float | None = None,
        link: Link | None = None,
    ) -> bool:
        expires = math.inf if lifetime is None else time.monotonic() + lifetime
        with self._lock:
            return self._tables[kind.name].put(kind, (scope, key), item, expires, link)

    async def chain(self, scope: str, kind: Collection[T], link_id: str) -> list[Link]:
        with self._lock:
            return self._tables[kind.name].chain(scope, link_id)

    async def get(self, scope: str, kind: Collection[T], key: str) -> T | None:
        with self._lock:
            return self._tables[kind.name].get((scope, key))

    async def items(
        self, scope: str, kind: Collection[T], prefix: str = "", after: str = "", limit: int = 100
    ) -> list[tuple[str, T]]:
        with self._lock:
            return self._tables[kind.name].page(scope, prefix, after, limit)

    async def update(
        self, scope: str, kind: Collection[T], key: str, change: Callable[[T], T]
    ) -> T | None:
        with self._lock:
            return self._tables[kind.name].update(kind, (scope, key), change)

    async def delete(self, scope: str, kind: Collection[T], key: str) -> T | None:
        with self._lock:
            table = self._tables[kind.name]
            item: T | None = table.get((scope, key))
            table.forget((scope, key))
            return item

    async def draw(
        self, scope: str, key: str, draws: Sequence[Draw], now: float, *, force: bool = False
    ) -> tuple[bool, list[float]]:
        kind = buckets()
        with self._lock:
            table = self._tables[kind.name]
            full: list[float] = [draw.limit for draw in draws]
            then, levels = table.get((scope, key)) or (now, full)
            minutes = max(0.0, now - then) / 60
            levels = [
                min(d.limit, n + minutes * d.limit) for d, n in zip(draws, levels, strict=True)
            ]
            left = [level - draw.amount for draw, level in zip(draws, levels, strict=True)]
            if granted := force or min(left) >= 0:
                levels = left
            table.put(kind, (scope, key), (max(now, then), levels))
        return granted, levels

    async def reset(self, scope: str) -> None:
        with self._lock:
            self._release(self._peek(scope))
            if scope:
                self._scopes.pop(scope, None)
            else:
                self._default = _Scope()
            for table in self._tables.values():
                table.forget_scope(scope)
