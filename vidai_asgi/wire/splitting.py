"""The reverse of framing: cuts a provider's own bytes into frames, and finds the JSON in each."""

import base64
import binascii
import re
import struct
from typing import Literal

from ..core import limits
from ..core.jsontext import Json, parse_or

Encoding = Literal["sse", "lines", "array", "aws"]

_ENDS = {
    "sse": re.compile(rb"\r\n\r\n|\n\n|\r\r"),
    "lines": re.compile(rb"\n"),
    "array": re.compile(rb"\n\}"),  # the items are indented, so only their own brace starts a line
}
_LONGEST_END = 4
_AWS_PRELUDE = struct.Struct(">III")
"""The length of the message, the length of its headers, and a checksum."""
_AWS_CHECKSUM = 4
_AWS_NAME = re.compile(rb"(?s):(?:event|exception)-type\x07(..)")


def encoding_of(content_type: bytes, streams: bool, start: bytes) -> Encoding | None:
    """None for a whole body. Gemini and Cohere label some streams as plain JSON."""
    kind = content_type.lower()
    if b"text/event-stream" in kind:
        return "sse"
    if b"amazon.eventstream" in kind:
        return "aws"
    if b"ndjson" in kind or b"stream+json" in kind:
        return "lines"
    if not (streams and b"json" in kind):
        return None
    return "array" if start[:100].lstrip().startswith(b"[") else "lines"


class Splitter:
    """Takes bytes as they arrive. Its frames, and then its `rest`, join to exactly those bytes."""

    def __init__(self, encoding: Encoding) -> None:
        self._pattern = _ENDS.get(encoding)
        self._held = bytearray()

    def feed(self, piece: bytes) -> list[bytes]:
        """The frames that `piece` completes. One that is over the limit comes out in pieces."""
        searched = max(0, len(self._held) - _LONGEST_END + 1)
        self._held += piece
        frames, start = [], 0
        while end := self._end_of_frame(start, max(start, searched)):
            frames.append(bytes(self._held[start:end]))
            start = end
        del self._held[:start]
        if len(self._held) > limits.RELAYED_FRAME_BYTES:
            frames += self.rest()
        return frames

    def rest(self) -> list[bytes]:
        """Whatever has come since the last whole frame."""
        rest = bytes(self._held)
        self._held.clear()
        return [rest] if rest else []

    def _end_of_frame(self, start: int, search_from: int) -> int | None:
        if self._pattern:
            found = self._pattern.search(self._held, search_from)
            return found.end() if found else None
        if len(self._held) < start + _AWS_PRELUDE.size:
            return None
        length: int = max(_AWS_PRELUDE.unpack_from(self._held, start)[0], _AWS_PRELUDE.size)
        return start + length if start + length <= len(self._held) else None


def payloads_of(frame: bytes, encoding: Encoding) -> list[Json]:
    """A comment has none. Data that is not JSON, such as `[DONE]`, is None."""
    if encoding == "aws":
        return [_aws_payload(frame)] if len(frame) > _AWS_PRELUDE.size else []
    if encoding == "array":
        items: list[Json] = parse_or(b"[%b]" % frame.strip(b"[], \r\n"), [None])
        return items
    if encoding == "sse":
        frame = b"\n".join(line[5:] for line in frame.splitlines() if line.startswith(b"data:"))
    return [parse_or(frame, None)] if frame.strip() else []


def _aws_payload(frame: bytes) -> Json:
    """An event as `{name: data}`; or for InvokeModel, the model's own JSON that it wraps."""
    body_at = _AWS_PRELUDE.size + _AWS_PRELUDE.unpack_from(frame)[1]
    data = parse_or(frame[body_at:-_AWS_CHECKSUM], None)
    if not (found := _AWS_NAME.search(frame, 0, body_at)):
        return None
    name = frame[found.end() : found.end() + int.from_bytes(found[1])].decode("latin-1")
    if name != "chunk" or not isinstance(data, dict):
        return {name: data}
    try:
        return parse_or(base64.b64decode(str(data.get("bytes"))), None)
    except (binascii.Error, ValueError):
        return None
