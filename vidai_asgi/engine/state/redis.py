"""State in Redis or Valkey, for processes that act as one mock. The operations are in lua/."""

import hashlib
import math
import os
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar, cast

from msgspec import json, structs

from ...core import limits
from ...core.budget import Budget, spend
from ...core.errors import bad_config
from ...core.jsontext import encode
from ..records import Burst, CallRecord
from ..rule_data import parse_rules
from ..rules import NO_RULES, RuleSet
from . import (
    Draw,
    RuleChange,
    changed_rules,
    no_room_for_hits,
    no_room_for_rules,
    spend_on_rules,
    too_many_scopes,
)
from .collection import CHAIN_PAGE_BYTES, CHAIN_PAGE_LINKS, LINK_OVERHEAD, Collection, Link, NoRoom
from .kept import KeptRecord, in_batches
from .progress import OpenRecords
from .redis_connection import RedisConnection
from .scope import AS_CONFIGURED, ScopeSettings, ScopeSummary
from .sizes import rules_size
from .unsent import UnsentRecords

T = TypeVar("T")

_PARSED_RULE_SETS = 256
_SHORT_TIMELINE_BYTES = 256
_PAGE_RECORDS = 200
_PAGE_BYTES = 256 * limits.KIB
_RESET_STEP_BYTES = 2 * limits.MIB


class RedisStore:
    shared = True

    def __init__(self, url: str) -> None:
        self._redis = RedisConnection(url)
        self._run = self._redis.run
        self._unsent = UnsentRecords(self._send_update)
        self._open = OpenRecords(self._send_progress)
        self._parsed: dict[bytes, tuple[RuleSet, int]] = {}
        """Rules and their size, by digest."""
        self._owner = os.urandom(8).hex()

    async def begin(self, scope: str) -> tuple[int, RuleSet, ScopeSettings]:
        if (opened := await self._run("begin", scope, limits.SCOPES)) is None:
            raise too_many_scopes()
        index, digest, settings = opened
        rules = (await self._rules(scope, digest))[1] if digest else NO_RULES
        return index, rules, _read_settings(settings)

    async def set_settings(self, scope: str, settings: ScopeSettings) -> None:
        if not await self._run("set_settings", scope, limits.SCOPES, encode(settings)):
            raise too_many_scopes()

    async def scope_names(self) -> list[str]:
        names = await self._run("scope_names", "")
        return ["", *(bytes.fromhex(name.decode()).decode() for name in names)]

    async def scopes(self, names: Sequence[str]) -> list[ScopeSummary]:
        found = await self._run("scopes", "", *(name.encode().hex() for name in names))
        return [
            ScopeSummary(name, calls, records, oldest, int(since), _read_settings(settings))
            for name, (calls, records, oldest, since, settings) in zip(names, found, strict=True)
        ]

    async def claim(self, scope: str, rule_id: str, times: int | None) -> int:
        hit = await self._run("claim", scope, rule_id, times or "", limits.ALL_HIT_COUNTS)
        if hit is None:
            raise no_room_for_hits()
        return int(hit)

    async def counts(self, scope: str) -> dict[str, int]:
        return {rule.decode(): int(hits) for rule, hits in await self._run("counts", scope)}

    async def add_record(self, scope: str, kept: KeptRecord, limit: int) -> None:
        kept.mark = f"{self._owner}{id(kept):x}{kept.record.index:x}"
        await self._run("add_record", scope, limit, *_written(kept))
        self._open.add(scope, kept)

    def _send_progress(self, scope: str, kept: KeptRecord) -> None:
        self._redis.run_here("update_open_record", scope, *_written(kept, with_request=False))

    def update_record(self, scope: str, kept: KeptRecord) -> Future[None]:
        self._open.remove(kept)
        return self._redis.threads.submit(self._unsent.send, scope, kept)

    def _send_update(self, scope: str, kept: KeptRecord) -> None:
        self._redis.run_here("update_record", scope, *_written(kept))

    async def summaries(
        self, scope: str, after: int = 0, before: float = math.inf, *, backwards: bool = False
    ) -> AsyncIterator[KeptRecord]:
        bounds = _PAGE_RECORDS, _PAGE_BYTES
        while page := await self._run("summaries", scope, after, before, int(backwards), *bounds):
            for kept in map(_read, page):
                yield kept
            if backwards:
                before = kept.record.index
            else:
                after = kept.record.index

    async def with_details(self, scope: str, summaries: Sequence[KeptRecord]) -> list[KeptRecord]:
        """A record of the first release has no mark, and is whole already."""
        wanted = [(kept.record.index, kept.mark) for kept in summaries]
        found = await self._run("details", scope, encode(wanted))
        return [
            _read(*details) if details else kept
            for kept, details in zip(summaries, found, strict=True)
            if details or not kept.mark
        ]

    async def records(self, scope: str) -> list[CallRecord]:
        batches = in_batches([kept async for kept in self.summaries(scope)])
        return [kept.whole() for batch in batches for kept in await self.with_details(scope, batch)]

    async def rules(self, scope: str) -> RuleSet:
        return (await self._rules(scope, await self._run("digest", scope)))[1]

    async def _rules(self, scope: str, digest: bytes) -> tuple[bytes, RuleSet]:
        """The rules with that digest; or, if they must be fetched, perhaps newer ones."""
        if known := self._parsed.get(digest):
            return digest, known[0]
        digest, text = await self._run("rules", scope)
        rules, size = await Budget().run(_read_rules, text)
        held = sum(other for _, other in self._parsed.copy().values())
        if len(self._parsed) >= _PARSED_RULE_SETS or held + size > limits.ALL_RUNTIME_RULE_BYTES:
            self._parsed.clear()
        self._parsed[digest] = rules, size
        return digest, rules

    async def change_rules(self, scope: str, change: RuleChange) -> RuleSet:
        """Tried again whenever another process has changed the rules in the meantime."""
        while True:
            digest, before = await self._rules(scope, await self._run("digest", scope))
            changed = await Budget().run(changed_rules, before, change)
            if changed.has_python:
                raise bad_config(
                    "a rule with Python in it cannot be kept in Redis; write it as data"
                )
            text, dropped = changed.text, encode(changed.dropped_ids)
            new = hashlib.sha256(text).hexdigest()
            room = changed.size, limits.ALL_RUNTIME_RULE_BYTES
            match await self._run(
                "swap_rules", scope, limits.SCOPES, digest, new, text, dropped, *room
            ):
                case b"done":
                    return changed.rules
                case b"too many scopes":
                    raise too_many_scopes()
                case b"no room":
                    raise no_room_for_rules()

    async def put(
        self,
        scope: str,
        kind: Collection[T],
        key: str,
        item: T,
        lifetime: float | None = None,
        link: Link | None = None,
    ) -> bool:
        seconds = "" if lifetime is None else lifetime
        given: list[Any] = [kind.name, key, _encoded(item), seconds, *_bounds(kind)]
        if link:
            given += [link.id, link.parent, link.data, len(link.data) + LINK_OVERHEAD]
        return await self._write("put", scope, kind, *given)

    async def _write(self, operation: str, scope: str, kind: Collection[T], *given: Any) -> bool:
        if (written := await self._run(operation, scope, *given)) == b"no room":
            raise NoRoom(kind)
        return bool(written)

    async def chain(self, scope: str, kind: Collection[T], link_id: str) -> list[Link]:
        bounds = CHAIN_PAGE_LINKS, CHAIN_PAGE_BYTES
        found = await self._run("chain", scope, kind.name, link_id, *bounds)
        return [Link(own.decode(), parent.decode(), data) for own, parent, data in found]

    async def get(self, scope: str, kind: Collection[T], key: str) -> T | None:
        found = await self._run("get", scope, kind.name, key)
        return None if found is None else _decoded(found, kind)

    async def items(
        self, scope: str, kind: Collection[T], prefix: str = "", after: str = "", limit: int = 100
    ) -> list[tuple[str, T]]:
        found = await self._run("items", scope, kind.name, prefix, after, limit)
        return [(key.decode(), _decoded(item, kind)) for key, item in found]

    async def update(
        self, scope: str, kind: Collection[T], key: str, change: Callable[[T], T]
    ) -> T | None:
        """Tried again whenever another process has changed the item in the meantime."""
        while (before := await self._run("get", scope, kind.name, key)) is not None:
            item = change(_decoded(before, kind))
            digest = hashlib.sha1(before, usedforsecurity=False).hexdigest()
            given = kind.name, key, digest, _encoded(item), *_bounds(kind)
            if await self._write("swap", scope, kind, *given):
                return item
        return None

    async def delete(self, scope: str, kind: Collection[T], key: str) -> T | None:
        found = await self._run("delete", scope, kind.name, key)
        return None if found is None else _decoded(found, kind)

    async def draw(
        self, scope: str, key: str, draws: Sequence[Draw], now: float, *, force: bool = False
    ) -> tuple[bool, list[float]]:
        granted, levels = await self._run(
            "draw", scope, key, encode(draws), now, int(force), limits.QUOTA_KEYS
        )
        return bool(granted), list(map(float, levels))

    async def reset(self, scope: str) -> None:
        finished = False
        while not finished:
            finished = await self._run("reset", scope, _RESET_STEP_BYTES)


