"""Token counts, added up as each provider does."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ...core.outcome import Usage
from ...core.output import ModelOutput
from ...core.parts import Reasoning
from ...core.request import input_tokens
from ...core.tokens import count_tokens
from ..readers.inputs import embedded_tokens
from ..specs.fields import Spec
from .context import RenderContext


class OutputTokens(Struct, frozen=True):
    """The tokens that a model has written. All are paid for, even those that are not sent."""

    spoken: int
    thought: int = 0
    read: int | None = None
    """The input's, if the reply gives them."""


def output_tokens(outputs: Sequence[ModelOutput]) -> OutputTokens:
    if given := outputs[0].usage:
        return OutputTokens(given.completion_tokens, 0, given.prompt_tokens)
    spoken = thought = 0
    for output in outputs:
        for part in output.parts:
            if isinstance(part, Reasoning):
                thought += count_tokens(part.text)
            else:
                spoken += count_tokens(part.text)
    return (
        OutputTokens(spoken, thought) if spoken or thought else OutputTokens(1)
    )  # to stop takes a token


def usage_of(tokens: OutputTokens, context: RenderContext) -> Usage:
    """Counts that the request or the reply gives win over estimates."""
    read = input_tokens(context.request) if tokens.read is None else tokens.read
    both = tokens.spoken + tokens.thought
    output = tokens.spoken if context.spec.reasoning_apart else both
    usage = Usage(read, output, 0, 0, tokens.thought, read + both)
    return _overridden(usage, context) if context.overrides.usage else usage


def as_counted_by(spec: Spec, whole: Usage) -> Usage:
    """`whole` has the cache's tokens in its input, and the reasoning's in its output."""
    read = whole.input - (whole.cached + whole.cache_write) * spec.cache_apart
    written = whole.output - whole.reasoning * spec.reasoning_apart
    return replace(whole, input=max(0, read), output=max(0, written))


def recorded_usage(whole: Usage, context: RenderContext) -> Usage:
    usage = as_counted_by(context.spec, whole)
    return _overridden(usage, context) if context.overrides.usage else usage


def _overridden(usage: Usage, context: RenderContext) -> Usage:
    usage = replace(usage, **context.overrides.usage or {})
    read, written, apart = usage.input, usage.output, 0
    if context.spec.cache_apart:
        apart += usage.cached + usage.cache_write
    else:
        read = max(read, usage.cached)
    if context.spec.reasoning_apart:
        apart += usage.reasoning
    else:
        written = max(written, usage.reasoning)
    return replace(usage, input=read, output=written, total=read + written + apart)


def input_usage(context: RenderContext) -> Usage:
    """For a response that is not a model's reply."""
    request, api = context.request, context.spec.api
    embeds = api is not None and api.text == "embeddings"
    tokens = sum(embedded_tokens(request)) if embeds else input_tokens(request)
    tokens = (context.overrides.usage or {}).get("input", tokens)
    return Usage(tokens, total=tokens)
