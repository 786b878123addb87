"""A kind of thing that a store keeps by scope and key. A new resource is one more of these."""

from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import Struct

from ...core import limits
from ...core.jsontext import encode
from ...core.request import Message, Tool

T = TypeVar("T")


def encoded_size(item: object) -> int:
    return len(encode(item))


class Collection(Struct, Generic[T], frozen=True):
    """Past either limit, which holds for all scopes together, the least recently used item goes."""

    name: str
    """Part of its keys in Redis, so it never changes."""
    item_type: type[T]
    """Something frozen, which msgspec can turn into JSON and back."""
    max_items: int
    max_bytes: int
    size: Callable[[T], int] = encoded_size
    """What an item counts for in memory. In Redis, that is the size of its JSON."""


class StoredResponse(Struct, frozen=True):
    """A response that later requests may continue or fetch."""

    history: tuple[Message, ...]
    body: bytes = b""
    """Empty for a thread, which cannot be fetched."""
    input: bytes = b""
    tools: tuple[Tool, ...] = ()


def stored_responses() -> Collection[StoredResponse]:
    return Collection(
        "responses",
        StoredResponse,
        limits.STORED_RESPONSES,
        limits.STORED_RESPONSE_BYTES,
        _response_size,
    )


def _response_size(stored: StoredResponse) -> int:
    size = len(stored.body) + len(stored.input) + len(encode(stored.tools))
    for message in stored.history:
        size += 100 + sum(len(getattr(part, "text", "")) for part in message.parts)
    return size
