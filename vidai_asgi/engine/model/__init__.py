"""The default model: cooperative, provider-neutral, and with no memory but the request."""

from collections.abc import Callable, Iterator
from functools import cache

from ...core.options import checked
from ...core.output import ResponseDescription
from ..context import GenerationContext, Pure

_Replies = Callable[[GenerationContext, int], Iterator[ResponseDescription]]


@checked
def auto() -> Callable[[GenerationContext], ResponseDescription]:
    """Text, tool calls or structured output, whichever the request calls for."""
    return Pure(_replies)


def _replies(context: GenerationContext, first: int) -> Iterator[ResponseDescription]:
    return _model()(context, first)


@cache
def _model() -> _Replies:
    """It is slow to import, and a mock whose rules answer everything never needs it."""
    from .replying import replies

    return replies
