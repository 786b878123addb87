"""The conditions that one call meets: its scope's settings, its model's profile, and the config."""

import logging
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from msgspec import Struct

from ..config import Config
from ..config.profiles import Profile
from ..core import limits
from ..core.models import names_the_model
from ..engine.conditions import Capacity, Chaos, Percentiles
from ..engine.state.scope import AS_CONFIGURED, ScopeSettings

logger = logging.getLogger("vidai_asgi")

_REALISTIC_LATENCY_MS = 300.0
_REALISTIC_JITTER = 0.1
_REALISTIC_TOKENS_PER_SECOND = 50.0


class Conditions(Struct, frozen=True):
    latency_ms: float | Percentiles
    has_own_latency: bool
    """Whether one was given, and is not only the mode's default."""
    jitter: float
    token_seconds: float
    prefill_seconds: float
    """For each token of the prompt."""
    capacity: Capacity | None
    slots: Hashable
    """Calls share their capacity with those that have the same value here."""
    chaos: Chaos
    chaotic: bool


class ConditionsTable:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._profile_of = lru_cache(1024)(self._find_profile)
        self.usual = self._combined(None, "", AS_CONFIGURED)
        self._of_profiles = {p.model: self._combined(p, "", AS_CONFIGURED) for p in config.profiles}

    def of(self, model: str, scope: str, settings: ScopeSettings) -> Conditions:
        profile = self._profile_of(model[: limits.PATH_CHARS]) if self._of_profiles else None
        if settings is not AS_CONFIGURED:
            return self._combined(profile, scope, settings)
        return self._of_profiles[profile.model] if profile else self.usual

    def warn_of_idle_slowdowns(self, settings: ScopeSettings = AS_CONFIGURED) -> None:
        config = self._config
        if config.stream and config.stream.interval_ms:
            return
        for profile in (None, *config.profiles):
            conditions = self._combined(profile, "", settings)
            slows = conditions.capacity and conditions.capacity.slowdown > 1
            if slows and not (conditions.token_seconds or conditions.chaos.trickle_ms):
                logger.warning(
                    "`capacity.slowdown` has nothing to slow for models without a "
                    "`tokens_per_second`. Set one, or `mode: realistic`."
                )
                return

    def _find_profile(self, model: str) -> Profile | None:
        return next((p for p in self._config.profiles if names_the_model(p.model, model)), None)

    def _combined(self, profile: Profile | None, scope: str, settings: ScopeSettings) -> Conditions:
        def given(key: str, realistic: float | None = None) -> Any:
            for source in (settings, profile, self._config):
                if source is not None and (value := getattr(source, key)) is not None:
                    return value
            return realistic if self._config.mode == "realistic" else None

        latency_ms = given("latency_ms", _REALISTIC_LATENCY_MS)
        # A distribution varies by itself, and the mode's jitter would move its percentiles.
        jitter = given("jitter", None if isinstance(latency_ms, Percentiles) else _REALISTIC_JITTER)
        chaos = settings.chaos or self._config.chaos
        return Conditions(
            latency_ms=latency_ms or 0.0,
            has_own_latency=given("latency_ms") is not None,
            jitter=jitter or 0.0,
            token_seconds=_seconds_each(given("tokens_per_second", _REALISTIC_TOKENS_PER_SECOND)),
            prefill_seconds=_seconds_each(given("prefill_tokens_per_second")),
            capacity=given("capacity"),
            slots=(scope if settings.capacity else None, profile and profile.model),
            chaos=chaos,
            chaotic=chaos.may_strike,
        )


def _seconds_each(per_second: float | None) -> float:
    return 1 / per_second if per_second else 0.0
