"""A quick look at a body, which tells the few checks that are worth running on it.

The checks' paths are merged into a tree, so that each part of the body is visited once. The
sieve may name a check that then finds nothing, and never leaves out one that would.
"""

from ...core import limits
from ...core.budget import may_pause
from ...core.jsontext import Json, encode
from .check import Check
from .flaws import Flaw
from .functions import OF_A_SCHEMA
from .paths import Path, Step

_MANY_VALUES = 1000


class Sieve:
    """One node of the tree. It is given all the values that its path leads to."""

    __slots__ = ("_branches", "_flaws", "_if_any", "_if_fewer", "_if_repeated", "_verdicts")

    def __init__(self) -> None:
        self._branches: dict[Step, Sieve] = {}
        self._flaws: list[tuple[Flaw, Check]] = []
        self._if_any: list[Check] = []
        self._if_repeated: list[Check] = []
        self._if_fewer: list[Check] = []
        """Those that need this node's key in each of the objects above it."""
        self._verdicts: dict[int, list[Check]] | None = None
        """Schemas are slow to walk, and a program sends the same ones again and again."""

    def add(self, check: Check, path: Path) -> None:
        node = self
        for step in path:
            node = node._branches.setdefault(step, Sieve())
        node._flaws += [(flaw, check) for flaw in check.flaws]
        if check.of_a_request or check.spec.more_than is not None:
            node._if_any.append(check)
        if check.spec.repeated:
            node._if_repeated.append(check)
        if check.spec.missing:
            node._if_fewer.append(check)
        if path and check.spec.function in OF_A_SCHEMA:
            self._branches[path[0]]._verdicts = {}

    def sift(self, values: list[Json], suspects: list[Check]) -> None:
        """Add the checks that may find something in these values, or within them."""
        if len(values) > _MANY_VALUES:
            may_pause("the checks of its request")
        suspects += self._if_any
        for flaw, check in self._flaws:
            if any(map(flaw, values)):
                suspects.append(check)
        if self._if_repeated and len({v for v in values if type(v) is str}) < len(values):
            suspects += self._if_repeated
        for step, branch in self._branches.items():
            inner = step.select(values)
            if branch._if_fewer and len(inner) != len(values):
                suspects += branch._if_fewer
            if inner and branch._verdicts is None:
                branch.sift(inner, suspects)
            elif inner:
                suspects += branch._remembered(inner)

    def _remembered(self, values: list[Json]) -> list[Check]:
        assert self._verdicts is not None
        digest = hash(encode(values))
        if (suspects := self._verdicts.get(digest)) is None:
            self.sift(values, suspects := [])
            if len(self._verdicts) >= limits.CHECK_VERDICTS:
                self._verdicts.clear()
            self._verdicts[digest] = suspects
        return suspects
