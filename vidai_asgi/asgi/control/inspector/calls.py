"""The list of calls, and all about one of them."""

import math
from collections.abc import AsyncIterator, Sequence

from msgspec import Struct, structs

from ....core import limits
from ....core.budget import Budget
from ....core.errors import MockGPTError
from ....core.incoming import Incoming
from ....core.jsontext import Json
from ....core.options import Count, Positive
from ....engine.records import CallRecord
from ....engine.state import Store
from ....engine.state.kept import KeptRecord
from ....providers.routing.endpoint import Endpoint
from ....providers.routing.router import Router
from ...runtime import Runtime
from ..finding import Filters, sifted
from ..handlers import read_query
from .conversation import asked, replied
from .curl import as_curl
from .frames import read_frames
from .wording import indented

_IN_A_ROW = (
    *("index", "started_at", "method", "path", "provider", "model", "prompt", "status"),
    *("http_status", "faults", "rule_id", "fallback", "cassette", "upstream", "duration_ms"),
)


class _RowQuery(Filters):
    after: Count = 0
    before: Positive | None = None
    only: str = ""
    """Indexes, with commas between them."""


class CallQuery(Struct):
    index: Positive
    since: Count | None = None
    """That of the scope, when the page learnt of the call."""
    base_url: str = ""


async def rows(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """The newest page of the calls that pass.

    No call up to `settled` will change, so the page asks next only for those after it.
    """
    query, store = read_query(incoming, _RowQuery), runtime.engine.store
    [summary] = await store.scopes([scope])
    only = set(query.only.split(",")) - {""}
    has_ended: dict[int, bool] = {}

    async def scanned() -> AsyncIterator[KeptRecord]:
        before = query.before or math.inf
        async for kept in store.summaries(scope, query.after, before, backwards=True):
            has_ended[kept.record.index] = kept.record.status != "pending"
            if not only or str(kept.record.index) in only:
                yield kept

    found: list[CallRecord] = []
    async for kept in sifted(store, scope, scanned(), query):
        found.append(kept.record)
        if len(found) > limits.LISTED_ROWS:
            break
    return {
        "rows": await Budget().run(_rows, found[: limits.LISTED_ROWS], runtime.router),
        "more": len(found) > limits.LISTED_ROWS,
        "page_size": limits.LISTED_ROWS,
        "settled": _settled(has_ended, query.after),
        "since": summary.since,
    }


def _settled(has_ended: dict[int, bool], after: int) -> int:
    """A missing record may be on its way to Redis, unless it is older than all of a long scan."""
    settled = min(has_ended) - 1 if len(has_ended) > limits.LISTED_ROWS else after
    while has_ended.get(settled + 1):
        settled += 1
    return settled


def _rows(records: Sequence[CallRecord], router: Router) -> list[Json]:
    return [_row(record, router) for record in records]


def _row(record: CallRecord, router: Router) -> dict[str, Json]:
    row = {key: getattr(record, key) for key in _IN_A_ROW}
    method, path = record.method or "POST", record.path or ""
    is_lost = record.error_code == "MOCK_ROUTE" and record.http_status == 404
    is_lost = is_lost and not any(route.served for route in router.candidates(method, path))
    meant = router.probably_meant(method, path, record.provider) if is_lost else None
    return row | {"warnings": record.warnings, "wrong_path": is_lost, "meant": meant}


async def show(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    query = read_query(incoming, CallQuery)
    kept, since = await find_call(runtime.engine.store, scope, query)
    return await Budget().run(_described, kept, runtime.router, query.base_url) | {"since": since}


async def find_call(store: Store, scope: str, query: CallQuery) -> tuple[KeptRecord, int]:
    """A copy, which an open call no longer changes; and its scope's `since`."""
    summaries = [kept async for kept in store.summaries(scope, query.index - 1, query.index + 1)]
    found = await store.with_details(scope, summaries)
    [summary] = await store.scopes([scope])
    if query.since not in (None, summary.since):
        message = f"Call {query.index} is gone: its scope has been reset, or the mock restarted."
        raise MockGPTError("MOCK_ROUTE", message)
    if query.index > summary.calls:
        raise MockGPTError("MOCK_ROUTE", f"This scope has had no call {query.index}.")
    if not found:
        raise MockGPTError("MOCK_ROUTE", f"Call {query.index} was dropped for newer ones.")
    record = structs.replace(found[0].record, timeline=found[0].record.timeline.copy())
    return KeptRecord(record, found[0].request), summary.since


def endpoint_of(record: CallRecord, router: Router) -> Endpoint | None:
    return next((one for one in router.endpoints if one.name == record.spec), None)


def _described(kept: KeptRecord, router: Router, base_url: str) -> Json:
    record = kept.whole()
    received = read_frames(record, endpoint_of(record, router))
    facts = structs.replace(record, request=None, timeline=[], request_text=None)
    body = record.request.body if record.request else None
    return {
        **structs.asdict(structs.replace(facts, reply=None)),
        **_row(record, router),
        "has_bodies": record.has_bodies,
        "asked": asked(record),
        "replied": replied(record, received),
        "frames": received.frames,
        "frames_left_out": received.left_out,
        "request_json": record.request_text or (body is not None and indented(body)) or "",
        "record_json": indented(structs.asdict(facts)),
        "curl": as_curl(record, base_url),
    }
