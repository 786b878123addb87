"""`VidaiASGI`: the callable."""

import copy
import os
import time
from contextlib import suppress
from typing import Any

from msgspec import structs

from ..config import ENGINE_KEYS, Config
from ..config.loading import ConfigLike, as_config
from ..core.errors import MockGPTError, bad_config, within
from ..engine.engine import Engine
from ..mock import MockGPT, engine_of, mock_around
from ..pipeline.writing import Gone
from . import operations
from .calls import refuse, serve_call
from .channel import Channel
from .guard import preflight_headers
from .metrics import Metrics
from .reading import check_path_length, read_head
from .runtime import Runtime
from .types import AnyConnection, Receive, Send


class VidaiASGI:
    """Serves every provider's API. `config` is a Config, a mapping or a file's path."""

    def __init__(self, config: ConfigLike = None, *, mock: MockGPT | None = None) -> None:
        settings = as_config(config)
        if mock is None:
            mock = mock_around(Engine(settings.engine_settings()))
        elif clash := next((key for key in settings.changes() if key in ENGINE_KEYS), None):
            raise bad_config(f"`{clash}`: with `mock=`, this is the MockGPT's to set; remove it")
        self.mock = mock
        engine = engine_of(mock)
        self._runtime = Runtime(settings, engine, Metrics(engine))
        self._runtime.conditions.warn_of_idle_slowdowns()
        file = os.fspath(config) if isinstance(config, str | os.PathLike) else ""
        with within(file or "`rules`"):
            self._runtime.check_rules(engine.rules.rules, file)

    @property
    def config(self) -> Config:
        return self._runtime.config

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """The arguments are `Any` so that every framework's own ASGI types fit."""
        connection: AnyConnection = scope
        if connection["type"] != "http":
            return await _serve_other(self._runtime, connection, receive, send)
        runtime, began = self._runtime, time.perf_counter()
        channel, head = Channel(connection, receive, send), read_head(connection)
        try:
            channel.extra = runtime.guard.check(connection, head)
            check_path_length(head)
            if head.method == "OPTIONS":
                return await channel.reply(204, preflight_headers(head), b"")
            if operations.owns(head.path):
                return await operations.serve(runtime, channel, head)
            if head.path == "/" and operations.is_a_visit(runtime, head):
                return await operations.lead_to_the_inspector(runtime, channel, head)
            timeout_ms = runtime.config.request_timeout_ms
            raw = await channel.read(head, runtime.max_body_bytes, timeout_ms)
            await serve_call(runtime, channel, head, raw, began)
        except MockGPTError as error:
            with suppress(Gone):
                await refuse(runtime, channel, head, error, began)
        except Gone:
            with suppress(Gone):
                await channel.answer_nobody()
        return None


async def _serve_other(
    runtime: Runtime, connection: AnyConnection, receive: Receive, send: Send
) -> None:
    """Lifespan is answered, though nothing depends on it."""
    if connection["type"] == "websocket":
        from .sockets import serve_socket

        await serve_socket(runtime, connection, receive, send)
    elif connection["type"] == "lifespan":
        await receive()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await send({"type": "lifespan.shutdown.complete"})


def runtime_of(app: VidaiASGI) -> Runtime:
    return app._runtime


def variant(app: VidaiASGI, max_body_bytes: int | None = None, **changes: Any) -> VidaiASGI:
    """The same mock behind other settings, as one server has them."""
    twin, runtime = copy.copy(app), app._runtime
    twin._runtime = Runtime(
        Config(**structs.asdict(runtime.config) | changes), runtime.engine, runtime.metrics, runtime
    )
    twin._runtime.max_body_bytes = min(
        runtime.max_body_bytes, max_body_bytes or runtime.max_body_bytes
    )
    return twin


def reconfigure(app: VidaiASGI, config: Config) -> None:
    """Take new rules, specs and settings, all or none. State and the engine's limits stay."""
    engine, settings = app._runtime.engine, config.engine_settings()
    runtime = Runtime(config, engine, app._runtime.metrics, app._runtime)
    runtime.check_rules(settings.rules)
    engine.rules, engine.fallback, app._runtime = (
        engine.rules.succeeded_by(settings.rules),
        settings.fallback,
        runtime,
    )
    engine.stream = settings.stream or type(engine.stream)()
    runtime.conditions.warn_of_idle_slowdowns()
    runtime.follow_the_config()
