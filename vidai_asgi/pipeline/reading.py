"""Routes a request and reads it, for any driver."""

from msgspec import Struct
from msgspec.structs import replace

from ..core.bodies import with_body
from ..core.budget import Budget, OverBudget
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.overrides import NO_OVERRIDES
from ..providers.routing.router import Route
from ..providers.specs.fields import Spec
from .inputs import CallInput, read_request, unread_request
from .overrides import read_overrides
from .service import Service


class Unserved(Struct, frozen=True):
    """A request that has no route."""

    incoming: Incoming
    error: MockGPTError


def read_call(
    service: Service, head: Incoming, raw: bytes, budget: Budget, route: Route | None = None
) -> CallInput | Unserved:
    """A socket knows the `route` of its turns already."""
    incoming, unreadable = with_body(head, raw)
    refusal = None
    try:
        route = route or service.router.choose(incoming)
        if unreadable:
            _refuse_or_excuse(unreadable, route.endpoint.spec, raw, budget)
        request = read_request(route, incoming, service.checks is not None)
    except MockGPTError as error:
        if route is None:
            if service.sources is None:
                return Unserved(incoming, error)
            # A cassette or an upstream may answer what no spec does.
            route = replace(service.router.nearest(incoming), label="(no spec)", served=False)
        request, refusal = unread_request(route, incoming), error
    try:
        return CallInput(route, incoming, request, budget, read_overrides(incoming), refusal)
    except MockGPTError as error:
        return CallInput(route, incoming, request, budget, NO_OVERRIDES, error, asks_badly=True)


def _refuse_or_excuse(unreadable: MockGPTError, spec: Spec, raw: bytes, budget: Budget) -> None:
    """A spec that needs nothing of the body takes one that cannot be read as empty."""
    if spec.resource and spec.resource.reads_bytes:
        budget.refund()
    elif spec.api or spec.required or (spec.resource and raw) or isinstance(unreadable, OverBudget):
        raise unreadable
