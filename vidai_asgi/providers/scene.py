"""All that is known about one response while it is being written."""

from collections.abc import Collection, Iterator
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from ..core.reply import Reply
from ..core.request import ModelRequest
from ..engine.quota import UNLIMITED
from .incoming import Incoming

if TYPE_CHECKING:
    from .router import Route


class Ticker:
    """Prints as the next of its values, each time that it is printed."""

    __slots__ = ("values",)

    def __init__(self, values: Iterator[int] | Iterator[bytes]) -> None:
        self.values = values

    def __str__(self) -> str:
        value = next(self.values)
        return value.decode() if isinstance(value, bytes) else str(value)


class Scene:
    """Templates' variables are worked out when one first needs them, and then kept in `values`."""

    reply: Reply | None = None
    quota = UNLIMITED
    latency_ms = 1
    """How long the response is meant to take, which some providers report."""
    output_tokens: int | None = None
    usage_override: dict[str, int] = {}  # noqa: RUF012 - replaced, never changed

    def __init__(
        self, route: "Route", incoming: Incoming, request: ModelRequest, token: bytes, now: float
    ) -> None:
        self.route = route
        self.endpoint = route.endpoint
        self.incoming = incoming
        self.request = request
        self.token = token
        self.now = now / 1000
        self.seconds = int(self.now)
        self.values: dict[str, Any] = {"timestamp": self.seconds}

    def provide(self, names: Collection[str]) -> None:
        values, makers = self.values, self.endpoint.makers
        for name in names:
            if name not in values:
                if maker := makers.get(name):
                    maker(self, name)
                elif name in (shared := self.endpoint.globals):
                    values[name] = shared[name]

    def get(self, name: str) -> Any:
        self.provide((name,))
        return self.values.get(name)

    def new_id(self, kind: str, use: object = "") -> str:
        """An id of one of the spec's `ids` formats; the same for the same call, kind and use."""
        return self.endpoint.ids[kind](self.token + f"{kind}{use}".encode(), self.seconds)

    @cached_property
    def random(self) -> Random:
        return Random(self.token)
