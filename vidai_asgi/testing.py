"""`Transport`: the mock behind an httpx2 client, with no socket."""

import asyncio
import os
import threading
import weakref
from collections.abc import AsyncIterator, Coroutine, Iterator
from typing import Any, TypeVar

from .asgi.app import VidaiASGI
from .asgi.types import DROP, App, Connection
from .config.loading import ConfigLike
from .core.errors import missing_extra
from .mock import MockGPT

try:
    import httpx2
except ImportError:
    raise missing_extra("vidai_asgi.testing", "testing") from None

__all__ = ["Transport"]

T = TypeVar("T")


class Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    """For sync and async clients. It streams, obeys read timeouts, and can outlive its clients."""

    def __init__(self, app: App | MockGPT | ConfigLike = None) -> None:
        if isinstance(app, MockGPT):
            app = VidaiASGI(mock=app)
        self._app: App = app if callable(app) else VidaiASGI(app)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        return await _AppCall(request).begin(self._app)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        request.read()
        return _wait_for(_AppCall(request).begin(self._app), _background())


class _AppCall:
    """One request. The app runs as a task, one message ahead of the reader."""

    def __init__(self, request: httpx2.Request) -> None:
        self._request = request
        self._messages: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        self._room = asyncio.Semaphore(1)
        self._gone = asyncio.Event()
        self._unsent = True
        self.more = True

    async def begin(self, app: App) -> httpx2.Response:
        self._task = asyncio.ensure_future(app(self._connection(), self._receive, self._send))
        self._task.add_done_callback(lambda _: self._messages.put_nowait(None))
        self.loop = self._task.get_loop()
        head = await self._next()
        if head is None:
            raise httpx2.ConnectError("The connection was dropped.", request=self._request)
        return httpx2.Response(head["status"], headers=head.get("headers", []), stream=_Body(self))

    def _connection(self) -> Connection:
        request, url = self._request, self._request.url
        return {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.3"},
            "http_version": "1.1",
            "method": request.method,
            "scheme": url.scheme,
            "path": url.path,
            "raw_path": url.raw_path.partition(b"?")[0],
            "query_string": url.query,
            "root_path": "",
            "headers": [(name.lower(), value) for name, value in request.headers.raw],
            "server": (url.raw_host.decode(), url.port),
            "client": ("127.0.0.1", 0),
            "extensions": {},
            "state": {DROP: self._gone.set},
        }

    async def _receive(self) -> dict[str, Any]:
        if self._unsent:
            self._unsent = False
            return {"type": "http.request", "body": self._request.content}
        await self._gone.wait()
        return {"type": "http.disconnect"}

    async def _send(self, message: dict[str, Any]) -> None:
        await self._room.acquire()
        self._messages.put_nowait(message)

    async def _next(self) -> dict[str, Any] | None:
        """None if the app has ended without sending more."""
        try:
            async with asyncio.timeout(self._request.extensions.get("timeout", {}).get("read")):
                message = await self._messages.get()
        except BaseException as error:
            await self.aclose()
            if isinstance(error, TimeoutError):
                raise httpx2.ReadTimeout("The read timed out.", request=self._request) from None
            raise
        self._room.release()
        if message is None and not self._task.cancelled():
            self._task.result()
        return message

    async def read(self) -> bytes:
        message = await self._next()
        if message is None:
            problem = "The peer closed the connection without sending a complete body."
            raise httpx2.RemoteProtocolError(problem, request=self._request)
        self.more = message.get("more_body", False)
        return bytes(message.get("body", b""))

    async def aclose(self) -> None:
        self._gone.set()
        if not self._task.done():
            if self.more:
                self._task.cancel()
            await asyncio.wait([self._task])

    def abandon(self) -> None:
        """From any thread, without waiting."""
        if not (self._task.done() or self.loop.is_closed()):
            self.loop.call_soon_threadsafe(self._task.cancel)


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, call: _AppCall) -> None:
        self._call = call
        weakref.finalize(self, call.abandon)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while self._call.more:
            yield await self._call.read()

    def __iter__(self) -> Iterator[bytes]:
        while self._call.more:
            yield _wait_for(self._call.read(), self._call.loop)

    async def aclose(self) -> None:
        await self._call.aclose()

    def close(self) -> None:
        if getattr(_thread, "loop", None) is self._call.loop:  # the collector may run there
            self._call.abandon()
        else:
            _wait_for(self._call.aclose(), self._call.loop)


_thread = threading.local()
_loops: dict[object, asyncio.AbstractEventLoop] = {}


def _background() -> asyncio.AbstractEventLoop:
    """Where sync clients' calls run. A forked child has its own, as has a generator's client."""
    key = os.getpid(), getattr(_thread, "loop", None)
    if key not in _loops:
        loop = asyncio.new_event_loop()

        def run() -> None:
            _thread.loop = loop
            loop.run_forever()

        if _loops.setdefault(key, loop) is loop:
            threading.Thread(target=run, name="vidai-asgi-transport", daemon=True).start()
        else:
            loop.close()
    return _loops[key]


def _wait_for(work: Coroutine[Any, Any, T], loop: asyncio.AbstractEventLoop) -> T:
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result()
    finally:
        future.cancel()
