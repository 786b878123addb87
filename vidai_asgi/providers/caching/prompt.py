"""What both ways of caching have in common."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Protocol

from msgspec import Struct

from ...engine.state.collection import CachedPrefix

USUAL_SECONDS = 300


class CacheUse(Struct, frozen=True):
    """In tokens."""

    read: int
    written: int
    written_for_long: int
    prefixes: list[CachedPrefix]
    """All that are cached afterwards, the newest first."""


class Prompt(Protocol):
    @property
    def start(self) -> bytes:
        """The hash of the shortest prefix that can be cached, which every longer one shares."""

    def use(self, cached: Sequence[CachedPrefix], now_ms: float) -> CacheUse: ...


def for_model(by_pattern: Mapping[str, int], model: str) -> int:
    """The value of the last pattern that fits, or 0."""
    return _last_fitting(tuple(by_pattern.items()), model)


@lru_cache(256)
def _last_fitting(rows: tuple[tuple[str, int], ...], model: str) -> int:
    return next((value for pattern, value in reversed(rows) if re.search(pattern, model)), 0)
