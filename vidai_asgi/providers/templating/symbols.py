"""What a template's expressions come to while it is traced, and the record of how they did."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from .environment import tojson
from .slots import Form, Unplannable

Step = tuple[Callable[[Any], Any], int | slice]
"""A function, and the register that it is applied to. Its result goes into the next register."""

VARIABLES, POSITION = 0, 1
"""The registers that a render starts with."""
FIRST_STEP = 2

_EVERY_REGISTER = slice(None)
_MOST_STEPS = 2000


class Symbol(Struct, frozen=True):
    """A value that depends on the request. Whatever is not a Symbol is the same for all."""


class Computed(Symbol, frozen=True):
    register: int
    form: Form = "bare"


class AsJson(Symbol, frozen=True):
    """A value that has been through `tojson`. Most are only printed, so that has no step yet."""

    register: int


class Varying(Symbol, frozen=True):
    """It differs each time that it is printed, or in each delta, so it can only be printed."""

    name: str
    form: Form
    ticker: int | None = None
    """The register that holds it, if it is a Ticker."""


class Captured(Symbol, frozen=True):
    """The output of a `set` block that has placeholders in it. It can only be printed."""

    text: str


class Trace:
    """The steps of one render, in order, and the values that they gave this time."""

    def __init__(self, variables: object, position: object) -> None:
        self.registers: list[Any] = [variables, position]
        self.steps: list[Step] = []
        self.guards: list[int] = []
        """The registers of those steps that are guards."""
        self._answers: dict[Step, Any] = {}

    def step(self, function: Callable[[Any], Any], source: int | slice) -> Computed:
        if len(self.steps) > _MOST_STEPS:
            raise Unplannable
        value = function(self.registers[source])
        if isinstance(value, Iterator):  # to look at it would use it up
            raise Unplannable
        self.steps.append((function, source))
        self.registers.append(value)
        return Computed(len(self.registers) - 1)

    def later(self, function: Callable[[Any], Any], source: int) -> int:
        """Add a step that only the plan runs, and give the register of its result."""
        self.steps.append((function, source))
        self.registers.append(None)
        return len(self.registers) - 1

    def ask(self, test: Callable[[Any], Any], value: Any) -> Any:
        """`test(value)`, which is guarded if it depends on the request."""
        if not isinstance(value, Symbol):
            return test(value)
        key = test, self._register(value)
        if key not in self._answers:
            self._answers[key] = self.pinned(self.step(*key))
        return self._answers[key]

    def pinned(self, latest: Computed) -> Any:
        """The last step's result as a fixed value, with a guard that fails for any other."""
        value = self.registers[latest.register]
        self.guards.append(self.later({value: None}.__getitem__, latest.register))
        return value

    def end_at_last_guard(self) -> None:
        """For a render that turns out to be Unplannable, and so needs no more than to know that."""
        kept = self.guards[-1] + 1 - FIRST_STEP if self.guards else 0
        del self.steps[kept:]

    def apply(self, function: Callable[..., Any], *operands: Any) -> Any:
        """`function(*operands)`: worked out once if they are all fixed, and otherwise a step."""
        if not any(isinstance(operand, Symbol) for operand in operands):
            if isinstance(result := function(*operands), Iterator):
                raise Unplannable
            return result
        first, *rest = operands
        if not rest:
            return self.step(function, self._register(first))
        if not any(isinstance(operand, Symbol) for operand in rest):
            return self.step(_with_rest(function, rest), self._register(first))
        symbols = [(at, each) for at, each in enumerate(operands) if isinstance(each, Symbol)]
        places = {at: self._register(symbol) for at, symbol in symbols}
        return self.step(_of_registers(function, operands, places), _EVERY_REGISTER)

    def worked_out(self, value: Any) -> Any:
        """For a value that is given a name. If it cannot be JSON, that shows now."""
        return Computed(self._register(value), "json") if isinstance(value, AsJson) else value

    def _register(self, symbol: Symbol) -> int:
        if isinstance(symbol, AsJson):
            return self.step(tojson, symbol.register).register
        if not isinstance(symbol, Computed):
            raise Unplannable
        return symbol.register


def _with_rest(function: Callable[..., Any], rest: Sequence[Any]) -> Callable[[Any], Any]:
    if function in (operator.eq, operator.ne):  # the usual question, which this asks in C
        return partial(function, *rest)
    return lambda value: function(value, *rest)


def _of_registers(
    function: Callable[..., Any], operands: Sequence[Any], places: dict[int, int]
) -> Callable[[Any], Any]:
    """`places` has the register of each operand that is not fixed."""

    def call(registers: list[Any]) -> Any:
        arguments = list(operands)
        for at, register in places.items():
            arguments[at] = registers[register]
        return function(*arguments)

    return call
