"""The control API's routes for scopes: their list, their settings, and a reset."""

import asyncio
from typing import Any

from msgspec import Struct, structs

from ...core import limits
from ...core.errors import bad_config
from ...core.incoming import Incoming
from ...core.jsontext import Json, parse_body
from ...core.options import check, check_keys, hints
from ...engine.state.scope import AS_CONFIGURED, ScopeSettings, ScopeSummary
from ..runtime import Runtime

_SCOPES_AT_ONCE = 500


class ListedScope(Struct):
    name: str
    calls: int
    records: int
    record_bodies: bool


async def list_scopes(runtime: Runtime, incoming: Incoming, scope: str) -> list[ListedScope]:
    """List the default scope and then the others, the most recently used first."""
    store, listed = runtime.engine.store, list[ListedScope]()
    names = await store.scope_names()
    for start in range(0, len(names), _SCOPES_AT_ONCE):
        summaries = await store.scopes(names[start : start + _SCOPES_AT_ONCE])
        listed += (as_listed(runtime, summary) for summary in summaries)
        await asyncio.sleep(0)
    return listed


def as_listed(runtime: Runtime, scope: ScopeSummary) -> ListedScope:
    name = scope.name.encode("latin-1").decode(errors="replace")  # it came in a header
    bodies = scope.settings.keeps_bodies(runtime.engine.settings.record_bodies)
    return ListedScope(name, scope.calls, scope.records, bodies)


async def get_settings(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """The settings that the scope has been given at run time, and whether it keeps bodies."""
    [summary] = await runtime.engine.store.scopes([scope])
    return structs.replace(
        summary.settings, record_bodies=as_listed(runtime, summary).record_bodies
    )


async def replace_settings(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Give the scope its own settings. One that is left out is as it is configured."""
    return await _set(runtime, incoming, scope, AS_CONFIGURED)


async def change_settings(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Change some of the scope's own settings. One that is null is as it is configured."""
    [summary] = await runtime.engine.store.scopes([scope])
    return await _set(runtime, incoming, scope, summary.settings)


async def _set(runtime: Runtime, incoming: Incoming, scope: str, kept: ScopeSettings) -> Json:
    settings = structs.replace(kept, **_posted(incoming.raw))
    await runtime.engine.store.set_settings(scope, settings)
    runtime.follow(scope, settings)
    if settings.capacity:
        runtime.conditions.warn_of_idle_slowdowns(settings)
    return await get_settings(runtime, incoming, scope)


def _posted(raw: bytes) -> dict[str, Any]:
    if len(raw) > limits.SCOPE_SETTINGS_BYTES:
        raise bad_config(f"a scope's settings may have {limits.SCOPE_SETTINGS_BYTES:,} bytes")
    given = parse_body(raw)
    if not isinstance(given, dict):
        raise bad_config('expected a JSON object, such as {"latency_ms": 2000}')
    check_keys(given, types := hints(ScopeSettings))
    changes = {key: check(key, value, types[key]) for key, value in given.items()}
    if changes.get("chaos"):
        changes["chaos"].check_faults()
    return changes


async def reset(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Cancel open calls, then forget run-time rules and settings, and whatever is stored."""
    await runtime.engine.reset(scope)
    return {"reset": True}
