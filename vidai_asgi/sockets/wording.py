"""Has a spec word a session's own events, its errors and its ids."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from msgspec import Struct

from ..core.digging import object_at, text_at
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.jsontext import Json, encode, parse_or
from ..core.outcome import Failure
from ..core.reading import Object
from ..core.request import ModelRequest
from ..engine.engine import Engine
from ..engine.faults.request import status_error
from ..pipeline.preparing import prepare
from ..providers.rendering.context import RenderContext
from ..providers.routing.router import Route
from ..wire.framing import JsonLines

_LINES = JsonLines()


class Problem(Struct, frozen=True):
    """An error in its provider's words."""

    status: int
    error: Object
    """What its envelope holds."""

    @property
    def message(self) -> str:
        return text_at(self.error, "message")


def with_members(message: bytes, members: Object) -> bytes:
    """Add to a JSON object. A template would copy the members, which may be megabytes, often."""
    if not (members and message.endswith(b"}")):
        return message
    return b",".join([message[:-1], memoryview(encode(members))[1:]])


class Wording:
    def __init__(self, engine: Engine, route: Route, head: Incoming, seed: bytes | None) -> None:
        """With a `seed`, the session's ids are the same on every run."""
        self.model = route.model
        self._engine, self._route, self._head, self._seed = engine, route, head, seed
        self._renderer = route.endpoint.renderer
        self._numbers = count()

    def _context(self, incoming: Incoming | None = None) -> RenderContext:
        seed = self._seed and b"%b:%d" % (self._seed, next(self._numbers))
        spec, params, request = self._renderer.spec, self._route.params, ModelRequest(self.model)
        now_ms = self._engine.clock()
        return RenderContext(spec, incoming or self._head, params, request, now_ms, seed)

    def new_id(self, kind: str) -> str:
        return self._renderer.ids[kind].make(self._context())

    def messages(
        self, facts: Object, turn: Incoming | None = None, more: Mapping[str, Any] | None = None
    ) -> list[bytes]:
        """For one event. One that is about a `turn` sees its body, as that turn's hooks do."""
        if (template := self._renderer.events) is None:
            return []
        variables = self._renderer.variables(self._context(turn))
        text = template.render(variables.having({"facts": facts, **(more or {})}))
        return [frame.rstrip(b"\n") for frame in _LINES.frames(text)]

    def problem(self, error: MockGPTError) -> Problem:
        response = prepare(Failure(error), self._renderer, self._context())
        assert isinstance(response.body, bytes)
        words = object_at(parse_or(response.body, None), "error")
        return Problem(response.status, words or {"message": error.message})

    def problem_in(self, status: int, body: Json) -> Problem:
        """A body that has no envelope, such as a gateway's page, gives the status's usual error."""
        words = object_at(body, "error")
        return Problem(status, words) if words else self.problem(status_error(status))
