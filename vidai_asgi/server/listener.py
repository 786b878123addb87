"""A listening socket, and what any server that accepts its connections offers."""

import asyncio
import errno
import socket
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

from ..core.errors import MockGPTError, bad_config

BACKLOG = 4096
ACCEPTED_AT_ONCE = 256
"""In one pass of the loop. A connection needs several passes, so they have to stay short."""
KEEP_ALIVE_SECONDS = 75
"""Longer than clients keep an idle connection, so that none is closed just as it is reused.

It is also the time that a client has to send the head of a request.
"""
HEAD_BYTES = 64 * 1024
"""The most that a request's line and headers may take."""
LINGER_SECONDS = 10
"""How long a dropped connection waits for its client to take what was already written."""
_FAREWELL_SECONDS = 0.25
_LAST_DATA_RECEIVED = struct.Struct("52xI")
"""`tcpi_last_data_recv` in Linux's `struct tcp_info`."""
_TICK_SECONDS = 0.01


class Address(NamedTuple):
    host: str
    port: int
    url: str


def bind(host: str, port: int, secure: bool = False) -> tuple[socket.socket, Address]:
    host = host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        sock = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = (
                f"Port {port} on {host} is already in use. Pick another, or 0 for any free one."
            )
            raise MockGPTError("MOCK_CONFIG", message) from None
        raise bad_config(f"Cannot listen on {host}, port {port}: {error}") from None
    # Accepted connections inherit this, and asyncio does not set it on a socket made this way.
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = sock.getsockname()[1]
    reachable = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    reachable = f"[{reachable}]" if ":" in reachable else reachable
    return sock, Address(host, port, f"{'https' if secure else 'http'}://{reachable}:{port}")


def drop(transport: asyncio.WriteTransport) -> None:
    """Close a connection once what was written has gone, or without it if the client is stalled."""
    if transport.is_closing():
        return
    is_tls = transport.get_extra_info("sslcontext") is not None  # which has a time limit of its own
    transport.close()
    if not is_tls and transport.get_write_buffer_size():
        asyncio.get_running_loop().call_later(LINGER_SECONDS, _abort_if_stalled, transport)


def _abort_if_stalled(transport: asyncio.WriteTransport) -> None:
    if transport.get_write_buffer_size():
        transport.abort()


def arrival_on(transport: asyncio.BaseTransport, read_at: float) -> float:
    """When the bytes that were read at that `perf_counter` time had reached the machine.

    A busy server reads them much later. Only Linux tells us, and to within a tick of its clock.
    """
    if sys.platform == "linux" and not transport.is_closing():
        with suppress(OSError):
            sock = transport.get_extra_info("socket")
            info = sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _LAST_DATA_RECEIVED.size)
            [ms_ago] = _LAST_DATA_RECEIVED.unpack(info)
            return min(read_at, time.perf_counter() - ms_ago / 1000 + _TICK_SECONDS)
    return read_at


class OpenSockets(dict[object, Callable[[], None]]):
    """A server's WebSockets. Each puts the function that closes it here, until it has ended."""

    async def close(self, seconds: float) -> float:
        """Give them a moment to send their close codes. It says how many `seconds` are left."""
        for close in list(self.values()):
            close()
        now = asyncio.get_running_loop().time
        start = now()
        while self and now() < start + min(seconds / 2, _FAREWELL_SECONDS):
            await asyncio.sleep(0.005)
        return max(0.0, seconds - (now() - start))


class Listener(Protocol):
    """A server that is accepting connections."""

    async def close(self, seconds: float) -> None:
        """Stop accepting, end every call and socket, and wait at most `seconds` for them to end."""
