"""A quick look at a body, which tells the few checks that are worth running on it.

Every request passes through here, so the checks' paths are merged into a tree, and the tree is
written out as one Python function. For `messages[*].name`, with one test, that is:

    def sift(body, suspect):
        if type(body) is dict:
            value_1 = body.get(constant_2)
            if value_1 is not None:
                if type(value_1) is not str:
                    for value_3 in ...
                        if constant_6(value_4):
                            suspect(constant_7)

Nothing of a spec or a request becomes source: it is all in the constants. The sieve may name a
check that then finds nothing, and never leaves out one that would.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from msgspec import Struct

from ...core import limits
from ...core.jsontext import Json, encode
from .check import Check
from .functions import OF_A_SCHEMA
from .paths import Each, Having, Item, Key, Path, Step

Sieve = Callable[[Json, Callable[[Check], object]], None]
"""It is given a value, and a function to call with each suspect."""


class _Node(Struct):
    checks: list[Check] = []
    """Those whose path ends here."""
    branches: "dict[Step, _Node]" = {}
    sieve: Sieve | None = None
    """A separate sieve for this node's value, which remembers its results."""

    def at(self, path: Path) -> "_Node":
        return self.branches.setdefault(path[0], _Node()).at(path[1:]) if path else self


def sieve_of(paths: Sequence[tuple[Check, Path]]) -> Sieve:
    """A key such as `tools`, which holds schemas, gets its own sieve, so that it can be cached."""
    with_schemas = {path[:1] for check, path in paths if check.spec.function in OF_A_SCHEMA}
    root, apart = _Node(), defaultdict[Path, _Node](_Node)
    for check, path in paths:
        spans_keys = check.compares_values and len(check.paths) > 1
        if len(path) > 1 and path[:1] in with_schemas and not spans_keys:
            apart[path[:1]].at(path[1:]).checks.append(check)
        else:
            root.at(path).checks.append(check)
    for path, node in apart.items():
        root.at(path).sieve = _remembering(_Writer().compiled(node))
    return _Writer().compiled(root)


class _Writer:
    def __init__(self) -> None:
        self._numbers = count(1)
        self._constants: dict[str, Any] = {}
        self._tallies: dict[Check, str] = {}
        """For checks that count or compare values, the name of the list that collects them."""

    def compiled(self, root: _Node) -> Sieve:
        visit = list(self._visit(root, "body"))
        lines = [*(f"{tally} = []" for tally in self._tallies.values()), *visit]
        for check, tally in self._tallies.items():
            lines += _if(
                f"{tally} and {self._constant(check.has_too_many_or_repeats)}({tally})",
                self._suspect(check),
            )
        exec("\n".join(["def sift(body, suspect):", *_indented(lines)]), self._constants)
        sieve: Sieve = self._constants["sift"]
        return sieve

    def _visit(self, node: _Node, value: str) -> Iterator[str]:
        for check in node.checks:
            if check.compares_values:
                yield f"{self._tallies.setdefault(check, self._new('tally'))}.append({value})"
            if check.refuses_any_value:
                yield from self._suspect(check)
            for flaw in check.flaws:
                yield from _if(f"{self._constant(flaw)}({value})", self._suspect(check))
        members = {key: self._new("value") for key in _keys_read(node)}
        if node.sieve:
            yield f"{self._constant(node.sieve)}({value}, suspect)"
        in_an_object = [f"{name} = {self._get(key, value)}" for key, name in members.items()]
        for step, branch in node.branches.items():
            if isinstance(step, Key):
                in_an_object += self._member(branch, members[step])
            elif isinstance(step, Having):
                test = f"{members[step.key]} in {self._constant(step.allowed)}"
                in_an_object += _if(test, self._visit(branch, value))
            elif isinstance(step, Each):
                yield from self._each(branch, value)
            else:
                yield from self._item(step, branch, value)
        if in_an_object:
            yield from _if(f"type({value}) is dict", in_an_object)

    def _member(self, node: _Node, inner: str) -> Iterator[str]:
        for check in node.checks:
            if check.spec.missing:
                yield from _if(f"{inner} is None", self._suspect(check))
        if lines := list(self._visit(node, inner)):
            yield from _if(f"{inner} is not None", lines)

    def _each(self, node: _Node, value: str) -> Iterator[str]:
        inner = self._new("value")
        # A lone object is visited as a list of one. So is a number, which at worst adds a suspect.
        loop = f"for {inner} in {value} if type({value}) is list else [{value}]:"
        return _if(f"type({value}) is not str", [loop, *_indented(self._visit(node, inner))])

    def _item(self, item: Item, node: _Node, value: str) -> Iterator[str]:
        inner = self._new("value")
        least = item.index + 1 if item.index >= 0 else -item.index
        lines = [f"{inner} = {value}[{item.index:d}]", *self._visit(node, inner)]
        return _if(f"type({value}) is list and len({value}) >= {least:d}", lines)

    def _get(self, key: Key, value: str) -> str:
        name = self._constant(key.name)
        if key.other_name is None:
            return f"{value}.get({name})"
        return f"{value}.get({name} if {name} in {value} else {self._constant(key.other_name)})"

    def _suspect(self, check: Check) -> list[str]:
        return [f"suspect({self._constant(check)})"]

    def _constant(self, value: object) -> str:
        self._constants[name := self._new("constant")] = value
        return name

    def _new(self, kind: str) -> str:
        return f"{kind}_{next(self._numbers)}"


def _keys_read(node: _Node) -> list[Key]:
    steps = (step.key if isinstance(step, Having) else step for step in node.branches)
    return [step for step in steps if isinstance(step, Key)]


def _if(test: str, lines: Iterable[str]) -> Iterator[str]:
    yield f"if {test}:"
    yield from _indented(lines)


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines] or ["    pass"]


def _remembering(sieve: Sieve) -> Sieve:
    """Schemas are slow to walk, and a program sends the same ones again and again."""
    verdicts: dict[int, set[Check]] = {}

    def sift(value: Json, suspect: Callable[[Check], object]) -> None:
        digest = hash(encode(value))
        if (suspects := verdicts.get(digest)) is None:
            suspects = set()
            sieve(value, suspects.add)
            if len(verdicts) >= limits.CHECK_VERDICTS:
                verdicts.clear()
            verdicts[digest] = suspects
        for check in suspects:
            suspect(check)

    return sift
