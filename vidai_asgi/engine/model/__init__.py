"""The default model: cooperative, provider-neutral, and with no memory but the request."""

from collections.abc import Callable

from ...core.options import checked
from ...core.output import ResponseDescription
from ..context import GenerationContext, Pure


@checked
def auto() -> Callable[[GenerationContext], ResponseDescription]:
    """Text, tool calls or structured output, whichever the request calls for."""
    # Slow to import. Here, only a mock that uses it waits, and before its first request.
    from .replying import replies

    return Pure(replies)
