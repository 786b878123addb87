"""A scope's own latency, capacity and chaos, beside those that the config gives."""

from msgspec import structs

from ....core.jsontext import Json
from ....engine.state.scope import ScopeSettings
from ....pipeline.call import open_calls
from ...runtime import Runtime


def described(runtime: Runtime, scope: str, settings: ScopeSettings) -> Json:
    return {
        "own": structs.replace(settings, record_bodies=None),
        "configured": _configured(runtime),
        "has_profiles": bool(runtime.config.profiles),
        **_load(runtime, scope),
    }


def _configured(runtime: Runtime) -> Json:
    """With the mode's defaults, for a model that has no profile. None means no limit."""
    usual = runtime.conditions.usual
    return {
        "latency_ms": usual.latency_ms,
        "jitter": usual.jitter,
        "tokens_per_second": _per_second(usual.token_seconds),
        "prefill_tokens_per_second": _per_second(usual.prefill_seconds),
        "capacity": usual.capacity,
        "chaos": usual.chaos,
    }


def _per_second(seconds_each: float) -> float | None:
    """Rounded, since 1 / (1 / 49) is not quite 49."""
    return round(1 / seconds_each, 6) if seconds_each else None


def _load(runtime: Runtime, scope: str) -> dict[str, int]:
    """The scope's calls in this process."""
    calls = [c for c in open_calls(runtime.engine) if c.scope == scope and c.uses_the_model]
    waiting = sum(call.is_queued for call in calls)
    return {"running": len(calls) - waiting, "waiting": waiting}
