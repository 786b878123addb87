"""Files, batches, vector stores and all else that clients make and later name by its id.

This is the pipeline's `Resources`. Each part is imported when it is first needed, so a mock that
serves only chat loads none of them.
"""

from ..core.outcome import Answer, Outcome, Raw
from ..core.request import ModelRequest
from ..engine.state.collection import StoredResponse
from ..pipeline.call import Call
from ..pipeline.inputs import CallInput
from ..pipeline.preparing import Style
from ..pipeline.service import Service
from ..providers.rendering.context import RenderContext


async def operate(service: Service, call: Call, given: CallInput, context: RenderContext) -> Raw:
    from .operations import operate
    from .visit import Visit

    return await operate(Visit(service, call, given, context))


async def with_what_it_names(
    service: Service, call: Call, given: CallInput, context: RenderContext
) -> ModelRequest:
    from .named import with_what_it_names
    from .visit import Visit

    return await with_what_it_names(Visit(service, call, given, context))


async def has(call: Call, given: CallInput, kind: str, name: str) -> bool:
    from .named import has

    return await has(call, given, kind, name)


async def start_in_the_background(
    service: Service,
    call: Call,
    given: CallInput,
    context: RenderContext,
    answer: Answer,
    style: Style,
) -> tuple[Outcome, RenderContext, Style]:
    from .background import start
    from .visit import Visit

    return await start(Visit(service, call, given, context), answer, style)


async def poll_in_the_background(
    service: Service, call: Call, given: CallInput, context: RenderContext, stored: StoredResponse
) -> StoredResponse | Raw:
    from .background import poll
    from .visit import Visit

    return await poll(Visit(service, call, given, context), stored)
