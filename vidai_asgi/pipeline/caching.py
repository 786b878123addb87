"""Prompt caching. It changes only a reply's usage, and the store keeps only hashes."""

import re
from hashlib import sha256

from msgspec.structs import replace

from ..core import limits
from ..core.budget import Budget
from ..core.digging import dig, text_at
from ..core.jsontext import encode
from ..core.outcome import Answer
from ..engine.state.collection import prompt_cache
from ..providers.caching.marked import MARKS, marked_prompt
from ..providers.caching.prompt import USUAL_SECONDS, Prompt, for_model
from ..providers.caching.repeated import repeated_prompt
from ..providers.rendering.context import RenderContext
from ..providers.rendering.usage import with_cache
from ..providers.specs.fields import Caching
from .call import Call

FEWEST_TOKENS = 512
"""No model caches a shorter prompt, so none is looked at."""

_DAY = 24 * 3600


async def with_prompt_cache(
    call: Call, answer: Answer, context: RenderContext, budget: Budget
) -> Answer:
    """Counts that a rule or a header gives are left as they are."""
    caching, request = context.spec.caching, context.request
    if caching is None or answer.options.usage or context.overrides.usage or request.batch:
        return answer
    if request.extras.cached_tokens:  # it has named its cache itself
        return answer
    if (prompt := await budget.run(_prompt, caching, context)) is None:
        return answer
    owner = (request.provider, request.model, dig(request.body, "prompt_cache_key"))
    key = sha256(encode(owner) + context.incoming.api_key + prompt.start).hexdigest()[:32]
    store, kind, now_ms = call.engine.store, prompt_cache(), context.now_ms
    stored = await store.get(call.scope, kind, key) or ()
    use = prompt.use([prefix for prefix in stored if prefix.expires_ms > now_ms], now_ms)
    kept = tuple(use.prefixes[: limits.CACHED_BRANCHES])
    await store.put(call.scope, kind, key, kept, max(prefix.seconds for prefix in kept))
    if not (use.read or use.written):
        return answer
    # The two counts are estimated apart, and a prompt always ends in a token that is not cached.
    read = min(use.read, answer.usage.input - 1)
    written = min(use.written, answer.usage.input - 1 - read)
    usage = with_cache(
        answer.usage, context.spec, read, written, min(use.written_for_long, written)
    )
    return replace(answer, usage=usage)


def _prompt(caching: Caching, context: RenderContext) -> Prompt | None:
    model, body, raw = context.request.model, context.request.body, context.incoming.raw
    if minimum := for_model(caching.repeated, model):
        only_if_marked = text_at(body, "prompt_cache_options.mode") == "explicit"
        if only_if_marked and b"prompt_cache_breakpoint" not in raw:
            return None
        seconds = for_model(caching.seconds, model) or USUAL_SECONDS
        seconds = _DAY if dig(body, "prompt_cache_retention") == "24h" else seconds
        counts_writes = bool(caching.counts_writes and re.search(caching.counts_writes, model))
        return repeated_prompt(context.request, minimum, seconds, counts_writes)
    if any(mark in raw for mark in MARKS) and (minimum := for_model(caching.marked, model)):
        return marked_prompt(body, minimum)
    return None
