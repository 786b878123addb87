"""Uvloop, changed to accept connections in batches, as asyncio's own loop does.

As it comes, it accepts one in each pass. While streams keep the passes long, thousands of new
connections would then wait for many seconds.
"""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import uvloop

from .listener import ACCEPTED_AT_ONCE

_OPEN_FOR_EACH_ACCEPTED = 8

_ProtocolFactory = Callable[[], asyncio.BaseProtocol]


class FastLoop(uvloop.Loop):
    def __init__(self) -> None:
        super().__init__()
        self._connecting: set[asyncio.Task[None]] = set()

    async def create_server(  # type: ignore[override]
        self, protocol_factory: _ProtocolFactory, *, sock: socket.socket, **options: Any
    ) -> asyncio.AbstractServer:
        def on_a_connection() -> asyncio.BaseProtocol:
            self._accept_more(sock, protocol_factory, options.get("ssl"))
            return protocol_factory()

        return await super().create_server(on_a_connection, sock=sock, **options)

    def _accept_more(self, listening: socket.socket, factory: _ProtocolFactory, ssl: Any) -> None:
        with suppress(OSError):  # no other is waiting, or there is no descriptor for it
            for accepted in range(1, ACCEPTED_AT_ONCE):
                connection, _address = listening.accept()
                task = self.create_task(self._connect(connection, factory, ssl))
                self._connecting.add(task)
                task.add_done_callback(self._connecting.discard)
                # Its number tells how many are open. With few, other workers get their share.
                if accepted > connection.fileno() // _OPEN_FOR_EACH_ACCEPTED:
                    break

    async def _connect(
        self, connection: socket.socket, factory: _ProtocolFactory, ssl: Any
    ) -> None:
        try:
            await self.connect_accepted_socket(factory, connection, ssl=ssl)
        except OSError:  # its client has left, or its TLS handshake has failed
            connection.close()
