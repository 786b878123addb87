"""Hypercorn's HTTP/2, changed so that a slow client holds the app back and a departed one frees it.

As it comes, it buffers all that a client with a full window has not taken. If that client then
leaves, the app's last `send` waits for ever. Its WebSockets need two such changes too.
"""

import asyncio
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from h2.errors import ErrorCodes
from h2.events import DataReceived, Event, StreamReset
from h2.exceptions import ProtocolError
from hypercorn.events import Closed, RawData, Updated
from hypercorn.protocol.events import Body, EndBody, StreamClosed
from hypercorn.protocol.h2 import H2Protocol
from hypercorn.protocol.h11 import H2CProtocolRequiredError, H2ProtocolAssumedError, H11Protocol
from hypercorn.protocol.ws_stream import WSStream

from ..asgi.types import DROP
from .hypercorn_http1 import Http1

_SECONDS_TO_READ_A_CLOSE = 0.5
UNSENT_BYTES = 16 * 1024
"""An app's `send` waits while its stream has more than this to send."""


class ClientLeft(ConnectionResetError):
    """What an app's `send` raises when its bytes will never reach the client."""


class Protocols:
    """Speaks HTTP/1.1 until the client asks for HTTP/2. It replaces hypercorn's ProtocolWrapper."""

    def __init__(self, hypercorns_own: H11Protocol) -> None:
        self._http1 = Http1(*_arguments_of(hypercorns_own))
        self._current: Http1 | _Http2 = self._http1

    async def handle(self, event: Any) -> None:
        if isinstance(socket := self._http1.stream, WSStream):
            return await self._handle_for_a_socket(socket, event)
        try:
            await self._current.handle(event)
        except H2ProtocolAssumedError as switch:
            http2 = self._switch()
            await http2.initiate()
            await http2.update_idle_timer()
            await http2.handle(RawData(switch.data))
        except H2CProtocolRequiredError as upgrade:
            http2 = self._switch()
            await http2.initiate(settings=upgrade.settings)
            await http2.take_over_request(upgrade.headers)
            await http2.handle(RawData(upgrade.data))
        return None

    async def _handle_for_a_socket(self, socket: WSStream, event: Any) -> None:
        """After too large a message, hypercorn sends its close code but goes on buffering."""
        if isinstance(event, Closed):
            _discard_unread_body(socket)
        elif _has_overflowed(socket):
            return
        await self._http1.handle(event)
        if _has_overflowed(socket):
            drop = self._http1.connection_state[DROP]
            asyncio.get_running_loop().call_later(_SECONDS_TO_READ_A_CLOSE, drop)

    def _switch(self) -> "_Http2":
        self._current = _Http2(*_arguments_of(self._http1))
        return self._current


def _arguments_of(made: H11Protocol) -> tuple[Any, ...]:
    """Those that hypercorn made it with. Both of its protocols take the same."""
    return (
        made.app,
        made.config,
        made.context,
        made.task_group,
        made.connection_state,
        made.ssl,
        made.client,
        made.server,
        made.send,
    )


class _Http2(H2Protocol):
    async def take_over_request(self, headers: list[tuple[bytes, bytes]]) -> None:
        """The one that asked for the upgrade. In hypercorn 0.17, `initiate` fails at this."""
        request: Any = SimpleNamespace(stream_id=1, headers=headers)
        await self._create_stream(request)
        await self.streams[1].handle(EndBody(stream_id=1))

    async def update_idle_timer(self) -> None:
        await self.send(Updated(idle=self.idle))

    async def stream_send(self, event: Any) -> None:
        if isinstance(event, StreamClosed):
            await self._reset_if_unfinished(event.stream_id)
        unsent = self.stream_buffers.get(event.stream_id)
        carries_bytes = isinstance(event, Body) or bool(unsent and unsent.buffer)
        await super().stream_send(event)
        if unsent and len(unsent.buffer) > UNSENT_BYTES:
            await unsent.drain()
        if carries_bytes and event.stream_id not in self.streams:
            raise ClientLeft

    async def _reset_if_unfinished(self, stream_id: int) -> None:
        """If the app has failed in the middle of a response, the client must not wait for more."""
        unsent = self.stream_buffers.get(stream_id)
        if unsent and not unsent.complete:
            await unsent.close()
            self.priority.unblock(stream_id)  # so that hypercorn comes to it, and forgets it
            with suppress(ProtocolError):  # the stream or its connection has closed already
                self.connection.reset_stream(stream_id, ErrorCodes.INTERNAL_ERROR)
            await self._flush()

    async def _handle_events(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, DataReceived) and event.stream_id not in self.streams:
                # It has had its response. Hypercorn would fail, and end the whole connection.
                size = event.flow_controlled_length
                self.connection.acknowledge_received_data(size, event.stream_id)
                continue
            await super()._handle_events([event])
            if isinstance(event, StreamReset):
                await self.update_idle_timer()
        await self._flush()

    async def _close_stream(self, stream_id: int) -> None:
        if stream := self.streams.get(stream_id):
            _discard_unread_body(stream)
        await super()._close_stream(stream_id)
        if unsent := self.stream_buffers.get(stream_id):
            await unsent.close()  # which wakes a `send` that waits


def _has_overflowed(socket: WSStream) -> bool:
    return socket.buffer.length > socket.buffer.max_length


def _discard_unread_body(stream: Any) -> None:
    """The disconnect goes into the app's queue. A full one would hold up the whole connection."""
    if put := getattr(stream, "app_put", None):
        queue = put.__self__
        while not queue.empty():
            queue.get_nowait()
