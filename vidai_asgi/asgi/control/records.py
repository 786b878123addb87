"""The control API's list of records."""

import asyncio
import math
from collections.abc import AsyncIterator
from typing import Annotated

from msgspec import Meta

from ...core.incoming import Incoming
from ...core.jsontext import encode
from ...core.options import Count
from ...engine.state import Store
from ...engine.state.kept import KeptRecord, in_batches
from ..runtime import Runtime
from .finding import Filters, sifted
from .handlers import Pieces, read_query


class RecordQuery(Filters):
    after: Count = 0
    before: Count | None = None
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100
    newest: bool = False
    brief: bool = False


async def list_records(runtime: Runtime, incoming: Incoming, scope: str) -> Pieces:
    """List records, oldest first. For the next page, send `next` as `after`."""
    return Pieces(_listing(runtime.engine.store, scope, read_query(incoming, RecordQuery)))


async def _listing(store: Store, scope: str, query: RecordQuery) -> AsyncIterator[bytes]:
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
    before = math.inf if query.before is None else query.before
    summaries = store.summaries(scope, query.after, before, backwards=query.newest)
    page: list[KeptRecord] = []
    async for kept in sifted(store, scope, summaries, query):
        if len(page) == query.limit:
            return page, page[-1].record.index
        page.append(kept)
        if query.newest and len(page) == query.limit:
            break
    return page[::-1] if query.newest else page, None
