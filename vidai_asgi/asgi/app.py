"""`VidaiASGI`: the callable."""

import copy
import os
import time
from typing import Any

from msgspec import structs

from ..config import ENGINE_KEYS, Config
from ..config.loading import ConfigLike, as_config
from ..core import limits
from ..core.errors import MockGPTError, bad_config, within
from ..core.request import ModelRequest
from ..engine.engine import Engine
from ..engine.mock import MockGPT, engine_of, mock_around
from ..providers.envelopes import error_response
from ..providers.incoming import Incoming
from ..providers.scene import Scene
from . import operations
from .channel import Channel, Gone
from .guard import preflight_headers
from .metrics import Metrics
from .pipeline import serve_call
from .reading import read_head
from .site import Site
from .types import Receive, Scope, Send


class VidaiASGI:
    """Serves every provider's API. `config` is a Config, a mapping or a file's path."""

    def __init__(self, config: ConfigLike = None, *, mock: MockGPT | None = None) -> None:
        settings = as_config(config)
        if mock is None:
            mock = mock_around(Engine(settings.engine_settings()))
        elif clash := next((key for key in settings.changes() if key in ENGINE_KEYS), None):
            raise bad_config(f"`{clash}`: with `mock=`, this is the MockGPT's to set; remove it")
        self.mock = mock
        self._site = Site(settings, engine_of(mock), Metrics())
        with within(os.fspath(config) if isinstance(config, str | os.PathLike) else "`rules`"):
            self._site.check_providers(self._site.engine.rules.rules)

    @property
    def config(self) -> Config:
        return self._site.config

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await _serve_other(scope, receive, send)
        site, began = self._site, time.perf_counter()
        channel, incoming = Channel(scope, receive, send), read_head(scope)
        try:
            channel.extra = site.guard.check(scope, incoming)
            if len(incoming.path) > limits.PATH_CHARS:
                incoming.path = "/"
                message = f"The path has more than {limits.PATH_CHARS:,} characters."
                raise MockGPTError("MOCK_REQUEST", message, 414)
            if incoming.method == "OPTIONS":
                return await channel.reply(204, preflight_headers(incoming), b"")
            if operations.owns(incoming.path):
                return await operations.serve(site, channel, incoming)
            await channel.read(incoming, site.max_body_bytes, site.config.request_timeout_ms)
            await serve_call(site, channel, incoming)
        except MockGPTError as error:
            await _refuse(site, channel, incoming, error, began)
        except Gone:
            await channel.answer_nobody()
        return None


async def _refuse(
    site: Site, channel: Channel, incoming: Incoming, error: MockGPTError, began: float
) -> None:
    """For a request that never became a call."""
    incoming.path = incoming.path[: limits.PATH_CHARS]
    route = site.router.nearest(incoming)
    scene = Scene(route, incoming, ModelRequest(route.model), None, site.engine.clock())
    outgoing = error_response(scene, error)
    assert isinstance(outgoing.body, bytes)
    site.metrics.count_request(
        incoming.method, "(refused)", outgoing.status, time.perf_counter() - began
    )
    if outgoing.status == 401:
        outgoing.headers.append((b"www-authenticate", b"Bearer"))
    await channel.reply(outgoing.status, outgoing.headers, outgoing.body)


async def _serve_other(scope: Scope, receive: Receive, send: Send) -> None:
    """Lifespan is answered, though nothing depends on it. Websockets are declined."""
    if scope["type"] == "websocket":
        await receive()
        await send({"type": "websocket.close"})
    elif scope["type"] == "lifespan":
        for _ in ("startup", "shutdown"):
            await send({"type": f"{(await receive())['type']}.complete"})


def site_of(app: VidaiASGI) -> Site:
    return app._site


def variant(app: VidaiASGI, max_body_bytes: int | None = None, **changes: Any) -> VidaiASGI:
    """The same mock behind other settings, as one server has them."""
    twin, site = copy.copy(app), app._site
    twin._site = Site(Config(**structs.asdict(site.config) | changes), site.engine, site.metrics)
    twin._site.max_body_bytes = min(site.max_body_bytes, max_body_bytes or site.max_body_bytes)
    return twin


def reconfigure(app: VidaiASGI, config: Config) -> None:
    """Take new rules, specs and settings, all or none. State and the engine's limits stay."""
    engine, settings = app._site.engine, config.engine_settings()
    site = Site(config, engine, app._site.metrics)
    site.check_providers(settings.rules)
    engine.rules, engine.fallback, app._site = (
        engine.rules.succeeded_by(settings.rules),
        settings.fallback,
        site,
    )
    engine.stream = settings.stream or type(engine.stream)()
