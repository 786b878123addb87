"""Token counts, added up as each provider does."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...core.outcome import Usage
from ...core.output import ModelOutput
from ...core.parts import Reasoning
from ...core.request import input_tokens
from ...core.tokens import count_tokens
from ..readers.inputs import embedded_tokens
from .context import RenderContext


def usage_of(outputs: Sequence[ModelOutput], context: RenderContext) -> Usage:
    """Counts that the request or the reply gives win over estimates."""
    spoken = thought = 0
    if given := outputs[0].usage:
        read, spoken = given.prompt_tokens, given.completion_tokens
    else:
        read = input_tokens(context.request)
        for output in outputs:
            for part in output.parts:
                if isinstance(part, Reasoning):
                    thought += count_tokens(part.text)
                else:
                    spoken += count_tokens(part.text)
        if not (spoken or thought):
            spoken = 1  # even to stop takes a token
    written = spoken if context.spec.reasoning_apart else spoken + thought
    usage = Usage(read, written, 0, 0, thought, read + spoken + thought)
    return _overridden(usage, context) if context.usage_override else usage


def _overridden(usage: Usage, context: RenderContext) -> Usage:
    usage = replace(usage, **context.usage_override or {})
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
    tokens = (context.usage_override or {}).get("input", tokens)
    return Usage(tokens, total=tokens)
