"""One call, from a routed request to its closed record."""

import asyncio
import logging
import zlib

from ..core.errors import MockGPTError
from ..core.request import ModelRequest
from ..engine.call import Call
from ..engine.records import CallRecord
from ..providers.incoming import Incoming
from ..providers.readers.given import Given
from ..providers.router import Route
from ..providers.scene import Scene
from .channel import Channel
from .exchange import Exchange
from .overrides import NO_OVERRIDES, read_key, read_overrides, read_scope
from .reading import read_body
from .site import Site
from .waiting import on_first_wait
from .writer import Writer

logger = logging.getLogger("vidai_asgi")


async def serve_call(site: Site, channel: Channel, incoming: Incoming) -> None:
    """Raises only where there can be no record: without a route, a scope, room or state."""
    unreadable = read_body(incoming)
    route = site.router.choose(incoming)
    if len(site.engine.active) >= site.config.max_streams:
        message = f"{site.config.max_streams:,} calls are open, which is max_streams."
        raise MockGPTError("MOCK_LIMIT", message, 503)
    request, refusal = _read(site, route, incoming, unreadable)
    try:
        asked = read_overrides(incoming)
    except MockGPTError as error:
        asked, refusal = NO_OVERRIDES, error
    call = await Call.begin(
        site.engine, request, read_scope(incoming), incoming.path, len(incoming.raw)
    )
    if site.engine.settings.record_bodies:
        _note_attempt(call.record, incoming)
    exchange = Exchange(site, call, Scene(route, incoming, request, call.token, call.now), asked)
    if request.stream:
        site.metrics.count_stream(1)
    try:
        await on_first_wait(_respond(exchange, channel, refusal), channel.watch, call.record)
    except asyncio.CancelledError:
        channel.stop_watching()
        call.release()
        await call.finish("cancelled", "MOCK_CANCELLED")
        if not _was_ours(channel, call):
            raise
        await (channel.answer_nobody() if channel.left else channel.cut())
    except OSError:  # a server may say so when the client has gone
        await call.finish("cancelled", "MOCK_CANCELLED")
    finally:
        channel.stop_watching()
        site.engine.active.discard(call)
        if request.stream:
            site.metrics.count_stream(-1)
        site.metrics.count_call(incoming.method, route.label, call)


def _read(
    site: Site, route: Route, incoming: Incoming, unreadable: MockGPTError | None
) -> tuple[ModelRequest, MockGPTError | None]:
    """The request; or what is wrong with it, and enough of it for a record."""
    endpoint = route.endpoint
    try:
        if unreadable and (endpoint.api or endpoint.spec.required):
            raise unreadable
        given = Given(
            endpoint.provider, endpoint.name, route.model, route.stream, site.config.validate
        )
        return endpoint.reader(incoming.body, given), None
    except MockGPTError as error:
        named = incoming.body.get("model") if isinstance(incoming.body, dict) else None
        model = named[:200] if isinstance(named, str) else route.model
        return ModelRequest(model, (), False, None, endpoint.provider, endpoint.name), error


async def _respond(exchange: Exchange, channel: Channel, refusal: MockGPTError | None) -> None:
    call, scene = exchange.call, exchange.scene
    outgoing = await exchange.answer(refusal)
    if scene.reply is not None and outgoing.status < 400:
        call.record.id = scene["id"]
    secret = None
    if exchange.site.debug:
        secret = read_key(scene.incoming)
        _log_choices(scene, call, outgoing.status)
    await Writer(channel, call, secret).write(outgoing)


def _note_attempt(record: CallRecord, incoming: Incoming) -> None:
    """`hash` is salted in each process, so the checksum says nothing about the key."""
    record.fingerprint = f"{zlib.crc32(incoming.raw, hash(read_key(incoming)) % 2**32):08x}"
    count = incoming.headers.get(b"x-stainless-retry-count", b"")[:9]
    record.retry_count = int(count) if count.isdigit() else None


def _was_ours(channel: Channel, call: Call) -> bool:
    """Take back the cancellations that we asked for, and say whether there was no other."""
    task = asyncio.current_task()
    assert task is not None
    ours = channel.left + call.aborted
    for _ in range(ours):
        task.uncancel()
    return bool(ours) and not task.cancelling()


def _log_choices(scene: Scene, call: Call, status: int) -> None:
    endpoint, record = scene.endpoint, call.record
    templates = [endpoint.error if "error" in scene else endpoint.body]
    if record.stream and status < 400 and endpoint.streaming:
        templates = [hook.template for hook in endpoint.streaming.hooks.values()]
    logger.info(
        "call %d: %s %r, spec %s (%s), rule %r, fault %s, status %d, templates %s",
        record.index,
        scene.incoming.method,
        scene.incoming.path,
        endpoint.name,
        endpoint.origin.path.name,
        "fallback" if record.fallback else record.rule_id,
        record.fault,
        status,
        ", ".join(template.source.where(1) for template in templates if template),
    )
