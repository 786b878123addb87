"""What the control API's handlers share."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

from msgspec import Struct

from ...core.errors import bad_config, unknown
from ...core.incoming import Incoming
from ...core.jsontext import Json
from ...core.outcome import Headers
from ...core.reading import shaped
from ..runtime import Runtime

Query = TypeVar("Query", bound=Struct)

Handler = Callable[[Runtime, Incoming, str], Awaitable[Json]]
"""It is given the scope's name, and gives JSON data or Pieces."""
Routes = dict[str, dict[str, Handler]]
"""By path, and then by method."""


class Pieces(Struct, frozen=True):
    """A body that may be long. Other tasks run between its pieces."""

    pieces: AsyncIterator[bytes]
    content_type: bytes = b"application/json"


def headers_for(content_type: bytes) -> Headers:
    return [
        (b"content-type", content_type),
        (b"cache-control", b"no-store"),
        (b"x-content-type-options", b"nosniff"),
    ]


def read_query(incoming: Incoming, shape: type[Query]) -> Query:
    for key in incoming.query.keys() - set(shape.__struct_fields__):
        raise bad_config(unknown("query key", key, shape.__struct_fields__))
    return shaped(incoming.query, shape, strict=False)
