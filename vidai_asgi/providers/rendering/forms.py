"""A provider's own frames for what wire faults put into its streams."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from ...core.errors import MockGPTError, no_form
from ...wire.framing import Framing
from ..templating.environment import minify
from .context import Variables
from .envelopes import envelope, worded
from .hooks import Hooks
from .positions import Position, Totals
from .renderer import Renderer
from .variables import OF_THE_REPLY

_LINE_END = re.compile(rb"\r?\n")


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

    def empty_event(self) -> bytes:
        self._require_quirk("empty_data")
        return f"data:{self.hooks.framing.line_end * 2}".encode()

    def rewrite(self, quirk: str) -> Callable[[bytes], bytes]:
        if quirk == "crlf" and self._is_sse:  # any server of events may end its lines so
            return partial(_LINE_END.sub, b"\r\n")
        self._require_quirk(quirk)
        if quirk not in self.hooks.spec.rewrites:
            raise self._no_form(quirk, "its spec has no `stream.rewrites` for it")
        pattern, replacement = self.hooks.spec.rewrites[quirk]
        return partial(re.compile(pattern.encode()).sub, replacement.encode())

    def require_error_kind(self, error_kind: str) -> None:
        if error_kind not in (kinds := self.hooks.spec.error_kinds):
            why = f"its streams have only the kinds {', '.join(kinds)}"
            raise self._no_form(f"a stream_error of the kind {error_kind}", why)

    @property
    def _is_sse(self) -> bool:
        return type(self.hooks.framing) is Framing

    def _require_quirk(self, quirk: str) -> None:
        if not (self._is_sse and quirk in self.hooks.spec.quirks):
            raise self._no_form(quirk, "its streams are not known to do that")

    def _position(self, sent: int) -> Position:
        """After that many deltas, and in no part."""
        [choice, *_] = OF_THE_REPLY["choices"](self.variables)
        if not self.starts:
            return Position(Totals(0, 0, OF_THE_REPLY["usage"](self.variables)), choice)
        start = next(start for start in reversed(self.starts) if start.deltas <= sent)
        return replace(start.further(sent - start.deltas), choice=choice, part=None)

    def _no_form(self, what: str, why: str) -> MockGPTError:
        return no_form(self.renderer.spec.name, what, why)
