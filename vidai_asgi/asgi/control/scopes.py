"""The control API's routes for scopes: their list, their settings, and a reset."""

import asyncio

from msgspec import Struct

from ...core.errors import bad_config
from ...core.incoming import Incoming
from ...core.jsontext import Json, parse_body
from ...core.options import check, check_keys, hints
from ...engine.state.scope import ScopeSettings, ScopeSummary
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
    """The settings that can be changed at run time, as they now are in the scope."""
    [summary] = await runtime.engine.store.scopes([scope])
    return {"record_bodies": as_listed(runtime, summary).record_bodies}


async def replace_settings(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Give the scope its own settings. One that is left out is as it is configured."""
    given = parse_body(incoming.raw)
    if not isinstance(given, dict):
        raise bad_config('expected a JSON object, such as {"record_bodies": true}')
    check_keys(given, types := hints(ScopeSettings))
    settings = ScopeSettings(**{key: check(key, given[key], types[key]) for key in given})
    await runtime.engine.store.set_settings(scope, settings)
    return await get_settings(runtime, incoming, scope)


async def reset(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Cancel open calls, then forget run-time rules and settings, and whatever is stored."""
    await runtime.engine.reset(scope)
    return {"reset": True}
