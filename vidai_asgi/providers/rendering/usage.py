"""Token counts, added up as each provider does."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ...core.hosted import Audio, HostedPart, Image
from ...core.outcome import Usage
from ...core.output import ModelOutput, TokenCounts
from ...core.parts import Reasoning
from ...core.request import ModelRequest, input_tokens
from ...core.tokens import count_tokens, estimate_tokens
from ..readers.inputs import embedded_tokens
from ..specs.fields import Spec
from .context import RenderContext
from .hosted import media_tokens


class OutputTokens(Struct, frozen=True):
    """The tokens that a model has written. All are paid for, even those that are not sent."""

    spoken: int
    thought: int = 0
    results: int = 0
    """Those that the provider's own tools gave it to read."""
    given: TokenCounts | None = None
    """The reply's own counts, which win over these."""


def output_tokens(outputs: Sequence[ModelOutput], spec: Spec) -> OutputTokens:
    spoken = thought = results = 0
    for output in outputs:
        for part in output.parts:
            if isinstance(part, Reasoning):
                thought += count_tokens(part.text)
                continue
            spoken += count_tokens(part.text)
            if isinstance(part, HostedPart):
                results += estimate_tokens(part.result_text)
                # An image that a tool makes, and not the model, is billed by itself.
                if spec.tool_input_apart or not isinstance(part, Image):
                    spoken += media_tokens(part)
    if not (spoken or thought):
        spoken = 1  # to stop takes a token
    return OutputTokens(spoken, thought, results, outputs[0].usage)


def with_speech(
    tokens: OutputTokens, output: ModelOutput, audio_tokens: int, request: ModelRequest
) -> OutputTokens:
    """A voice session bills the sound of the model's words too, within the request's limit."""
    if any(isinstance(part, Audio) for part in output.parts):  # those are counted already
        return tokens
    total = tokens.spoken + audio_tokens
    return replace(tokens, spoken=max(tokens.spoken, min(total, request.max_tokens or total)))


def usage_of(tokens: OutputTokens, context: RenderContext) -> Usage:
    """Counts that the request or the reply gives win over estimates."""
    spec, both = context.spec, tokens.spoken + tokens.thought
    if tokens.given:
        usage = as_counted_by(spec, _given(tokens.given, tokens, context))
    else:
        apart = tokens.results if spec.tool_input_apart else 0
        read = input_tokens(context.request) + tokens.results
        output = tokens.spoken if spec.reasoning_apart else both
        usage = Usage(read - apart, output, 0, 0, tokens.thought, read + both, 0, apart)
        if cached := context.request.extras.cached_tokens:
            usage = with_cache(usage, spec, min(cached, usage.input), 0, 0)
    return _overridden(usage, context) if context.overrides.usage else usage


def _given(given: TokenCounts, tokens: OutputTokens, context: RenderContext) -> Usage:
    cached, saved, thought = given.cached_tokens, given.cache_write_tokens, given.reasoning_tokens
    read, written = given.prompt_tokens, given.completion_tokens
    if read is None or written is None:
        read = input_tokens(context.request) + tokens.results
        read += cached + saved if cached + saved > read else 0
        thought = tokens.thought if thought is None else thought
        written = tokens.spoken + thought
    return Usage(read, written, cached, saved, thought or 0, read + written)


def with_cache(usage: Usage, spec: Spec, cached: int, saved: int, saved_for_long: int) -> Usage:
    """Those counts are shares of the input."""
    read = usage.input - cached - saved if spec.cache_apart else usage.input
    return replace(
        usage, input=read, cached=cached, cache_write=saved, long_cache_write=saved_for_long
    )


def as_counted_by(spec: Spec, whole: Usage) -> Usage:
    """`whole` has the cache and tools' results in its input, and the reasoning in its output."""
    apart = whole.tool_input * spec.tool_input_apart
    read = whole.input - apart - (whole.cached + whole.cache_write) * spec.cache_apart
    written = whole.output - whole.reasoning * spec.reasoning_apart
    return replace(whole, input=max(0, read), output=max(0, written), tool_input=apart)


def counted_whole(spec: Spec, usage: Usage) -> Usage:
    """The reverse of `as_counted_by`."""
    read = usage.input + usage.tool_input + (usage.cached + usage.cache_write) * spec.cache_apart
    written = usage.output + usage.reasoning * spec.reasoning_apart
    return replace(usage, input=read, output=written)


def recorded_usage(whole: Usage, context: RenderContext) -> Usage:
    usage = as_counted_by(context.spec, whole)
    return _overridden(usage, context) if context.overrides.usage else usage


def _overridden(usage: Usage, context: RenderContext) -> Usage:
    usage = replace(usage, **context.overrides.usage or {})
    read, written, apart = usage.input, usage.output, usage.tool_input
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
