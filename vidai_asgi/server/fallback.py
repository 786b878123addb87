"""For a server that cannot give the app its connection, because its internals have changed.

The app then cuts a response by leaving it unfinished (see `Channel.cut`).
"""

import asyncio
import logging
from typing import Any

from ..asgi.types import SOCKETS, AnyConnection, App, Receive, Send
from .listener import OpenSockets

logger = logging.getLogger("vidai_asgi")

TRIAL_SECONDS = 5
"""How long a trial of a server's internals may take."""

_WARNING = (
    "This version of %s does not let vidai-asgi close a connection (%s). Serving goes on, but "
    "faults that cut or drop a connection will leave the response unfinished instead. "
    "See 'Server versions' in docs/mounting.md."
)
_warned_about: set[str] = set()


def warn_once(server: str, reason: str) -> None:
    if server not in _warned_about:
        _warned_about.add(server)
        logger.warning(_WARNING, server, reason)


class CancellableApp:
    """Keeps track of an app's open calls, so that shutdown can end them without their sockets."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._calls: set[asyncio.Task[Any]] = set()
        self._closing = False
        self.sockets = OpenSockets()

    async def __call__(self, scope: AnyConnection, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            scope["state"] = {**scope.get("state", {}), SOCKETS: self.sockets}
        elif scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if self._closing:
            return
        task = asyncio.current_task()
        assert task is not None
        self._calls.add(task)
        try:
            await self._app(scope, receive, send)
        except asyncio.CancelledError:
            # The server would log our own cancellation as a crash of the app.
            if not self._closing:
                raise
        finally:
            self._calls.discard(task)

    def cancel_calls(self) -> None:
        """Cancel the open calls, and take no more."""
        self._closing = True
        for task in self._calls:
            task.cancel()
