"""Runs uvicorn's HTTP protocol, giving each request its connection."""

import asyncio
import socket
import time
from email.utils import formatdate
from typing import Any

import uvloop
from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

from ..asgi.types import ARRIVAL, DROP
from .listener import BACKLOG, KEEP_ALIVE_SECONDS, Listener

new_event_loop = uvloop.new_event_loop


async def start(app: Any, sock: socket.socket) -> Listener:
    config = Config(
        app,
        interface="asgi3",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        log_config=None,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
    )
    loop, state, listener = asyncio.get_running_loop(), ServerState(), Listener()
    listener.tasks = state.tasks

    class Protocol(HttpToolsProtocol):
        arrival = 0.0

        def data_received(self, data: bytes) -> None:
            self.arrival = time.perf_counter()
            super().data_received(data)

        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            self.access_log = False
            self.app_state = {DROP: transport.close, ARRIVAL: lambda: self.arrival}
            listener.transports.add(transport)

        def connection_lost(self, exc: Exception | None) -> None:
            listener.transports.discard(self.transport)
            super().connection_lost(exc)
            self.app_state = {}  # which refers back to this object

    def keep_the_date() -> None:
        state.default_headers = [(b"date", formatdate(usegmt=True).encode())]
        if listener.server.is_serving():
            loop.call_later(1, keep_the_date)

    listener.server = await loop.create_server(
        lambda: Protocol(config, state, {}), sock=sock, backlog=BACKLOG
    )
    keep_the_date()
    return listener
