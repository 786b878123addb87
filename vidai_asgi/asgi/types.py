"""The ASGI interface, and what our own servers add to it."""

from collections.abc import Awaitable, Callable
from typing import Any

from asgiref.typing import ASGIReceiveCallable as Receive
from asgiref.typing import ASGISendCallable as Send
from asgiref.typing import HTTPScope as Connection
from asgiref.typing import Scope as AnyConnection

__all__ = ["ARRIVAL", "DROP", "SOCKETS", "AnyConnection", "App", "Connection", "Receive", "Send"]

# ASGI calls a connection's details its scope. Here that word is kept for X-Vidai-Scope.

App = Callable[[Any, Any, Any], Awaitable[None]]
"""An app as others see it. Each framework has its own types for the three arguments."""

DROP = "vidai_asgi.drop"
"""In a connection's `state`, from our own servers and transport: a function that closes it."""
SOCKETS = "vidai_asgi.sockets"
"""From our own servers: a mapping, in which each open WebSocket keeps a function that closes it."""
ARRIVAL = "vidai_asgi.arrival"
"""Like DROP: a function that says when, by `time.perf_counter`, the last bytes were received."""
