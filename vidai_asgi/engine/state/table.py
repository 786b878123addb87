"""The items of one collection, in memory. Its store holds the lock."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable
from operator import attrgetter
from typing import Generic, TypeVar

from msgspec import Struct

from .collection import CHAIN_PAGE_BYTES, CHAIN_PAGE_LINKS, LINK_OVERHEAD, Collection, Link, NoRoom
from .eviction import evict, with_room_to_spare

T = TypeVar("T")

Address = tuple[str, str]
"""A scope and a key."""


class _Entry(Struct, Generic[T]):
    item: T
    size: int
    expires: float
    link_id: str


class _HeldLink(Struct):
    link: Link
    holders: int = 1


class _Share(Generic[T]):
    """What one scope has."""

    def __init__(self, scope: str) -> None:
        self.scope = scope
        self.entries: OrderedDict[str, _Entry[T]] = OrderedDict()
        """The least recently used comes first."""
        self.links: dict[str, _HeldLink] = {}
        self.bytes = 0


class Table(Generic[T]):
    def __init__(self) -> None:
        self._shares: OrderedDict[str, _Share[T]] = OrderedDict()
        """The least recently used comes first."""
        self._items = self._bytes = 0
        self._next_expiry = math.inf

    def put(
        self,
        kind: Collection[T],
        address: Address,
        item: T,
        expires: float = math.inf,
        link: Link | None = None,
    ) -> bool:
        self._expire()
        scope, key = address
        share, size = self._shares.get(scope) or _Share(scope), kind.size(item)
        if kind.lasting:
            self._require_room(kind, address, size)
        if link and not self._add_link(share, link):
            return False
        self.forget(address)
        entry = _Entry(item, size, expires, link.id if link else "")
        share.entries[key] = entry
        self._shares[scope] = share
        self._items += 1
        self._count(share, entry.size)
        self._next_expiry = min(self._next_expiry, expires)
        self._make_room(kind, address)
        return True

    def get(self, address: Address) -> T | None:
        self._expire()
        if (entry := self._entry(address)) is None:
            return None
        scope, key = address
        self._shares.move_to_end(scope)
        self._shares[scope].entries.move_to_end(key)
        return entry.item

    def update(self, kind: Collection[T], address: Address, change: Callable[[T], T]) -> T | None:
        if (item := self.get(address)) is None:
            return None
        share, item = self._shares[address[0]], change(item)
        entry, size = share.entries[address[1]], kind.size(item)
        if kind.lasting:
            self._require_room(kind, address, size)
        self._count(share, size - entry.size)
        entry.item, entry.size = item, size
        self._make_room(kind, address)
        return item

    def page(self, scope: str, prefix: str, after: str, limit: int) -> list[tuple[str, T]]:
        self._expire()
        entries = self._shares[scope].entries if scope in self._shares else {}
        later = [key for key in entries if key.startswith(prefix) and (not after or key > after)]
        return [(key, entries[key].item) for key in sorted(later)[:limit]]

    def chain(self, scope: str, link_id: str) -> list[Link]:
        links = self._shares[scope].links if scope in self._shares else {}
        found: list[Link] = []
        size = 0
        while link_id in links and len(found) < CHAIN_PAGE_LINKS and size < CHAIN_PAGE_BYTES:
            found.append(link := links[link_id].link)
            link_id, size = link.parent, size + len(link.data)
        return found

    def forget(self, address: Address) -> None:
        if (entry := self._entry(address)) is None:
            return
        scope, key = address
        share = self._shares[scope]
        del share.entries[key]
        self._items -= 1
        self._count(share, -entry.size)
        self._release(share, entry.link_id)
        if not share.entries:
            del self._shares[scope]

    def forget_scope(self, scope: str) -> None:
        if share := self._shares.pop(scope, None):
            self._items -= len(share.entries)
            self._bytes -= share.bytes

    def _entry(self, address: Address) -> _Entry[T] | None:
        share = self._shares.get(address[0])
        return share.entries.get(address[1]) if share else None

    def _count(self, share: _Share[T], change: int) -> None:
        share.bytes += change
        self._bytes += change

    def _add_link(self, share: _Share[T], link: Link) -> bool:
        if link.parent:
            if link.parent not in share.links:
                return False
            share.links[link.parent].holders += 1
        share.links[link.id] = _HeldLink(link)
        self._count(share, len(link.data) + LINK_OVERHEAD)
        return True

    def _release(self, share: _Share[T], link_id: str) -> None:
        """Let go of a link, and so of each one before it that nothing else holds."""
        while link_id:
            held = share.links[link_id]
            held.holders -= 1
            if held.holders:
                return
            del share.links[link_id]
            self._count(share, -len(held.link.data) - LINK_OVERHEAD)
            link_id = held.link.parent

    def _require_room(self, kind: Collection[T], address: Address, size: int) -> None:
        """For an item of that size, in place of any that is there."""
        earlier = self._entry(address)
        items, growth = (0, size - earlier.size) if earlier else (1, size)
        if self._items + items > kind.max_items or self._bytes + growth > kind.max_bytes:
            raise NoRoom(kind)

    def _make_room(self, kind: Collection[T], newest: Address) -> None:
        """The item that has just been written goes only if it cannot fit by itself."""
        if self._items <= kind.max_items and self._bytes <= kind.max_bytes:
            return
        if (entry := self._entry(newest)) and entry.size > kind.max_bytes:
            self.forget(newest)

        def drop_one(share: _Share[T]) -> bool:
            oldest = next(iter(share.entries), None)
            if oldest is None or (share.scope, oldest) == newest:
                return False
            self.forget((share.scope, oldest))
            return True

        shares = self._shares.values()
        if self._items > kind.max_items:
            items = with_room_to_spare(kind.max_items)
            evict(shares, lambda share: len(share.entries), drop_one, lambda: self._items <= items)
        if self._bytes > kind.max_bytes:
            size = with_room_to_spare(kind.max_bytes)
            evict(shares, attrgetter("bytes"), drop_one, lambda: self._bytes <= size)
        if self._bytes > kind.max_bytes:
            self.forget(newest)

    def _expire(self) -> None:
        now = time.monotonic()
        if now < self._next_expiry:
            return
        expiries = {
            (share.scope, key): entry.expires
            for share in self._shares.values()
            for key, entry in share.entries.items()
        }
        for address, expires in expiries.items():
            if expires <= now:
                self.forget(address)
        self._next_expiry = min((at for at in expiries.values() if at > now), default=math.inf)
