"""Candidate strings and numbers for a set of schemas that must all hold. The caller checks them."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from ....core.budget import spend
from .clues import Clues
from .figures import usual_range
from .patterns import Patterns
from .schema import Node, Number, exact

_STEPS_PER_NUMBER = 25


def largest(values: Iterable[int | None]) -> int:
    return max(filter(None, values), default=0)


def smallest(values: Iterable[int | None]) -> int | None:
    return min((value for value in values if value is not None), default=None)


def strings(nodes: list[Node], name: str, clues: Clues, nth: int, known: Patterns) -> Iterator[str]:
    """`nth` above 0 asks for a value unlike those before it."""
    shortest = largest(node.min_length for node in nodes)
    longest = smallest(node.max_length for node in nodes)
    formatted = [text for node in nodes for text in clues.formatted(node.format, nth)]
    yield from formatted
    for text in formatted[-1:]:  # lengthen the name in an address
        yield text.replace("ex.", f"ex{'a' * (shortest - len(text))}.")
    for text in () if formatted else clues.strings(name, nth):
        if len(text) < shortest:
            text = f"{text} " * (shortest // (len(text) + 1) + 1)
            text = text[: shortest - 1] + "x"
        if nth and longest is not None and len(text) > longest:  # its difference may be cut off
            text = text[: max(0, longest - len(_letters(nth)))] + _letters(nth)
        yield text[:longest]
    patterns = [node.pattern for node in nodes if node.pattern is not None]
    if len(patterns) > 1:  # an example of each, end to end, often meets them all
        patterns.sort(key=lambda p: p.endswith("$") - p.startswith("^"))
        for pieces in zip(
            *(known.examples(p, clues.random, 0, longest) for p in patterns), strict=False
        ):
            yield "".join(pieces[:-1]).ljust(shortest - len(pieces[-1]), "x") + pieces[-1]
    for pattern in patterns:
        yield from known.examples(pattern, clues.random, shortest, longest)


def _letters(number: int) -> str:
    return (_letters(number // 26) if number >= 26 else "") + chr(ord("a") + number % 26)


def numbers(nodes: list[Node], name: str, clues: Clues, nth: int, whole: bool) -> Iterator[Number]:
    spend("the numbers in its schema", _STEPS_PER_NUMBER)
    least = next((node.minimum for node in nodes if node.minimum is not None), None)
    most = next((node.maximum for node in nodes if node.maximum is not None), None)
    yield from clues.figures.candidates(name, nth, least, most)
    lows = [exact(n) for s in nodes for n in (s.minimum, s.exclusive_minimum) if n is not None]
    highs = [exact(n) for s in nodes for n in (s.maximum, s.exclusive_maximum) if n is not None]
    low, high = _range(max(lows, default=None), min(highs, default=None), usual_range(name))
    steps = [exact(node.multiple_of) for node in nodes if node.multiple_of]
    if whole:
        steps.append(Fraction(1))
    if steps:
        tops, bottoms = zip(*((step.numerator, step.denominator) for step in steps), strict=True)
        step = Fraction(math.lcm(*tops), math.gcd(*bottoms))
    else:
        step = min(Fraction(1, 10), (high - low) / 100) if high > low else abs(low) or Fraction(1)
    first, last = math.ceil(low / step), math.floor(high / step)
    multiples = [clues.random.randint(first, max(first, last)) for _ in range(1 if nth else 8)]
    multiples += [first, first + 1, last, last - 1, first - 1, last + 1]
    if nth:  # walk the allowed values in order, beyond the usual range if need be
        start = math.ceil(max(lows) / step) if lows and highs else last if highs else first
        way = 1 if lows or not highs else -1
        multiples[:0] = start + way * (nth - 1), start + way * nth
    values = [_plain(multiple * step) for multiple in multiples]
    # Validators divide in floating point, so values that also divide cleanly there go first.
    yield from sorted(values, key=lambda value: not _divides_cleanly(value, nodes))


def _range(
    low: Fraction | None, high: Fraction | None, usual: tuple[float, float]
) -> tuple[Fraction, Fraction]:
    """Where the field's usual range meets the schema's; failing that, the schema's."""
    start, end = map(exact, usual)
    inside = (start if low is None else max(low, start), end if high is None else min(high, end))
    if inside[0] < inside[1]:
        return inside
    if low is None:
        return inside[1] - 100, inside[1]
    return low, low + 100 if high is None else high


def _plain(value: Fraction) -> Number:
    return int(value) if value.denominator == 1 or abs(value) > 2**53 else float(value)


def _divides_cleanly(value: Number, nodes: list[Node]) -> bool:
    steps = [node.multiple_of for node in nodes if isinstance(node.multiple_of, float)]
    return abs(value) > 2**53 or all((value / step).is_integer() for step in steps)
