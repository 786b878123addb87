"""The slots of a plan, and the placeholders that stand for them while it is being made."""

import os
import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

Form = Literal["json", "string", "number", "bare"]
"""What a slot prints: one line of JSON, the inside of a JSON string, an integer, or anything."""

# Both are random, so that nothing in a template or a request can pass for one.
MARK = f"@{os.urandom(8).hex()}"
BREAK = f"~{os.urandom(8).hex()}"
"""In a filled plan, it stands between frames, and on both sides of a column's name."""

PLACEHOLDER = re.compile(rf"{MARK}(?P<form>[a-z]+)(?P<number>[0-9]+)@")


class Unplannable(Exception):
    """The template does something that a plan cannot repeat, so it must be rendered plainly."""


class Slot(Struct, frozen=True):
    form: Form
    register: int | None = None
    """Where its value is, once the plan's steps have run."""
    varying: str | None = None
    """The name of a ticker; or with no register, of a column, which is filled in for each delta."""
    unencoded: bool = False
    """Its value is data, to be printed as JSON."""


def placeholder(form: Form, number: int) -> str:
    return f"{MARK}{form}{number}@"


class Ticker(Struct, frozen=True):
    """A variable that prints as the next of its values, each time that it is printed."""

    values: Iterator[bytes]
    form: Form

    def __str__(self) -> str:
        return next(self.values).decode()
