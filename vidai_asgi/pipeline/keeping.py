"""What a record keeps of a request, a reply and frames, and its words for what it leaves out."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..core import limits
from ..core.credentials import masked_request, masked_text
from ..core.hosted import Audio, Image
from ..core.incoming import Incoming
from ..core.jsontext import encode
from ..core.kinds import ReplyPart
from ..core.output import ModelOutput
from ..core.request import ModelRequest
from ..engine.records import Burst
from ..engine.state.sizes import packed

_MOST = f"a record keeps up to {limits.RECORDED_BODY_BYTES // limits.MIB} MiB"
_START = f"its first {limits.RECORDED_EXCERPT_BYTES // limits.KIB} KiB, as text"
_MOST_MESSAGES = limits.RECORDED_BODY_BYTES // 100
"""More would not fit, however short."""

HISTORY_LEFT_OUT = f"The stored turns that the request continues are left out: {_MOST}."
_FIELDS_LEFT_OUT = (
    f"Some headers or parameters are left out or cut: a record keeps {limits.RECORDED_HEADERS} "
    f"of each, of {limits.RECORDED_TEXT_CHARS:,} characters."
)


class KeptRequest(Struct, frozen=True):
    size: int
    """What it counts for against the limit."""
    json: bytes = b""
    text: str | None = None
    """The start of a body that is too large, or that could not be read."""
    left_out: tuple[str, ...] = ()


def kept_request(request: ModelRequest, incoming: Incoming | None) -> KeptRequest:
    raw = incoming.raw if incoming else encode(request.body)
    size = _form_size(incoming) if incoming and incoming.is_multipart else len(raw)
    fits = size <= limits.RECORDED_BODY_BYTES
    json = packed(masked_request(request)) if fits else _conversation(request)
    if fits and (request.body is not None or not raw):
        return KeptRequest(size, json)
    start = raw[: limits.RECORDED_EXCERPT_BYTES].decode(errors="replace")
    text = masked_text(start, incoming.api_key.decode(errors="replace") if incoming else "")
    if len(raw) <= limits.RECORDED_EXCERPT_BYTES:
        return KeptRequest(size, json, text)
    cause = "it could not be read" if fits else _MOST
    kept = f"its messages, and {_START}" if json and not fits else _START
    why = f"The request has {len(raw):,} bytes, and {cause}. Kept: {kept}."
    return KeptRequest(size, json, text, (why,))


def _conversation(request: ModelRequest) -> bytes:
    """The request without its body, if it was pictures or files that made it too large."""
    messages = request.messages
    if len(messages) > _MOST_MESSAGES or not any(message.attachments for message in messages):
        return b""
    json = packed(replace(request, body=None))
    return json if len(json) <= limits.RECORDED_BODY_BYTES else b""


def _form_size(incoming: Incoming) -> int:
    """Only the names and sizes of its files are kept."""
    return len(incoming.raw if incoming.body is None else encode(incoming.body))


def fields_left_out(*groups: dict[str, str]) -> tuple[str, ...]:
    """For headers and a query."""
    too_many = any(len(fields) > limits.RECORDED_HEADERS for fields in groups)
    longest = max((len(value) for fields in groups for value in fields.values()), default=0)
    return (_FIELDS_LEFT_OUT,) if too_many or longest > limits.RECORDED_TEXT_CHARS else ()


def kept_reply(parts: Sequence[ReplyPart]) -> tuple[tuple[ReplyPart, ...] | None, tuple[str, ...]]:
    """One that is too large loses its media; and if that is not enough, all."""
    size = ModelOutput(tuple(parts)).size
    if size > limits.RECORDED_BODY_BYTES:
        return None, (f"The reply is left out: it has {size:,} characters, and {_MOST}.",)
    size += sum(len(part.data) for part in parts if isinstance(part, Image | Audio))
    if size > limits.RECORDED_BODY_BYTES:
        return tuple(map(_without_media, parts)), (f"The reply's media are left out: {_MOST}.",)
    return tuple(parts), ()


def _without_media(part: ReplyPart) -> ReplyPart:
    return replace(part, data=b"") if isinstance(part, Image | Audio) else part


def with_texts(burst: Burst, frames: Sequence[bytes]) -> Burst:
    texts = [frame[: limits.RECORDED_FRAME_BYTES].decode(errors="replace") for frame in frames]
    starts = tuple(text[: limits.RECORDED_TEXT_CHARS] for text in texts)
    rests = tuple(text[limits.RECORDED_TEXT_CHARS :] for text in texts)
    return replace(burst, frames=starts, rests=rests if any(rests) else None)


def clipped(text: str, most: int = limits.RECORDED_TEXT_CHARS) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
