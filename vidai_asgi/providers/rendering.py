"""Responses that a template gives by itself: template-only specs, scenarios and echoes."""

from collections.abc import Sequence

from ..core.errors import MockGPTError
from ..core.faults import Fault, forced_status
from ..core.jsontext import parse_or
from ..core.output import ModelOutput
from ..wire import schedule
from ..wire.framing import Framing, JsonArray, unshield
from ..wire.outgoing import Outgoing
from . import delivery
from .delivery import Delivery
from .extraction import extract
from .replies import build_reply
from .scenarios import played
from .scene import Scene
from .templating.environment import pick
from .templating.template import Template


def status(scene: Scene) -> int:
    """The spec's `status_code`."""
    return 200 if scene.endpoint.status is None else _status(scene, scene.endpoint.status)


def _status(scene: Scene, template: Template | None) -> int:
    try:
        code = int(template.render(scene)) if template else 200
    except (ValueError, MockGPTError):
        code = 200
    scene["status_code"] = code = code if 200 <= code <= 599 else 200
    return code


def rendered(scene: Scene, how: Delivery, faults: Sequence[Fault], forced: int | None) -> Outgoing:
    endpoint, spec = scene.endpoint, scene.endpoint.spec
    scene["status_code"] = code = forced or status(scene)
    if code >= 400 and spec.error_template and spec.error_template.origin.path.stem != "_base":
        raise forced_status(code).error
    if endpoint.action == "echo":
        return _echo(scene, how, code)
    body = delivery.render_body(scene)
    if not scene.request.stream or code >= 400 or code in (204, 304):
        outgoing = delivery.whole(scene, body, how, code)
        if code >= 400:
            outgoing.error_code, outgoing.retryable = "MOCK_HTTP", code == 429 or code >= 500
        return outgoing
    output, calls, strange = extract(body.decode(errors="replace"))
    if isinstance(own_id := pick(parse_or(body, None), "id"), str):
        scene["id"] = own_id
    reply = scene.reply = build_reply(scene, [output], faults)
    if not any(fault.stage == "model" for fault in faults):
        choice = reply.choices[0]
        for part, original in zip(
            choice.tool_calls or choice.parts, calls or [strange], strict=False
        ):
            part.original = original
    for name in ("choices", "choice", "parts", "usage", "stream_text"):
        scene.pop(name, None)
    return delivery.streamed(scene, reply, how, code)


def _echo(scene: Scene, how: Delivery, code: int) -> Outgoing:
    incoming = scene.incoming
    if "stream" in incoming.path:
        scene.reply = build_reply(scene, [ModelOutput(incoming.raw.decode(errors="replace"))], ())
        return delivery.streamed(scene, scene.reply, how, code)
    outgoing = delivery.whole(scene, incoming.raw, how, code)
    # Whatever the body is, a browser must not run it as a page of this origin.
    outgoing.headers += [
        (b"content-security-policy", b"sandbox"),
        (b"x-content-type-options", b"nosniff"),
    ]
    return outgoing


def scenario(scene: Scene, files: dict[str, Template], gap: float) -> Outgoing:
    """A stream gets the `.sse` file and any other request the body, if there is one of each."""
    code = _status(scene, files.get("status"))
    streams = scene.request.stream and code < 400
    wanted, other = ("sse", "body") if streams else ("body", "sse")
    text = (files.get(wanted) or files[other]).render(scene)
    if streams:
        streaming = scene.endpoint.streaming
        framing = streaming.framing(scene.incoming) if streaming else Framing()
        if isinstance(framing, JsonArray):
            framing = Framing()  # the file holds events, which no array can
        writes = schedule.timed(played(text, framing, gap))
        playback = schedule.Playback(writes, batch_bytes=0)
        return Outgoing(code, scene.endpoint.headers.render(scene, framing.content_type), playback)
    headers = scene.endpoint.headers.render(scene, scene.endpoint.spec.content_type)
    body = b"" if code in (204, 304) else unshield(text).encode()
    return Outgoing(code, headers, body, error_code="MOCK_HTTP" if code >= 400 else None)
