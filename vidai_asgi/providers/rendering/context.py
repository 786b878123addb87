"""What a response is rendered from, and the variables that templates see of it."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from ...core import limits
from ...core.incoming import Incoming
from ...core.models import Models
from ...core.outcome import Answer
from ...core.overrides import NO_OVERRIDES, Overrides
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
    now_ms: float
    seed: bytes | None = None
    """With it, ids, padding and random values are the same on every run."""
    overrides: Overrides = NO_OVERRIDES
    latency_ms: int = 1
    """How long the response is meant to take, which some providers report."""
    models: Models | None = None
    quota: Quota = UNLIMITED
    id: str | None = None
    """The response's id, if its caller has chosen one."""

    @property
    def timestamp(self) -> int:
        return int(self.now_ms // 1000)

    @property
    def output_tokens(self) -> int | None:
        """How many filler words the request asks for, in place of any reply."""
        tokens = self.overrides.output_tokens
        tokens = self.request.max_tokens if tokens == "max" else tokens
        return tokens and min(tokens, limits.FILLED_TOKENS)


Maker = Callable[["Variables"], Any]


class Makers(dict[str, Maker]):
    """How each of a spec's variables is worked out, and what stands for an unknown name."""

    def __init__(self, makers: Mapping[str, Maker], otherwise: Callable[[str], Any]) -> None:
        super().__init__(makers)
        self._otherwise = otherwise

    def __missing__(self, name: str) -> Maker:
        return lambda _: self._otherwise(name)


class Variables(dict[str, Any]):
    """What templates read. Each variable is worked out when it is first read, and then kept.

    A Renderer makes them, and nothing else writes to them.
    """

    __slots__ = ("answer", "context", "makers")
    makers: Makers
    context: RenderContext
    answer: Answer | None

    def __missing__(self, name: str) -> Any:
        value = self[name] = self.makers[name](self)
        return value

    def while_being(self, name: str, value: Any, make: Maker) -> Any:
        """For the maker of the variable `name`, which may itself read it, and then gets `value`."""
        self[name] = value
        try:
            return make(self)
        finally:
            del self[name]

    def having(self, given: Mapping[str, Any]) -> "Variables":
        """These variables, and some more. Ids are made now, so that both have the same."""
        ids = {kind: self[kind] for kind in self.context.spec.ids if kind not in given}
        more = Variables({**self, **ids, **given})
        more.makers, more.context, more.answer = self.makers, self.context, self.answer
        return more
