"""The engine's shared side: settings, state and open calls.

`MockGPT`, the control API and the pytest fixture are all thin views of these methods.
"""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from itertools import count
from typing import Protocol

from msgspec import structs

from ..core import limits
from ..core.errors import MockGPTError, bad_config
from ..core.jsontext import encode
from ..core.output import StreamOptions
from .records import CallRecord
from .rule_data import rule_data
from .rules import Rule, RuleSet
from .settings import EngineSettings, system_clock
from .state import Store, spend_on_rules
from .state.memory import MemoryStore

FALLBACK = ""
"""The id under which the fallback's hits are counted, which no rule can have."""
REPEATS = "\0repeats:"
"""The start of the ids under which the repeats of recorded requests are counted."""


class OpenCall(Protocol):
    scope: str

    def abort(self) -> None:
        """Cancel the call, from any thread."""


class Engine:
    def __init__(self, settings: EngineSettings) -> None:
        self.settings = settings
        self.rules = RuleSet(settings.rules)
        self.fallback = settings.fallback
        self.select_prompt = settings.select_prompt
        self.stream = settings.stream or StreamOptions()
        self.clock = settings.clock or system_clock
        self.seed = 1 if settings.seed is None else settings.seed
        self.store = _open_store(settings.state)
        self.active: set[OpenCall] = set()
        self.sockets: set[OpenCall] = set()
        self.idle_sockets: set[OpenCall] = set()
        """Those that have no call open, and so count for a stream by themselves."""
        self.errors: deque[CallRecord] | None = None
        """If it is set, it is given the record of each call that fails, in any scope."""
        self.warnings: dict[str, str] | None = None
        """If it is set, it is given the first warning of each check, in any scope."""
        self.worker = 0
        """Keeps seeded ids apart among processes that do not share a count of calls."""

    def label(self, scope: str, index: int) -> bytes:
        """What the seed makes of one call: the same on every run."""
        return f"{self.seed}:{0 if self.store.shared else self.worker}:{index}:{scope}".encode()

    async def counts(self, scope: str = "") -> Counter[str]:
        counts = (await self.store.counts(scope)).items()
        return Counter({i: n for i, n in counts if i != FALLBACK and not i.startswith(REPEATS)})

    async def add_rules(
        self,
        rules: Sequence[Rule],
        scope: str = "",
        *,
        replace: bool = False,
        at: int | None = None,
    ) -> Sequence[Rule]:
        """Put rules before the configured ones, after or in place of those added earlier.

        With `at`, they go among the earlier ones, from that position.
        """

        def change(earlier: Sequence[Rule]) -> Sequence[Rule]:
            spend_on_rules(len(rules))
            kept = () if replace else earlier
            return self._among(kept, rules, len(kept) if at is None else at)

        now = (await self.store.change_rules(scope, change)).rules
        start = len(now) - len(rules) if at is None else at
        return now[start : start + len(rules)]

    def _among(self, others: Sequence[Rule], rules: Sequence[Rule], at: int) -> list[Rule]:
        """All of them, with an id for each of `rules` that has none."""
        taken = {*self.rules.ids, *(rule.id for rule in others)}
        if clash := next((rule.id for rule in rules if rule.id in taken), None):
            raise bad_config(f"`id`: duplicate id {clash!r}; change it, or delete that rule")
        taken.update(rule.id for rule in rules)
        free = (name for n in count(1) if (name := f"added-{n}") not in taken)
        added = [rule if rule.id else structs.replace(rule, id=next(free)) for rule in rules]
        return _within_limits([*others[:at], *added, *others[at:]])

    async def edit_rule(self, rule_id: str, edit: Callable[[Rule], Rule], scope: str = "") -> None:
        """The new rule takes the old one's place, and starts with no hits."""

        def change(earlier: Sequence[Rule]) -> Sequence[Rule]:
            others, at = _without(rule_id, earlier)
            return self._among(others, [edit(earlier[at])], at)

        await self.store.change_rules(scope, change)

    async def move_rule(self, rule_id: str, places: int, scope: str = "") -> None:
        """Later by that many places, or earlier if it is negative. It keeps its hits."""

        def change(earlier: Sequence[Rule]) -> Sequence[Rule]:
            rules, at = _without(rule_id, earlier)
            rules.insert(max(0, at + places), earlier[at])
            return rules

        await self.store.change_rules(scope, change)

    async def remove_rule(self, rule_id: str, scope: str = "") -> None:
        await self.store.change_rules(scope, lambda earlier: _without(rule_id, earlier)[0])

    async def reset(self, scope: str = "") -> None:
        """End the scope's open calls and sockets, then forget all of its state."""
        self.abort(scope)
        await self.store.reset(scope)

    def abort(self, scope: str) -> None:
        for call in self.all_open():
            if call.scope == scope:
                call.abort()

    def all_open(self) -> list[OpenCall]:
        """Sockets come first, so that each is closed before its turn is cut."""
        return [*self.sockets.copy(), *self.active.copy()]

    def require_room(self, max_streams: int) -> None:
        if len(self.active) + len(self.idle_sockets) >= max_streams:
            message = f"{max_streams:,} calls are open, which is max_streams."
            raise MockGPTError("MOCK_LIMIT", message, 503)


def _without(rule_id: str, rules: Sequence[Rule]) -> tuple[list[Rule], int]:
    """The other rules, and where that one stood."""
    for at, rule in enumerate(rules):
        if rule.id == rule_id:
            return [*rules[:at], *rules[at + 1 :]], at
    raise MockGPTError("MOCK_ROUTE", f"No rule added at run time has the id {rule_id!r:.80}.")


def _within_limits(rules: list[Rule]) -> list[Rule]:
    if len(rules) > limits.RUNTIME_RULES:
        raise MockGPTError("MOCK_LIMIT", f"A scope holds at most {limits.RUNTIME_RULES:,} rules.")
    if len(encode([rule_data(rule) for rule in rules])) > limits.RUNTIME_RULE_BYTES:
        size = limits.RUNTIME_RULE_BYTES // limits.MIB
        raise MockGPTError("MOCK_LIMIT", f"A scope holds at most {size} MiB of rules.")
    return rules


def _open_store(url: str | None) -> Store:
    if url is None or url == "memory":
        return MemoryStore()
    from .state.redis import RedisStore

    return RedisStore(url)
