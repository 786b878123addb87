"""The control API's lists, as pieces of JSON. Other tasks run between the pieces."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from msgspec import Meta, Struct

from ..core.jsontext import encode
from ..core.options import Count
from ..engine.engine import Engine
from ..engine.records import Status
from ..engine.rule_data import rule_data
from ..engine.state import Store
from ..engine.state.kept import KeptRecord, in_batches

PageSize = Annotated[int, Meta(ge=1, le=1000)]

_RULES_AT_ONCE = 1000
_NOT_FILTERS = ("after", "limit", "newest", "brief")


class RecordQuery(Struct):
    provider: str | None = None
    model: str | None = None
    rule_id: str | None = None
    cassette: str | None = None
    upstream: str | None = None
    status: Status | None = None
    fault: str | None = None
    error_code: str | None = None
    path: str | None = None
    id: str | None = None
    http_status: int | None = None
    after: Count = 0
    limit: PageSize = 100
    newest: bool = False
    brief: bool = False


async def rules_listing(engine: Engine, scope: str) -> AsyncIterator[bytes]:
    counts, added = await engine.counts(scope), await engine.store.rules(scope)
    yield b"["
    comma = b""
    for source, rules in (("runtime", added.rules), ("config", engine.rules.rules)):
        for start in range(0, len(rules), _RULES_AT_ONCE):
            yield comma + b",".join(
                encode(rule_data(rule) | {"hits": counts[str(rule.id)], "source": source})
                for rule in rules[start : start + _RULES_AT_ONCE]
            )
            comma = b","
            await asyncio.sleep(0)
    yield b"]"


async def records_listing(store: Store, scope: str, query: RecordQuery) -> AsyncIterator[bytes]:
    page, following = await _page(store, scope, query)
    yield b'{"records":['
    comma = b""
    for batch in in_batches(page):
        if query.brief:
            texts = [kept.brief_json() for kept in batch]
        else:
            texts = [kept.whole_json() for kept in await store.with_details(scope, batch)]
        if texts:
            yield comma + b",".join(texts)
            comma = b","
        await asyncio.sleep(0)
    yield b'],"next":%b}' % encode(following)


async def _page(
    store: Store, scope: str, query: RecordQuery
) -> tuple[list[KeptRecord], int | None]:
    """The summaries that are asked for, oldest first; and the next page's `after`."""
    filters = [
        (key, value)
        for key in query.__struct_fields__
        if key not in _NOT_FILTERS and (value := getattr(query, key)) is not None
    ]
    page: list[KeptRecord] = []
    async for kept in store.summaries(scope, query.after, backwards=query.newest):
        if all(getattr(kept.record, key) == value for key, value in filters):
            if len(page) == query.limit:
                return page, page[-1].record.index
            page.append(kept)
            if query.newest and len(page) == query.limit:
                break
    return page[::-1] if query.newest else page, None
