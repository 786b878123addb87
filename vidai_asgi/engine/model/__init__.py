"""The default model: cooperative, provider-neutral, and with no memory but the request."""

from collections.abc import Callable, Iterator

from ...core.options import checked
from ...core.output import ResponseDescription
from ..context import GenerationContext, Pure


@checked
def auto() -> Callable[[GenerationContext], ResponseDescription]:
    """Text, tool calls or structured output, whichever the request calls for."""
    return Pure(_replies)


def _replies(context: GenerationContext, first: int) -> Iterator[ResponseDescription]:
    from .replying import replies  # it compiles many patterns, which a mock with rules never needs

    return replies(context, first)
