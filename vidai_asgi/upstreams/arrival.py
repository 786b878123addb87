"""An upstream's response while it arrives: cut into frames, timed, and collected if wanted."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from ..cassettes.exchange import Exchange, header
from ..core import limits
from ..core.budget import Budget
from ..core.errors import MockGPTError
from ..core.jsontext import parse_or
from ..core.outcome import Headers, RawFrame
from ..providers.replies.frames import read_frame
from ..providers.replies.transcript import Transcript
from ..wire.splitting import Encoding, Splitter, encoding_of

AtTheEnd = Callable[["Arrival"], Awaitable[None]]

_READ_BYTES = limits.MIB
"""An unstreamed reply that is longer than this is not read for its usage."""


class Arrival:
    """The pipeline's LiveBody. The upstream is read only when the client has taken what came."""

    def __init__(
        self,
        request: Exchange,
        timeout: float,
        transcript: Transcript | None,
        streams: bool,
        is_recorded: bool,
        at_the_end: AtTheEnd,
    ) -> None:
        """`at_the_end` is awaited when the body is complete or cut, before its end is sent on."""
        from .connection import Connection

        self.exchange = request
        self.transcript = transcript
        self.encoding: Encoding | None = None
        self.frames: deque[RawFrame] = deque()
        self.has_ended = False
        self._connection = Connection(str(request.provider), timeout)
        self._streams, self._is_recorded, self._at_the_end = streams, is_recorded, at_the_end
        self._splitter: Splitter | None = None
        self._length: int | None = None
        self._size = 0
        self._pieces: list[bytes] | None = []
        self._most_collected = limits.RECORDING_BYTES
        self._gaps_ms: list[float] = []
        self._waited = 0.0
        """Since the last frame. Time that a slow client or a fault takes is not the upstream's."""
        self._failure: MockGPTError | None = None

    @property
    def length_header(self) -> Headers:
        """A fault may change a stream's length."""
        is_known = self._length is not None and self.encoding is None
        return [(b"content-length", b"%d" % (self._length or 0))] if is_known else []

    async def begin(self) -> None:
        """Wait for the first of the body, so that an upstream which fails early gets an error."""
        sent, connection = self.exchange, self._connection
        began = _now()
        await connection.send(sent.method, sent.url, sent.request_headers, sent.request_body)
        piece = await connection.read()
        self._waited = _now() - began
        headers = connection.headers
        self.exchange = replace(sent, status=connection.status, headers=headers)
        length = header(headers, b"content-length")
        if length.isdigit() and not header(headers, b"content-encoding"):
            self._length = int(length)
        if connection.status == 200:
            self.encoding = encoding_of(header(headers, b"content-type"), self._streams, piece)
        self._splitter = Splitter(self.encoding) if self.encoding else None
        await self._take(piece)
        await self._read_on_if_the_client_would_leave()

    async def fetch(self) -> None:
        if self._failure:
            raise self._failure
        if not self._is_recorded:
            self._most_collected = 0 if self.encoding or not self.transcript else _READ_BYTES
        await self._read()
        await self._read_on_if_the_client_would_leave()

    async def whole(self) -> Exchange:
        """In place of relaying it."""
        while not (self.has_ended or self._failure or self._pieces is None):
            self.frames.clear()
            await self._read()
        if self._failure:
            raise self._failure
        if (exchange := self.collected()) is None:
            size = limits.RECORDING_BYTES // limits.MIB
            raise MockGPTError("MOCK_UPSTREAM", f"The upstream's response has over {size} MiB.")
        return exchange

    async def close(self) -> None:
        await self._connection.close()

    async def _read_on_if_the_client_would_leave(self) -> None:
        """Clients leave once they have the last frame, so it is held until all has been saved."""
        while not (self.has_ended or self._failure) and self._pieces is not None:
            finishes = self._is_recorded and self.frames and self.frames[-1].role == "stop"
            if not (finishes or self._size == self._length):
                return
            await self._read()

    async def _read(self) -> None:
        began = _now()
        try:
            piece = await self._connection.read()
        except MockGPTError as error:
            self._failure = error  # it is raised once what came before it has been sent
            self._add_frames(self._splitter.rest() if self._splitter else [])
            await self._at_the_end(self)
            return
        self._waited += _now() - began
        await self._take(piece)

    async def _take(self, piece: bytes) -> None:
        """An empty piece is the end."""
        self._size += len(piece)
        if self._size > limits.RECORDING_BYTES:
            self.transcript = None
        if self._size > self._most_collected:
            self._pieces = None
        elif self._pieces is not None:
            self._pieces.append(piece)
        if self._splitter:
            self._add_frames(self._splitter.feed(piece) if piece else self._splitter.rest())
        elif piece:
            self.frames.append(RawFrame((piece,)))
        if not piece:
            await self._end()

    def _add_frames(self, frames: list[bytes]) -> None:
        for data in frames:
            assert self.encoding is not None
            self.frames.append(read_frame(data, self.encoding, self.transcript))
            if self._pieces is not None:
                self._gaps_ms.append(self._waited * 1000)
            self._waited = 0.0

    async def _end(self) -> None:
        await self.close()
        if self.transcript and self._pieces and not self.encoding and self._size <= _READ_BYTES:
            self.transcript.read(await Budget().run(parse_or, b"".join(self._pieces), None))
        await self._at_the_end(self)
        self.has_ended = True

    def collected(self) -> Exchange | None:
        """None if the body was too large, or is not wanted."""
        if self._pieces is None:
            return None
        first, *later = self._gaps_ms or [self._waited * 1000]
        return replace(
            self.exchange,
            body=b"".join(self._pieces),
            latency_ms=first,
            gaps_ms=(0.0, *later) if self._gaps_ms else (),
            is_cut=self._failure is not None,
        )

    @property
    def has_failed(self) -> bool:
        """In a way that may not happen again. A stream can also tell of an error, or just stop."""
        status, reply = self.exchange.status, self.transcript
        if reply and status == 200:
            if self.encoding and reply.has_begun and not reply.is_finished:
                return True
            status = reply.error[0] if reply.error else status
        return self._failure is not None or status in (408, 429) or status >= 500


def _now() -> float:
    return asyncio.get_running_loop().time()
