"""One call, from its request to its closed record."""

import asyncio
import logging

from ..core.errors import MockGPTError, no_form
from ..core.outcome import Answer, Drop, ErrorReport, Failure, Outcome
from ..providers.rendering.context import RenderContext
from ..providers.rendering.renderer import Renderer
from .call import CANCELLED, Call
from .cancellation import if_it_waits
from .debugging import log_choices
from .deciding import decide, failure_for
from .decision import Decision
from .inputs import CallInput
from .preparing import PLAIN, Response, Style, options_of, prepare, wire_faults
from .service import Service
from .timing import NO_WAIT, Wait, chunking_of, pacing_of
from .writing import Client, Gone, write

logger = logging.getLogger("vidai_asgi")

_NO_REPLY = (Failure, Drop)


async def serve(
    service: Service, call: Call, given: CallInput, client: Client, decided: Decision | None = None
) -> None:
    """However it ends, the call is finished. A refused handshake comes already `decided`."""
    cancellation = call.cancellation
    try:
        work = _respond(service, call, given, client, decided)
        await if_it_waits(work, cancellation.watching, client.disconnected)
    except asyncio.CancelledError:
        await call.finish(CANCELLED)
        if not cancellation.take_back():
            raise
        await client.cut()
    except Gone:
        await call.finish(CANCELLED)
        await call.undelivered()  # if it was finished already, ahead of its last write
    except BaseException:
        cancellation.release()
        call.abort()
        raise
    finally:
        if call.place:
            call.leave_the_model()
        if call.upstream_body:
            await call.upstream_body.close()


async def _respond(
    service: Service, call: Call, given: CallInput, client: Client, decided: Decision | None
) -> None:
    endpoint = given.route.endpoint
    secret = given.incoming.api_key if service.debug else None

    decision = decided or await decide(service, call, given)
    if given.in_a_batch:
        decision = decision.with_an_end()
    outcome, context, wait = decision.outcome, decision.context, decision.wait
    if isinstance(outcome, _NO_REPLY):
        if isinstance(outcome, Drop) and outcome.seconds:  # it hangs, and keeps any slot
            wait = Wait(wait.seconds + outcome.seconds)
        else:
            call.leave_the_model()
    try:
        style = _style(service, call, given, decision)
        if context.request.extras.background and isinstance(outcome, Answer):
            outcome, context, style = await service.resources.start_in_the_background(
                service, call, given, context, outcome, style
            )
        response = await given.budget.run(_begun, outcome, endpoint.renderer, context, style)
        if given.budget.is_long:
            response = response.slow_if_large()
    except Exception as error:
        response = prepare(failure_for(error, endpoint), endpoint.renderer, context)
    if service.debug:
        log_choices(call, given, response.status)

    try:
        await write(call, client, response, wait, secret)
    except MockGPTError as error:  # a later frame could not be rendered, or the response stored
        if client.started:
            logger.error("A stream was cut: %s", error)
            await call.finish(ErrorReport(error.code, error.message))
            await client.cut()
        else:
            response = prepare(failure_for(error, endpoint), endpoint.renderer, context)
            await write(call, client, response, NO_WAIT, secret)


def _begun(outcome: Outcome, renderer: Renderer, context: RenderContext, style: Style) -> Response:
    return prepare(outcome, renderer, context, style).begun()


def _style(service: Service, call: Call, given: CallInput, decision: Decision) -> Style:
    if not (decision.faults or decision.context.request.stream):
        return PLAIN
    options = options_of(decision.outcome)
    faults = wire_faults(decision.faults, options, decision.context)
    for fault in faults:
        if not fault.suits(given.on_a_socket):
            raise no_form(decision.context.spec.name, fault.name, f"that needs {fault.only_over}")
    size = options.chunk_size or service.engine.stream.chunk_size
    chunking = chunking_of(size, service.realistic, faults)
    pacing = pacing_of(service.conditions_of(call), call, given.overrides, options)
    return Style(faults, chunking, pacing)
