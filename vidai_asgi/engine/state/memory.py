"""State in this process. A lock makes it exact under threads; nothing here ever suspends."""

import math
import threading
import time
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from ...core import limits
from ..records import CallRecord
from ..rules import NO_RULES, RuleSet
from . import Draw, RuleChange, dropped_ids, too_many_scopes
from .collection import Collection
from .table import Table

T = TypeVar("T")


class _Scope:
    def __init__(self) -> None:
        self.calls = 0
        self.counts: dict[str, int] = {}
        self.records: deque[CallRecord] = deque()
        self.rules = NO_RULES
        self.used = 0.0


class MemoryStore:
    shared = False

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._default = _Scope()
        self._scopes: OrderedDict[str, _Scope] = OrderedDict()
        self._tables: defaultdict[str, Table[Any]] = defaultdict(Table)
        self._buckets: OrderedDict[tuple[str, str], tuple[float, list[float]]] = OrderedDict()

    def _open(self, name: str) -> _Scope:
        """The scope, made if need be. Call with the lock held."""
        if not name:
            return self._default
        now, scopes = time.monotonic(), self._scopes
        while scopes and now - next(iter(scopes.values())).used > limits.SCOPE_IDLE_SECONDS:
            scopes.popitem(last=False)
        if name not in scopes:
            if len(scopes) >= limits.SCOPES:
                raise too_many_scopes()
            scopes[name] = _Scope()
        scopes.move_to_end(name)
        scopes[name].used = now
        return scopes[name]

    def _peek(self, name: str) -> _Scope:
        return (self._scopes.get(name) or _Scope()) if name else self._default

    async def begin(self, scope: str) -> tuple[int, RuleSet]:
        with self._lock:
            state = self._open(scope)
            state.calls += 1
            return state.calls, state.rules

    async def claim(self, scope: str, rule_id: str, times: int | None) -> int:
        with self._lock:
            counts = self._peek(scope).counts
            hit = counts.get(rule_id, 0) + 1
            if times is not None and hit > times:
                return 0
            counts[rule_id] = hit
            return hit

    async def counts(self, scope: str) -> dict[str, int]:
        with self._lock:
            return dict(self._peek(scope).counts)

    async def add_record(self, scope: str, record: CallRecord, limit: int) -> None:
        with self._lock:
            records = self._peek(scope).records
            records.append(record)
            if len(records) > limit:
                records.popleft()

    async def update_record(self, scope: str, record: CallRecord) -> None:
        """The store holds the very record that the call changes."""

    async def records(self, scope: str, after: int = 0) -> list[CallRecord]:
        with self._lock:
            found = [record for record in self._peek(scope).records if record.index > after]
        return sorted(found, key=attrgetter("index"))

    async def rules(self, scope: str) -> RuleSet:
        return self._peek(scope).rules

    async def change_rules(self, scope: str, change: RuleChange) -> RuleSet:
        with self._lock:
            state = self._open(scope)
            before, state.rules = state.rules, RuleSet(change(state.rules.rules))
            for rule_id in dropped_ids(before, state.rules):
                state.counts.pop(rule_id, None)
            return state.rules

    async def put(
        self, scope: str, kind: Collection[T], key: str, item: T, lifetime: float | None = None
    ) -> None:
        size = kind.size(item)
        expires = math.inf if lifetime is None else time.monotonic() + lifetime
        with self._lock:
            self._tables[kind.name].put(kind, (scope, key), item, size, expires)

    async def get(self, scope: str, kind: Collection[T], key: str) -> T | None:
        with self._lock:
            return self._tables[kind.name].get((scope, key))

    async def items(
        self, scope: str, kind: Collection[T], after: str | None = None, limit: int = 100
    ) -> list[tuple[str, T]]:
        with self._lock:
            return self._tables[kind.name].page(scope, after, limit)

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
        with self._lock:
            then, levels = self._buckets.pop((scope, key), (now, [d.limit for d in draws]))
            minutes = max(0.0, now - then) / 60
            levels = [
                min(d.limit, n + minutes * d.limit) for d, n in zip(draws, levels, strict=True)
            ]
            left = [level - draw.amount for draw, level in zip(draws, levels, strict=True)]
            if granted := force or min(left) >= 0:
                levels = left
            self._buckets[scope, key] = max(now, then), levels
            if len(self._buckets) > limits.QUOTA_KEYS:
                self._buckets.popitem(last=False)
        return granted, levels

    async def reset(self, scope: str) -> None:
        with self._lock:
            if scope:
                self._scopes.pop(scope, None)
            else:
                self._default = _Scope()
            for table in self._tables.values():
                table.forget_scope(scope)
            for key in [key for key in self._buckets if key[0] == scope]:
                del self._buckets[key]
