"""The HTTP driver: makes a call of a request, and hands it to the pipeline."""

import time
from contextlib import suppress

from msgspec.structs import replace

from ..core import limits
from ..core.budget import Budget
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.outcome import ErrorReport, Failure, Headers
from ..core.request import ModelRequest
from ..engine.state.collection import LAST, Refusal, refusals
from ..pipeline.call import Call
from ..pipeline.inputs import unread_request
from ..pipeline.preparing import prepare
from ..pipeline.reading import Unserved, read_call
from ..pipeline.serving import serve
from ..providers.rendering.context import RenderContext
from .channel import Channel
from .operations import owns, with_the_way_in
from .overrides import read_scope
from .runtime import Runtime

_OVER_A_LIMIT = ("MOCK_BODY_LIMIT", "MOCK_TIMEOUT", "MOCK_LIMIT")
_REFUSAL_SECONDS = 3600


async def serve_call(
    runtime: Runtime, channel: Channel, head: Incoming, raw: bytes, began: float
) -> None:
    """Without a scope, room or state, there can be no call, and so no record."""
    budget = Budget(runtime.budget_scale)
    given = await budget.run(read_call, runtime, head, raw, budget)
    incoming = given.incoming
    if isinstance(given, Unserved):
        error = with_the_way_in(runtime, given.error) if incoming.path == "/" else given.error
        await record_unserved(runtime, incoming, error)
        return await refuse(runtime, channel, incoming, error, began)
    try:
        runtime.engine.require_room(runtime.config.max_streams)
        call = await Call.begin(runtime.engine, given.request, read_scope(incoming), incoming)
    except MockGPTError as error:
        return await refuse(runtime, channel, incoming, error, began)
    streams, metrics = given.request.stream, runtime.metrics
    if streams:
        metrics.count_stream(1)
    try:
        await serve(runtime, call, given, channel)
    finally:
        if streams:
            metrics.count_stream(-1)
        metrics.count_call(incoming.method, given.route, call)


async def record_unserved(runtime: Runtime, incoming: Incoming, error: MockGPTError) -> None:
    """The code under test may swallow the error, so it has to show somewhere else."""
    request = unread_request(runtime.router.nearest(incoming), incoming)
    with suppress(MockGPTError):  # a wrong path is the first thing to tell the client of
        call = await Call.begin(runtime.engine, request, read_scope(incoming), incoming)
        call.note_response(error.status, None)
        await call.finish(ErrorReport(error.code, error.message, retryable=False))


async def _note_refusal(runtime: Runtime, incoming: Incoming, error: MockGPTError) -> None:
    """It has no record, so this is how the inspector can tell of it."""
    engine, route = runtime.engine, f"{incoming.method:.20} {incoming.path:.200}"
    refusal = Refusal(engine.clock(), route, error.status, error.message)
    with suppress(MockGPTError):
        await engine.store.put(read_scope(incoming), refusals(), LAST, refusal, _REFUSAL_SECONDS)


async def refuse(
    runtime: Runtime, channel: Channel, incoming: Incoming, error: MockGPTError, began: float
) -> None:
    await channel.reply(*await refusal(runtime, incoming, error, began))


async def refusal(
    runtime: Runtime, incoming: Incoming, error: MockGPTError, began: float
) -> tuple[int, Headers, bytes]:
    """For a request that never became a call. It is worded by the provider that it was for."""
    if len(incoming.path) > limits.PATH_CHARS:
        incoming = replace(incoming, path="/")
    if error.code in _OVER_A_LIMIT and runtime.config.has_control and not owns(incoming.path):
        await _note_refusal(runtime, incoming, error)
    route = runtime.router.nearest(incoming)
    endpoint, request, now_ms = route.endpoint, ModelRequest(route.model), runtime.engine.clock()
    context = RenderContext(endpoint.spec, incoming, route.params, request, now_ms)
    response = prepare(Failure(error), endpoint.renderer, context)
    assert isinstance(response.body, bytes)
    seconds = time.perf_counter() - began
    runtime.metrics.count_request(incoming.method, "(refused)", response.status, seconds)
    challenge = [(b"www-authenticate", b"Bearer")] if response.status == 401 else []
    return response.status, response.headers + challenge, response.body
