"""Counts and ranges, in digits or in words."""

import re

from msgspec import Struct

from ..cues import DIGITS, pattern

_ENGLISH = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate(_ENGLISH)} | {"single": 1, "dozen": 12, "两": 2}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS, 2)}
_VALUES |= {sign: n for n, sign in enumerate("零一二三四五六七八九")}
_TIMES = {"hundred": 100, "thousand": 1000, "十": 10, "百": 100, "千": 1000}

_WORD = "|".join(word for word in [*_VALUES, *_TIMES] if word.isascii())
COUNT_IN_WORDS = rf"\b(?:{_WORD})\b(?:[ -](?:{_WORD})\b){{0,2}}"
COUNT = (
    rf"(?:(?<![\d.,])(?:\d{{1,3}}(?:,\d{{3}}){{1,2}}|\d{{1,9}})(?![\d]|[.,]\d)"
    rf"|{COUNT_IN_WORDS}|[一两二三四五六七八九十百千]{{1,5}})"
)
"""A pattern for what `count` reads."""
COUNT_TOKENS = " ".join([DIGITS, *_VALUES, *_TIMES])

_END = r"(-?\d{1,9}(?:\.\d{1,6})?|\b(?:zero|one|five|ten)\b)"
_NOTE = r"(?: \([^()\n]{1,40}\))?"
RANGE = pattern(
    rf"(?i)(?<![\w.-]){_END}{_NOTE} ?(?:-|–|~|\.\.|to|through) ?{_END}(?![\w-]|\.\d)"
    rf"|between {_END}{_NOTE} and {_END}|{_END} ?[到至~-] ?{_END}(?=[分之的范])|{_END}[到至]{_END}"
    rf"|(?:out of |满分)(\d{{1,4}})|(\d{{1,3}})[- ]point scale"
)


class Range(Struct, frozen=True):
    low: float
    high: float
    is_whole: bool

    def at(self, share: float) -> int | float:
        value = self.low + share * (self.high - self.low)
        return round(value) if self.is_whole else min(max(round(value, 2), self.low), self.high)


def count(text: str) -> int:
    if text[0].isdigit():
        return int(text.replace(",", ""))
    total = pending = 0
    for word in re.findall(r"[a-z]+|[^a-z -]", text.lower()):
        if word in _TIMES:
            total, pending = total + (pending or 1) * _TIMES[word], 0
        else:
            pending += _VALUES.get(word, 0)
    return total + pending


def range_in(text: str) -> Range | None:
    if not (found := RANGE.search(text)):
        return None
    ends = [end for end in found.groups() if end]
    numbers = [count(end) if end.isalpha() else float(end) for end in ends]
    low, high = numbers if len(numbers) == 2 else (1, numbers[0])
    if low >= high:
        return None
    is_decimal = "." in "".join(ends) or re.search(r"(?i)\b(?:float|decimal)", text)
    is_whole = re.search(r"(?i)\b(?:int|integer|whole)\b|整数", text) and "." not in "".join(ends)
    return Range(low, high, bool(is_whole or (high > 1 and not is_decimal)))
