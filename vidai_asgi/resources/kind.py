"""The operations that every kind of resource has, and where a kind adds to them."""

from bisect import insort
from collections.abc import Awaitable, Callable, Mapping, Sequence
from operator import attrgetter
from typing import Generic, TypeVar
from urllib.parse import parse_qsl

from msgspec import Struct

from ..core.errors import bad_request
from ..core.outcome import Raw
from ..providers.rendering.pages import Page, page_of
from ..providers.specs.fields import Operation
from .resource import Resource
from .visit import View, Visit

R = TypeVar("R", bound=Resource)

Handler = Callable[[Visit], Awaitable[View | Raw]]


class Kind(Struct, Generic[R], frozen=True):
    shape: type[R]
    own: Mapping[Operation, Handler]
    """Those beyond get, list and delete, or in their place."""
    polled: Callable[[Visit, R], Awaitable[R]] | None = None
    """Brings one up to date before it is shown."""
    before_removal: Callable[[Visit, R], Awaitable[None]] | None = None

    @property
    def operations(self) -> Mapping[Operation, Handler]:
        return {"get": self.get, "list": self.list, "delete": self.delete, **self.own}

    async def get(self, visit: Visit) -> View:
        found = await visit.shelf.get(self.shape, visit.id, visit.parent)
        return View(await self._polled(visit, found))

    async def list(self, visit: Visit) -> View:
        return await self.page(visit, await visit.shelf.every(self.shape, visit.parent))

    async def delete(self, visit: Visit) -> View:
        found = await visit.shelf.get(self.shape, visit.id, visit.parent)
        if self.before_removal:
            await self.before_removal(visit, found)
        await visit.shelf.remove(found)
        return View(found, form="deleted")

    async def page(self, visit: Visit, every: Sequence[R]) -> View:
        """A cursor keeps its place even if it has been deleted since, or is filtered out."""
        cursor, wanted = cursor_of(visit), _filter(visit)
        listed: list[Resource] = [one for one in every if one.id == cursor or wanted(one)]
        is_gone = cursor and all(one.id != cursor for one in listed)
        if is_gone and (
            rank := await visit.shelf.rank_of_deleted(self.shape, cursor, visit.parent)
        ):
            insort(listed, Resource(id=cursor, created_at=0, rank=rank), key=attrgetter("rank"))
        page, by_id = page_for(visit, [one.id for one in listed]), {one.id: one for one in every}
        shown = [await self._polled(visit, by_id[name]) for name in page.names]
        return View(page=shown, has_more=page.has_more)

    async def _polled(self, visit: Visit, resource: R) -> R:
        return await self.polled(visit, resource) if self.polled else resource


def page_for(visit: Visit, ids: Sequence[str]) -> Page:
    """`ids` have the oldest first, and a page has the newest first unless it is asked otherwise."""
    paging, query = visit.spec.paging, _query(visit)
    order = query.get(paging.order, "desc") if paging.order else "desc"
    if order not in ("asc", "desc"):
        raise bad_request("Invalid value for 'order': it must be 'asc' or 'desc'.", "order")
    return page_of(ids if order == "asc" else ids[::-1], query, paging)


def cursor_of(visit: Visit) -> str:
    paging, query = visit.spec.paging, _query(visit)
    return query.get(paging.before or "") or query.get(paging.after, "")


def _query(visit: Visit) -> Mapping[str, str]:
    paging, query = visit.spec.paging, visit.incoming.query
    if token := query.get(paging.token or ""):
        return {**query, paging.after: token.removeprefix("page_")}
    return query


def _filter(visit: Visit) -> Callable[[Resource], bool]:
    """A key may be in the query several times, to allow several values."""
    filters, allowed = visit.spec.paging.filters, dict[str, set[str]]()
    for key, value in parse_qsl(visit.incoming.raw_query.decode("latin-1")):
        if key in filters:
            allowed.setdefault(filters[key], set()).add(value)
    return lambda one: all(getattr(one, name) in values for name, values in allowed.items())
