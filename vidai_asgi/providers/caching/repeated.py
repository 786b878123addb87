"""Prefixes that a provider finds by itself, in steps of 128 tokens, as OpenAI and Gemini do."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import islice, pairwise, starmap
from operator import attrgetter
from zlib import crc32

from msgspec import Struct

from ...core.budget import spend
from ...core.jsontext import Json, encode
from ...core.request import TOKENS_PER_ATTACHMENT, TOKENS_PER_MESSAGE, ModelRequest
from ...engine.state.collection import CachedPrefix
from .prompt import CacheUse

_PURPOSE = "its cached prompt"
_BYTES_PER_TOKEN = 4
_STEP_BYTES = 128 * _BYTES_PER_TOKEN
_HASH_BYTES = array("I").itemsize
_ROLES = {
    role: role.encode().ljust(TOKENS_PER_MESSAGE * _BYTES_PER_TOKEN, b"\0")
    for role in ("system", "user", "assistant", "tool")
}
_TOOL_FIELDS = attrgetter("name", "description", "parameters")
_ATTACHMENT_KEYS = frozenset(
    {"image_url", "input_audio", "file", "file_id", "file_url", "file_data"}
    | {"inlineData", "inline_data", "fileData", "mime_type"}
)


class RepeatedPrompt(Struct, frozen=True):
    start: bytes
    hashes: bytes
    """One for each step."""
    seconds: int
    counts_writes: bool

    def use(self, cached: Sequence[CachedPrefix], now_ms: float) -> CacheUse:
        shared = [_shared_bytes(self.hashes, prefix.hashes) for prefix in cached]
        read = _tokens_in(max(shared, default=0))
        written = _tokens_in(len(self.hashes)) - read if self.counts_writes else 0
        own = CachedPrefix(self.hashes, now_ms + 1000 * self.seconds, self.seconds)
        # Those that this prompt holds in full are of no more use.
        others = [one for one, size in zip(cached, shared, strict=True) if size < len(one.hashes)]
        return CacheUse(read, written, 0, [own, *others])


def repeated_prompt(
    request: ModelRequest, minimum: int, seconds: int, counts_writes: bool
) -> RepeatedPrompt | None:
    spend(_PURPOSE, len(request.messages))
    data = b"".join(_pieces(request))
    if len(data) < (first := minimum * _BYTES_PER_TOKEN):
        return None
    spend(_PURPOSE, len(data) // 2000, len(data))
    ends, steps = _steps()
    pieces = map(data.__getitem__, steps[: bisect_right(ends, len(data)) - 1])
    hashes = array("I", map(crc32, pieces)).tobytes()
    start = hashes[: first // _STEP_BYTES * _HASH_BYTES]
    return RepeatedPrompt(start, hashes, seconds, counts_writes)


@cache
def _steps() -> tuple[list[int], list[slice]]:
    """Past 16,384 tokens they grow with the prompt, so that the longest has about 1,000."""
    ends = [0]
    while ends[-1] < 2**28:
        ends.append(ends[-1] + _STEP_BYTES * 2 ** (ends[-1] // (128 * _STEP_BYTES)).bit_length())
    return ends, list(starmap(slice, pairwise(ends)))


def _tokens_in(hash_bytes: int) -> int:
    return _steps()[0][hash_bytes // _HASH_BYTES] // _BYTES_PER_TOKEN


def _shared_bytes(one: bytes, other: bytes) -> int:
    """How many they start with in common."""
    size = min(len(one), len(other))
    difference = int.from_bytes(one[:size]) ^ int.from_bytes(other[:size])
    return size - (difference.bit_length() + 7) // 8


def _pieces(request: ModelRequest) -> list[bytes]:
    """The prompt, in about four bytes for each of its tokens."""
    pieces = [encode(list(map(_TOOL_FIELDS, request.tools)))] if request.tools else []
    if request.output_schema:
        pieces.append(sha256(encode(request.output_schema)).digest())
    attachments = _attachment_hashes(request)
    for message in request.messages:
        pieces += _ROLES[message.role], message.content.encode()
        for call in message.tool_calls:
            pieces += call.name.encode(), encode(call.arguments)
        if message.attachments and message.role != "assistant":
            pieces += islice(attachments, message.attachments)
    return pieces


def _attachment_hashes(request: ModelRequest) -> Iterator[bytes]:
    """Messages do not keep their attachments. The body has them, but not a stored history's."""
    found = [sha256(encode(block)).digest() for block in _attachments_in(request.body)]
    count = sum(one.attachments for one in request.messages if one.role != "assistant")
    for digest in [b""] * (count - len(found)) + found[-count:]:
        yield digest.ljust(TOKENS_PER_ATTACHMENT * _BYTES_PER_TOKEN)


def _attachments_in(value: Json) -> Iterator[Json]:
    if isinstance(value, dict) and not _ATTACHMENT_KEYS.isdisjoint(value):
        spend(_PURPOSE, sum(len(one) for one in value.values() if isinstance(one, str)) // 1000)
        yield value
    elif isinstance(value, dict):
        spend(_PURPOSE, 2)
        for key in ("messages", "input", "contents", "content", "parts", "output"):
            yield from _attachments_in(value.get(key))
    elif isinstance(value, list):
        for item in value:
            yield from _attachments_in(item)
