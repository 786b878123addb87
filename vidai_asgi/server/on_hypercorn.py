"""Runs hypercorn: through its internals where they work, or else through its public `serve`."""

import asyncio
import logging
import socket
import ssl
import time
from functools import lru_cache
from typing import Any
from wsgiref.handlers import format_date_time

from hypercorn.asyncio import serve
from hypercorn.config import Config, Sockets

from ..core import limits
from .descriptors import SheddingSocket
from .fallback import CancellableApp, warn_once
from .listener import BACKLOG, HEAD_BYTES, KEEP_ALIVE_SECONDS, Listener
from .tls import Tls

logger = logging.getLogger("vidai_asgi")


async def start(app: Any, sock: socket.socket, tls: Tls | None = None) -> Listener:
    config = _Config(sock, tls)
    config.websocket_max_message_size = limits.MESSAGE_BYTES
    config.errorlog = logger
    config.keep_alive_max_requests = 2**62
    config.backlog = BACKLOG
    config.h11_max_incomplete_size = config.h2_max_header_list_size = HEAD_BYTES
    try:
        from . import hypercorn_internals

        await hypercorn_internals.check()
    except Exception as error:  # a changed internal can fail in any way
        warn_once("hypercorn", repr(error))
        listener = _PublicListener(app, config)
        await listener.until_started()
        return listener
    # Not for the public runner, which holds a departed client's socket until this time is up.
    config.keep_alive_timeout = KEEP_ALIVE_SECONDS
    return await hypercorn_internals.start(app, SheddingSocket(sock), config)


class _Config(Config):
    def __init__(self, sock: socket.socket, tls: Tls | None) -> None:
        super().__init__()
        self._listening, self._tls = sock, tls

    @property
    def ssl_enabled(self) -> bool:
        return self._tls is not None

    def create_ssl_context(self) -> ssl.SSLContext | None:
        """It offers no HTTP/2, so that a socket always has a connection of its own."""
        return self._tls.context if self._tls else None

    def response_headers(self, protocol: str) -> list[tuple[bytes, bytes]]:
        """Ours has only the date, which is worded once a second."""
        return [_date_header(int(time.time()))]

    def create_sockets(self) -> Sockets:
        """For the public runner, which closes the copy that it is given."""
        copies: list[socket.socket] = [SheddingSocket(self._listening)]
        return Sockets(copies, [], []) if self._tls else Sockets([], copies, [])


@lru_cache(1)
def _date_header(timestamp: int) -> tuple[bytes, bytes]:
    return b"date", format_date_time(timestamp).encode()


class _PublicListener:
    def __init__(self, app: Any, config: Config) -> None:
        self._app = CancellableApp(app)
        self._started = asyncio.Event()
        self._stop = asyncio.Event()
        self._serving = asyncio.create_task(self._serve(self._app, config))

    async def until_started(self) -> None:
        await self._started.wait()
        if self._serving.done():
            self._serving.result()  # raises what kept it from starting

    async def _serve(self, app: Any, config: Config) -> None:
        try:
            await serve(app, config, shutdown_trigger=self._until_stopped, mode="asgi")
        finally:
            self._started.set()

    async def _until_stopped(self) -> None:
        """Hypercorn calls this once it is accepting, and shuts down when it returns."""
        self._started.set()
        await self._stop.wait()

    async def close(self, seconds: float) -> None:
        self._stop.set()
        seconds = await self._app.sockets.close(seconds)
        self._app.cancel_calls()
        await asyncio.wait([self._serving], timeout=seconds)
        self._serving.cancel()
        await asyncio.sleep(0)
