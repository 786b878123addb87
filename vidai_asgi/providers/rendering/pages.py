"""The page of a list that a request's query asks for."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from msgspec import Meta, Struct, convert

from ...core.errors import bad_request
from ...core.reading import shaped
from ..specs.fields import Paging
from .context import RenderContext


class Page(Struct, frozen=True):
    names: Sequence[str]
    has_more: bool
    """Whether the list goes on, in the direction that it is being read."""


def page(context: RenderContext, usual: Sequence[str], paging: object = None) -> Page:
    """Of a list of models."""
    names = context.models.listing(usual) if context.models else usual
    if not paging:
        return Page(names, has_more=False)
    return page_of(names, context.incoming.query, convert(paging, Paging))


def page_of(names: Sequence[str], query: Mapping[str, str], keys: Paging) -> Page:
    size = _size(query, keys)
    if keys.before and query.get(keys.before):
        earlier = names[: _position(names, query, keys.before)]
        return Page(earlier[-size:], len(earlier) > size)
    if query.get(keys.after):
        names = names[_position(names, query, keys.after) + 1 :]
    return Page(names[:size], len(names) > size)


def _size(query: Mapping[str, str], keys: Paging) -> int:
    if keys.size not in query:
        return keys.usual_size
    allowed = Annotated[int, Meta(ge=1, le=keys.max_size) if keys.max_size else Meta(ge=0)]
    size: int = shaped(query[keys.size], allowed, keys.size, strict=False)
    return size or keys.usual_size


def _position(names: Sequence[str], query: Mapping[str, str], key: str) -> int:
    if query[key] not in names:
        raise bad_request(f"Invalid value for '{key}': {query[key]!r:.200} is not listed.", key)
    return names.index(query[key])
