"""Everything that outlives a call, behind one protocol.

State is kept by scope. The default scope is the empty string.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from msgspec import Struct

from ...core import limits
from ...core.errors import MockGPTError
from ...core.request import Message, Tool
from ..records import CallRecord
from ..rules import Rule, RuleSet

RuleChange = Callable[[Sequence[Rule]], Sequence[Rule]]


class Stored(Struct, frozen=True):
    """A response that later requests may continue or fetch."""

    history: tuple[Message, ...]
    body: bytes = b""
    """Empty for a thread, which cannot be fetched."""
    input: bytes = b""
    tools: tuple[Tool, ...] = ()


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

    async def put_response(self, scope: str, key: str, stored: Stored) -> None: ...

    async def get_response(
        self, scope: str, key: str, *, delete: bool = False
    ) -> Stored | None: ...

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
