"""For people who bring their own HTTP adapter."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from .core.errors import MockGPTError, bad_config, unknown
from .core.jsontext import snapshot
from .core.output import ModelOutput, ResponseDescription, describe
from .core.request import ModelRequest
from .providers import delivery
from .providers.catalog import built_in_router
from .providers.envelopes import scripted_error
from .providers.incoming import Incoming
from .providers.readers.given import Given
from .providers.replies import build_reply
from .providers.router import Route
from .providers.scene import Scene
from .wire.schedule import Playback

routes: tuple[tuple[str, str], ...] = tuple(
    sorted(
        {
            (method, path)
            for endpoint in built_in_router().endpoints
            for path in endpoint.spec.paths
            for method in endpoint.methods
        }
    )
)
"""Each method and path that the built-in providers serve."""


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
    endpoints = {e.name: e for e in built_in_router().endpoints if e.action == "generate"}
    if provider not in endpoints:
        raise bad_config(f"`provider`: {unknown('provider', provider, endpoints)}")
    endpoint = endpoints[provider]
    if not isinstance(request, ModelRequest):
        body = snapshot(request, "MOCK_REQUEST")
        named = body if isinstance(body, dict) else {}
        given = Given(
            endpoint.provider, provider, str(named.get("model", "")), named.get("stream") is True
        )
        request = endpoint.reader(body, given)
    incoming = Incoming("POST", "/", {}, {"alt": "sse"}, body=request.body)
    now = time.time() if created is None else created
    scene = Scene(Route(endpoint, "", {}, "", False, None), incoming, request, None, now * 1000)
    scene.update({"id": id} if id else {})
    plain = not isinstance(output, ResponseDescription)
    described = describe(snapshot(output, "MOCK_GENERATION") if plain else output)
    if described.kind == "reject":
        raise MockGPTError("MOCK_NETWORK", described.value)
    if described.kind == "http":
        outgoing = scripted_error(scene, described.value)
    else:
        said: ModelOutput = described.value
        reply = scene.reply = build_reply(scene, [said], described.faults)
        how = delivery.Delivery(
            said.chunk_size,
            said.chunk_size is not None,
            wire_chunk_size=said.wire_chunk_size,
            interrupt_after=said.interrupt_after,
            faults=[f for f in described.faults if f.stage == "wire" and f.name != "stall"],
        )
        if request.stream:
            outgoing = delivery.streamed(scene, reply, how)
        else:
            outgoing = delivery.whole(scene, delivery.render_body(scene), how)
    headers = {name.decode(): value.decode() for name, value in outgoing.headers}
    return EncodedResponse(outgoing.status, headers, _pieces(outgoing.body))


def _pieces(body: bytes | Playback | None) -> Iterator[bytes]:
    if not isinstance(body, Playback):
        yield body or b""
        return
    while body.due is not None:
        yield from body.take(body.due)
    if body.cut:
        raise MockGPTError("MOCK_NETWORK", "Simulated interruption")
