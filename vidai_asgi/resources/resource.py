"""What all resources have in common."""

import time
from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct, field

from ..providers.specs.fields import ResourceKind


class Content(Struct, frozen=True):
    """Bytes that are stored apart from their resource, in pieces, so that no list reads them."""

    pieces: tuple[str, ...] = ()
    """Their keys."""
    size: int = 0

    def __add__(self, more: "Content") -> "Content":
        return Content(self.pieces + more.pieces, self.size + more.size)


class Resource(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Times are in seconds, by the mock's clock.

    These are kept in Redis, so a kind may gain fields that have defaults, and may not lose any.
    """

    kind: ClassVar[ResourceKind]
    id: str
    created_at: float
    expires_at: float | None = None
    """When it is gone, as if it had been deleted."""
    parent: str = ""
    """The id of the resource that it is listed under."""
    content: Content = Content()
    rank: int = field(default_factory=lambda: time.time_ns())
    """Orders a list, even where the mock's clock stands still."""

    @property
    def contents(self) -> Iterable[Content]:
        """All that go when it goes."""
        return (self.content,)
