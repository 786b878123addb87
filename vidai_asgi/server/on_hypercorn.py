"""Runs hypercorn one connection at a time, so that each request can be given its connection.

The classes used here are hypercorn's internals, which is why its minor version is pinned.
"""

import asyncio
import logging
import socket
import time
from contextlib import suppress
from typing import Any

from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.asyncio.tcp_server import TCPServer
from hypercorn.asyncio.worker_context import WorkerContext
from hypercorn.config import Config

from ..asgi.types import ARRIVAL, DROP
from .listener import BACKLOG, KEEP_ALIVE_SECONDS, Listener

logger = logging.getLogger("vidai_asgi")


async def start(app: Any, sock: socket.socket) -> Listener:
    config = Config()
    config.errorlog = logger
    config.include_server_header = False
    config.keep_alive_timeout = KEEP_ALIVE_SECONDS
    config.keep_alive_max_requests = 2**62
    loop, context, wrapped = asyncio.get_running_loop(), WorkerContext(None), ASGIWrapper(app)
    listener = Listener()

    async def connected(reader: Any, writer: asyncio.StreamWriter) -> None:
        transport, task = writer.transport, asyncio.current_task()
        assert task is not None
        listener.transports.add(transport)
        listener.tasks.add(task)
        state: Any = {DROP: transport.close, ARRIVAL: lambda: reader.arrival}
        try:
            with suppress(asyncio.CancelledError):
                await _Connection(wrapped, loop, config, context, state, reader, writer).run()
        finally:
            listener.transports.discard(transport)
            listener.tasks.discard(task)

    listener.server = await loop.create_server(
        lambda: asyncio.StreamReaderProtocol(_Reader(), connected), sock=sock, backlog=BACKLOG
    )
    return listener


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
