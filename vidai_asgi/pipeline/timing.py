"""How long a response waits before it starts, and how its stream is cut up and paced."""

from collections.abc import Sequence

from msgspec import Struct

from ..core.outcome import Answer, Drop, Outcome
from ..core.output import ModelOutput
from ..core.overrides import Overrides
from ..core.tokens import count_tokens
from ..providers.rendering.context import RenderContext
from ..providers.rendering.streams import Chunking
from ..wire.faults import WireFault
from ..wire.sending import Pacing
from .call import Call
from .service import Service


class Wait(Struct, frozen=True):
    seconds: float = 0.0
    """Before the response starts."""
    reported_ms: int = 1
    """For the whole response, as providers report it."""


NO_WAIT = Wait()


def usual_wait(
    service: Service, call: Call, overrides: Overrides, delay_ms: float | None = None
) -> Wait:
    """For any response, until it turns out to be a reply with waits of its own."""
    seconds = _latency(service, call, overrides, delay_ms)
    return Wait(seconds, _milliseconds(seconds))


def has_own_latency(service: Service, overrides: Overrides) -> bool:
    """Whether one was given, and is not only the mode's default."""
    return overrides.latency_ms is not None or service.config.latency_ms is not None


def answer_wait(
    service: Service, call: Call, overrides: Overrides, answer: Answer, context: RenderContext
) -> Wait:
    """An unstreamed reply also waits as long as its stream would have taken."""
    latency = total = _latency(service, call, overrides, answer.options.delay_ms)
    if service.token_seconds:
        tokens = sum(count_tokens(part.text) for choice in answer.choices for part in choice.parts)
        total += tokens * service.token_seconds
    starts_at_once = context.request.stream or context.request.extras.background
    return Wait(latency if starts_at_once else total, _milliseconds(total))


def delay_of(outcome: Outcome, wait: Wait) -> float:
    return wait.seconds + outcome.seconds if isinstance(outcome, Drop) else wait.seconds


def _latency(service: Service, call: Call, overrides: Overrides, scripted: float | None) -> float:
    latency_ms = _first_given(overrides.latency_ms, scripted, service.latency_ms)
    if not latency_ms:
        return 0.0
    jitter = _first_given(overrides.jitter, service.jitter)
    return latency_ms * (1 + jitter * (2 * call.chance(b"jitter") - 1)) / 1000


def _milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


def chunking_of(size: int | None, realistic: bool, faults: Sequence[WireFault]) -> Chunking:
    """Under a fault, the last chunk keeps a frame of its own, so that a cut can come after it."""
    fragments = realistic or size is not None
    for fault in faults:
        if fault.needs_fragments:
            return Chunking(size, True, fault.name, merge_last=False)
    return Chunking(size, fragments, None, not faults)


def pacing_of(service: Service, overrides: Overrides, output: ModelOutput) -> Pacing:
    usual = service.engine.stream
    usual_ms = service.config.chaos.trickle_ms or usual.interval_ms
    interval_ms = _first_given(overrides.trickle_ms, output.interval_ms, usual_ms)
    write_size = output.wire_chunk_size or usual.wire_chunk_size
    return Pacing(interval_ms / 1000, service.token_seconds, write_size)


def _first_given(*values: float | None) -> float:
    for value in values:
        if value is not None:
            return value
    return 0.0
