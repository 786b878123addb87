"""One request's connection: reads its body, sends to it, watches it, and cuts it."""

import asyncio
from contextlib import suppress

from msgspec import Struct

from ..core.errors import MockGPTError
from ..engine.records import CallRecord
from ..providers.incoming import Incoming
from ..wire.outgoing import Headers
from .types import ARRIVAL, DROP, Receive, Scope, Send
from .waiting import on_first_wait

_DRAIN_SECONDS = 10
_H2_FLUSH_SECONDS = 0.02


class Gone(Exception):
    """The client left before its request was complete."""


class Channel(Struct):
    scope: Scope
    receive: Receive
    send: Send
    extra: Headers = []
    """Headers for whatever response is sent."""
    unread: bool = True
    started: bool = False
    left: bool = False
    _deadline: asyncio.TimerHandle | None = None
    _watcher: asyncio.Task[None] | None = None

    async def read(self, incoming: Incoming, limit: int, timeout_ms: float) -> None:
        declared = incoming.headers.get(b"content-length", b"")
        if len(declared) > 18 or (declared.isdigit() and int(declared) > limit):
            raise _too_large(limit)
        try:
            # Most bodies have arrived already, and need no timer.
            incoming.raw = await on_first_wait(self._collect(limit), self._set_deadline, timeout_ms)
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if self.unread or task is None or task.uncancel():
                raise
            self.extra = [*self.extra, (b"connection", b"close")]
            message = f"The request did not arrive within request_timeout_ms ({timeout_ms:g})."
            raise MockGPTError("MOCK_TIMEOUT", message) from None
        finally:
            if self._deadline:
                self._deadline.cancel()

    def _set_deadline(self, timeout_ms: float) -> None:
        task = asyncio.current_task()
        assert task is not None

        def give_up() -> None:
            self.unread = False
            task.cancel()

        self._deadline = task.get_loop().call_later(timeout_ms / 1000, give_up)

    async def _collect(self, limit: int) -> bytes:
        pieces, size = [], 0
        while self.unread:
            message = await self.receive()
            if message["type"] == "http.disconnect":
                self.unread = False
                raise Gone
            self.unread = message.get("more_body", False)
            pieces.append(piece := message.get("body", b""))
            if (size := size + len(piece)) > limit:
                raise _too_large(limit)
        return b"".join(pieces)

    def queued_until(self, moment: float) -> float:
        """How long the request had been waiting for its turn in a busy server."""
        arrival = self.scope.get("state", {}).get(ARRIVAL)
        return max(0.0, moment - arrival()) if arrival else 0.0

    async def start(self, status: int, headers: Headers) -> None:
        self.started = True
        await self.send(
            {"type": "http.response.start", "status": status, "headers": headers + self.extra}
        )

    async def reply(self, status: int, headers: Headers, body: bytes) -> None:
        """A whole response. Servers choke on an unread request, so the rest of one is drained."""
        headers = headers + self.extra
        if status not in (204, 304):
            headers.append((b"content-length", b"%d" % len(body)))
        self.started = True
        await self.send({"type": "http.response.start", "status": status, "headers": headers})
        if self.unread:
            await self.send({"type": "http.response.body", "body": body, "more_body": True})
            body = b""
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    while self.unread:
                        self.unread = (await self.receive()).get("more_body", False)
            if self.unread:
                return await self.cut()
        await self.send({"type": "http.response.body", "body": body})
        return None

    async def cut(self) -> None:
        """Break the connection or, on a server that is not ours, leave the response unfinished."""
        if drop := self.scope.get("state", {}).get(DROP):
            if self.started and self.scope["http_version"] == "2":
                await asyncio.sleep(_H2_FLUSH_SECONDS)
            drop()
            await self._until_disconnect()
        elif not self.started:
            await self.start(200, [(b"content-length", b"1000000")])
            await self.send({"type": "http.response.body", "body": b"", "more_body": True})

    async def answer_nobody(self) -> None:
        """The client has left. Some middleware still fails without a response."""
        if not (self.started or DROP in self.scope.get("state", {})):
            await self.reply(499, [], b"")

    def watch(self, record: CallRecord) -> None:
        """From now on, cancel the current task if the client leaves.

        Not once the call is over, since servers report the end of a response as a disconnect.
        """
        if record.status == "pending":
            self._watcher = asyncio.create_task(self._cancel_when_gone(asyncio.current_task()))

    def stop_watching(self) -> None:
        if self._watcher is not None:
            self._watcher.cancel()

    async def _cancel_when_gone(self, task: asyncio.Task[object] | None) -> None:
        await self._until_disconnect()
        self.left = True
        if task:
            task.cancel()

    async def _until_disconnect(self) -> None:
        while (await self.receive())["type"] != "http.disconnect":
            await asyncio.sleep(0)


def _too_large(limit: int) -> MockGPTError:
    return MockGPTError("MOCK_BODY_LIMIT", f"The request body is over max_body_bytes ({limit:,}).")
