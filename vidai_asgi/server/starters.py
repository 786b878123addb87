"""The choice of the server that accepts a socket's connections."""

import socket
from collections.abc import Awaitable, Callable
from typing import Any

from ..core.errors import missing_extra
from .listener import Listener
from .tls import Tls

Starter = Callable[[Any, socket.socket, Tls | None], Awaitable[Listener]]


def starter(server: str) -> Starter:
    if server == "hypercorn":
        from . import on_hypercorn

        return on_hypercorn.start
    try:
        from . import on_uvicorn
    except ImportError:
        raise missing_extra("--server uvicorn", "fast") from None
    return on_uvicorn.start
