"""Gives a reply its bytes and their timing, whole or streamed, with any faults on the wire."""

import base64
import binascii
from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec import DecodeError, Struct

from ..core.errors import MockGPTError, bad_request
from ..core.faults import Fault
from ..core.reply import Reply
from ..wire import disturb, schedule
from ..wire.framing import JsonArray
from ..wire.outgoing import Headers, Outgoing
from ..wire.schedule import Playback, Run, Step
from .bodies import finished
from .envelopes import envelope, error_response
from .replies import no_form
from .scene import Scene
from .streams import Stream
from .templating.environment import minify

_BROKEN_BODY = b'{"id":"malformed","choices":[{"message":'


class Delivery(Struct):
    chunk_size: int | None = None
    fragments: bool = False
    """Whether a call's arguments are cut up as text is."""
    interval: float = 0.0
    token_seconds: float = 0.0
    wire_chunk_size: int | None = None
    interrupt_after: int | None = None
    faults: Sequence[Fault] = ()
    """Only those that act on the wire."""


def render_body(scene: Scene) -> bytes:
    spec, template = scene.endpoint.spec, scene.endpoint.body
    if template is None:
        raise MockGPTError("MOCK_ROUTE", f"{spec.name} has only scenarios; name one.")
    text = scene["body"] if template.compact else template.render(scene)
    try:
        if spec.body_encoding == "base64":
            return base64.b64decode("".join(text.split()), validate=True)
        return finished(spec, template, text)
    except (binascii.Error, ValueError, DecodeError) as error:
        message = f"{template.source.where(1)} did not give what its spec expects: {error}"
        raise MockGPTError("MOCK_TEMPLATE", message) from None


def whole(scene: Scene, body: bytes, delivery: Delivery, status: int = 200) -> Outgoing:
    """An unstreamed response. Faults that count deltas find it in two halves."""
    headers = scene.endpoint.headers.render(scene, scene.endpoint.spec.content_type)
    if status in (204, 304):
        return Outgoing(status, headers, b"")
    if not delivery.faults:
        return Outgoing(status, headers, body)
    steps, size = [Step(0.0, body)], None
    for fault in delivery.faults:
        half = Step(0.0, body[: len(body) // 2])
        match fault.name:
            case "stream_error":
                return error_response(scene, fault.error)
            case "disconnect":
                steps = [half, Step(0.0, None)]
            case "truncate":
                steps = [half]
            case "malformed_frame":
                steps = [Step(0.0, _BROKEN_BODY)]
            case "keepalive_comments":
                steps.insert(0, Step(0.0, b"\n\n"))
            case "split_bytes":
                size = fault.size
            case "stall":
                waiting = disturb.stalled(fault, lambda: b"\n")
                return _scheduled(status, headers, chain(waiting, steps), size, delivery)
    return _scheduled(status, headers, iter(steps), size, delivery)


def streamed(scene: Scene, reply: Reply, delivery: Delivery, status: int = 200) -> Outgoing:
    streaming = scene.endpoint.streaming
    if streaming is None:
        raise bad_request(f"{scene.endpoint.name} does not stream.", "stream")
    stream, faults = Stream(scene, streaming, reply), delivery.faults
    undisturbed = not faults and delivery.interrupt_after is None
    merge = streaming.spec.merge_last_chunk and undisturbed and len(reply.choices) == 1
    interleave = bool(faults) and any(fault.name == "interleaved_tools" for fault in faults)
    runs = stream.runs(delivery.chunk_size, delivery.fragments or interleave, merge)
    headers = scene.endpoint.headers.render(scene, stream.framing.content_type)
    array = isinstance(stream.framing, JsonArray)
    paced = delivery.interval or delivery.token_seconds or delivery.wire_chunk_size
    if undisturbed and not (paced or array):
        return Outgoing(status, headers, schedule.AtOnce(runs))
    if interleave:
        if stream.whole_calls:
            raise no_form(scene, "interleaved_tools", "it sends each call in one frame")
        runs = disturb.interleaved(runs)
    steps = schedule.paced(runs, delivery.interval, delivery.token_seconds)
    size = delivery.wire_chunk_size
    for fault in faults:
        if fault.name == "split_bytes":
            size = fault.size
        elif fault.name != "interleaved_tools":
            steps = disturb.disturbed(steps, fault, stream.deltas, _forms(stream, fault))
    frames = delivery.interrupt_after
    if interrupts := frames is not None and frames <= _chat_frames(scene, runs):
        steps = disturb.interrupted(steps, frames or 0)
    outgoing = _scheduled(status, headers, steps, size, delivery, array)
    if interrupts:
        outgoing.error_code, outgoing.error = "MOCK_NETWORK", "Simulated interruption"
    return outgoing


def _chat_frames(scene: Scene, runs: list[Run]) -> int:
    """How many JSON frames OpenAI chat would send for this reply."""
    counts = (run.cost * (len(run.chunks) if run.role == "delta" else 1) for run in runs)
    return sum(counts) + scene.request.include_usage


def _forms(stream: Stream, fault: Fault) -> disturb.Forms:
    scene, framing, hooks = stream.scene, stream.framing, stream.hooks
    if fault.name == "keepalive_comments" and not framing.comment:
        raise no_form(scene, fault.name, "its streams cannot hold comments")
    if fault.pings and not (framing.comment or "on_ping" in hooks):
        raise no_form(scene, "stall with pings", "its streams have no keep-alive")

    def error() -> bytes:
        text = envelope(scene, fault.error)
        own = "on_error" in hooks
        return b"".join(stream.frames("on_error") if own else framing.frames(minify(text)))

    def ping() -> bytes:
        return b"".join(stream.frames("on_ping")) or framing.comment

    chunk = hooks["on_chunk"]
    event = chunk.event or disturb.first_event(chunk.template.source.text)
    return disturb.Forms(error, ping, framing.malformed(event), framing.comment)


def _scheduled(
    status: int,
    headers: Headers,
    steps: Iterator[Step],
    size: int | None,
    delivery: Delivery,
    array: bool = False,
) -> Outgoing:
    names = [fault.name for fault in delivery.faults]
    writes = schedule.timed(steps)
    if array:
        writes = schedule.bracketed(writes)
    playback = Playback(schedule.sliced(writes, size), batch_bytes=0) if size else Playback(writes)
    outgoing = Outgoing(status, headers, playback)
    for name in names:
        if name in (*disturb.CUTTING, "malformed_frame"):
            outgoing.error_code = "MOCK_HTTP" if name == "stream_error" else "MOCK_NETWORK"
            outgoing.error = f"Simulated fault: {name}"
    return outgoing
