"""What a driver hands to the pipeline."""

from msgspec import Struct
from msgspec.structs import replace

from ..core.budget import Budget
from ..core.digging import dig
from ..core.errors import MockGPTError
from ..core.extras import NO_EXTRAS
from ..core.incoming import Incoming
from ..core.overrides import NO_OVERRIDES, Overrides
from ..core.request import CHAT, ModelRequest
from ..engine.state.conversations import History
from ..providers.readers.lengths import LENGTH_KEYS, with_least_length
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
    in_a_batch: bool = False
    """Whether it is a line of a batch, which needs no key and has no quota."""
    on_a_socket: bool = False
    """Whether it is a socket's turn, whose key was checked at the handshake."""
    earlier: History | None = None
    """The conversation that it continues, if its socket remembers that."""

    @property
    def base_url(self) -> str:
        """With the mount's prefix; and the provider's, if the request came by that."""
        prefix = f"/{self.route.endpoint.provider}"
        return self.incoming.base_url + prefix * self.incoming.path.startswith(f"{prefix}/")

    @property
    def generates(self) -> bool:
        return self.route.served and self.route.endpoint.action == "generate"


def read_request(route: Route, incoming: Incoming, validate: bool) -> ModelRequest:
    endpoint = route.endpoint
    target = Target(endpoint.provider, endpoint.name, route.model, route.stream, validate)
    request = endpoint.reader(incoming.body, target)
    if request.extras is not NO_EXTRAS:
        request = replace(request, extras=request.extras.within(endpoint.spec.parts))
    if endpoint.task != CHAT:
        return replace(request, task=endpoint.task)
    if isinstance(request.body, dict) and not LENGTH_KEYS.isdisjoint(request.body):
        return with_least_length(request)
    return request


def unread_request(route: Route, incoming: Incoming) -> ModelRequest:
    """What stands for a request that is refused."""
    named = dig(incoming.body, "model")
    model = named[:200] if isinstance(named, str) else route.model
    streams = route.stream or dig(incoming.body, "stream") is True
    endpoint = route.endpoint
    return ModelRequest(
        model, (), streams, None, endpoint.provider, endpoint.name, task=endpoint.task
    )
