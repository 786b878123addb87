"""Reads a record's frames back: what each one is, and what the model says in it."""

import base64
import re
from itertools import zip_longest

from msgspec import Struct

from ....core import limits
from ....core.budget import spend
from ....core.digging import text_at
from ....core.jsontext import parse_or
from ....engine.records import CallRecord
from ....providers.replies import transcript_for
from ....providers.replies.transcript import Transcript
from ....providers.routing.endpoint import Endpoint
from ....wire.splitting import payloads_of
from .wording import indented

_SSE_START = ("data:", "event:", "id:", "retry:", ":")
_SSE_NAME = re.compile(r"(?m)^event: ?(\S*)")
_AWS_NAME = re.compile(r"(?s):(?:event|exception)-type\x07..(\w+)")
_AWS_PAYLOAD = re.compile(r"(?s)(?:application/json|\x07\x00[\x05\t](?:event|exception))(\{.*)")
_AWS_WRAPPED = re.compile(r'\{"bytes": ?"((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2,3}==?)?)')
_AWS_CHECKSUM_CHARS = 4
_NAMING_KEYS = ("type", "event_type", "object")
_STEPS_PER_FRAME = 30


class Frame(Struct, omit_defaults=True):
    at_ms: float
    size: int
    name: str = ""
    says: str = ""
    text: str | None = None
    """As it was sent; or for a binary frame of AWS, its payload. None if it was not kept."""
    data: str = ""
    """Its JSON, indented."""
    is_cut: bool = False
    is_unreadable: bool = False


class Received(Struct):
    """What a client could make of the frames."""

    frames: list[Frame]
    left_out: list[str]
    transcript: Transcript | None
    """None unless it has taken in all that was sent."""


def read_frames(record: CallRecord, endpoint: Endpoint | None) -> Received:
    transcript = transcript_for(endpoint) if endpoint else None
    frames = [
        _frame(burst.at_ms, size, text, transcript)
        for burst in record.timeline
        for size, text in zip_longest(burst.sizes, burst.texts)
    ]
    left_out = _left_out(record, frames)
    # A fault garbles one frame. More mean that frames were written in pieces, or are not JSON.
    is_in_pieces = sum(frame.is_unreadable for frame in frames) > 1
    is_whole = record.has_bodies and not (left_out or is_in_pieces)
    return Received(frames, left_out, transcript if is_whole else None)


def _left_out(record: CallRecord, frames: list[Frame]) -> list[str]:
    reasons = []
    if record.frame_count > len(frames):
        reasons.append(
            f"A record keeps the first {len(frames):,} of {record.frame_count:,} frames."
        )
    with_text = sum(frame.text is not None for frame in frames)
    if record.has_bodies and with_text < len(frames):
        most = limits.RECORDED_BODY_BYTES // limits.MIB
        reasons.append(f"Frames after {with_text:,} have no text: a record keeps {most} MiB of it.")
    if any(frame.is_cut for frame in frames):
        reasons.append(f"A frame is cut after {limits.RECORDED_FRAME_BYTES // limits.KIB} KiB.")
    return reasons


def _frame(at_ms: float, size: int, text: str | None, transcript: Transcript | None) -> Frame:
    if text is None:
        return Frame(at_ms, size)
    spend("its frames", _STEPS_PER_FRAME)
    is_cut = size > limits.RECORDED_FRAME_BYTES
    if aws := _AWS_NAME.search(text[:200]):
        name, text = aws[1], _aws_payload(text)
        data = parse_or(text, None)
        events = [data if name == "chunk" or data is None else {name: data}]
    else:
        is_sse = text.startswith(_SSE_START)
        named = _SSE_NAME.search(text) if is_sse else None
        name = named[1] if named else ""
        events = payloads_of(text.encode(), "sse" if is_sse else "array")
        if events == [None] and text.startswith("{") and text.count("\n") > 1:
            events = [parse_or(line, None) for line in text.splitlines()]  # a socket's messages
        data = events[0] if len(events) == 1 else events or None
    is_json = None not in events
    if name in ("", "chunk"):
        first = events[0] if events else None
        name = next(filter(None, (text_at(first, key) for key in _NAMING_KEYS)), name)
    says = "".join(map(transcript.read, events)) if transcript else ""
    shown = indented(data) if data is not None and is_json else ""
    is_unreadable = not (is_json or is_cut or text.rstrip().endswith("data: [DONE]"))
    return Frame(at_ms, size, name[:200], says, text, shown, is_cut, is_unreadable)


def _aws_payload(frame: str) -> str:
    """A record has the frame as text, without its binary lengths, so its JSON is looked for."""
    if not (found := _AWS_PAYLOAD.search(frame)):
        return frame
    text = found[1]
    if wrapped := _AWS_WRAPPED.match(text):
        return base64.b64decode(wrapped[1] + "==").decode(errors="replace")
    ends = (text[:-extra] for extra in range(1, _AWS_CHECKSUM_CHARS + 1))
    return next((whole for whole in ends if parse_or(whole, None) is not None), text)
