"""For people who bring their own HTTP adapter."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from .core.errors import MockGPTError, bad_config, unknown
from .core.incoming import Incoming
from .core.jsontext import snapshot
from .core.outcome import Drop, Outcome
from .core.output import ResponseDescription, describe
from .core.request import ModelRequest
from .pipeline.answering import Wording, word
from .pipeline.preparing import Style, options_of, prepare, wire_faults
from .pipeline.timing import chunking_of
from .providers.catalog import built_in_router
from .providers.readers.target import Target
from .providers.rendering.context import RenderContext
from .providers.routing.endpoint import Endpoint
from .wire.faults import Stall
from .wire.schedule import Playback
from .wire.sending import Pacing


def _is_listed(endpoint: Endpoint) -> bool:
    resource = endpoint.spec.resource
    if resource is None or endpoint.methods != ["POST"]:
        return True
    needs_an_id = any("{id}" in path or "{parent}" in path for path in endpoint.spec.paths)
    return not (needs_an_id or resource.takes_no_body)


routes: tuple[tuple[str, str], ...] = tuple(
    sorted(
        {
            (method, path)
            for endpoint in filter(_is_listed, built_in_router().endpoints)
            for path in endpoint.spec.paths
            for method in endpoint.methods
        }
    )
)
"""Each method and path that the built-in providers serve. Each POST here refuses an empty body."""


class EncodedResponse(Struct, frozen=True):
    status: int
    headers: dict[str, str]
    body: Iterator[bytes]
    """Rendered as it is read. Where the reply says to cut it, it raises MOCK_NETWORK."""


def encode_response(
    request: ModelRequest | Mapping[str, Any],
    output: Any,
    id: str | None = None,
    created: int | None = None,
    *,
    provider: str = "openai",
) -> EncodedResponse:
    """Encode what `generate` returned as the reply to `request`. It never waits, and runs no rule.

    `provider` is a spec's name, and a mapping is a request body in that provider's format.
    """
    over_http = [e for e in built_in_router().endpoints if e.methods]
    endpoints = {e.name: e for e in over_http if e.action == "generate"}
    if provider not in endpoints:
        raise bad_config(f"`provider`: {unknown('provider', provider, endpoints)}")
    endpoint = endpoints[provider]
    if not isinstance(request, ModelRequest):
        request = _read(request, endpoint)
    incoming = Incoming("POST", "/", {}, {"alt": "sse"}, body=request.body)
    now_ms = (time.time() if created is None else created) * 1000
    context = RenderContext(endpoint.spec, incoming, {}, request, now_ms, id=id)
    if not isinstance(output, ResponseDescription):
        output = describe(snapshot(output, "MOCK_GENERATION"))
    worded = word([output], output.faults, endpoint.renderer, context)
    outcome = worded.answer(context) if isinstance(worded, Wording) else worded
    if isinstance(outcome, Drop):
        raise MockGPTError("MOCK_NETWORK", outcome.message)
    response = prepare(outcome, endpoint.renderer, context, _style(outcome, output, context))
    headers = {name.decode(): value.decode() for name, value in response.headers}
    return EncodedResponse(response.status, headers, _pieces(response.body))


def _read(request: Mapping[str, Any], endpoint: Endpoint) -> ModelRequest:
    """There is no path, so the body also says what some providers' paths do."""
    body = snapshot(request, "MOCK_REQUEST")
    fields = body if isinstance(body, dict) else {}
    model, stream = str(fields.get("model", "")), fields.get("stream") is True
    return endpoint.reader(body, Target(endpoint.provider, endpoint.name, model, stream))


def _style(outcome: Outcome, output: ResponseDescription, context: RenderContext) -> Style:
    """As the reply says, but with nothing that would wait."""
    options = options_of(outcome)
    given = output.faults if output.kind == "model" else ()
    faults = [f for f in wire_faults(given, options, context) if not isinstance(f, Stall)]
    chunking = chunking_of(options.chunk_size, False, faults)
    return Style(faults, chunking, Pacing(write_size=options.wire_chunk_size))


def _pieces(body: bytes | Playback | None) -> Iterator[bytes]:
    if not isinstance(body, Playback):
        yield body or b""
        return
    while body.due is not None:
        yield from body.take(body.due)
    if body.cut:
        raise MockGPTError("MOCK_NETWORK", "Simulated interruption")
