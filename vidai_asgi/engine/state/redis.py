"""State in Redis or Valkey, for processes that act as one mock. The operations are in redis.lua.

The client is the sync one, run in threads, since a mock may be used from several event loops.
"""

import asyncio
import hashlib
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import Any, TypeVar

from msgspec import json

from ...core import limits
from ...core.errors import MockGPTError, bad_config, missing_extra
from ...core.jsontext import encode
from ..records import CallRecord
from ..rule_data import parse_rules, rule_data
from ..rules import NO_RULES, RuleSet
from . import Draw, RuleChange, dropped_ids, too_many_scopes
from .collection import Collection

try:
    import redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry
except ImportError:
    raise missing_extra("State in Redis", "redis") from None

T = TypeVar("T")

PREFIX = "vidai:v1"

_TIMEOUT_SECONDS = 1
_REST_SECONDS = 0.25
"""After a failure, operations fail at once for this long, so that none queue behind a timeout."""
_PARSED_RULE_SETS = 256


class RedisStore:
    shared = True

    def __init__(self, url: str) -> None:
        try:
            client = redis.Redis.from_url(
                url.replace("valkey", "redis", url.startswith("valkey")),
                socket_timeout=_TIMEOUT_SECONDS,
                socket_connect_timeout=_TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),
            )
        except (ValueError, TypeError):
            raise bad_config("`state`: expected a URL such as redis://localhost:6379/0") from None
        self._script = client.register_script(files(__package__).joinpath("redis.lua").read_text())
        self._threads = ThreadPoolExecutor(4, "vidai-asgi-redis")
        self._failed_at = -_REST_SECONDS
        self._parsed: dict[bytes, RuleSet] = {}
        self._owner = os.urandom(8).hex()

    async def _run(self, operation: str, scope: str, *arguments: str | bytes | float) -> Any:
        name = scope.encode().hex()
        keys = [f"{PREFIX}:{key}" for key in (f"state:{name}", f"records:{name}", "scopes")]
        given = [operation, name, limits.SCOPE_IDLE_SECONDS, PREFIX, *arguments]
        return await asyncio.wrap_future(self._threads.submit(self._send, keys, given))

    def _send(self, keys: list[str], arguments: list[Any]) -> Any:
        problem = "it failed a moment ago"
        if time.monotonic() - self._failed_at >= _REST_SECONDS:
            try:
                return self._script(keys, arguments)
            except redis.RedisError as error:
                self._failed_at, problem = time.monotonic(), type(error).__name__
        raise MockGPTError(
            "MOCK_STATE", f"Redis, which holds the state, is unavailable: {problem}."
        )

    async def begin(self, scope: str) -> tuple[int, RuleSet]:
        if (opened := await self._run("begin", scope, limits.SCOPES)) is None:
            raise too_many_scopes()
        index, digest = opened
        return index, (self._parsed.get(digest) or await self.rules(scope)) if digest else NO_RULES

    async def claim(self, scope: str, rule_id: str, times: int | None) -> int:
        return int(await self._run("claim", scope, rule_id, times or ""))

    async def counts(self, scope: str) -> dict[str, int]:
        return {rule.decode(): int(hits) for rule, hits in await self._run("counts", scope)}

    def _mark(self, record: CallRecord) -> bytes:
        return f"{self._owner}{id(record):x} ".encode()

    async def add_record(self, scope: str, record: CallRecord, limit: int) -> None:
        await self._run(
            "add_record", scope, record.index, self._mark(record) + encode(record), limit
        )

    async def update_record(self, scope: str, record: CallRecord) -> None:
        mark = self._mark(record)
        await self._run("update_record", scope, record.index, mark + encode(record), mark)

    async def records(self, scope: str, after: int = 0) -> list[CallRecord]:
        found = await self._run("records", scope, after)
        return [json.decode(item.partition(b" ")[2], type=CallRecord) for item in found]

    async def rules(self, scope: str) -> RuleSet:
        return (await self._rules(scope))[1]

    async def _rules(self, scope: str) -> tuple[bytes, RuleSet]:
        digest, text = await self._run("rules", scope)
        if (rules := self._parsed.get(digest)) is None:
            if len(self._parsed) >= _PARSED_RULE_SETS:
                self._parsed.clear()
            rules = self._parsed[digest] = RuleSet(parse_rules(json.decode(text), trusted=False))
        return digest, rules

    async def change_rules(self, scope: str, change: RuleChange) -> RuleSet:
        """Tried again whenever another process has changed the rules in the meantime."""
        while True:
            digest, before = await self._rules(scope)
            after = RuleSet(change(before.rules))
            data = list(map(rule_data, after.rules))
            if any("python" in rule for rule in data):
                raise bad_config(
                    "a rule with Python in it cannot be kept in Redis; write it as data"
                )
            text, dropped = encode(data), encode(dropped_ids(before, after))
            new = hashlib.sha256(text).hexdigest()
            swapped = await self._run(
                "swap_rules", scope, limits.SCOPES, digest, new, text, dropped
            )
            if swapped is None:
                raise too_many_scopes()
            if swapped:
                return after

    async def put(
        self, scope: str, kind: Collection[T], key: str, item: T, lifetime: float | None = None
    ) -> None:
        seconds = "" if lifetime is None else lifetime
        bounds = kind.max_items, kind.max_bytes
        await self._run("put", scope, kind.name, key, encode(item), seconds, *bounds)

    async def get(self, scope: str, kind: Collection[T], key: str) -> T | None:
        found = await self._run("get", scope, kind.name, key)
        return None if found is None else json.decode(found, type=kind.item_type)

    async def items(
        self, scope: str, kind: Collection[T], after: str | None = None, limit: int = 100
    ) -> list[tuple[str, T]]:
        start = () if after is None else (after,)
        found = await self._run("items", scope, kind.name, limit, *start)
        return [(key.decode(), json.decode(item, type=kind.item_type)) for key, item in found]

    async def update(
        self, scope: str, kind: Collection[T], key: str, change: Callable[[T], T]
    ) -> T | None:
        """Tried again whenever another process has changed the item in the meantime."""
        bounds = kind.max_items, kind.max_bytes
        while (before := await self._run("get", scope, kind.name, key)) is not None:
            item = change(json.decode(before, type=kind.item_type))
            digest = hashlib.sha1(before, usedforsecurity=False).hexdigest()
            if await self._run("swap", scope, kind.name, key, digest, encode(item), *bounds):
                return item
        return None

    async def delete(self, scope: str, kind: Collection[T], key: str) -> T | None:
        found = await self._run("delete", scope, kind.name, key)
        return None if found is None else json.decode(found, type=kind.item_type)

    async def draw(
        self, scope: str, key: str, draws: Sequence[Draw], now: float, *, force: bool = False
    ) -> tuple[bool, list[float]]:
        granted, levels = await self._run(
            "draw", scope, key, encode(draws), now, int(force), limits.QUOTA_KEYS
        )
        return bool(granted), list(map(float, levels))

    async def reset(self, scope: str) -> None:
        await self._run("reset", scope)
