"""The server behind the `vidai` fixture."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pytest

from ..asgi.app import VidaiASGI, runtime_of
from ..config import Config
from ..config.loading import ConfigLike, as_config
from ..core.errors import MockGPTError
from ..core.options import check_keys
from ..engine.rules import Rule
from ..fixture import Vidai
from ..mock import engine_of
from ..server import MockServer

if TYPE_CHECKING:
    from .cassette import OwnCassette

_RECORDING: dict[str, Any] = {"record_bodies": True, "record_limit": 10_000}
_PATIENCE_SECONDS = 10


@contextmanager
def failing_the_test() -> Iterator[None]:
    """A mistake in a test's settings is told without a traceback."""
    try:
        yield
    except MockGPTError as error:
        raise pytest.fail.Exception(f"vidai: {error}", pytrace=False) from None


class Stage(VidaiASGI):
    """One server for the whole run, which hands each request to the current test's mock."""

    def __enter__(self) -> Self:
        self._current: VidaiASGI | None = None
        self.written_cassettes: set[Path] = set()
        self._server = MockServer(self, port=0).__enter__()
        return self

    @property
    def url(self) -> str:
        return self._server.url

    def __exit__(self, *_: object) -> None:
        self._server.close_sync()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await (self._current or super().__call__)(scope, receive, send)

    @contextmanager
    def test(
        self,
        config: ConfigLike,
        marked: dict[str, Any],
        fault_rule: Rule | None,
        cassette: "OwnCassette | None",
    ) -> Iterator[Vidai]:
        fault = fault_rule.fault if fault_rule else None
        with failing_the_test():
            check_keys(marked, Config.__struct_fields__)
            configured = _RECORDING | as_config(config).changes()
            settings = cassette.settings(configured, marked) if cassette else configured | marked
            app = VidaiASGI(Config(**settings))
            if cassette:
                cassette.attach_to(runtime_of(app))
            fixture = Vidai(app, self._server.url, fault)
            if fault_rule:
                fixture.add(fault_rule)
        engine, over = engine_of(app.mock), threading.Event()

        def cut_endless_waits() -> None:
            while not over.wait(_PATIENCE_SECONDS):
                engine.abort("")

        if fault and fault.is_endless:
            threading.Thread(target=cut_endless_waits, daemon=True).start()
        self._current = app
        try:
            yield fixture
        finally:
            self._current = None
            over.set()
            for call in engine.all_open():
                call.abort()
