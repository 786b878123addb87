"""Runs uvicorn's public `Config` and `Server`: with our protocol if it works, or with its h11."""

import asyncio
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httptools  # noqa: F401 - if it is absent, the command says which extra to install
from uvicorn import Config, Server

from ..core import limits
from .fallback import CancellableApp, warn_once
from .listener import BACKLOG, HEAD_BYTES, KEEP_ALIVE_SECONDS, Listener, OpenSockets
from .tls import Tls

if sys.platform != "win32":
    from .fast_loop import FastLoop

    new_event_loop = FastLoop


async def start(app: Any, sock: socket.socket, tls: Tls | None = None) -> Listener:
    try:
        from . import uvicorn_internals

        await uvicorn_internals.check()
    except Exception as error:  # a changed internal can fail in any way
        warn_once("uvicorn", repr(error))
        app = CancellableApp(app)
        # It is slower than httptools, but it bounds a head and keeps the body of an upgrade.
        listener = _Listener(app, sock, tls, "h11", app.cancel_calls, app.sockets)
    else:
        connections = uvicorn_internals.Connections()
        protocol = uvicorn_internals.protocol_class(connections)
        listener = _Listener(app, sock, tls, protocol, connections.abort, connections.sockets)
    await listener.until_started()
    return listener


class _Listener:
    def __init__(
        self,
        app: Any,
        sock: socket.socket,
        tls: Tls | None,
        protocol: Any,
        end_calls: Callable[[], None],
        sockets: OpenSockets,
    ) -> None:
        self._end_calls, self._sockets = end_calls, sockets
        config = Config(
            app,
            http=protocol,
            interface="asgi3",
            # Our own protocol loads wsproto only when the first socket comes.
            ws="wsproto" if protocol == "h11" else "none",
            ws_max_size=limits.MESSAGE_BYTES,
            ws_per_message_deflate=False,
            ws_ping_interval=None,  # a client that is paused in a debugger could not answer
            ssl_certfile=tls.certfile if tls else None,
            ssl_keyfile=tls.keyfile if tls else None,
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            log_config=None,
            access_log=False,
            backlog=BACKLOG,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            h11_max_incomplete_event_size=HEAD_BYTES,
        )
        self._server = _ServerWithoutSignals(config)
        self._serving = asyncio.create_task(self._server.serve([sock]))

    async def until_started(self) -> None:
        while not (self._server.started or self._serving.done()):
            await asyncio.sleep(0)
        if self._serving.done():
            self._serving.result()  # raises what kept it from starting

    async def close(self, seconds: float) -> None:
        seconds = await self._sockets.close(seconds)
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
