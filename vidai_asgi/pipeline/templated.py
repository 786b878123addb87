"""Outcomes that are a template's, and not the engine's."""

import asyncio

from ..core.errors import no_form
from ..core.outcome import Outcome, Raw
from ..engine.faults.model import ModelFault
from ..engine.state.collection import StoredResponse, stored_responses
from ..providers.rendering.context import RenderContext
from ..providers.rendering.scenarios import Scenario
from ..providers.rendering.stored import not_stored, stored_view
from ..providers.rendering.templated import from_scenario, from_template
from ..providers.routing.endpoint import Endpoint
from .answering import drafted_answer
from .call import Call

_LONG_WORK = 8
"""A response to more inputs than this is rendered in a thread."""


async def template_outcome(endpoint: Endpoint, call: Call, context: RenderContext) -> Outcome:
    renderer, supplied = endpoint.renderer, {}
    if endpoint.action in ("load", "delete"):
        supplied["stored"] = stored_view(await _stored(endpoint, call, context), context)
    if not context.request.stream:
        _refuse_model_faults(endpoint, call)
    if len(context.request.messages) > _LONG_WORK:
        result = await asyncio.to_thread(from_template, renderer, context, supplied)
    else:
        result = from_template(renderer, context, supplied)
    if isinstance(result, Raw):
        return result
    return drafted_answer(result, call.faults, renderer, context)


def scenario_outcome(
    scenario: Scenario, endpoint: Endpoint, call: Call, context: RenderContext
) -> Raw:
    _refuse_model_faults(endpoint, call)
    return from_scenario(scenario, endpoint.renderer, context)


async def _stored(endpoint: Endpoint, call: Call, context: RenderContext) -> StoredResponse:
    store, key = call.engine.store, context.params.get("id", "")
    take = store.delete if endpoint.action == "delete" else store.get
    found = await take(call.scope, stored_responses(), key)
    if found is None or not found.body:
        raise not_stored("not_stored", key)
    return found


def _refuse_model_faults(endpoint: Endpoint, call: Call) -> None:
    for fault in call.faults:
        if isinstance(fault, ModelFault):
            raise no_form(endpoint.name, fault.name, "its reply is not a model's")
