"""Turns connections away, with one warning, when the process runs short of file descriptors.

Asyncio would log a traceback for each try at accepting one, and uvloop would say nothing.
"""

import errno
import logging
import math
import socket
import sys
import time
from contextlib import suppress
from typing import Any

logger = logging.getLogger("vidai_asgi")

RESERVED = 16
"""Descriptors that no connection gets, so that open calls can still read files and reach Redis."""
WARNING_SECONDS = 60
_MOST = 1 << 20
_FEW_CONNECTIONS = 100

_next_warning = -math.inf


def raise_limit() -> None:
    if sys.platform != "win32":
        with suppress(ImportError, ValueError, OSError):
            import resource

            _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, _MOST), most))


def has_room_for(descriptor: int) -> bool:
    """A new connection gets the lowest free number, so a high one shows that few are left."""
    if descriptor < _limit() - RESERVED:
        return True
    _warn()
    return False


def _limit() -> float:
    if sys.platform != "win32":
        with suppress(ImportError):
            import resource

            limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
            if limit != resource.RLIM_INFINITY:
                return limit
    return math.inf


def _warn() -> None:
    global _next_warning
    if time.monotonic() >= _next_warning:
        _next_warning = time.monotonic() + WARNING_SECONDS
        logger.warning(
            "Out of file descriptors, so new connections are closed until others end. "
            "To serve more at once, raise the limit (ulimit -n)."
        )


class SheddingSocket(socket.socket):
    """A copy of a listening socket, for asyncio. It closes connections that find no room."""

    def __init__(self, listening: socket.socket) -> None:
        super().__init__(fileno=listening.dup().detach())
        self.setblocking(False)
        self._spare = socket.socket()
        self._has_had_its_share = False

    def listen(self, backlog: int = 0, /) -> None:
        """It is listening already. Asyncio would cut its backlog to what it accepts at once."""

    def accept(self) -> tuple[socket.socket, Any]:
        """While few are open, it gives one in each pass, so that other workers get their share."""
        if self._has_had_its_share:
            self._has_had_its_share = False
            raise BlockingIOError
        try:
            connection, address = super().accept()
        except OSError as error:
            if error.errno not in (errno.EMFILE, errno.ENFILE):
                raise
            _warn()
            self._shed_one()
        else:
            if has_room_for(connection.fileno()):
                self._has_had_its_share = connection.fileno() < _FEW_CONNECTIONS
                return connection, address
            connection.close()
        raise ConnectionAbortedError  # asyncio passes over this in silence

    def _shed_one(self) -> None:
        """Even closing a waiting connection takes a descriptor, so the spare one makes way."""
        self._spare.close()
        with suppress(OSError):
            super().accept()[0].close()
        with suppress(OSError):
            self._spare = socket.socket()

    def close(self) -> None:
        self._spare.close()
        super().close()
