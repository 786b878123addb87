"""A recording as a decision: its own bytes if they will do, and otherwise a translation."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..cassettes.recording import Reply
from ..core.budget import Budget, spend
from ..core.digging import text_at
from ..core.fault import Fault
from ..core.jsontext import parse_or
from ..core.outcome import Answer, Drop, ErrorReport, Raw, RawFrame, is_transient
from ..core.tokens import count_tokens
from ..engine.faults.model import ModelFault
from ..engine.state.collection import StoredResponse
from ..providers.rendering.context import RenderContext
from ..providers.rendering.stored import as_message, history_after
from ..providers.rendering.usage import as_counted_by
from ..providers.replies.transcript import Transcript
from ..wire.faults import CutShort, WireFault
from ..wire.splitting import Encoding
from .call import Call
from .conditions import Conditions
from .decision import Decision, answered, charged
from .inputs import CallInput, read_request
from .service import Service
from .timing import Wait, has_own_latency, with_prefill
from .translating import translated

_ERROR_BYTES = 100_000
_MESSAGES = ("error.message", "message", "error", "0.error.message")


async def replayed(
    service: Service,
    call: Call,
    given: CallInput,
    context: RenderContext,
    wait: Wait,
    reply: Reply,
    in_the_same_form: bool,
) -> Decision:
    """An error is the same in any form, since it comes before a stream would start."""
    exchange, transcript = reply.exchange, reply.transcript
    conditions = service.conditions_of(call)
    stays = in_the_same_form and not needs_wording(call.faults, given, reply.encoding)
    if exchange.status == 200 and not stays:
        if exchange.is_cut:
            return Decision(Drop("The recording was cut"), context, wait)
        decision = await translation(service, call, given, context, wait, reply)
        recorded_wait = _translations_wait(service, conditions, given, reply)
        return replace(decision, wait=recorded_wait or decision.wait)
    if transcript:
        await note_reply(service, call, context, transcript)
        await _keep_history(call, given, context, transcript)
    frames, wait = await given.budget.run(_timed, service, conditions, given, reply, wait)
    body = frames or exchange.body
    raw = Raw(exchange.status, reply.headers, body, error_report(reply), batched=True)
    return Decision(raw, context, wait, call.faults + (CutShort(),) * exchange.is_cut)


def needs_wording(faults: Sequence[Fault], given: CallInput, encoding: Encoding | None) -> bool:
    """Whether a fault or a header has to know more of a reply than its bytes."""
    if any(isinstance(fault, ModelFault) for fault in faults):
        return True
    in_a_stream = [fault for fault in faults if encoding and isinstance(fault, WireFault)]
    changes_frames = any(encoding == "array" or fault.needs_fragments for fault in in_a_stream)
    return given.generates and (changes_frames or bool(given.overrides.usage))


async def translation(
    service: Service,
    call: Call,
    given: CallInput,
    context: RenderContext,
    wait: Wait,
    reply: Reply,
) -> Decision:
    budget, transcript = given.budget, reply.transcript
    if given.refusal and given.route.served:  # the provider took what our checks would not
        request = await budget.run(read_request, given.route, given.incoming, False)
        context = replace(context, request=request)
    is_own = reply.endpoint is given.route.endpoint
    if transcript and is_own:  # a later recording may refer to it
        context = replace(context, id=transcript.id or None)
    outcome, left_out = await budget.run(
        translated, transcript, is_own, call.faults, given, context
    )
    if left_out:
        call.note_warning(f"Left out of the recording, with no form here: {', '.join(left_out)}")
    if isinstance(outcome, Answer):
        return await answered(service, call, given, outcome, context, wait)
    return Decision(outcome, context, wait)


async def note_reply(
    service: Service, call: Call, context: RenderContext, transcript: Transcript
) -> None:
    """For the record and the quota."""
    call.note_id(transcript.id)
    if call.keeps_bodies:
        for output in (await Budget().run(transcript.outputs))[:1]:
            call.note_reply(output.parts)
    if transcript.usage:
        call.note_usage(usage := as_counted_by(context.spec, transcript.usage))
        await charged(service, call, usage, context)


async def _keep_history(
    call: Call, given: CallInput, context: RenderContext, transcript: Transcript
) -> None:
    """The client has seen this id, and may continue from it with a request that is not recorded."""
    request = context.request
    if context.spec.store and request.keep != "nothing" and transcript.id:
        for output in (await given.budget.run(transcript.outputs))[:1]:
            history = history_after(request, as_message(output.parts))
            await call.store_response(transcript.id, StoredResponse(history))


def _timed(
    service: Service, conditions: Conditions, given: CallInput, reply: Reply, wait: Wait
) -> tuple[tuple[RawFrame, ...], Wait]:
    """Recorded times hold in `realistic` mode, unless others are asked for."""
    config, exchange, frames = service.config, reply.exchange, reply.frames
    spend("the length of its reply", len(frames))
    ms = 1 / 1000 / config.replay_speed
    if reply.transcript and reply.transcript.usage:
        wait = with_prefill(wait, conditions, reply.transcript.usage)
    if (latency_ms := _recorded_latency(service, conditions, given, reply)) is not None:
        wait = Wait(latency_ms * ms)
        if not frames:
            return frames, wait
    trickles = given.overrides.trickle_ms or conditions.chaos.trickle_ms
    if service.realistic and frames and len(exchange.gaps_ms) == len(frames) and not trickles:
        gaps = zip(frames, exchange.gaps_ms, strict=True)
        return tuple(replace(frame, delay=gap * ms, text="") for frame, gap in gaps), wait
    if conditions.token_seconds and reply.transcript:
        writing = _unpaced_tokens(reply.transcript, frames) * conditions.token_seconds
        wait = Wait(wait.seconds, writing=writing)
    return frames, wait


def _recorded_latency(
    service: Service, conditions: Conditions, given: CallInput, reply: Reply
) -> float | None:
    is_set = has_own_latency(conditions, given.overrides) or conditions.prefill_seconds
    return reply.exchange.latency_ms if service.realistic and not is_set else None


def _translations_wait(
    service: Service, conditions: Conditions, given: CallInput, reply: Reply
) -> Wait | None:
    """Its frames are not the recorded ones. Only a stream's start is, or a whole reply's end."""
    latency_ms, streams = _recorded_latency(service, conditions, given, reply), given.request.stream
    if latency_ms is None or (streams and not reply.frames):
        return None
    wait_ms = latency_ms if streams else latency_ms + sum(reply.exchange.gaps_ms)
    return Wait(wait_ms / 1000 / service.config.replay_speed)


def _unpaced_tokens(transcript: Transcript, frames: Sequence[RawFrame]) -> int:
    """The pacer waits after each delta. What is said elsewhere is waited for at the start."""
    if frames:
        return sum(count_tokens(frame.text) for frame in frames if frame.role != "delta")
    return sum(count_tokens(part.text) for output in transcript.outputs() for part in output.parts)


def error_report(reply: Reply) -> ErrorReport | None:
    status, body = reply.exchange.status, reply.exchange.body
    if reply.transcript and reply.transcript.error:
        status, message = reply.transcript.error
        return ErrorReport("MOCK_HTTP", message, retryable=is_transient(status))
    if status < 400:
        return None
    fields = parse_or(body[:_ERROR_BYTES], None)
    said = next(filter(None, (text_at(fields, path) for path in _MESSAGES)), None)
    hint = dict(reply.headers).get(b"retry-after", b"")[:9]
    return ErrorReport(
        "MOCK_HTTP", said, int(hint) if hint.isdigit() else None, is_transient(status)
    )
