"""Turns rendered text into frames: SSE, NDJSON, a JSON array, or an AWS event stream.

Framing has two steps. `lay_out` splits a template's output into events at its blank lines and
writes each as text. `pack`, where a framing has one, turns that text into its binary or indented
form. A plan is laid out ahead, and its slots are filled in between the two.
"""

import base64
import re
import struct
import zlib
from collections.abc import Callable

import msgspec

# Text that a template prints outside JSON must survive the layout, which trims and splits lines.
# Until then its white space hides in lone surrogates, which no request or reply can contain.
_HIDE = str.maketrans("\n\r \t", "\ud800\ud801\ud802\ud803")
_SHOW = {hidden: plain for plain, hidden in _HIDE.items()}
_REVEAL = str.maketrans("\ud802\ud803", " \t")

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_BROKEN = '{"id":"malformed","choices":[{"delta":'


def shield(text: str) -> str:
    return text.translate(_HIDE)


def unshield(text: str) -> str:
    return text if text.isascii() else text.translate(_SHOW)


def split_events(text: str) -> list[list[str]]:
    """The trimmed lines of each event in a template's output."""
    events: list[list[str]] = []
    lines: list[str] = []
    for line in text.split("\n"):
        if line := line.strip(" \t\r"):
            lines.append(line)
        elif lines:
            events.append(lines)
            lines = []
    if lines:
        events.append(lines)
    return events


def outside_strings(text: str) -> str:
    """`text` without the JSON strings in it."""
    return _JSON_STRING.sub("", text)


def _whole_values(events: list[list[str]]) -> list[list[str]]:
    """A blank line inside a JSON value does not end its event."""
    joined: list[list[str]] = []
    depth = 0
    for lines in events:
        if depth > 0:
            joined[-1] += lines
        else:
            joined.append(lines)
        if joined[-1][0][0] in "{[":
            bare = outside_strings("".join(lines))
            depth = max(depth, 0) + sum(map(bare.count, "{[")) - sum(map(bare.count, "}]"))
    return joined


class Framing:
    """Server-sent events, and the base of the other framings."""

    content_type = "text/event-stream; charset=utf-8"
    pack: Callable[[bytes], bytes] | None = None
    comment = b""
    """A keep-alive that readers skip, if the framing has one."""

    def __init__(self, line_end: str = "\n", comments: bool = False) -> None:
        self.line_end = line_end
        if comments:
            self.comment = f": keep-alive{line_end * 2}".encode()

    def lay_out(self, text: str, raw: bool = False, event: str | None = None) -> list[bytes]:
        frames = []
        events = split_events(text)
        for lines in events if raw or len(events) < 2 else _whole_values(events):
            if not raw and len(lines) > 1 and lines[0][0] + lines[-1][-1] in ("{}", "[]"):
                lines = ["".join(lines)]  # no JSON string spans lines, so this is the same JSON
            frame = self._write(lines, raw, event)
            try:
                frames.append(frame.encode())
            except UnicodeEncodeError:
                frames.append(self._reveal(frame).encode())
        return frames

    def frames(self, text: str, raw: bool = False, event: str | None = None) -> list[bytes]:
        frames = self.lay_out(text, raw, event)
        return frames if self.pack is None else list(map(self.pack, frames))

    def malformed(self, event: str | None) -> bytes:
        """A frame that is whole as a frame, but whose payload is not JSON."""
        return self.frames(_BROKEN, event=event)[0]

    def _write(self, lines: list[str], raw: bool, event: str | None) -> str:
        if not raw:
            lines = [f"data: {line}" for line in lines]
            if event:
                lines.insert(0, f"event: {event}")
        end = self.line_end
        return f"{end.join(lines)}{end}{end}"

    def _reveal(self, frame: str) -> str:
        frame = frame.replace("\ud801\ud800", "\ud800").replace("\ud801", "\ud800")
        return frame.replace("\ud800", f"{self.line_end}data: ").translate(_REVEAL)


class JsonLines(Framing):
    content_type = "application/x-ndjson"

    def _write(self, lines: list[str], raw: bool, event: str | None) -> str:
        return "\n".join(lines) + "\n"

    def _reveal(self, frame: str) -> str:
        return frame.replace("\ud800", "\n").replace("\ud801", "\r").translate(_REVEAL)


class JsonArray(JsonLines):
    """Gemini without `alt=sse`. Each item brings its separator; see `schedule.bracketed`."""

    content_type = "application/json; charset=UTF-8"
    SEPARATOR = b",\r\n"

    def __init__(self) -> None:
        super().__init__()
        self.pack = self._item

    def _item(self, frame: bytes) -> bytes:
        try:
            return self.SEPARATOR + msgspec.json.format(frame, indent=2) + b"\n"
        except msgspec.DecodeError:
            return self.SEPARATOR + frame


class AwsEventStream(Framing):
    """Binary messages with two CRC32s. `wrapped` puts payloads in base64, as InvokeModel does."""

    content_type = "application/vnd.amazon.eventstream"

    def __init__(self, wrapped: bool) -> None:
        super().__init__()
        self.wrapped = wrapped
        self.pack = self._message

    def _message(self, frame: bytes) -> bytes:
        name, data = b"chunk", []
        for line in frame.rstrip(b"\n").split(b"\n"):
            if line.startswith(b"event:"):
                name = line[6:].strip()
            else:
                data.append(line.removeprefix(b"data:").removeprefix(b" "))
        payload, kind = b"\n".join(data), b"event"
        if name.endswith(b"Exception"):
            kind = b"exception"
        elif self.wrapped:
            name, payload = b"chunk", b'{"bytes":"%s"}' % base64.b64encode(payload)
        headers = (
            _header(b":%s-type" % kind, name)
            + _header(b":content-type", b"application/json")
            + _header(b":message-type", kind)
        )
        prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
        message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
        return message + struct.pack(">I", zlib.crc32(message))


def _header(name: bytes, value: bytes) -> bytes:
    return bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value  # 7 is a string
