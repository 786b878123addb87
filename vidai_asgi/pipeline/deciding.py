"""The first step: what a request gets. Every provider's requests are decided in this order."""

import asyncio
import logging
from collections.abc import Sequence
from operator import attrgetter

from msgspec import UNSET
from msgspec.structs import replace

from ..core.budget import Budget, OverBudget
from ..core.errors import MockGPTError
from ..core.extras import NO_EXTRAS
from ..core.outcome import Failure, Raw
from ..core.output import ResponseDescription
from ..core.overrides import NO_OVERRIDES
from ..core.request import ModelRequest, each_prompt, input_tokens, names_resources
from ..core.tokens import filler
from ..engine.faults.request import Overloaded
from ..engine.matching import Match
from ..providers.checks.findings import Finding
from ..providers.rendering.context import RenderContext
from ..providers.routing.endpoint import Endpoint
from .admission import check_key, check_model, check_request, with_history
from .answering import Wording, word
from .caching import FEWEST_TOKENS, with_prompt_cache
from .call import Call
from .chaos import injected_faults
from .conditions import Conditions
from .decision import Decision, answered
from .generating import generate, match_rules, or_the_fallback, striking_fault
from .inputs import CallInput
from .results import INPUTS_AT_ONCE, each_input, may_be_scripted, result_decision
from .service import Service
from .templated import scenario_outcome
from .timing import NO_WAIT, Wait, usual_wait

logger = logging.getLogger("vidai_asgi")

_ATTACHMENTS = attrgetter("attachments")
_OVERLOADED = Overloaded()


async def decide(service: Service, call: Call, given: CallInput) -> Decision:
    """It never raises: whatever goes wrong is decided as a Failure."""
    endpoint, overrides, request = given.route.endpoint, given.overrides, given.request
    budget, overridden = given.budget, overrides is not NO_OVERRIDES
    conditions, wait = service.conditions_of(call), NO_WAIT
    if overridden or conditions.latency_ms:
        wait = usual_wait(conditions, call, overrides)
    if conditions.capacity or service.replica.places:
        service.follow(call.scope, call.settings)  # which another process may have changed
    context = RenderContext(
        endpoint.spec,
        given.incoming,
        given.route.params,
        request,
        call.record.started_at,
        call.seed,
        overrides,
        wait.reported_ms,
        service.models,
    )
    # Batches and background responses run apart from the calls that clients are waiting for.
    is_put_off = given.in_a_batch or request.extras.background
    needs_the_model = endpoint.runs_a_model and given.route.served and not is_put_off
    try:
        # The key, and the faults that do not depend on what the request says
        if service.keys:
            check_key(service, given)
        scenario = None
        if (overrides.scenario or endpoint.spec.scenarios) and not given.refusal:
            renderer = endpoint.renderer
            scenario = renderer.scenarios.choose(overrides.scenario, renderer.variables(context))
        if overridden or conditions.chaotic:
            for fault in injected_faults(conditions.chaos, call, given, scenario is not None):
                call.note_fault(fault)
            if strike := striking_fault(call):
                call.uses_the_model = needs_the_model and strike.is_endless  # the model is stuck
                if not await _gets_room(service, call, conditions):
                    return Decision(_OVERLOADED.strike(), context)
                return Decision(strike.strike(), context, wait)

        # Whether the provider would take the request
        if service.models and not given.asks_badly:
            check_model(service.models, given)
        objection, checks = None, service.checks
        sources = None if endpoint.spec.socket else service.sources  # those speak only HTTP
        try:
            if given.refusal:
                raise given.refusal
            if scenario is None:
                if request.previous_id:
                    request = await with_history(service, call, given, request.previous_id)
                    context = replace(context, request=request)
                if request.extras is not NO_EXTRAS or any(map(_ATTACHMENTS, request.messages)):
                    request = await _with_resources(service, call, given, context)
                    context = replace(context, request=request)
                if budget.is_long:
                    await budget.run_in_thread(check_request, service, endpoint, request)
                else:
                    check_request(service, endpoint, request)
        except MockGPTError as error:
            if given.asks_badly or isinstance(error, OverBudget):
                raise
            objection = error
        findings: Sequence[Finding] = ()
        if checks and scenario is None and given.route.served:
            findings = await checks.run(call, given, request)
        if checks and findings:
            objection = findings[0].error() if checks.refuse else objection
            if sources is None:
                checks.tell(call, findings)
        if objection and sources is None:  # a recording or an upstream would know better
            raise objection
        if service.meter and not given.in_a_batch:
            key = given.incoming.api_key
            tokens = await budget.run(input_tokens, request)
            quota, refusal = await service.meter.admit(call.scope, key, tokens)
            context = replace(context, quota=quota)
            if refusal:
                raise refusal

        # Whether the model has room for it. If not, it is told at once, with no latency.
        call.uses_the_model = needs_the_model
        if conditions.capacity and not await _gets_room(service, call, conditions):
            return Decision(_OVERLOADED.strike(), context)

        # Where the reply comes from
        if scenario:
            played = await budget.run(scenario_outcome, scenario, endpoint, call, context)
            return Decision(played, context, wait, call.faults)
        generates = endpoint.action == "generate"
        has_a_length = overridden and context.output_tokens is not None
        is_filler = generates and has_a_length and not objection
        replies = not (is_filler or objection) and (generates or may_be_scripted(call))
        prompts = each_prompt(request) if request.batch else [request]
        matches: list[Match] = []
        for one in each_input(request) if replies and not generates else prompts:
            if len(matches) % INPUTS_AT_ONCE == INPUTS_AT_ONCE - 1:
                await asyncio.sleep(0)
            matches.append(await match_rules(call, one, budget, replies))
            if call.faults and (strike := striking_fault(call)):
                return Decision(strike.strike(), context, wait)
        if sources:
            from .consulting import consult

            real = None
            if not is_filler and all(m.generator is UNSET for m in matches):
                real = await consult(service, call, given, context, wait, matches[0], objection)
            if checks and not (real and real.from_the_provider):
                checks.tell(call, findings)
            if real:
                return real
            if objection:
                raise objection
        if not generates:
            return await result_decision(service, call, given, matches, context, wait)
        for at, match in enumerate(matches):
            if replies and match.generator is UNSET:
                matches[at] = await or_the_fallback(call, match, budget)
        return await _generated(service, call, given, matches, context, wait)
    except Exception as error:
        return Decision(failure_for(error, endpoint), context, wait)


