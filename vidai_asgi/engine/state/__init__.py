"""Everything that outlives a call, behind one protocol.

State is kept by scope. The default scope is the empty string. Each kind of state also has a bound
for all scopes together. Past it, records and items make way, from the scope that has the most. New
rules, hit counts and lasting items are refused instead, since losing old ones would change replies.
"""

import math
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future
from typing import Protocol, TypeVar

from msgspec import Struct

from ...core import limits
from ...core.budget import spend
from ...core.errors import MockGPTError
from ...core.jsontext import encode
from ..records import CallRecord
from ..rule_data import rule_data
from ..rules import Rule, RuleSet
from .collection import Collection, Link
from .kept import KeptRecord
from .scope import ScopeSettings, ScopeSummary
from .sizes import rules_size

T = TypeVar("T")

_STEPS_PER_RULE = 40

RuleChange = Callable[[Sequence[Rule]], Sequence[Rule]]


class Draw(Struct, frozen=True):
    """An amount to take from a bucket that holds `limit` and refills in a minute."""

    limit: int
    amount: int


class Store(Protocol):
    """Each change is atomic, but for a reset."""

    shared: bool
    """Whether other processes see this state."""

    async def begin(self, scope: str) -> tuple[int, RuleSet, ScopeSettings]:
        """The next call's index, and the rules and settings that were given at run time."""

    async def set_settings(self, scope: str, settings: ScopeSettings) -> None: ...

    async def scope_names(self) -> list[str]:
        """The default scope, and then the others, the most recently used first."""

    async def scopes(self, names: Sequence[str]) -> list[ScopeSummary]:
        """For a few hundred names at most. A scope that does not exist holds nothing."""

    async def claim(self, scope: str, rule_id: str, times: int | None) -> int:
        """Count a hit and return its number, from 1; or 0 if `times` are used up."""

    async def counts(self, scope: str) -> dict[str, int]: ...

    async def add_record(self, scope: str, kept: KeptRecord, limit: int) -> None: ...

    def update_record(self, scope: str, kept: KeptRecord) -> Future[None] | None:
        """Take note, from any thread, that a call has ended. It never fails.

        If that takes time, the future says when the first attempt is over.
        """

    def summaries(
        self, scope: str, after: int = 0, before: float = math.inf, *, backwards: bool = False
    ) -> AsyncIterator[KeptRecord]:
        """The records between two indexes, which may lack their request and timeline."""

    async def with_details(self, scope: str, summaries: Sequence[KeptRecord]) -> list[KeptRecord]:
        """The whole of a few records, leaving out any that have gone since."""

    async def records(self, scope: str) -> list[CallRecord]:
        """All of a scope's records, whole and oldest first. They may share live objects."""

    async def rules(self, scope: str) -> RuleSet: ...

    async def change_rules(self, scope: str, change: RuleChange) -> RuleSet:
        """Replace the run-time rules. Those that `change` does not pass on lose their counts."""

    async def put(
        self,
        scope: str,
        kind: Collection[T],
        key: str,
        item: T,
        lifetime: float | None = None,
        link: Link | None = None,
    ) -> bool:
        """Keep an item, in place of any with that key; with a `lifetime`, for that many seconds.

        The item holds its `link`. If that link's parent has gone, nothing is kept, and it is False.
        """

    async def chain(self, scope: str, kind: Collection[T], link_id: str) -> list[Link]:
        """That link, its parent and so on, as many as are quick to fetch. Empty if it has gone."""

    async def get(self, scope: str, kind: Collection[T], key: str) -> T | None: ...

    async def items(
        self, scope: str, kind: Collection[T], prefix: str = "", after: str = "", limit: int = 100
    ) -> list[tuple[str, T]]:
        """Those whose keys have that prefix, in the order of their keys, from the next `after`."""

    async def update(
        self, scope: str, kind: Collection[T], key: str, change: Callable[[T], T]
    ) -> T | None:
        """The changed item, which keeps its lifetime. `change` may be called again."""

    async def delete(self, scope: str, kind: Collection[T], key: str) -> T | None:
        """The item that was there."""

    async def draw(
        self, scope: str, key: str, draws: Sequence[Draw], now: float, *, force: bool = False
    ) -> tuple[bool, list[float]]:
        """Take from all of a key's buckets, or from none; and say what each holds afterwards."""

    async def reset(self, scope: str) -> None:
        """Forget everything in a scope, its run-time rules and settings too."""


def too_many_scopes() -> MockGPTError:
    return MockGPTError(
        "MOCK_LIMIT",
        f"There are already {limits.SCOPES:,} scopes. POST /_vidai/reset frees a scope.",
    )


def no_room_for_rules() -> MockGPTError:
    size = limits.ALL_RUNTIME_RULE_BYTES // limits.MIB
    return MockGPTError(
        "MOCK_LIMIT",
        f"The run-time rules of all scopes may take {size} MiB. POST /_vidai/reset frees a scope.",
    )


def no_room_for_hits() -> MockGPTError:
    return MockGPTError(
        "MOCK_LIMIT",
        f"All scopes together may count the hits of {limits.ALL_HIT_COUNTS:,} rules. "
        "POST /_vidai/reset frees a scope.",
    )


def spend_on_rules(count: int) -> None:
    """Too many rules have a refusal of their own, so they cost no more than the most allowed."""
    spend("its rules", _STEPS_PER_RULE * min(count, limits.RUNTIME_RULES))


class ChangedRules(Struct, frozen=True):
    rules: RuleSet
    text: bytes
    size: int
    has_python: bool
    dropped_ids: list[str]


def changed_rules(before: RuleSet, change: RuleChange) -> ChangedRules:
    """All that a store needs to know of a change. With thousands of rules, it is long work."""
    spend_on_rules(len(before.rules))
    after = RuleSet(change(before.rules))
    data, kept = list(map(rule_data, after.rules)), set(map(id, after.rules))
    return ChangedRules(
        after,
        text := encode(data),
        rules_size(text, after),
        any("python" in rule for rule in data),
        [str(rule.id) for rule in before.rules if id(rule) not in kept],
    )
