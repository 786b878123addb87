"""A provider's own frames for what wire faults put into its streams."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ...core.errors import MockGPTError, no_form
from ..templating.environment import minify
from .context import Variables
from .envelopes import envelope, worded
from .hooks import Hooks
from .positions import Position, Totals
from .renderer import Renderer
from .variables import OF_THE_REPLY


class StreamForms(Struct, frozen=True):
    renderer: Renderer
    hooks: Hooks
    variables: Variables
    starts: Sequence[Position] = ()
    """Where each of the stream's parts starts."""

    def error(self, error: MockGPTError, sent: int) -> Callable[[], bytes]:
        def frame() -> bytes:
            words = worded(error, self.variables.context)
            variables = self.variables.having({"error": words, "status_code": words["status"]})
            if hook := self.hooks.named.get("on_error"):
                return b"".join(hook.frames(variables, self._position(sent)))
            return b"".join(self.hooks.framing.frames(minify(envelope(self.renderer, variables))))

        return frame

    def ping(self, sent: int) -> Callable[[], bytes]:
        hook, comment = self.hooks.named.get("on_ping"), self.hooks.framing.comment
        if not (hook or comment):
            raise self._no_form("stall with pings", "its streams have no keep-alive")
        position = self._position(sent)
        return lambda: b"".join(hook.frames(self.variables, position) if hook else ()) or comment

    def comment(self) -> bytes:
        if not self.hooks.framing.comment:
            raise self._no_form("keepalive_comments", "its streams cannot hold comments")
        return self.hooks.framing.comment

    def malformed(self) -> bytes:
        chunk = self.hooks.named.get("on_chunk")
        return self.hooks.framing.malformed((chunk and chunk.event) or self.hooks.spec.delta_event)

    def _position(self, sent: int) -> Position:
        """After that many deltas, and in no part."""
        [choice, *_] = OF_THE_REPLY["choices"](self.variables)
        if not self.starts:
            return Position(Totals(0, 0, OF_THE_REPLY["usage"](self.variables)), choice)
        start = next(start for start in reversed(self.starts) if start.deltas <= sent)
        return replace(start.further(sent - start.deltas), choice=choice, part=None)

    def _no_form(self, what: str, why: str) -> MockGPTError:
        return no_form(self.renderer.spec.name, what, why)
