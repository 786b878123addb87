"""`MockServer`: the mock on a real port, for as long as a test or a script needs it."""

import asyncio
import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Annotated, Any, Self

from msgspec import Meta

from ..asgi.app import VidaiASGI, variant
from ..config.loading import ConfigLike
from ..core import limits
from ..core.errors import MockGPTError
from ..core.options import Positive, check
from ..mock import MockGPT
from .listener import Address, Listener, bind
from .starters import starter
from .tls import tls_of

_Deadline = Annotated[float, Meta(ge=0, le=limits.DAY_MS)]
_Port = Annotated[int, Meta(ge=0, le=65_535)]


class MockServer:
    """`async with` and `listen` serve on the caller's loop; `with` and `listen_sync` on a thread.

    The settings that are given here hold for this server only.
    """

    def __init__(
        self,
        app: VidaiASGI | MockGPT | ConfigLike = None,
        *,
        mock: MockGPT | None = None,
        host: str = "127.0.0.1",
        port: int = 4317,
        request_timeout_ms: float | None = None,
        close_timeout_ms: float = 1000,
        max_body_bytes: int | None = None,
        allowed_hosts: Sequence[str] | None = None,
        allowed_origins: Sequence[str] | None = None,
        certfile: str | os.PathLike[str] | None = None,
        keyfile: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(app, VidaiASGI):
            app = VidaiASGI(mock=app) if isinstance(app, MockGPT) else VidaiASGI(app, mock=mock)
        given = {
            "request_timeout_ms": request_timeout_ms,
            "max_body_bytes": check("max_body_bytes", max_body_bytes, Positive | None),
            "allowed_hosts": allowed_hosts,
            "allowed_origins": allowed_origins,
            "certfile": certfile,
            "keyfile": keyfile,
        }
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        self.mock = app.mock
        self._app = variant(app, **changes) if changes else app
        self._host, self._port = check("host", host, str), check("port", port, _Port)
        self._close_seconds = check("close_timeout_ms", close_timeout_ms, _Deadline) / 1000
        self._lock = threading.Lock()
        self._run: _Run | None = None

    @property
    def address(self) -> Address:
        """`host`, `port` and `url`."""
        if self._run is None:
            raise MockGPTError("MOCK_ACTIVE", "The server is not listening.")
        return self._run.address

    @property
    def url(self) -> str:
        return self.address.url

    @property
    def port(self) -> int:
        return self.address.port

    async def listen(self, host: str | None = None, port: int | None = None) -> Address:
        run = self._begin(host, port)
        run.task = asyncio.create_task(self._serve(run))
        try:
            await asyncio.shield(asyncio.wrap_future(run.started))
        except asyncio.CancelledError:
            self._ask_to_stop()
            raise
        return run.address

    def listen_sync(self, host: str | None = None, port: int | None = None) -> Address:
        run = self._begin(host, port)
        serving = self._serve(run)
        threading.Thread(target=asyncio.run, args=[serving], name="vidai-asgi", daemon=True).start()
        run.started.result()
        return run.address

    async def close(self) -> None:
        """Cancel open calls and stop listening. Concurrent callers wait for the same shutdown."""
        if run := self._ask_to_stop():
            await asyncio.shield(asyncio.wrap_future(run.ended))

    def close_sync(self) -> None:
        if self._run and self._run.task:
            raise MockGPTError("MOCK_ACTIVE", "After `await listen()`, use `await close()`.")
        if run := self._ask_to_stop():
            run.ended.result()

    def _begin(self, host: str | None, port: int | None) -> "_Run":
        host, port = host or self._host, self._port if port is None else check("port", port, _Port)
        with self._lock:
            if self._run is not None:
                raise MockGPTError("MOCK_ACTIVE", "The server is starting, listening or closing.")
            app = self._app if host == self._app.config.host else variant(self._app, host=host)
            self._run = _Run(app, host, port)
            return self._run

    def _ask_to_stop(self) -> "_Run | None":
        with self._lock:
            if self._run and not self._run.stop.done():
                self._run.stop.set_result(None)
            return self._run

    async def _serve(self, run: "_Run") -> None:
        listener: Listener | None = None
        try:
            listener = await starter("hypercorn")(run.app, run.socket, run.tls)
            run.started.set_result(None)
            await asyncio.shield(asyncio.wrap_future(run.stop))
        except Exception as error:
            run.started.set_exception(error)
        finally:
            if listener:
                await listener.close(self._close_seconds)
            run.socket.close()
            self._run = None
            run.ended.set_result(None)

    def __enter__(self) -> Self:
        self.listen_sync()
        return self

    def __exit__(self, *_: object) -> None:
        self.close_sync()

    async def __aenter__(self) -> Self:
        await self.listen()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class _Run:
    """One spell of listening. Its futures can be waited for from any thread or loop."""

    def __init__(self, app: VidaiASGI, host: str, port: int) -> None:
        self.app = app
        self.tls = tls_of(app.config)
        self.socket, self.address = bind(host, port, secure=self.tls is not None)
        self.task: asyncio.Task[None] | None = None
        self.started: Future[None] = Future()
        self.stop: Future[None] = Future()
        self.ended: Future[None] = Future()
