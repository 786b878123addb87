"""The settings that say how a provider is doing: how fast it is, how busy, and how unreliable."""

import math
from functools import lru_cache
from typing import Annotated

from msgspec import Meta, Struct

from ..core import limits
from ..core.errors import bad_config, within
from ..core.fault import Fault
from ..core.options import Chance, Count, Positive
from .faults import parse_fault

Delay = Annotated[float, Meta(ge=0, le=limits.HEADER_DELAY_MS)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
TokenRate = Annotated[float, Meta(ge=0.01, le=1e9)]

_DEVIATIONS_TO_P99 = 2.326348
"""How far above its mean a normal distribution has its 99th percentile."""


class Percentiles(Struct, frozen=True, forbid_unknown_fields=True):
    """A log-normal distribution of milliseconds, with a median and a 99th percentile."""

    p50: Annotated[float, Meta(ge=0.001, le=limits.HEADER_DELAY_MS)]
    p99: Delay

    def __post_init__(self) -> None:
        if self.p99 < self.p50:
            raise ValueError("p99 must be at least as large as p50")

    def sample(self, one: float, other: float) -> float:
        """From two independent chances, each from 0 up to 1, by the Box-Muller transform."""
        deviations = math.sqrt(-2 * math.log(1 - one)) * math.cos(math.tau * other)
        spread = math.log(self.p99 / self.p50) / _DEVIATIONS_TO_P99
        return min(self.p50 * math.exp(spread * deviations), limits.HEADER_DELAY_MS)


class Capacity(Struct, frozen=True, forbid_unknown_fields=True):
    concurrency: Positive
    queue: Count = 0
    slowdown: Annotated[float, Meta(ge=1, le=limits.SLOWDOWN)] = 1.0

    def slowdown_with(self, running: int) -> float:
        """It rises evenly, from 1 for a call that runs alone to `slowdown` when all slots do."""
        if running <= 1:
            return 1.0
        if running >= self.concurrency:
            return self.slowdown
        return 1 + (self.slowdown - 1) * (running - 1) / (self.concurrency - 1)


class Performance(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The settings that a profile or a scope can have in place of the config's."""

    latency_ms: Delay | Percentiles | None = None
    jitter: Fraction | None = None
    tokens_per_second: TokenRate | None = None
    prefill_tokens_per_second: TokenRate | None = None
    capacity: Capacity | None = None


class Chaos(Struct, frozen=True, forbid_unknown_fields=True):
    drop_pct: Chance = 0
    malformed_pct: Chance = 0
    disconnect_pct: Chance = 0
    trickle_ms: Delay = 0
    faults: dict[str, Chance] = {}
    """The chance of each fault, spelt as in the header."""

    @property
    def may_strike(self) -> bool:
        return any((self.faults, self.drop_pct, self.malformed_pct, self.disconnect_pct))

    @property
    def chances(self) -> list[tuple[Fault, float]]:
        return [(_fault_named(name), chance) for name, chance in self.faults.items()]

    def check_faults(self) -> None:
        with within("`chaos.faults`"):
            total = sum(chance for _, chance in self.chances)
        if total > 100:
            raise bad_config(f"`chaos.faults`: the chances add up to {total:g}; keep them to 100")


@lru_cache(1024)
def _fault_named(name: str) -> Fault:
    return parse_fault(name)
