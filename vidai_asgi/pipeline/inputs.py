"""What a driver hands to the pipeline."""

from msgspec import Struct

from ..core.budget import Budget
from ..core.digging import dig
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.overrides import NO_OVERRIDES, Overrides
from ..core.request import ModelRequest
from ..providers.readers.target import Target
from ..providers.routing.router import Route


class CallInput(Struct, frozen=True):
    route: Route
    incoming: Incoming
    request: ModelRequest
    """If it could not be read, just enough of it for a record."""
    budget: Budget
    overrides: Overrides = NO_OVERRIDES
    refusal: MockGPTError | None = None
    """What is wrong with the request. A fault that was asked for still comes first."""
    asks_badly: bool = False
    """Whether the refusal is of what it asks of the mock, so that no provider can overrule it."""

    @property
    def generates(self) -> bool:
        return self.route.served and self.route.endpoint.action == "generate"


def read_request(route: Route, incoming: Incoming, validate: bool) -> ModelRequest:
    endpoint = route.endpoint
    target = Target(endpoint.provider, endpoint.name, route.model, route.stream, validate)
    return endpoint.reader(incoming.body, target)


def unread_request(route: Route, incoming: Incoming) -> ModelRequest:
    """What stands for a request that is refused."""
    named = dig(incoming.body, "model")
    model = named[:200] if isinstance(named, str) else route.model
    streams = route.stream or dig(incoming.body, "stream") is True
    return ModelRequest(model, (), streams, None, route.endpoint.provider, route.endpoint.name)
