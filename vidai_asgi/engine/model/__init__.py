"""The default model: cooperative, provider-neutral, and with no memory but the request."""

from collections.abc import Callable

from ...core.options import checked
from ...core.output import ResponseDescription
from ..context import GenerationContext, Pure


@checked
def auto() -> Callable[[GenerationContext], ResponseDescription]:
    """Text, tool calls or structured output, whichever the request calls for."""
    from .replying import replies  # here, so that neither a strict mock nor a request pays for it

    return Pure(replies)
