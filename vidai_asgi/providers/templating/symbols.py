"""What a template's expressions come to while it is traced, and the record of how they did."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from .slots import Form, Unplannable

Step = tuple[Callable[[Any], Any], int | slice]
"""A function, and the register that it is applied to. Its result goes into the next register."""

VARIABLES, POSITION = 0, 1
"""The registers that a render starts with."""

_EVERY_REGISTER = slice(None)
_MOST_STEPS = 2000


class Symbol(Struct, frozen=True):
    """A value that depends on the request. Whatever is not a Symbol is the same for all."""


class Computed(Symbol, frozen=True):
    register: int
    form: Form = "bare"


class Varying(Symbol, frozen=True):
    """It differs each time that it is printed, or in each delta, so it can only be printed."""

    name: str
    form: Form
    ticker: int | None = None
    """The register that holds it, if it is a Ticker."""


class Captured(Symbol, frozen=True):
    """The output of a `set` block that has placeholders in it. It can only be printed."""

    text: str


class Guard(Struct, frozen=True):
    """A question that the template asked of a register. A plan holds only for the same answer."""

    test: Callable[[Any], Any]
    register: int
    answer: Any


class Trace:
    """The steps and guards of one render, in order, and the values that they gave this time."""

    def __init__(self, variables: object, position: object) -> None:
        self.registers: list[Any] = [variables, position]
        self.events: list[Step | Guard] = []
        self._answers: dict[tuple[object, int], Any] = {}

    def step(self, function: Callable[[Any], Any], source: int | slice) -> Computed:
        if len(self.events) > _MOST_STEPS:
            raise Unplannable
        value = function(self.registers[source])
        if isinstance(value, Iterator):  # to look at it would use it up
            raise Unplannable
        self.events.append((function, source))
        self.registers.append(value)
        return Computed(len(self.registers) - 1)

    def ask(self, test: Callable[[Any], Any], value: Any) -> Any:
        """`test(value)`, which is guarded if it depends on the request."""
        if not isinstance(value, Symbol):
            return test(value)
        key = test, _register(value)
        if key not in self._answers:
            self._answers[key] = test(self.registers[key[1]])
            self.events.append(Guard(*key, self._answers[key]))
        return self._answers[key]

    def apply(self, function: Callable[..., Any], *operands: Any) -> Any:
        """`function(*operands)`: worked out once if they are all fixed, and otherwise a step."""
        if not any(isinstance(operand, Symbol) for operand in operands):
            if isinstance(result := function(*operands), Iterator):
                raise Unplannable
            return result
        first, *rest = operands
        if not rest:
            return self.step(function, _register(first))
        if not any(isinstance(operand, Symbol) for operand in rest):
            return self.step(lambda value: function(value, *rest), _register(first))
        return self.step(_of_registers(function, operands), _EVERY_REGISTER)


def _register(symbol: Symbol) -> int:
    if not isinstance(symbol, Computed):
        raise Unplannable
    return symbol.register


def _of_registers(function: Callable[..., Any], operands: Sequence[Any]) -> Callable[[Any], Any]:
    places = {at: _register(each) for at, each in enumerate(operands) if isinstance(each, Symbol)}

    def call(registers: list[Any]) -> Any:
        arguments = list(operands)
        for at, register in places.items():
            arguments[at] = registers[register]
        return function(*arguments)

    return call
