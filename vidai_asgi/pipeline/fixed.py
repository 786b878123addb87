"""What depends only on a fixed rule is worked out once for each endpoint that serves it."""

from typing import Any

from msgspec import UNSET

from ..core import limits
from ..engine.context import is_fixed
from ..providers.rendering.renderer import Renderer
from .answering import Wording


class FixedReplies:
    def __init__(self) -> None:
        self._known: dict[tuple[int, Renderer, int], tuple[Wording, Any]] = {}
        """Keyed by `id(generator)`. Each entry holds its generator, so the id is not reused."""

    def get(self, generator: Any, renderer: Renderer, choices: int) -> Wording | None:
        found = self._known.get((id(generator), renderer, choices))
        return found[0] if found else None

    def offer(self, generator: Any, renderer: Renderer, choices: int, wording: Wording) -> None:
        """Keep it, if every call would come to the same."""
        if generator is UNSET or not (is_fixed(generator) and wording.is_reusable):
            return
        if len(self._known) >= limits.FIXED_REPLIES:
            self._known.clear()
        self._known[id(generator), renderer, choices] = wording, generator
