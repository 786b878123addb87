"""Runs hypercorn one connection at a time, so that each request can be given its connection.

Hypercorn has no public way to do that. All use of its internals is in this file,
`hypercorn_http1` and `hypercorn_http2`, and `check` tries them before anything depends on them.
"""

import asyncio
import socket
import time
from contextlib import closing, suppress
from functools import partial
from typing import Any

from h2.connection import H2Connection
from h2.settings import SettingCodes
from hypercorn.asyncio.tcp_server import TCPServer
from hypercorn.asyncio.worker_context import WorkerContext
from hypercorn.config import Config
from hypercorn.events import Closed
from hypercorn.protocol.h2 import H2Protocol

from ..asgi.types import ARRIVAL, DROP, SOCKETS
from .fallback import TRIAL_SECONDS
from .hypercorn_http2 import ClientLeft, Protocols
from .listener import ACCEPTED_AT_ONCE, Listener, OpenSockets, arrival_on, drop

_LAST_READ_SECONDS = 1
_NEEDED_METHODS = (
    (TCPServer, "_read_data"),
    (H2Protocol, "_create_stream"),
    (H2Protocol, "_handle_events"),
    (H2Protocol, "_close_stream"),
)


async def start(app: Any, sock: socket.socket, config: Config) -> Listener:
    listener = _Listener(app, config)
    listener.server = await asyncio.get_running_loop().create_server(
        lambda: asyncio.StreamReaderProtocol(_Reader(), listener.connected),
        sock=sock,
        backlog=ACCEPTED_AT_ONCE,
        ssl=config.create_ssl_context(),
    )
    return listener


async def check() -> None:
    """Raise unless a trial request in each version of HTTP goes as it should."""
    for owner, name in _NEEDED_METHODS:
        if not hasattr(owner, name):
            raise AttributeError(f"{owner.__name__} has no {name}")
    await _try_http1()
    await _try_http2()


async def _try_http1() -> None:
    async def stream(connection: Any, receive: Any, send: Any) -> None:
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"body"})
        client_end.shutdown(socket.SHUT_WR)

    client_end, server_end = socket.socketpair()
    with client_end:
        client_end.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        await _serve_a_trial(stream, server_end)
        client_end.settimeout(0)
        if not client_end.recv(4096).endswith(b"\r\n\r\n4\r\nbody\r\n0\r\n\r\n"):
            raise RuntimeError("a trial request did not get its response")


async def _try_http2() -> None:
    """Its client takes no bytes. So its `send` must wait, and fail when it drops its connection."""
    dropped = False

    async def drop_it(connection: Any, receive: Any, send: Any) -> None:
        nonlocal dropped
        try:
            await send({"type": "http.response.start", "status": 200})
            asyncio.get_running_loop().call_soon(connection["state"][DROP])
            await send({"type": "http.response.body", "body": b"never taken"})
        except ClientLeft:
            dropped = True
        finally:
            client_end.close()  # so that a trial that fails ends at once

    client_end, server_end = socket.socketpair()
    with client_end:
        client_end.sendall(_http2_request())
        await _serve_a_trial(drop_it, server_end)
    if not dropped:
        raise RuntimeError("a trial request was not given its connection")


async def _serve_a_trial(app: Any, sock: socket.socket) -> None:
    config = Config()
    config.errorlog = None
    loop, reader = asyncio.get_running_loop(), _Reader()
    protocol = asyncio.StreamReaderProtocol(reader)
    transport, _ = await loop.connect_accepted_socket(lambda: protocol, sock)
    writer = asyncio.StreamWriter(transport, protocol, reader, loop)
    with closing(writer):
        async with asyncio.timeout(TRIAL_SECONDS):
            await _Listener(app, config).serve_connection(reader, writer)


def _http2_request() -> bytes:
    client = H2Connection()
    client.initiate_connection()
    client.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: 0})
    head = {":method": "GET", ":path": "/", ":scheme": "http", ":authority": "localhost"}
    client.send_headers(1, list(head.items()), end_stream=True)
    return client.data_to_send()


class _Listener:
    server: asyncio.Server

    def __init__(self, app: Any, config: Config) -> None:
        self._app = app
        self._config = config
        self._context = WorkerContext(None)
        self._connections: dict[asyncio.Task[Any], asyncio.WriteTransport] = {}
        self._sockets = OpenSockets()

    async def connected(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._connections[task] = writer.transport
        try:
            with suppress(asyncio.CancelledError):
                await self.serve_connection(reader, writer)
        finally:
            del self._connections[task]

    async def serve_connection(self, reader: Any, writer: asyncio.StreamWriter) -> None:
        loop = asyncio.get_running_loop()
        state: Any = {
            DROP: partial(drop, writer.transport),
            ARRIVAL: lambda: arrival_on(writer.transport, reader.arrival),
            SOCKETS: self._sockets,
        }
        app: Any = self._run_app
        await _Connection(app, loop, self._config, self._context, state, reader, writer).run()

    async def _run_app(self, connection: Any, receive: Any, send: Any, *_: object) -> None:
        """The arguments after ASGI's three are for WSGI apps."""
        with suppress(ClientLeft):
            await self._app(connection, receive, send)

    async def close(self, seconds: float) -> None:
        self.server.close()
        await asyncio.sleep(0)  # lets a connection that was just accepted show itself
        seconds = await self._sockets.close(seconds)
        for transport in self._connections.values():
            transport.abort()  # which cancels its call
        if self._connections:
            _, late = await asyncio.wait(list(self._connections), timeout=seconds)
            for task in late:
                task.cancel()
        await asyncio.sleep(0)


class _Reader(asyncio.StreamReader):
    arrival = 0.0
    deadline: asyncio.Timeout | None = None
    """For whoever reads this. It is set when the client leaves."""

    def feed_data(self, data: Any) -> None:
        self.arrival = time.perf_counter()
        super().feed_data(data)

    def feed_eof(self) -> None:
        self._set_deadline()
        super().feed_eof()

    def set_exception(self, exc: Any) -> None:
        self._set_deadline()
        super().set_exception(exc)

    def _set_deadline(self) -> None:
        if self.deadline and self.deadline.when() is None:
            self.deadline.reschedule(asyncio.get_running_loop().time() + _LAST_READ_SECONDS)


class _Connection(TCPServer):
    """Ends as soon as its client does, and not when the idle timer would have fired."""

    reader: _Reader
    idle_task: Any

    async def run(self) -> None:
        await self.idle_task.stop()  # which fails if hypercorn no longer has one by that name
        self.idle_task = _IdleTimer(self.writer.transport, self.config.keep_alive_timeout)
        await super().run()

    async def _read_data(self) -> None:
        self.protocol = Protocols(self.protocol.protocol)  # type: ignore[assignment, arg-type]
        try:
            async with asyncio.timeout(None) as self.reader.deadline:
                await super()._read_data()
        except TimeoutError:  # with a second request queued, hypercorn never sees its client leave
            await self.protocol.handle(Closed())
        finally:
            self.reader.deadline = None
        await self.idle_task.stop()


class _IdleTimer:
    """Closes a connection that stays idle. Hypercorn's starts two tasks for each request."""

    def __init__(self, transport: asyncio.WriteTransport, seconds: float) -> None:
        self._transport, self._seconds = transport, seconds
        self._timer: asyncio.TimerHandle | None = None

    async def restart(self, *_: object) -> None:
        await self.stop()
        if not self._transport.is_closing():
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(self._seconds, drop, self._transport)

    async def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
