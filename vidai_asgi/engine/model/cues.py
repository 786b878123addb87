"""Patterns that are compiled when first used. There are hundreds, and a request needs a few."""

import re
from typing import Any, cast

DIGITS = "0 1 2 3 4 5 6 7 8 9"
_TOKEN = re.compile(r"[a-z]+|[^\s.,'\"-]")


class _Uncompiled:
    def __init__(self, source: str) -> None:
        self.pattern = source

    def __getattr__(self, method: str) -> Any:
        bound = getattr(re.compile(self.pattern), method)
        setattr(self, method, bound)
        return bound


def pattern(source: str) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Uncompiled(source))


def either(choices: str) -> str:
    """The source of a pattern for any of some words or phrases, which are separated by commas."""
    listed = [" ".join(choice.split()) for choice in choices.split(",")]
    english = "|".join(choice for choice in listed if choice[0].isascii())
    chinese = [choice for choice in listed if not choice[0].isascii()]
    return f"(?:{'|'.join([f'(?<![A-Za-z])(?i:{english})(?![A-Za-z])', *chinese])})"


def any_word(choices: str) -> re.Pattern[str]:
    return pattern(either(choices))


def tokens(text: str) -> set[str]:
    """Its English words in lower case, and each digit, sign and other character by itself."""
    return set(_TOKEN.findall(text.lower()))


class Cue:
    """A pattern for a kind of order. It is tried only on sentences with one of its `triggers`.

    Those are `tokens`, and looking them up is many times quicker than a search.
    """

    def __init__(self, triggers: str, source: str) -> None:
        self.triggers = frozenset(triggers.split())
        self.pattern = pattern(source)


def word_cue(choices: str) -> Cue:
    """Any of some plain words or phrases. The last word of each is its trigger."""
    lasts = [choice.split()[-1] for choice in choices.lower().split(",")]
    return Cue(" ".join(last if last.isascii() else last[-1] for last in lasts), either(choices))
