"""How long a response waits before it starts, and how its stream is cut up and paced."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..core.outcome import Answer, Usage
from ..core.output import ModelOutput
from ..core.overrides import Overrides
from ..core.tokens import count_tokens
from ..engine.conditions import Percentiles
from ..providers.rendering.context import RenderContext
from ..providers.rendering.streams import Chunking
from ..providers.rendering.usage import counted_whole
from ..wire.faults import WireFault
from ..wire.sending import Pacing
from .call import Call
from .conditions import Conditions


class Wait(Struct, frozen=True):
    """Before a response starts."""

    seconds: float = 0.0
    reported_ms: int = 1
    """For the whole response, as providers report it."""
    writing: float = 0.0
    """Further seconds for generating an unstreamed reply. Only these are subject to `slowdown`."""


NO_WAIT = Wait()


def usual_wait(
    conditions: Conditions, call: Call, overrides: Overrides, delay_ms: float | None = None
) -> Wait:
    """For any response, until it turns out to be a reply with waits of its own."""
    seconds = _latency(conditions, call, overrides, delay_ms)
    return Wait(seconds, _milliseconds(seconds))


def has_own_latency(conditions: Conditions, overrides: Overrides) -> bool:
    return overrides.latency_ms is not None or conditions.has_own_latency


def answer_wait(conditions: Conditions, call: Call, answer: Answer, context: RenderContext) -> Wait:
    """An unstreamed reply also waits as long as its stream would have taken."""
    latency = usual_wait(conditions, call, context.overrides, answer.options.delay_ms)
    wait = with_prefill(latency, conditions, counted_whole(context.spec, answer.usage))
    writing = 0.0
    if conditions.token_seconds:
        tokens = sum(count_tokens(part.text) for choice in answer.choices for part in choice.parts)
        writing = tokens * conditions.token_seconds
    reported_ms = _milliseconds(wait.seconds + writing)
    if context.request.extras.background:
        return Wait(latency.seconds, reported_ms)
    return Wait(wait.seconds, reported_ms, 0.0 if context.request.stream else writing)


def with_prefill(wait: Wait, conditions: Conditions, whole: Usage) -> Wait:
    """The model reads its prompt before it says anything, but not the part that was cached."""
    seconds = wait.seconds + max(0, whole.input - whole.cached) * conditions.prefill_seconds
    return replace(wait, seconds=seconds, reported_ms=_milliseconds(seconds))


def _latency(
    conditions: Conditions, call: Call, overrides: Overrides, scripted: float | None
) -> float:
    usual_ms = conditions.latency_ms
    if isinstance(usual_ms, Percentiles):
        usual_ms = usual_ms.sample(call.chance(b"latency"), call.chance(b"tail"))
    latency_ms = _first_given(overrides.latency_ms, scripted, usual_ms)
    if latency_ms and (jitter := _first_given(overrides.jitter, conditions.jitter)):
        latency_ms *= 1 + jitter * (2 * call.chance(b"jitter") - 1)
    return latency_ms / 1000


def _milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


def chunking_of(size: int | None, realistic: bool, faults: Sequence[WireFault]) -> Chunking:
    """Under a fault, the last chunk keeps a frame of its own, so that a cut can come after it."""
    fragments = realistic or size is not None
    for fault in faults:
        if fault.needs_fragments:
            return Chunking(size, True, fault.name, merge_last=False)
    return Chunking(size, fragments, None, not faults)


def pacing_of(
    conditions: Conditions, call: Call, overrides: Overrides, output: ModelOutput
) -> Pacing:
    usual = call.engine.stream
    usual_ms = conditions.chaos.trickle_ms or usual.interval_ms
    interval_ms = _first_given(overrides.trickle_ms, output.interval_ms, usual_ms)
    write_size = output.wire_chunk_size or usual.wire_chunk_size
    return Pacing(interval_ms / 1000, conditions.token_seconds, write_size)


def _first_given(*values: float | None) -> float:
    for value in values:
        if value is not None:
            return value
    return 0.0
