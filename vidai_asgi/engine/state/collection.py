"""A kind of thing that a store keeps by scope and key. A new resource is one more of these."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from msgspec import Struct

from ...core import limits
from ...core.errors import MockGPTError
from ...core.jsontext import encode
from ...core.request import Message, Tool
from .job import Job

T = TypeVar("T")

CHAIN_PAGE_LINKS = 500
CHAIN_PAGE_BYTES = 1024 * 1024
LINK_OVERHEAD = 400
"""What a link takes beside its data."""
_RESPONSE_OVERHEAD = 700
_PREFIX_OVERHEAD = 150


def encoded_size(item: object) -> int:
    return len(encode(item))


class Collection(Struct, Generic[T], frozen=True):
    """Its limits hold for all scopes together.

    Past either, the scope that has the most loses the item that it used longest ago; unless the
    collection is `lasting`.
    """

    name: str
    """Part of its keys in Redis, so it never changes."""
    item_type: type[T]
    """Bytes, or something frozen that msgspec can turn into JSON and back."""
    max_items: int
    max_bytes: int
    size: Callable[[T], int] = encoded_size
    """What an item counts for in memory. In Redis, that is the size of its JSON."""
    lasting: bool = False
    """Its items stay until they expire or are deleted, so a write past a limit is refused."""


class NoRoom(MockGPTError):
    def __init__(self, kind: Collection[Any]) -> None:
        message = (
            f"The stored {kind.name} of all scopes may number {kind.max_items:,} and take "
            f"{kind.max_bytes // limits.MIB:,} MiB. Delete some, or reset a scope."
        )
        super().__init__("MOCK_LIMIT", message, 400)


class Link(Struct, frozen=True):
    """Data that items share, such as a turn of a conversation, which is kept and counted once.

    It stays for as long as an item holds it, or another link has it as its parent.
    """

    id: str
    parent: str
    """Empty for the first of a chain."""
    data: bytes


def buckets() -> Collection[tuple[float, list[float]]]:
    """For each API key with a quota: when it was last drawn on, and what was left."""
    return Collection("buckets", tuple, limits.QUOTA_KEYS, 2**40, len)


def own_ids() -> Collection[bool]:
    """Ids from our replies that a check would object to, if it did not know them."""
    return Collection("own-ids", bool, limits.OWN_IDS, 2**40, int)


class Refusal(Struct, frozen=True):
    """Of a request that was over a limit, and so never became a call."""

    at_ms: float
    route: str
    status: int
    message: str


LAST = "last"


def refusals() -> Collection[Refusal]:
    """Each scope has only its `LAST` one."""
    return Collection("refusals", Refusal, limits.SCOPES, 2**40)


class CachedPrefix(Struct, frozen=True, array_like=True):
    hashes: bytes
    expires_ms: float
    """By the mock's clock."""
    seconds: int
    """Each use keeps it for this long again."""


def prompt_cache() -> Collection[tuple[CachedPrefix, ...]]:
    """By the hash of a prompt's start: the longer prefixes that begin so, the newest first."""
    return Collection(
        "prompt-cache",
        tuple[CachedPrefix, ...],
        limits.CACHED_PREFIXES,
        limits.CACHED_PREFIX_BYTES,
        lambda prefixes: sum(_PREFIX_OVERHEAD + len(prefix.hashes) for prefix in prefixes),
    )


class ClientSecret(Struct, frozen=True):
    """A short-lived key for OpenAI's Realtime API."""

    expires_at: int
    session: bytes
    """The JSON of the settings with which its sessions start."""


def client_secrets() -> Collection[ClientSecret]:
    return Collection(
        "client-secrets", ClientSecret, limits.CLIENT_SECRETS, limits.CLIENT_SECRET_BYTES
    )


def resumable_sessions() -> Collection[bytes]:
    """The JSON of a Gemini Live session's contents, by its id."""
    return Collection(
        "live-sessions", bytes, limits.RESUMABLE_SESSIONS, limits.RESUMABLE_BYTES, len
    )


class Background(Struct, frozen=True):
    """What a response has if it was made with `background`."""

    job: Job
    events: bytes = b""
    """Its whole stream, if it was asked for as one."""


class StoredResponse(Struct, frozen=True):
    """A response that later requests may continue or fetch.

    It is made with its whole `history` and `tools`, and the first release kept it so. Now
    conversations.py moves those into a chain of turns, and fills in `turn` and the two sizes.
    """

    history: tuple[Message, ...] = ()
    body: bytes = b""
    """Empty for a thread, which cannot be fetched."""
    input: bytes = b""
    tools: tuple[Tool, ...] = ()
    turn: str = ""
    """The id of the link that holds its last turn."""
    history_bytes: int = 0
    history_values: int = 0
    background: Background | None = None


def stored_responses() -> Collection[StoredResponse]:
    return Collection(
        "responses",
        StoredResponse,
        limits.STORED_RESPONSES,
        limits.STORED_RESPONSE_BYTES,
        _response_size,
    )


def _response_size(stored: StoredResponse) -> int:
    events = stored.background.events if stored.background else b""
    return _RESPONSE_OVERHEAD + len(stored.body) + len(stored.input) + len(events)
