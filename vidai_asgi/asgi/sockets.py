"""The WebSocket driver: guards a handshake, and carries a session's messages over ASGI."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from msgspec.structs import replace

from ..core import limits
from ..core.errors import MockGPTError
from ..core.incoming import SOCKET, Incoming
from ..core.outcome import Headers
from ..pipeline.writing import Gone
from ..providers.routing.router import Route
from ..sockets.handshake import Handshake
from ..sockets.outbox import Closing, Outbox
from .calls import record_unserved, refusal
from .overrides import read_scope
from .reading import check_path_length, read_head, socket_path
from .runtime import Runtime
from .types import DROP, SOCKETS

logger = logging.getLogger("vidai_asgi")

_OF_THE_UPGRADE = (b"upgrade", b"connection", b"sec-websocket-")
_KEY_PROTOCOL = "openai-insecure-api-key."
_BETA_PROTOCOL = "openai-beta.realtime-v1"
_SERVICE_RESTART = 1012


async def serve_socket(runtime: Runtime, connection: Any, receive: Any, send: Any) -> None:
    began, peer = time.perf_counter(), _Peer(connection, receive, send)
    scheme = "https" if connection.get("scheme") in ("wss", "https") else "http"
    head = read_head(connection | {"method": SOCKET, "scheme": scheme})
    with suppress(Gone):
        await peer.connected()
        try:
            _guard(runtime, connection, head)
            head = _as_for_turns(head, connection.get("subprotocols", ()))
            await _serve(runtime, await _route(runtime, head), head, peer, began)
        except MockGPTError as error:
            await peer.refuse(*await refusal(runtime, head, error, began))


def _guard(runtime: Runtime, connection: Any, head: Incoming) -> None:
    try:
        runtime.guard.check(connection, head)
    except MockGPTError as error:
        _log_once(error.message)  # a browser shows nothing of a refused handshake
        raise


@lru_cache(256)
def _log_once(reason: str) -> None:
    logger.warning("A WebSocket was refused. %s", ascii(reason)[1:-1])


def _as_for_turns(head: Incoming, protocols: list[str]) -> Incoming:
    """A browser cannot set headers, so its key comes as a subprotocol, or in the query."""
    headers = {k: v for k, v in head.headers.items() if not k.startswith(_OF_THE_UPGRADE)}
    for protocol in protocols:
        if protocol.startswith(_KEY_PROTOCOL):
            headers[b"authorization"] = b"Bearer " + protocol.removeprefix(_KEY_PROTOCOL).encode()
        elif protocol == _BETA_PROTOCOL:
            headers[b"openai-beta"] = b"realtime=v1"
    if key := head.query.get("api-key"):
        headers.setdefault(b"api-key", key.encode())
    return replace(head, headers=headers, path=socket_path(head.path))


async def _route(runtime: Runtime, head: Incoming) -> Route:
    check_path_length(head)
    if route := runtime.router.choose_socket(head):
        return route
    error = MockGPTError("MOCK_ROUTE", f"No WebSocket is served at {head.path:.200}.")
    await record_unserved(runtime, head, error)
    raise error


async def _serve(
    runtime: Runtime, route: Route, head: Incoming, peer: "_Peer", began: float
) -> None:
    metrics = runtime.metrics
    handshake = Handshake(runtime, route, head, peer, metrics.count_call)
    if not await handshake.is_let_in(read_scope(head)):
        return
    closers: dict[object, Callable[[], None]] = peer.state.get(SOCKETS, {})

    def opened(outbox: Outbox) -> None:
        metrics.count_request(SOCKET, route.label, 101, time.perf_counter() - began)
        metrics.count_stream(1)
        closers[peer] = partial(outbox.close, Closing(_SERVICE_RESTART, "The server is stopping."))

    try:
        await handshake.serve(min(runtime.max_body_bytes, limits.MESSAGE_BYTES), opened)
    finally:
        if closers.pop(peer, None):
            metrics.count_stream(-1)


class _Peer:
    def __init__(self, connection: Any, receive: Any, send: Any) -> None:
        self.state = connection.get("state") or {}
        self._connection, self._receive, self._send_to_the_server = connection, receive, send
        self._is_accepted = self._has_left = False

    async def _send(self, **message: Any) -> None:
        try:
            await self._send_to_the_server(message)
        except Exception:  # each server has its own error for a socket that has closed
            raise Gone from None

    async def _next(self) -> Any:
        """A server gives its disconnect only once."""
        if not self._has_left:
            with suppress(OSError):
                if (event := await self._receive())["type"] != "websocket.disconnect":
                    return event
        self._has_left = True
        raise Gone

    async def connected(self) -> None:
        await self._next()

    async def accept(self) -> None:
        protocol = "realtime" if "realtime" in self._connection.get("subprotocols", ()) else None
        self._is_accepted = True
        await self._send(type="websocket.accept", subprotocol=protocol, headers=[])

    async def refuse(self, status: int, headers: Headers, body: bytes) -> None:
        """A server without this extension of ASGI can only answer 403."""
        if "websocket.http.response" not in (self._connection.get("extensions") or ()):
            return await self.close(1008, "")
        headers = [*headers, (b"content-length", b"%d" % len(body)), (b"connection", b"close")]
        await self._send(type="websocket.http.response.start", status=status, headers=headers)
        return await self._send(type="websocket.http.response.body", body=body, more_body=False)

    async def receive(self) -> bytes:
        event = await self._next()
        text = event.get("text")
        return event.get("bytes") or b"" if text is None else text.encode(errors="surrogatepass")

    async def send(self, message: bytes, binary: bool) -> None:
        if binary:
            return await self._send(type="websocket.send", bytes=message)
        return await self._send(type="websocket.send", text=message.decode(errors="replace"))

    async def close(self, code: int, reason: str) -> None:
        await self._send(type="websocket.close", code=code, reason=reason)

    async def drop(self) -> None:
        """A server that is not ours ends the socket in its own way, once the app has returned."""
        if drop := self.state.get(DROP):
            drop()
            if not self._is_accepted:  # or the server would answer in our place, and complain
                with suppress(Gone):
                    await self._next()
        elif not self._is_accepted:
            await self.close(1011, "")
