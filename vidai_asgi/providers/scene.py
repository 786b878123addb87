"""All that is known about one response while it is being written."""

from collections.abc import Iterator
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from jinja2.utils import missing

from ..core.reply import Reply
from ..core.request import ModelRequest
from ..engine.quota import UNLIMITED
from .incoming import Incoming

if TYPE_CHECKING:
    from .router import Route


class Ticker:
    """Prints as the next of its values, each time that it is printed."""

    __slots__ = ("values",)

    def __init__(self, values: Iterator[bytes]) -> None:
        self.values = values

    def __str__(self) -> str:
        return next(self.values).decode()


class Scene(dict[str, Any]):
    """As a mapping, it is the templates' variables. Each is worked out when it is first read."""

    reply: Reply | None = None
    quota = UNLIMITED
    latency_ms = 1
    """How long the response is meant to take, which some providers report."""
    output_tokens: int | None = None
    usage_override: dict[str, int] = {}  # noqa: RUF012 - replaced, never changed

    def __init__(
        self,
        route: "Route",
        incoming: Incoming,
        request: ModelRequest,
        token: bytes | None,
        now: float,
    ) -> None:
        """`token` makes ids and padding repeat. `now` is in milliseconds."""
        self.route = route
        self.endpoint = route.endpoint
        self.incoming = incoming
        self.request = request
        self.token = token
        self.now = now / 1000
        self.seconds = self["timestamp"] = int(now // 1000)
        if not self.endpoint.redefines:  # nearly every template reads these
            self["model"], self["request"] = request.model, request

    def __missing__(self, name: str) -> Any:
        make = self.endpoint.makers.get(name)
        value = self[name] = make(self) if make else self.endpoint.globals.get(name, missing)
        return value

    def new_id(self, kind: str, use: object = "") -> str:
        """An id of one of the spec's `ids` formats."""
        return self.endpoint.ids[kind](self, use)

    @cached_property
    def random(self) -> Random:
        return Random(self.token)
