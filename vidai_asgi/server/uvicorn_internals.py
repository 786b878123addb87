"""Uvicorn's httptools protocol, made to give each request its connection and to bound its head.

All use of uvicorn's internals is in this file, and `check` tries them before anything depends on
them.
"""

import asyncio
import socket
import time
from contextlib import closing
from functools import lru_cache, partial
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

from ..asgi.types import ARRIVAL, DROP, SOCKETS
from .descriptors import has_room_for
from .fallback import TRIAL_SECONDS
from .listener import HEAD_BYTES, OpenSockets, arrival_on, drop

_TRIAL_REQUEST = (
    b"POST / HTTP/1.1\r\nHost: localhost\r\nConnection: upgrade\r\nUpgrade: h2c\r\n"
    b"Content-Length: 4\r\n\r\nbody"
)
_HEAD_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\n"
    b"content-length: 0\r\nconnection: close\r\n\r\n"
)


class Connections:
    """The open connections, kept so that shutdown can break them, which cancels their calls."""

    def __init__(self) -> None:
        self._transports: set[asyncio.Transport] = set()
        self._aborted = False
        self.sockets = OpenSockets()

    def add(self, transport: asyncio.Transport) -> None:
        self._transports.add(transport)
        if self._aborted:  # uvicorn goes on accepting for a moment after it is told to exit
            transport.abort()

    def discard(self, transport: asyncio.Transport) -> None:
        self._transports.discard(transport)

    def abort(self) -> None:
        self._aborted = True
        for transport in list(self._transports):
            transport.abort()


def protocol_class(connections: Connections) -> type[asyncio.Protocol]:
    class Protocol(_Protocol):
        _open = connections

    return Protocol


@lru_cache(1)
def _socket_protocol(connections: Connections) -> type[asyncio.Protocol]:
    """It is made with wsproto, which comes with hypercorn."""
    from uvicorn.protocols.websockets.wsproto_impl import WSProtocol

    class SocketProtocol(WSProtocol):
        def connection_lost(self, exc: Exception | None) -> None:
            connections.discard(self.transport)
            self.writable.set()  # older versions leave a send waiting for a client that has gone
            super().connection_lost(exc)

    return SocketProtocol


async def check() -> None:
    """Raise unless a trial request, over a socket pair, gets its body and its connection."""
    seen: asyncio.Future[tuple[Any, Any]] = asyncio.Future()

    async def look(connection: Any, receive: Any, send: Any) -> None:
        found = connection, await receive()
        await send({"type": "http.response.start", "status": 204})
        await send({"type": "http.response.body"})
        seen.set_result(found)

    config = Config(look, interface="asgi3", ws="none", log_config=None, access_log=False)
    make: Any = protocol_class(Connections())
    protocol = make(config=config, server_state=ServerState(), app_state={})
    for name in ("timeout_keep_alive_task", "send_400_response", "handle_websocket_upgrade"):
        if not hasattr(protocol, name):
            raise AttributeError(f"HttpToolsProtocol has no {name}")
    client_end, server_end = socket.socketpair()
    with client_end:
        loop = asyncio.get_running_loop()
        transport, _ = await loop.connect_accepted_socket(asyncio.Protocol, server_end)
        with closing(transport):
            # The protocol is called from here, so that its errors are raised and not logged.
            protocol.connection_made(transport)
            protocol.data_received(_TRIAL_REQUEST)
            connection, event = await asyncio.wait_for(seen, TRIAL_SECONDS)
            protocol.connection_lost(None)
    if DROP not in connection.get("state", {}) or event.get("body") != b"body":
        raise RuntimeError("a trial request was not given its body and its connection")


class _Protocol(HttpToolsProtocol):
    _open: Connections
    _arrival = 0.0
    _head_bytes = 0
    """What has come since a head or a piece of a body last did. So it counts trailers too."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        # Uvicorn copies this into each request's scope["state"].
        self.app_state = {
            DROP: partial(drop, transport),
            ARRIVAL: lambda: arrival_on(transport, self._arrival),
            SOCKETS: self._open.sockets,
        }
        # Uvicorn starts this timer only after a response.
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, transport.close
        )
        self._open.add(transport)
        if not has_room_for(transport.get_extra_info("socket").fileno()):
            transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._open.discard(self.transport)
        self._unset_keepalive_if_required()
        super().connection_lost(exc)
        self.app_state = {}  # which refers back to this object

    def data_received(self, data: bytes) -> None:
        """Unlike uvicorn's, this leaves the idle timer running until a head is complete."""
        self._arrival = time.perf_counter()
        while data and not self.transport.is_closing():
            room = HEAD_BYTES - self._head_bytes
            piece, data = data[:room], data[room:]
            self._head_bytes += len(piece)
            try:
                self.parser.feed_data(piece)
            except HttpParserUpgrade as upgrade:
                if self._asks_for_a_socket():
                    return self._hand_over()
                data = self._decline_upgrade() + piece[upgrade.args[0] :] + data
            except HttpParserError:
                self._refuse()
            if self._head_bytes >= HEAD_BYTES:
                self.transport.write(_HEAD_TOO_LARGE)
                self.transport.close()
        return None

    def _asks_for_a_socket(self) -> bool:
        upgrades = (value.lower() for name, value in self.headers if name == b"upgrade")
        return self.parser.get_method() == b"GET" and b"websocket" in upgrades

    def _hand_over(self) -> None:
        """To uvicorn's protocol for WebSockets, which is then told when the connection ends."""
        self._unset_keepalive_if_required()
        self.scope["method"] = "GET"
        self.ws_protocol_class = _socket_protocol(self._open)
        self.handle_websocket_upgrade()
        self.app_state = {}

    def _decline_upgrade(self) -> bytes:
        """The parser skips the body of such a request, so a new one gets the head without it."""
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        if method == b"CONNECT":
            self._refuse()
        self.parser = HttpRequestParser(self)
        headers = [b"%b:%b" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([b"%b %b HTTP/%b" % (method, self.url, version), *headers, b"\r\n"])

    def _refuse(self) -> None:
        self.send_400_response("Invalid HTTP request received.")

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            self._unset_keepalive_if_required()
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()
