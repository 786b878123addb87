"""The fast path: a template's output as fixed text, with slots for what it only prints.

The first render of each shape is traced. That gives steps, which work out the printed values, and
guards, which are the questions that the template asked: is this true, and how long is that list?
Plans with the same first answers share a branch of one tree. A later render walks the tree, and
fills in the plan at the end of its path. No plan holds anything from a request.
"""

import re
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any

from jinja2 import nodes
from msgspec import Struct

from ...core import limits
from .environment import Environment
from .expressions import Inputs
from .slots import BREAK, PLACEHOLDER, Slot, Ticker, Unplannable
from .symbols import Guard, Step, Trace
from .tracing import Tracer

LayOut = Callable[[str], str]
"""Arranges a traced text, placeholders and all, by its lines. It may find it Unplannable."""


class _Plan(Struct, frozen=True):
    steps: Sequence[Step]
    text: str | None = None
    """A format with a `%s` for each slot. None if this shape has to be rendered plainly."""
    values: Callable[[list[Any]], tuple[Any, ...]] = tuple


class _Fork(Struct, frozen=True):
    steps: Sequence[Step]
    test: Callable[[Any], Any]
    register: int
    branches: "dict[Any, _Fork | _Plan]"


class Planner:
    """The plans for one use of one template."""

    def __init__(
        self,
        tree: nodes.Template,
        environment: Environment,
        inputs: Inputs,
        lay_out: LayOut | None = None,
    ) -> None:
        self._tree = tree
        self._environment = environment
        self._inputs = inputs
        self._lay_out = lay_out
        self._root: _Fork | _Plan | None = None
        self._size = 0

    def fill(self, variables: Mapping[str, Any], position: object = None) -> str | None:
        """The template's output; or None, and then it must be rendered plainly."""
        registers, node = [variables, position], self._root
        try:
            while node is not None:
                for function, source in node.steps:
                    registers.append(function(registers[source]))
                if isinstance(node, _Plan):
                    return node.text and node.text % node.values(registers)
                node = node.branches.get(node.test(registers[node.register]))
            if not self._learn(variables, position):
                return None
        except Exception:  # a plain render either manages, or says what is wrong and where
            return None
        return self.fill(variables, position)

    def _learn(self, variables: Mapping[str, Any], position: object) -> bool:
        """Trace this render, and say whether that gave a new plan."""
        trace = Trace(variables, position)
        tracer = Tracer(self._environment, self._inputs, trace)
        try:
            text = tracer.text(self._tree.body, ChainMap())
            slots = tracer.slots
            if self._lay_out:
                text, slots = self._lay_out(text), [_checked(slot, trace) for slot in slots]
            plan = _as_plan(text, slots)
        except Unplannable:
            plan = _Plan(())
        if self._size >= limits.PLAN_STEPS:  # start again, so that rare shapes cannot fill it
            self._root, self._size = None, 0
        self._size += len(trace.events) + 1
        return self._graft(_as_branch(trace.events, plan))

    def _graft(self, new: _Fork | _Plan) -> bool:
        """Follow the new branch down the tree, and attach the part of it that the tree lacks."""
        node = self._root = self._root or new
        while node is not new and isinstance(node, _Fork) and isinstance(new, _Fork):
            [(answer, new)] = new.branches.items()
            node = node.branches.setdefault(answer, new)
        return node is new


def _checked(slot: Slot, trace: Trace) -> Slot:
    """A plan that is laid out ahead holds only for values that leave its lines as they are."""
    if slot.register is None or isinstance(trace.registers[slot.register], Ticker):
        return slot
    check = {"number": _integer, "bare": _within_a_line}.get(slot.form)
    return Slot(slot.form, trace.step(check, slot.register).register) if check else slot


def _integer(value: object) -> int:
    if type(value) is not int:
        raise TypeError
    return value


def _within_a_line(value: object) -> str:
    text = str(value)
    if not text or text != text.strip() or not text.isprintable():
        raise ValueError
    return text


def _as_plan(text: str, slots: Sequence[Slot]) -> _Plan:
    registers: list[int] = []

    def field(found: re.Match[str]) -> str:
        slot = slots[int(found["number"])]
        if slot.register is None:
            return f"{BREAK}{slot.column} {slot.form}{BREAK}"
        registers.append(slot.register)
        return "%s"

    text = PLACEHOLDER.sub(field, text.replace("%", "%%"))
    if len(registers) > 1:
        return _Plan((), text, itemgetter(*registers))
    if registers:
        [only] = registers
        return _Plan((), text, lambda values: (values[only],))
    return _Plan((), text, lambda _: ())


def _as_branch(events: Sequence[Step | Guard], plan: _Plan) -> _Fork | _Plan:
    """A fork for each guard, with the steps that come before it; and last, the plan."""
    stages: list[tuple[list[Step], Guard]] = []
    steps: list[Step] = []
    for event in events:
        if isinstance(event, Guard):
            stages.append((steps, event))
            steps = []
        else:
            steps.append(event)
    node: _Fork | _Plan = plan if plan.text is None else _Plan(steps, plan.text, plan.values)
    for steps, guard in reversed(stages):
        node = _Fork(steps, guard.test, guard.register, {guard.answer: node})
    return node