def _bounds(kind: Collection[T]) -> tuple[int, int, int]:
    """The last is how long the keys of a lasting collection outlive its latest write."""
    return kind.max_items, kind.max_bytes, limits.LASTING_SECONDS * kind.lasting


def _encoded(item: object) -> bytes:
    return item if isinstance(item, bytes) else encode(item)


def _decoded(data: bytes, kind: Collection[T]) -> T:
    return cast(T, data) if kind.item_type is bytes else json.decode(data, type=kind.item_type)


def _read_settings(text: bytes) -> ScopeSettings:
    return json.decode(text, type=ScopeSettings) if text else AS_CONFIGURED


def _read_rules(text: bytes) -> tuple[RuleSet, int]:
    """The rules, and their size."""
    spend("its rules", len(text) // 100)
    spend_on_rules(len(data := json.decode(text)))
    rules = RuleSet(parse_rules(data, trusted=False))
    return rules, rules_size(text, rules)


def _written(kept: KeptRecord, with_request: bool = True) -> tuple[str | bytes | int, ...]:
    """A record as records.lua takes it."""
    record, timeline = kept.record, encode(kept.record.timeline)
    if len(timeline) > _SHORT_TIMELINE_BYTES:
        record = structs.replace(record, timeline=[])
    else:
        timeline = b""
    texts = encode(record), kept.request if with_request else b"", timeline
    size = max(kept.measure(), sum(map(len, texts)))
    return record.index, kept.mark, size, *texts, limits.ALL_RECORD_BYTES


def _read(member: bytes, request: bytes = b"", timeline: bytes = b"") -> KeptRecord:
    head, _, summary = member.partition(b" ")
    record = json.decode(summary, type=CallRecord)
    if timeline:
        record.timeline = json.decode(timeline, type=list[Burst])
    mark, _, size = head.partition(b"/")
    if not size:
        return KeptRecord(record, size=len(summary))
    return KeptRecord(record, request, int(size), mark.decode())
