"""What the page shows around its lists: the scope's state, and the choices in its menus."""

import inspect
from collections.abc import Callable

from msgspec import Struct, structs

from ....core import limits
from ....core.incoming import Incoming
from ....core.jsontext import Json, dumps
from ....core.options import Count
from ....engine.faults import FAULTS
from ....engine.state.collection import LAST, refusals
from ...runtime import Runtime
from ..finding import Filters, sifted
from ..handlers import read_query
from ..scopes import as_listed
from . import brownout


class _Since(Struct):
    after: Count = 0
    """The page knows the models of the calls up to this one."""


async def show(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    config, store = runtime.config, runtime.engine.store
    [summary] = await store.scopes([scope])
    return structs.asdict(as_listed(runtime, summary)) | {
        "since": summary.since,
        "dropped": summary.oldest - 1 if summary.records else summary.calls,
        "refusal": await store.get(scope, refusals(), LAST),
        "record_limit": runtime.engine.settings.record_limit,
        "needs_key": bool(config.api_keys or config.upstreams or runtime.meter),
        "workers_apart": 1 if store.shared else runtime.metrics.workers,
        "brownout": brownout.described(runtime, scope, summary.settings),
    }


async def models(runtime: Runtime, incoming: Incoming, scope: str) -> list[str]:
    store, found = runtime.engine.store, set[str]()
    news = store.summaries(scope, read_query(incoming, _Since).after, backwards=True)
    async for kept in sifted(store, scope, news, Filters()):
        found.add(kept.record.model)
        if len(found) == limits.LISTED_MODELS:
            break
    return sorted(found)


async def choices(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    endpoints = runtime.router.endpoints
    return {
        "providers": sorted({endpoint.provider for endpoint in endpoints}),
        "faults": {
            name: {"effect": builder.__doc__ or "", "options": _options(builder)}
            for name, builder in FAULTS.items()
        },
    }


def _options(builder: Callable[..., object]) -> str:
    """With their defaults, as X-Vidai-Fault takes them."""
    parameters = inspect.signature(builder).parameters.values()
    return "; ".join(f"{one.name}={dumps(one.default)}" for one in parameters)
