"""What a response is rendered from, and the variables that templates see of it."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from ...core.incoming import Incoming
from ...core.request import ModelRequest
from ...engine.quota import UNLIMITED, Quota
from ..specs.fields import Spec


class RenderContext(Struct, frozen=True):
    """All that is known about a call, apart from its outcome."""

    spec: Spec
    incoming: Incoming
    params: Mapping[str, str]
    """The named parts of the path."""
    request: ModelRequest
    nonce: bytes
    """Ids and padding are made from it, so they repeat only if it does."""
    now_ms: float
    latency_ms: int = 1
    """How long the response is meant to take, which some providers report."""
    quota: Quota = UNLIMITED
    # What the request's headers ask for
    status: int | None = None
    usage_override: Mapping[str, int] | None = None
    output_tokens: int | None = None
    id: str | None = None
    """The response's id, if its caller has chosen one."""

    @property
    def timestamp(self) -> int:
        return int(self.now_ms // 1000)


Maker = Callable[["Variables"], Any]


class Makers(dict[str, Maker]):
    """How each of a spec's variables is worked out, and what stands for an unknown name."""

    def __init__(self, makers: Mapping[str, Maker], otherwise: Callable[[str], Any]) -> None:
        super().__init__(makers)
        self._otherwise = otherwise

    def __missing__(self, name: str) -> Maker:
        return lambda _: self._otherwise(name)


class Variables(dict[str, Any]):
    """What templates read. Each variable is worked out when it is first read, and then kept."""

    __slots__ = ("_makers", "context", "reply")

    def __init__(
        self, makers: Makers, context: RenderContext, reply: Any, given: Mapping[str, Any]
    ) -> None:
        self._makers = makers
        self.context = context
        self.reply = reply
        self["timestamp"] = context.timestamp
        if context.id:
            self["id"] = context.id
        if given:
            self.update(given)

    def __missing__(self, name: str) -> Any:
        value = self[name] = self._makers[name](self)
        return value

    def while_being(self, name: str, value: Any, make: Maker) -> Any:
        """For the maker of the variable `name`, which may itself read it, and then gets `value`."""
        self[name] = value
        return make(self)

    def having(self, **given: Any) -> "Variables":
        """These variables, and some more."""
        return Variables(self._makers, self.context, self.reply, self | given)
