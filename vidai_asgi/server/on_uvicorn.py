"""Runs uvicorn through its public `Config` and `Server`, giving each request its connection."""

import asyncio
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httptools  # noqa: F401 - without it, uvicorn would quietly use a much slower parser
import uvloop
from uvicorn import Config, Server

from ..asgi.types import ARRIVAL, DROP
from .fallback import CancellableApp, warn_once
from .listener import BACKLOG, KEEP_ALIVE_SECONDS, Listener

new_event_loop = uvloop.new_event_loop


async def start(app: Any, sock: socket.socket) -> Listener:
    listener = _Listener(app, sock)
    await listener.until_started()
    return listener


class _Listener:
    def __init__(self, app: Any, sock: socket.socket) -> None:
        self._connections = _Connections()
        protocol: Any
        try:
            protocol = _protocol_class(self._connections)
            self._end_calls = self._connections.abort
        except Exception as error:  # a changed internal can fail in any way
            warn_once("uvicorn", repr(error))
            protocol = "auto"
            app = CancellableApp(app)
            self._end_calls = app.cancel_calls
        config = Config(
            app,
            http=protocol,
            interface="asgi3",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            log_config=None,
            access_log=False,
            backlog=BACKLOG,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
        )
        self._server = _ServerWithoutSignals(config)
        self._serving = asyncio.create_task(self._server.serve([sock]))

    async def until_started(self) -> None:
        while not (self._server.started or self._serving.done()):
            await asyncio.sleep(0)
        if self._serving.done():
            self._serving.result()  # raises what kept it from starting

    async def close(self, seconds: float) -> None:
        self._server.should_exit = True
        self._end_calls()
        await asyncio.wait([self._serving], timeout=seconds)
        self._serving.cancel()


class _ServerWithoutSignals(Server):
    """Leaves signals to our caller. On a signal, uvicorn would wait for every stream to end."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    def install_signal_handlers(self) -> None:
        """What uvicorn before 0.29 calls in place of `capture_signals`."""


class _Connections:
    """The open connections, kept so that shutdown can break them, which cancels their calls."""

    def __init__(self) -> None:
        self._transports: set[asyncio.Transport] = set()
        self._aborted = False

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


def _protocol_class(connections: _Connections) -> type[asyncio.Protocol]:
    """Uses two of uvicorn's internals: its protocol class, and that class's `app_state`."""
    from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

    class Protocol(HttpToolsProtocol):
        _vidai_arrival = 0.0

        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            if not hasattr(self, "app_state"):
                warn_once("uvicorn", "HttpToolsProtocol has no app_state")
            # Uvicorn copies this into each request's scope["state"].
            self.app_state = {DROP: transport.close, ARRIVAL: lambda: self._vidai_arrival}
            self._vidai_transport = transport
            connections.add(transport)

        def data_received(self, data: bytes) -> None:
            self._vidai_arrival = time.perf_counter()
            super().data_received(data)

        def connection_lost(self, exc: Exception | None) -> None:
            connections.discard(self._vidai_transport)
            super().connection_lost(exc)
            self.app_state = {}  # which refers back to this object

    return Protocol
