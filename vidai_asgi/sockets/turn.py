"""The pipeline's Client for one turn on a socket. It cuts what it is sent into messages."""

import asyncio
from collections.abc import Callable

from ..core.outcome import Headers
from ..pipeline.call import Call
from ..pipeline.writing import Gone
from ..wire.faults import Close, Truncate
from ..wire.schedule import BATCH_BYTES
from .outbox import DROPPED, Closing, Outbox

_NORMAL = 1000
_DATA = b"data:"


class Turn:
    def __init__(self, outbox: Outbox, take: Callable[[bytes], None]) -> None:
        """`take` is given each message in turn, and puts it in the outbox."""
        self.started = False
        self.status = 200
        self.call: Call | None = None
        self.error_body = b""
        self._outbox, self._take = outbox, take
        self._stopped = asyncio.Event()
        self._is_sse = False
        self._unfinished: list[bytes] = []

    def stop(self) -> None:
        """Cancel its call, and leave the socket open. Nothing more of it is sent."""
        self._stopped.set()

    @property
    def is_stopped(self) -> bool:
        return self._stopped.is_set()

    def let_go(self) -> None:
        """The turn and its reply refer to each other. Break that, so the audio is freed at once."""
        self._take = self._outbox.put

    def end_as_its_faults_say(self) -> None:
        """A stream that ends early has no end of its own on a socket, so the socket ends."""
        assert self.call is not None
        if self.call.record.error_code == "MOCK_NETWORK" and not self.is_stopped:
            early = [fault for fault in self.call.faults if isinstance(fault, Truncate)]
            if fault := min(early, key=lambda fault: fault.after, default=None):
                said = (fault.code, fault.reason) if isinstance(fault, Close) else (_NORMAL, "")
                self._outbox.close(Closing(*said))

    # The rest is for the pipeline.

    async def reply(self, status: int, headers: Headers, body: bytes) -> None:
        await self.start(status, headers)
        await self.write(body, last=True)

    async def start(self, status: int, headers: Headers) -> None:
        self.started, self.status = True, status
        self._is_sse = b"event-stream" in dict(headers).get(b"content-type", b"")

    async def write(self, data: bytes, last: bool = False) -> None:
        """The last write does not wait, so the session knows of the end before the client does."""
        if self.is_stopped or self._outbox.closing.done():
            raise Gone
        if self.status >= 400:
            self.error_body += data
            return
        *lines, rest = (data + b"\n" * last).split(b"\n")
        if lines:
            lines[0] = b"".join([*self._unfinished, lines[0]])
            self._unfinished.clear()
        self._unfinished.append(rest)
        for line in lines:
            if self._is_sse:
                line = line[len(_DATA) :] if line.startswith(_DATA) else b""
            if message := line.strip():
                self._take(message)
        if not last:
            await self._outbox.room(BATCH_BYTES)

    async def cut(self) -> None:
        if not self.is_stopped:
            self._outbox.close(DROPPED)

    async def disconnected(self) -> None:
        await self._stopped.wait()

    def queued_until(self, moment: float) -> float:
        return 0.0
