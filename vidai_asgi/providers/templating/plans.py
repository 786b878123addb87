"""The fast path: a template's output as fixed bytes, with slots for what it only prints.

The first render is traced. That gives a list of steps, most of which work out a printed value.
The others are guards. Each stands for a question that the template asked (is this true, how long
is that list?), and fails unless the answer is the same again. When one fails, that render is
traced too, and its plan branches off at that guard. No plan holds anything from a request.
"""

from collections import ChainMap
from collections.abc import Callable, Mapping
from operator import call
from typing import Any

from jinja2 import nodes
from msgspec import Struct

from ...core import limits
from ...core.jsontext import on_one_line
from .environment import Environment
from .expressions import Inputs
from .printing import Layout, Printing, printing_of
from .slots import Unplannable
from .symbols import FIRST_STEP, Trace
from .tracing import Tracer


class _Plan(Struct, frozen=True):
    functions: tuple[Callable[[Any], Any], ...]
    sources: tuple[int | slice, ...]
    """Each step applies its function to that register, and its result is the next register."""
    branches: "dict[int, dict[Any, _Plan]]"
    """For the register of each guard: the plans for the other answers that it has had."""
    printing: Printing | None
    """None if a reply of this shape has to be rendered plainly."""


class Planner:
    """The plans for one use of one template."""

    def __init__(
        self, tree: nodes.Template, environment: Environment, inputs: Inputs, layout: Layout | None
    ) -> None:
        self._tree = tree
        self._environment = environment
        self._inputs = inputs
        self._layout = layout
        self._first: _Plan | None = None
        self._steps = 0

    def fill(self, variables: Mapping[str, Any], position: object = None) -> bytes | None:
        """The template's output; or None, and then a plain render gives it, or says what fails."""
        plan = self._first or self._start(variables, position)
        registers = [variables, position]
        while plan is not None:
            try:
                # Each result is appended before the next step reads its source. No bytecode runs.
                registers += map(call, plan.functions, map(registers.__getitem__, plan.sources))
            except Exception:
                plan = self._branch(plan, registers)
                continue
            if (printing := plan.printing) is None:
                break
            data = printing.format % printing.values(registers)
            return data if data.isascii() else on_one_line(data)
        return None

    def _start(self, variables: Mapping[str, Any], position: object) -> _Plan | None:
        self._steps = 0
        self._first = plan = self._trace(variables, position, FIRST_STEP)
        return plan

    def _branch(self, plan: _Plan, registers: list[Any]) -> _Plan | None:
        """The plan to go on with after a step has failed, if that step was a guard."""
        others = plan.branches.get(len(registers))
        if others is None:
            return None
        if (known := others.get(answer := registers[-1])) is not None:
            return known
        variables, position = registers[:FIRST_STEP]
        if branch := self._trace(variables, position, len(registers)):
            others[answer] = branch
        if self._steps > limits.PLAN_STEPS:  # start again, so that rare shapes cannot fill it
            self._first = None
        return branch

    def _trace(self, variables: Mapping[str, Any], position: object, start: int) -> _Plan | None:
        """A plan for this render, from the step whose result is the register `start`."""
        trace = Trace(variables, position)
        tracer = Tracer(self._environment, self._inputs, trace)
        try:
            text = tracer.text(self._tree.body, ChainMap())
            printing = printing_of(text, tracer.slots, trace, self._layout)
        except Unplannable:
            printing = None
            trace.end_at_last_guard()
        except Exception:  # something is wrong with this one request, so nothing is learnt from it
            return None
        steps = trace.steps[start - FIRST_STEP :]
        self._steps += len(steps) + 1
        # A branch starts with the guard that led to it, which cannot fail there.
        guards = [guard for guard in trace.guards if guard > start]
        functions, sources = zip(*steps, strict=True) if steps else ((), ())
        return _Plan(functions, sources, {guard: {} for guard in guards}, printing)
