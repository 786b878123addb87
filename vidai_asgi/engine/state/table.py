"""The items of one collection, in memory. Its store holds the lock."""

import heapq
import math
import time
from collections import OrderedDict
from collections.abc import Callable
from itertools import count
from typing import Generic, TypeVar

from msgspec import Struct

from .collection import Collection

T = TypeVar("T")

Address = tuple[str, str]
"""A scope and a key."""


class _Entry(Struct, Generic[T]):
    item: T
    size: int
    place: int
    expires: float


class Table(Generic[T]):
    def __init__(self) -> None:
        self._entries: OrderedDict[Address, _Entry[T]] = OrderedDict()
        """The least recently used comes first."""
        self._bytes = 0
        self._places = count()
        self._next_expiry = math.inf

    def put(
        self, kind: Collection[T], address: Address, item: T, size: int, expires: float
    ) -> None:
        self.forget(address)
        self._entries[address] = _Entry(item, size, next(self._places), expires)
        self._bytes += size
        self._next_expiry = min(self._next_expiry, expires)
        self._make_room(kind)

    def get(self, address: Address) -> T | None:
        self._expire()
        if address not in self._entries:
            return None
        self._entries.move_to_end(address)
        return self._entries[address].item

    def update(self, kind: Collection[T], address: Address, change: Callable[[T], T]) -> T | None:
        if (item := self.get(address)) is None:
            return None
        entry, item = self._entries[address], change(item)
        size = kind.size(item)
        self._bytes += size - entry.size
        entry.item, entry.size = item, size
        self._make_room(kind)
        return item

    def page(self, scope: str, after: str | None, limit: int) -> list[tuple[str, T]]:
        """Nothing comes after a key that is not there."""
        self._expire()
        start = -1
        if after is not None:
            if (scope, after) not in self._entries:
                return []
            start = self._entries[scope, after].place
        later = (
            (entry.place, key)
            for (own, key), entry in self._entries.items()
            if own == scope and entry.place > start
        )
        return [(key, self._entries[scope, key].item) for _, key in heapq.nsmallest(limit, later)]

    def forget(self, address: Address) -> None:
        if entry := self._entries.pop(address, None):
            self._bytes -= entry.size

    def forget_scope(self, scope: str) -> None:
        for address in [address for address in self._entries if address[0] == scope]:
            self.forget(address)

    def _make_room(self, kind: Collection[T]) -> None:
        self._expire()
        while len(self._entries) > kind.max_items or self._bytes > kind.max_bytes:
            self.forget(next(iter(self._entries)))

    def _expire(self) -> None:
        now = time.monotonic()
        if now < self._next_expiry:
            return
        for address in [at for at, entry in self._entries.items() if entry.expires <= now]:
            self.forget(address)
        expiries = (entry.expires for entry in self._entries.values())
        self._next_expiry = min(expiries, default=math.inf)
