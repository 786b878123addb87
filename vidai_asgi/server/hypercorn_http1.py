"""Hypercorn's HTTP/1.1, with less work for each response.

Its parser, h11, checks and copies every header three times for a stream, and providers send many.
Here it sees only those that decide how the body is framed, and the rest are checked in one go.
"""

import re
from functools import lru_cache
from typing import Any

import h11
from hypercorn.events import RawData
from hypercorn.protocol.events import Body, Response
from hypercorn.protocol.h11 import H11Protocol

from ..core.raw import FRAMING_HEADERS

_FRAMING = frozenset(name.encode() for name in FRAMING_HEADERS)
_PLAIN_LINES = re.compile(rb"(?:[!#$%&'*+.^_`|~0-9a-z-]++: [\t -~]*+\r\n)*+")


class Http1(H11Protocol):
    _is_chunked = False

    async def stream_send(self, event: Any) -> None:
        if self._is_chunked and isinstance(event, Body) and event.data:
            return await self.send(RawData(b"%x\r\n%b\r\n" % (len(event.data), event.data)))
        self._is_chunked = False
        if isinstance(event, Response) and (head := self._plain_head(event)):
            return await self.send(RawData(head))
        return await super().stream_send(event)

    def _plain_head(self, response: Response) -> bytes | None:
        """None leaves anything unusual to hypercorn."""
        connection = self.connection
        if not isinstance(connection, h11.Connection):  # it is a WebSocket's
            return None
        if connection.our_state is not h11.SEND_RESPONSE or response.status_code < 200:
            return None
        others = [*response.headers, *self.config.response_headers("h11")]
        framing = tuple([header for header in others if header[0] in _FRAMING])
        for header in framing:
            others.remove(header)
        lines = b"".join(map(b"%b: %b\r\n".__mod__, others))
        if lines.count(b"\n") != len(others) or not _PLAIN_LINES.fullmatch(lines):
            return None
        head = connection.send(_framed(response.status_code, framing))
        self._is_chunked = b"chunked" in head
        status_line, line_end, rest = head.partition(b"\r\n")
        return status_line + line_end + lines + rest


@lru_cache(256)
def _framed(status: int, headers: tuple[tuple[bytes, bytes], ...]) -> h11.Response:
    return h11.Response(status_code=status, headers=list(headers))
