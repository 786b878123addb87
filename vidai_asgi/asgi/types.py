"""The ASGI interface, as loosely typed as the frameworks that mount us have it."""

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]
App = Callable[[Any, Any, Any], Awaitable[None]]

DROP = "vidai_asgi.drop"
"""In `scope["state"]`, from our own servers and transport: a function to close the connection."""
ARRIVAL = "vidai_asgi.arrival"
"""Likewise: a function that says when, by `time.perf_counter`, the last bytes were received."""
