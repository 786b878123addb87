"""Endpoints other than chat: a rule scripts the result, and the spec's template words it."""

import asyncio
from collections.abc import Sequence
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from ..core.errors import MockGPTError
from ..core.outcome import Raw
from ..core.output import ModelOutput
from ..core.request import ModelRequest
from ..core.results import FOR_EACH_INPUT, result_for
from ..engine.matching import Match
from ..providers.rendering.context import RenderContext
from ..providers.rendering.usage import input_usage
from .answering import in_place_of_a_reply
from .call import Call
from .decision import Decision
from .generating import Generated, generate
from .inputs import CallInput
from .service import Service
from .templated import template_outcome
from .timing import Wait, usual_wait, with_prefill

INPUTS_AT_ONCE = 32
_READ_BY_THE_TOKEN = ("embedding", "rerank")


def may_be_scripted(call: Call) -> bool:
    return call.engine.rules.may_leave_chat or call.added_rules.may_leave_chat


def each_input(request: ModelRequest) -> list[ModelRequest]:
    """The requests that each find a rule of their own."""
    if request.task not in FOR_EACH_INPUT or len(request.messages) < 2:
        return [request]
    return [replace(request, messages=(message,)) for message in request.messages]


async def result_decision(
    service: Service,
    call: Call,
    given: CallInput,
    matches: Sequence[Match],
    context: RenderContext,
    wait: Wait,
) -> Decision:
    scripted: list[Any] = [None] * len(matches)
    delivery: ModelOutput | None = None
    for number, match in enumerate(matches):
        if match.generator is UNSET:
            continue
        if number % INPUTS_AT_ONCE == INPUTS_AT_ONCE - 1:
            await asyncio.sleep(0)
        match = replace(match, request=replace(match.request, n=1))
        [made] = await generate(call, match, given.budget, number)
        description = made.description
        if description.kind not in ("model", "result"):
            outcome = await given.budget.run(in_place_of_a_reply, description, call.faults, context)
            return Decision(outcome, context, wait, call.faults if isinstance(outcome, Raw) else ())
        scripted[number] = _result(call, match, made)
        if description.kind == "model" and scripted[number] is not None:
            delivery = delivery or description.value
    conditions = service.conditions_of(call)
    if delivery:
        wait = usual_wait(conditions, call, given.overrides, delivery.delay_ms)
        if call.keeps_bodies:
            call.note_reply(delivery.parts)
    if context.request.task in _READ_BY_THE_TOKEN:
        call.note_usage(usage := await given.budget.run(input_usage, context))
        wait = with_prefill(wait, conditions, usage)
    if all(result is None for result in scripted):
        scripted = []
    rendered = await template_outcome(service, call, given, context, scripted, delivery)
    return Decision(rendered, context, wait, call.faults)


def _result(call: Call, match: Match, made: Generated) -> Any:
    """A rule that names only the spec once had no effect there, so its misfit is only a warning."""
    rule = match.hits[-1]
    try:
        return result_for(match.request.task, made.result)
    except MockGPTError as error:
        problem = f"Rule {rule.id} gave a reply that does not fit: {error.message}"
        if rule.endpoint:
            raise MockGPTError("MOCK_GENERATION", f"{problem}.") from None
        if not call.record.warnings:
            call.note_warning(problem)
        return None
