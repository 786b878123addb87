"""The one way in which resources are kept: added, found, listed, changed, removed and expired."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from operator import attrgetter
from typing import TypeVar

from msgspec import Struct

from ..core import limits
from ..core.entropy import random_bits
from ..core.errors import ProviderError
from ..engine.state import Store
from ..engine.state.collection import Collection, NoRoom, encoded_size
from ..providers.specs.fields import Family
from .resource import Content, Resource

R = TypeVar("R", bound=Resource)

PIECE_BYTES = limits.MIB

_LISTED_AT_ONCE = 1000
_OVERHEAD = 1000
"""What a resource takes in memory, beside its JSON."""
_GRACE_SECONDS = 60
"""The store frees what has expired by its own clock, and this much later than the mock's would."""


def _resources(shape: type[R]) -> Collection[R]:
    """Every kind is in this one collection."""
    most = limits.RESOURCES, limits.RESOURCE_BYTES
    return Collection("resources", shape, *most, lambda one: encoded_size(one) + _OVERHEAD, True)


def _pieces() -> Collection[bytes]:
    return Collection("file-pieces", bytes, limits.CONTENT_PIECES, limits.CONTENT_BYTES, len, True)


def _deleted() -> Collection[int]:
    """The rank that each had. Clients delete as they page, and then go on from a deleted id."""
    return Collection("deleted", int, limits.DELETED_IDS, 2**40)


def not_found(kind: str, name: str, parent: str = "") -> ProviderError:
    """A spec words it as `no_file`, `no_batch` and so on."""
    message = f"No {kind.replace('_', ' ')} found with id '{name:.200}'."
    return ProviderError(f"no_{kind}", message, 404, id=name[:200], parent=parent[:200])


class Shelf(Struct, frozen=True):
    """The resources that one scope has with one family of providers, at one moment."""

    store: Store
    scope: str
    family: Family
    now: float

    async def add(self, resource: Resource) -> None:
        """In place of any with its id. If there is no room for it, its content goes too."""
        kind, key = _resources(type(resource)), self._key_of(resource)
        lifetime = self._lifetime(resource.expires_at)
        try:
            # Shielded from a client that leaves, which would leave the content with no owner.
            await asyncio.shield(self.store.put(self.scope, kind, key, resource, lifetime))
        except NoRoom:
            await self.discard(*resource.contents)
            raise

    async def find(self, shape: type[R], name: str, parent: str = "") -> R | None:
        found = await self.store.get(self.scope, _resources(shape), self._key(shape, parent, name))
        return found if found and await self._is_live(found) else None

    async def get(self, shape: type[R], name: str, parent: str = "") -> R:
        if found := await self.find(shape, name, parent):
            return found
        raise not_found(shape.kind, name, parent)

    async def every(self, shape: type[R], parent: str = "") -> list[R]:
        """The oldest first."""
        kind, prefix, after = _resources(shape), self._key(shape, parent, ""), ""
        found: list[R] = []
        while True:
            page = await self.store.items(self.scope, kind, prefix, after, _LISTED_AT_ONCE)
            found += [one for _, one in page if await self._is_live(one)]
            if len(page) < _LISTED_AT_ONCE:
                return sorted(found, key=attrgetter("rank"))
            after = page[-1][0]
            await asyncio.sleep(0)

    async def change(self, resource: R, change: Callable[[R], R]) -> R:
        """`change` is given the latest version, and may be called again."""
        kind, key = _resources(type(resource)), self._key_of(resource)
        changed: R | None = await self.store.update(self.scope, kind, key, change)
        if changed is None:
            raise not_found(resource.kind, resource.id, resource.parent)
        return changed

    async def remove(self, resource: Resource, *, with_content: bool = True) -> None:
        key = self._key_of(resource)
        if latest := await self.store.delete(self.scope, _resources(type(resource)), key):
            await self.discard(*latest.contents if with_content else ())
            await self.store.put(self.scope, _deleted(), key, latest.rank)

    async def rank_of_deleted(self, shape: type[R], name: str, parent: str = "") -> int | None:
        return await self.store.get(self.scope, _deleted(), self._key(shape, parent, name))

    async def write(self, pieces: Iterable[bytes], expires_at: float | None) -> Content:
        """All of them, or none."""
        keys, size, lifetime = list[str](), 0, self._lifetime(expires_at)
        try:
            for piece in pieces:
                keys.append(f"{random_bits(96):x}")
                await self.store.put(self.scope, _pieces(), keys[-1], piece, lifetime)
                size += len(piece)
                await asyncio.sleep(0)
        except BaseException:
            await self.discard(Content(tuple(keys)))
            raise
        return Content(tuple(keys), size)

    async def piece(self, key: str) -> bytes:
        if (piece := await self.store.get(self.scope, _pieces(), key)) is None:
            raise ProviderError("no_content", "It was deleted while it was being read.", 404)
        return piece

    async def read(self, content: Content) -> AsyncIterator[bytes]:
        for key in content.pieces:
            yield await self.piece(key)
            await asyncio.sleep(0)

    async def whole(self, content: Content) -> bytes:
        return b"".join([piece async for piece in self.read(content)])

    async def discard(self, *contents: Content) -> None:
        for content in contents:
            for key in content.pieces:
                await self.store.delete(self.scope, _pieces(), key)

    async def _is_live(self, resource: Resource) -> bool:
        if resource.expires_at is None or self.now < resource.expires_at:
            return True
        await self.remove(resource)
        return False

    def _lifetime(self, expires_at: float | None) -> float | None:
        return None if expires_at is None else max(0, expires_at - self.now) + _GRACE_SECONDS

    def _key(self, shape: type[Resource], parent: str, name: str) -> str:
        return f"{self.family}/{shape.kind}/{parent}/{name[: limits.PATH_CHARS]}"

    def _key_of(self, resource: Resource) -> str:
        return self._key(type(resource), resource.parent, resource.id)


def byte_pieces(data: bytes) -> Iterable[bytes]:
    return (data[at : at + PIECE_BYTES] for at in range(0, len(data), PIECE_BYTES))


def json_pieces(values: Iterable[bytes]) -> list[bytes]:
    """Packs JSON values into arrays, so that each piece can be decoded without the others."""
    arrays, waiting, size = [], [], 0
    for value in values:
        waiting.append(value)
        if (size := size + len(value)) >= PIECE_BYTES // 4:
            arrays.append(b"[%b]" % b",".join(waiting))
            waiting, size = [], 0
    return [*arrays, b"[%b]" % b",".join(waiting)] if waiting else arrays
