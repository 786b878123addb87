"""The plain lists that requests add to, and that a scrape reads."""

from bisect import bisect_left
from typing import Any

BOUNDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
TOKEN_KINDS = ("input", "output", "cached")

Tallies = dict[tuple[Any, ...], list[float]]
"""By kind and labels: a count for each bucket, and last a sum.

A counter or a gauge has only the sum. A tally of tokens starts with a count for each kind of them.
"""


def zeroes() -> list[float]:
    return [0] * (len(BOUNDS) + 2)


def observe(tally: list[float], seconds: float) -> None:
    tally[bisect_left(BOUNDS, seconds)] += 1
    tally[-1] += seconds
