"""`Transport`: the mock behind an httpx2 client, with no socket."""

import asyncio
import threading
from collections.abc import AsyncIterator, Coroutine, Iterator
from functools import cache
from typing import Any, TypeVar

from .asgi.app import VidaiASGI
from .asgi.types import DROP, App
from .core.errors import missing_extra
from .engine.mock import MockGPT

try:
    import httpx2
except ImportError:
    raise missing_extra("vidai_asgi.testing", "testing") from None

__all__ = ["Transport"]

T = TypeVar("T")


class Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    """For sync and async clients. It streams, obeys read timeouts, and can outlive its clients."""

    def __init__(self, app: App | MockGPT | None = None) -> None:
        self._app = VidaiASGI(mock=app) if app is None or isinstance(app, MockGPT) else app

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        return await _Exchange(request).begin(self._app)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        request.read()
        return _wait_for(_Exchange(request).begin(self._app))


class _Exchange(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """One request. The app runs as a task, one message ahead of the reader."""

    def __init__(self, request: httpx2.Request) -> None:
        self._request = request
        self._messages: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        self._room = asyncio.Semaphore(1)
        self._gone = asyncio.Event()
        self._unsent = True
        self._more = True

    async def begin(self, app: App) -> httpx2.Response:
        self._task = asyncio.ensure_future(app(self._scope(), self._receive, self._send))
        self._task.add_done_callback(lambda _: self._messages.put_nowait(None))
        head = await self._next()
        if head is None:
            raise httpx2.ConnectError("The connection was dropped.", request=self._request)
        return httpx2.Response(head["status"], headers=head.get("headers", []), stream=self)

    def _scope(self) -> dict[str, Any]:
        request, url = self._request, self._request.url
        return {
            "type": "http",
            "asgi": {"version": "3.0"},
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

    async def _read(self) -> bytes:
        message = await self._next()
        if message is None:
            problem = "The peer closed the connection without sending a complete body."
            raise httpx2.RemoteProtocolError(problem, request=self._request)
        self._more = message.get("more_body", False)
        return bytes(message.get("body", b""))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while self._more:
            yield await self._read()

    def __iter__(self) -> Iterator[bytes]:
        while self._more:
            yield _wait_for(self._read())

    async def aclose(self) -> None:
        self._gone.set()
        if not self._task.done():
            if self._more:
                self._task.cancel()
            await asyncio.wait([self._task])

    def close(self) -> None:
        closing = asyncio.run_coroutine_threadsafe(self.aclose(), _background()[0])
        if threading.current_thread() is not _background()[1]:  # the collector may run there
            closing.result()


@cache
def _started() -> tuple[asyncio.AbstractEventLoop, threading.Thread]:
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="vidai-asgi-transport", daemon=True)
    thread.start()
    return loop, thread


_starting = threading.RLock()


def _background() -> tuple[asyncio.AbstractEventLoop, threading.Thread]:
    """Where the calls of every sync client run."""
    with _starting:
        return _started()


def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, _background()[0])
    try:
        return future.result()
    finally:
        future.cancel()
