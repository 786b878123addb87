"""Requests and tokens a minute, for each API key.

Both are buckets that refill steadily, as OpenAI's and Anthropic's do.
"""

import hashlib
import math

from msgspec import Struct

from ..core.errors import ProviderError
from .context import Clock
from .state import Draw, Store


class Allowance(Struct, frozen=True):
    limit: int
    remaining: int
    reset: float
    """Seconds until the bucket is full again."""


class Quota(Struct, frozen=True):
    requests: Allowance
    tokens: Allowance


UNLIMITED = Quota(Allowance(10_000, 9_999, 0.006), Allowance(30_000_000, 29_999_990, 0))
"""What the rate-limit headers say where no limit is set."""


def exhausted(quota: Quota, seconds: float) -> Quota:
    return Quota(Allowance(quota.requests.limit, 0, seconds), quota.tokens)


class Meter:
    def __init__(self, store: Store, clock: Clock, rpm: int | None, tpm: int | None) -> None:
        self._store, self._clock = store, clock
        self._limits = {name: n for name, n in (("requests", rpm), ("tokens", tpm)) if n}

    async def admit(
        self, scope: str, key: bytes, tokens: int
    ) -> tuple[Quota, ProviderError | None]:
        """Charge one request and its input. If it does not fit, say how long until it will."""
        amounts = {"requests": 1, "tokens": tokens}
        granted, levels = await self._draw(scope, key, amounts, force=False)
        if granted:
            return self._quota(levels), None
        waits = {n: (amounts[n] - levels[n]) / limit * 60 for n, limit in self._limits.items()}
        name = max(waits, key=waits.__getitem__)
        limit, wait = self._limits[name], math.ceil(waits[name] * 1000) / 1000
        if tokens > self._limits.get("tokens", tokens):
            message = f"Request too large: {tokens} tokens, and the limit is {limit} a minute."
            return self._quota(levels), ProviderError("too_large", message, 429, code="MOCK_HTTP")
        message = f"Rate limit of {limit} {name} a minute reached. Please try again in {wait:g}s."
        error = ProviderError(
            "rate_limit", message, 429, code="MOCK_HTTP", retry_after=wait, resource=name
        )
        return self._quota(levels), error

    async def charge(self, scope: str, key: bytes, tokens: int) -> Quota:
        """Charge output, which has been produced whether it fits or not."""
        _, levels = await self._draw(scope, key, {"requests": 0, "tokens": tokens}, force=True)
        return self._quota(levels)

    async def _draw(
        self, scope: str, key: bytes, amounts: dict[str, int], *, force: bool
    ) -> tuple[bool, dict[str, float]]:
        draws = [Draw(limit, amounts[name]) for name, limit in self._limits.items()]
        bucket = hashlib.sha256(repr(self._limits).encode() + key).hexdigest()[:32]
        granted, levels = await self._store.draw(
            scope, bucket, draws, self._clock() / 1000, force=force
        )
        return granted, dict(zip(self._limits, levels, strict=True))

    def _quota(self, levels: dict[str, float]) -> Quota:
        known = {
            name: Allowance(limit, max(0, int(levels[name])), (1 - levels[name] / limit) * 60)
            for name, limit in self._limits.items()
        }
        return Quota(
            known.get("requests", UNLIMITED.requests), known.get("tokens", UNLIMITED.tokens)
        )
