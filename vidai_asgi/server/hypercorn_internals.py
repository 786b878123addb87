"""Runs hypercorn one connection at a time, so that each request can be given its connection.

Hypercorn has no public way to do that. All use of its internals is in this file, and `check`
tries them before anything depends on them.
"""

import asyncio
import socket
import time
from contextlib import closing, suppress
from typing import Any

from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.asyncio.tcp_server import TCPServer
from hypercorn.asyncio.worker_context import WorkerContext
from hypercorn.config import Config

from ..asgi.types import ARRIVAL, DROP, Connection, Receive, Send
from .listener import BACKLOG, Listener

_TRIAL_REQUEST = b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
_TRIAL_SECONDS = 5


async def start(app: Any, sock: socket.socket, config: Config) -> Listener:
    listener = _Listener(app, config)
    listener.server = await asyncio.get_running_loop().create_server(
        lambda: asyncio.StreamReaderProtocol(_Reader(), listener.connected),
        sock=sock,
        backlog=BACKLOG,
    )
    return listener


async def check() -> None:
    """Raise unless a trial request, over a socket pair, can drop its own connection."""
    for name in ("_read_data", "_idle_timeout"):  # which `_Connection` overrides
        if not hasattr(TCPServer, name):
            raise AttributeError(f"TCPServer has no {name}")
    dropped = False

    async def drop_it(connection: Connection, receive: Receive, send: Send) -> None:
        nonlocal dropped
        connection["state"][DROP]()
        while (await receive())["type"] != "http.disconnect":
            pass
        dropped = True

    config = Config()
    config.errorlog = None
    client_end, server_end = socket.socketpair()
    with client_end:
        client_end.sendall(_TRIAL_REQUEST)
        reader, writer = await asyncio.open_connection(sock=server_end)
        with closing(writer):
            async with asyncio.timeout(_TRIAL_SECONDS):
                await _Listener(drop_it, config).serve_connection(reader, writer)
    if not dropped:
        raise RuntimeError("a trial request was not given its connection")


class _Listener:
    server: asyncio.Server

    def __init__(self, app: Any, config: Config) -> None:
        self._app = ASGIWrapper(app)
        self._config = config
        self._context = WorkerContext(None)
        self._connections: dict[asyncio.Task[Any], asyncio.WriteTransport] = {}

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
        state: Any = {DROP: writer.transport.close, ARRIVAL: lambda: reader.arrival}
        await _Connection(self._app, loop, self._config, self._context, state, reader, writer).run()

    async def close(self, seconds: float) -> None:
        self.server.close()
        await asyncio.sleep(0)  # lets a connection that was just accepted show itself
        for transport in self._connections.values():
            transport.abort()  # which cancels its call
        if self._connections:
            _, late = await asyncio.wait(list(self._connections), timeout=seconds)
            for task in late:
                task.cancel()
        await asyncio.sleep(0)


class _Reader(asyncio.StreamReader):
    arrival = 0.0

    def feed_data(self, data: Any) -> None:
        self.arrival = time.perf_counter()
        super().feed_data(data)


class _Connection(TCPServer):
    """Ends as soon as its client does, and not when the idle timer would have fired."""

    async def _read_data(self) -> None:
        await super()._read_data()
        await self.idle_task.stop()

    async def _idle_timeout(self) -> None:
        if not (self.reader.at_eof() or self.writer.is_closing()):
            await super()._idle_timeout()
