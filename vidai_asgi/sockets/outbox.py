"""All that a socket sends goes through one queue, so a session need not wait to say something."""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Protocol

from msgspec import Struct

from ..core import limits
from ..core.outcome import Headers
from ..pipeline.writing import Gone

GOING_AWAY = 1001
_SENDS_AT_ONCE = 32
_BREATH_SECONDS = 0.002


class Peer(Protocol):
    """A driver's connection to the client. Any of these may raise Gone."""

    async def accept(self) -> None: ...

    async def refuse(self, status: int, headers: Headers, body: bytes) -> None:
        """Answer the handshake with an HTTP response."""

    async def receive(self) -> bytes: ...

    async def send(self, message: bytes, binary: bool) -> None: ...

    async def close(self, code: int, reason: str) -> None: ...

    async def drop(self) -> None:
        """Break the connection."""


class Closing(Struct, frozen=True):
    code: int | None
    """None drops the connection."""
    reason: str = ""

    async def carry_out(self, peer: Peer) -> None:
        if self.code is None:
            return await peer.drop()
        fitting = self.reason.encode(errors="replace")[: limits.CLOSE_REASON_BYTES]
        return await peer.close(self.code, fitting.decode(errors="ignore"))


DROPPED = Closing(None)


class Outbox:
    """Whoever fills it then waits for `room`, so what a stalled client holds is bounded."""

    def __init__(self, scope: str) -> None:
        self.scope = scope
        self.closing: asyncio.Future[Closing] = asyncio.Future()
        """Once it is set, nothing more is taken in."""
        self.last_active = self.closing.get_loop().time()
        self._messages: deque[bytes] = deque()
        self._size = 0
        self._filled, self._taken = asyncio.Event(), asyncio.Event()

    def put(self, message: bytes) -> None:
        if not self.closing.done():
            self._messages.append(message)
            self._size += len(message)
            self._filled.set()

    def close(self, closing: Closing) -> None:
        """After what is waiting has been sent. Only the first closing counts."""
        if not self.closing.done():
            self.closing.set_result(closing)
            self._filled.set()
            self._taken.set()

    def abort(self) -> None:
        """For a reset, from any thread."""
        closing = Closing(GOING_AWAY, "The mock was reset.")
        with suppress(RuntimeError):  # its loop has closed
            self.closing.get_loop().call_soon_threadsafe(self.close, closing)

    def note_activity(self) -> None:
        self.last_active = self.closing.get_loop().time()

    async def room(self, most: int) -> None:
        """Wait until no more than that many bytes are unsent."""
        while self._size > most and not self.closing.done():
            self._taken.clear()
            await self._taken.wait()

    async def deliver(self, peer: Peer, binary: bool) -> None:
        """Until the socket is closed, or the client has left."""
        try:
            while self._messages or not self.closing.done():
                await self._filled.wait()
                await self._send_some(peer, binary)
            await self.closing.result().carry_out(peer)
        except Gone:
            self.close(DROPPED)

    async def _send_some(self, peer: Peer, binary: bool) -> None:
        for _ in range(min(len(self._messages), _SENDS_AT_ONCE)):
            message = self._messages.popleft()
            if len(message) > limits.MIB:  # making it has held the loop, and so will sending it
                await asyncio.sleep(_BREATH_SECONDS)
            await peer.send(message, binary)
            self._size -= len(message)
        self.note_activity()
        self._taken.set()
        if self._messages:
            await asyncio.sleep(0)  # a send alone lets no other task run
        else:
            self._filled.clear()
