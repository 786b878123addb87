"""Whether a request is let in: its key, its model, and its conversation."""

from msgspec.structs import replace

from ..core.digging import text_at
from ..core.models import Models
from ..core.request import Message, ModelRequest
from ..engine.faults.request import InvalidKey
from ..engine.state.conversations import load_history
from ..providers.readers.validation import check_conversation, check_required
from ..providers.rendering.stored import not_stored
from ..providers.routing.endpoint import Endpoint
from .call import Call
from .inputs import CallInput
from .service import Service


def check_key(service: Service, given: CallInput) -> None:
    """A batch's line, a socket's turn and a piece of an upload were let in with the whole."""
    if given.incoming.api_key in service.keys:
        return
    if not (given.in_a_batch or given.on_a_socket or _is_a_piece(given)):
        raise InvalidKey().error()


def _is_a_piece(given: CallInput) -> bool:
    resource = given.route.endpoint.spec.resource
    return given.route.served and resource is not None and resource.operation == "append"


def check_model(models: Models, given: CallInput) -> None:
    """An Azure deployment in the path counts before any model in the body."""
    route = given.route
    named = route.model or text_at(given.incoming.body, "model")
    if route.endpoint.action == "resource":  # Google names a cache's model by its whole path
        named = "" if _is_a_piece(given) else named.rpartition("models/")[2]
    if named and route.served and route.endpoint.action != "echo":
        models.check(named)


async def with_history(
    service: Service, call: Call, given: CallInput, previous_id: str
) -> ModelRequest:
    """Put a stored response's history after the request's own instructions."""
    request = given.request
    earlier = given.earlier or await load_history(call.engine.store, call.scope, previous_id)
    if earlier is None:
        if service.sources and service.sources.upstream_for(given):  # it may be stored there
            return replace(request, messages=tuple(map(_unpaired, request.messages)))
        raise not_stored("no_previous", previous_id)
    messages = request.messages
    lead = next((at for at, m in enumerate(messages) if m.role != "system"), len(messages))
    joined = messages[:lead] + earlier.messages + messages[lead:]
    request = replace(request, messages=joined, tools=request.tools or earlier.tools)
    call.note_history(earlier, request)
    return request


def _unpaired(message: Message) -> Message:
    """A tool's result may answer a call in the history that we do not have."""
    return replace(message, tool_call_id=None)


def check_request(service: Service, endpoint: Endpoint, request: ModelRequest) -> None:
    if endpoint.spec.required:
        check_required(endpoint.spec, request)
    if service.config.validate and endpoint.action == "generate":
        check_conversation(endpoint.spec, request, service.config.context_window)
