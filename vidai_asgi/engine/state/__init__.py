"""Everything that outlives a call, behind one protocol.

State is kept by scope. The default scope is the empty string.
"""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from msgspec import Struct

from ...core import limits
from ...core.errors import MockGPTError
from ..records import CallRecord
from ..rules import Rule, RuleSet
from .collection import Collection

T = TypeVar("T")

RuleChange = Callable[[Sequence[Rule]], Sequence[Rule]]


class Draw(Struct, frozen=True):
    """An amount to take from a bucket that holds `limit` and refills in a minute."""

    limit: int
    amount: int


class Store(Protocol):
    """Each method is atomic."""

    shared: bool
    """Whether other processes see this state."""

    async def begin(self, scope: str) -> tuple[int, RuleSet]:
        """The next call's index, and the rules that were added at run time."""

    async def claim(self, scope: str, rule_id: str, times: int | None) -> int:
        """Count a hit and return its number, from 1; or 0 if `times` are used up."""

    async def counts(self, scope: str) -> dict[str, int]: ...

    async def add_record(self, scope: str, record: CallRecord, limit: int) -> None: ...

    async def update_record(self, scope: str, record: CallRecord) -> None: ...

    async def records(self, scope: str, after: int = 0) -> list[CallRecord]:
        """Those whose index is above `after`, oldest first. They may be the live objects."""

    async def rules(self, scope: str) -> RuleSet: ...

    async def change_rules(self, scope: str, change: RuleChange) -> RuleSet:
        """Replace the run-time rules. Those that `change` does not pass on lose their counts."""

    async def put(
        self, scope: str, kind: Collection[T], key: str, item: T, lifetime: float | None = None
    ) -> None:
        """Keep an item, in place of any with that key; with a `lifetime`, for that many seconds."""

    async def get(self, scope: str, kind: Collection[T], key: str) -> T | None: ...

    async def items(
        self, scope: str, kind: Collection[T], after: str | None = None, limit: int = 100
    ) -> list[tuple[str, T]]:
        """Keys and items in the order in which they were put, from the one after that key."""

    async def update(
        self, scope: str, kind: Collection[T], key: str, change: Callable[[T], T]
    ) -> T | None:
        """The changed item, which keeps its place and lifetime. `change` may be called again."""

    async def delete(self, scope: str, kind: Collection[T], key: str) -> T | None:
        """The item that was there."""

    async def draw(
        self, scope: str, key: str, draws: Sequence[Draw], now: float, *, force: bool = False
    ) -> tuple[bool, list[float]]:
        """Take from all of a key's buckets, or from none; and say what each holds afterwards."""

    async def reset(self, scope: str) -> None:
        """Forget everything in a scope, its run-time rules too."""


def too_many_scopes() -> MockGPTError:
    return MockGPTError(
        "MOCK_LIMIT",
        f"There are already {limits.SCOPES:,} scopes. POST /_vidai/reset frees a scope.",
    )


def dropped_ids(before: RuleSet, after: RuleSet) -> list[str]:
    kept = set(map(id, after.rules))
    return [str(rule.id) for rule in before.rules if id(rule) not in kept]