async def _gets_room(service: Service, call: Call, conditions: Conditions) -> bool:
    """If it needs a slot, it waits for one. False if even the queue is full."""
    if conditions.capacity and call.uses_the_model:
        if (place := service.replica.enter(call, conditions)) is None:
            return False
        await call.wait_for_a_slot(place)
    return True


async def _with_resources(
    service: Service, call: Call, given: CallInput, context: RenderContext
) -> ModelRequest:
    if not names_resources(context.request):
        return context.request
    return await service.resources.with_what_it_names(service, call, given, context)


def failure_for(error: Exception, endpoint: Endpoint) -> Failure:
    if isinstance(error, MockGPTError):
        return Failure(error)
    logger.exception("Failed to answer %s", endpoint.name)
    return Failure(MockGPTError("MOCK_INTERNAL", repr(error)))


async def _generated(
    service: Service,
    call: Call,
    given: CallInput,
    matches: list[Match],
    context: RenderContext,
    wait: Wait,
) -> Decision:
    """The reply is a rule's, the fallback's, or the filler that a header asks for."""
    renderer, request = given.route.endpoint.renderer, context.request
    fixed, budget, choices = service.fixed_replies, given.budget, request.n
    generator, may_be_fixed = matches[0].generator, len(matches) == 1 and not call.faults
    if request.extras is not NO_EXTRAS or request.reasoning == "redacted":
        may_be_fixed = False  # the reply is fitted to what it asks for
        if request.extras.lacking and matches[0].fallback:
            call.note_warning(
                f"The default model has no form here for: {', '.join(request.extras.lacking[:10])}"
            )
    worded = fixed.get(generator, renderer, choices) if may_be_fixed else None
    if worded is None:
        descriptions = await _descriptions(call, matches, context, budget)
        said = await budget.run(word, descriptions, call.faults, renderer, context)
        if not isinstance(said, Wording):
            return Decision(said, context, wait, call.faults if isinstance(said, Raw) else ())
        worded = said
        if may_be_fixed and not budget.is_long:  # a long reply has to be paid for each time
            fixed.offer(generator, renderer, choices, worded)
    if budget.is_long:
        outcome = await budget.run_in_thread(worded.answer, context)
    else:
        outcome = worded.answer(context)
    if outcome.usage.input >= FEWEST_TOKENS and service.config.prompt_caching:
        outcome = await with_prompt_cache(call, outcome, context, budget)
    return await answered(service, call, given, outcome, context, wait)


async def _descriptions(
    call: Call, matches: list[Match], context: RenderContext, budget: Budget
) -> list[ResponseDescription]:
    """One for each choice, in the order of the prompts."""
    descriptions: list[ResponseDescription] = []
    for number, match in enumerate(matches):
        if match.generator is UNSET:
            request = replace(match.request, extras=NO_EXTRAS)  # the header alone sets its length
            match = replace(match, request=request, generator=filler(context.output_tokens or 0))
        descriptions += [made.description for made in await generate(call, match, budget, number)]
    return descriptions
