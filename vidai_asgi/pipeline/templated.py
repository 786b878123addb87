"""Outcomes that are a template's, and not the engine's."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from ..core.budget import spend
from ..core.fault import Fault
from ..core.outcome import Outcome, Raw
from ..core.output import ModelOutput
from ..engine.state.collection import StoredResponse, stored_responses
from ..providers.rendering.context import RenderContext
from ..providers.rendering.renderer import Renderer
from ..providers.rendering.scenarios import Scenario
from ..providers.rendering.stored import not_stored, stored_view
from ..providers.rendering.templated import from_scenario, from_template
from ..providers.routing.endpoint import Endpoint
from .answering import drafted_answer, refuse_model_faults
from .call import Call
from .inputs import CallInput
from .service import Service


async def template_outcome(
    service: Service,
    call: Call,
    given: CallInput,
    context: RenderContext,
    scripted: Sequence[Any],
    delivery: ModelOutput | None,
) -> Outcome:
    """`scripted` has the rules' results, and `delivery` says how they are to be streamed."""
    endpoint, budget = given.route.endpoint, given.budget
    stored, renderer = None, endpoint.renderer
    if not context.request.stream or renderer.chunks:
        refuse_model_faults(call.faults, endpoint.name)
    if endpoint.action == "resource":
        return await service.resources.operate(service, call, given, context)
    if endpoint.action in ("load", "delete"):
        stored = await _stored(endpoint, call, context)
    if stored and stored.background and endpoint.action == "load":
        polled = await service.resources.poll_in_the_background(
            service, call, given, context, stored
        )
        if isinstance(polled, Raw):
            return polled
        stored = polled
    return await budget.run(_rendered, renderer, context, call.faults, stored, scripted, delivery)


def _rendered(
    renderer: Renderer,
    context: RenderContext,
    faults: Sequence[Fault],
    stored: StoredResponse | None,
    scripted: Sequence[Any],
    delivery: ModelOutput | None,
) -> Outcome:
    supplied: dict[str, Any] = {"scripted": scripted} if scripted else {}
    if stored:
        spend("the stored response", (len(stored.body) + len(stored.input)) // 50)
        supplied["stored"] = stored_view(stored, context)
    result = from_template(renderer, context, supplied)
    if isinstance(result, Raw):
        return result
    if delivery:
        result = replace(result, output=replace(delivery, parts=result.output.parts))
    return drafted_answer(result, faults, renderer, context)


def scenario_outcome(
    scenario: Scenario, endpoint: Endpoint, call: Call, context: RenderContext
) -> Raw:
    refuse_model_faults(call.faults, endpoint.name)
    return from_scenario(scenario, endpoint.renderer, context)


async def _stored(endpoint: Endpoint, call: Call, context: RenderContext) -> StoredResponse:
    store, key = call.engine.store, context.params.get("id", "")
    take = store.delete if endpoint.action == "delete" else store.get
    found = await take(call.scope, stored_responses(), key)
    if found is None or not found.body:
        raise not_stored("not_stored", key)
    return found
