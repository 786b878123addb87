"""What the first step comes to, and what every reply costs in quota and time."""

from msgspec import Struct
from msgspec.structs import replace

from ..core.fault import Fault
from ..core.outcome import Answer, Drop, Outcome, Usage
from ..engine.quota import UNLIMITED
from ..providers.rendering.context import RenderContext
from .call import Call
from .checks import remember_own_ids
from .inputs import CallInput
from .service import Service
from .timing import NO_WAIT, Wait, answer_wait


class Decision(Struct, frozen=True):
    outcome: Outcome
    context: RenderContext
    wait: Wait = NO_WAIT
    faults: tuple[Fault, ...] = ()
    """Those that go with a reply. An outcome that stands in place of one has none."""
    from_the_provider: bool = False
    """Whether the provider that was asked has answered this request itself, now or earlier."""

    def with_an_end(self) -> "Decision":
        """For a call that has no client to give up on it. What would never end is dropped."""
        endless = [fault.name for fault in self.faults if fault.is_endless]
        if isinstance(self.outcome, Drop):
            return replace(self, outcome=Drop(self.outcome.message))
        return Decision(Drop(f"Simulated fault: {endless[0]}"), self.context) if endless else self


async def answered(
    service: Service,
    call: Call,
    given: CallInput,
    answer: Answer,
    context: RenderContext,
    wait: Wait,
) -> Decision:
    call.note_answer(answer)
    if service.checks and (answer.choices[0].tool_calls or context.request.keep == "response"):
        await remember_own_ids(call, given, answer)
    if service.meter:
        context = await charged(service, call, answer.usage, context)
    conditions = service.conditions_of(call)
    takes_time = conditions.token_seconds or conditions.prefill_seconds
    if takes_time or answer.options.delay_ms is not None:
        wait = await given.budget.run(answer_wait, conditions, call, answer, context)
        context = replace(context, latency_ms=wait.reported_ms)
    return Decision(answer, context, wait, call.faults)


async def charged(
    service: Service, call: Call, usage: Usage, context: RenderContext
) -> RenderContext:
    """The input was paid for when the call was let in. A batch's line was given no quota."""
    if service.meter is None or context.quota is UNLIMITED:
        return context
    key, tokens = context.incoming.api_key, usage.total - usage.input
    if context.spec.cache_apart:
        tokens -= usage.cached + usage.cache_write
    return replace(context, quota=await service.meter.charge(call.scope, key, tokens))
