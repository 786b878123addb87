"""Filters and searches records. A long search leaves the loop free."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Annotated

from msgspec import Meta, Struct, json, to_builtins

from ...core import limits
from ...core.budget import Budget, spend
from ...core.jsontext import Json, encode
from ...engine.records import CallRecord, Status
from ...engine.state import Store
from ...engine.state.kept import KeptRecord

ANY_FAULT = "any"

_EXACT = (
    *("id", "provider", "model", "path", "rule_id", "cassette", "upstream"),
    *("status", "http_status", "error_code"),
)
_SEARCHED = (
    *("id", "provider", "model", "path", "rule_id", "cassette", "upstream"),
    *("fault", "error_code", "error", "prompt", "request_text"),
)
_RECORDS_AT_ONCE = 100
_BYTES_PER_STEP = 100


class Filters(Struct):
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
    warnings: bool | None = None
    search: Annotated[str, Meta(max_length=limits.SEARCH_CHARS)] = ""


async def sifted(
    store: Store, scope: str, summaries: AsyncIterator[KeptRecord], filters: Filters
) -> AsyncIterator[KeptRecord]:
    """Those that pass, in their order. Only a search fetches bodies."""
    exact = [(key, value) for key in _EXACT if (value := getattr(filters, key)) is not None]
    wanted = filters.search.casefold()
    async for batch in _batches(summaries):
        passed = [kept for kept in batch if _passes(kept.record, exact, filters)]
        if wanted and passed:
            passed = await _searched(store, scope, passed, wanted)
        for kept in passed:
            yield kept
        await asyncio.sleep(0)


async def _batches(summaries: AsyncIterator[KeptRecord]) -> AsyncIterator[list[KeptRecord]]:
    batch, size = [], 0
    async for kept in summaries:
        batch.append(kept)
        size += kept.size
        if len(batch) == _RECORDS_AT_ONCE or size >= limits.MIB:
            yield batch
            batch, size = [], 0
    yield batch


def _passes(record: CallRecord, exact: list[tuple[str, object]], filters: Filters) -> bool:
    if filters.warnings not in (None, bool(record.warnings)):
        return False
    if filters.fault is not None and not _has_fault(record, filters.fault):
        return False
    return all(getattr(record, key) == value for key, value in exact)


def _has_fault(record: CallRecord, name: str) -> bool:
    return record.fault is not None and name in (ANY_FAULT, record.fault, *record.faults)


async def _searched(
    store: Store, scope: str, summaries: list[KeptRecord], wanted: str
) -> list[KeptRecord]:
    if any(kept.record.has_bodies for kept in summaries):
        summaries = await store.with_details(scope, summaries)
    return await Budget().run(_having, summaries, wanted)


def _having(records: Sequence[KeptRecord], wanted: str) -> list[KeptRecord]:
    return [kept for kept in records if _has_text(kept, wanted)]


def _has_text(kept: KeptRecord, wanted: str) -> bool:
    spend("the search", kept.size // _BYTES_PER_STEP)
    if any(wanted in text.casefold() for text in _own_texts(kept.record)):
        return True
    # Most requests are ruled out by their JSON. In the rest, a key's name is no match.
    if encode(wanted)[1:-1].decode() not in kept.request.decode().casefold():
        return False
    request = json.decode(kept.request)
    said = [message["content"] for message in request["messages"]]
    return any(wanted in text.casefold() for text in _strings([said, request["body"]]))


def _own_texts(record: CallRecord) -> Iterator[str]:
    yield from filter(None, (getattr(record, key) for key in _SEARCHED))
    yield from (str(record.http_status or ""), *record.warnings)
    yield from (record.headers or {}).values()
    if record.reply is None:
        yield from (text for burst in record.timeline for text in burst.texts)
    for part in record.reply or ():
        fields = to_builtins(part, builtin_types=[bytes])
        yield from _strings([value for key, value in fields.items() if key != "kind"])


def _strings(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        spend("the search", len(value))
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
