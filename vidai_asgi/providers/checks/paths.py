"""Paths into a request's JSON, such as `messages[role=user].content[*].text`.

A step works on a list of values at once, so that a long conversation costs few Python calls.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from ...core.budget import may_pause
from ...core.errors import bad_config
from ...core.jsontext import Json

_STEP = re.compile(
    r"""
    (?: ^ | \. ) (?P<key> [^.\[\]\s=|*]+ )
    | \[ (?: \* | (?P<index> -?\d{1,9} ) | (?P<field> [^.\[\]\s=]+ ) = (?P<values> [^\[\]]+ ) ) \]
    """,
    re.VERBOSE,
)
_CAPITAL = re.compile("[A-Z]")
_BOOLEANS = {"true": True, "false": False}


class Key(Struct, frozen=True):
    """One key of an object. A null counts as absent."""

    spellings: tuple[str, ...]

    def select(self, values: list[Json]) -> list[Json]:
        return [
            inner
            for key in self.spellings
            for value in values
            if type(value) is dict and (inner := value.get(key)) is not None
        ]


class Each(Struct, frozen=True):
    """Every item of a list. An object stands for a list of itself."""

    def select(self, values: list[Json]) -> list[Json]:
        items: list[Json] = []
        for value in values:
            if type(value) is list:
                items += value
            elif type(value) is dict:
                items.append(value)
        return items


class Item(Struct, frozen=True):
    """One item of a list. The last is -1."""

    index: int

    def select(self, values: list[Json]) -> list[Json]:
        at = self.index
        return [v[at] for v in values if type(v) is list and -len(v) <= at < len(v)]


class Having(Struct, frozen=True):
    """Only the objects in which a key has one of some values."""

    spellings: tuple[str, ...]
    allowed: tuple[Json, ...]

    def select(self, values: list[Json]) -> list[Json]:
        allowed = self.allowed
        return [
            value
            for key in self.spellings
            for value in values
            if type(value) is dict and value.get(key) in allowed
        ]


Step = Key | Each | Item | Having
Path = tuple[Step, ...]


class Place(Struct, frozen=True):
    """A value, with the keys and indexes that lead to it."""

    value: Json
    trail: tuple[str | int, ...] = ()
    name: str = ""
    """The `name` of the nearest object on the way that has one, such as a tool."""

    def inner(self, value: Json, step: str | int) -> "Place":
        name = self.value.get("name") if type(self.value) is dict else None
        return Place(value, (*self.trail, step), name if type(name) is str else self.name)


def snake_case(text: str) -> str:
    return _CAPITAL.sub(lambda capital: f"_{capital[0].lower()}", text)


def parse_path(text: str, snake_case_too: bool = False) -> Path:
    def spellings(key: str) -> tuple[str, ...]:
        snake = snake_case(key)
        return (key, snake) if snake_case_too and snake != key else (key,)

    steps: list[Step] = []
    at = 0
    while at < len(text):
        if not (found := _STEP.match(text, at)):
            example = "write one like messages[*].content or tools[type=function].name"
            raise bad_config(f"{text!r:.80} is not a path; {example}")
        at = found.end()
        if found["key"]:
            steps.append(Key(spellings(found["key"])))
        elif found["index"]:
            steps.append(Item(int(found["index"])))
        elif found["field"]:
            allowed = tuple(_BOOLEANS.get(word, word) for word in found["values"].split("|"))
            steps += Each(), Having(spellings(found["field"]), allowed)
        else:
            steps.append(Each())
    return tuple(steps)


def values_at(path: Path, body: Json) -> list[Json]:
    values = [body]
    for step in path:
        if not (values := step.select(values)):
            break
    return values


def places_at(path: Path, start: Place) -> Iterator[Place]:
    """The same values as `values_at` gives, and where each one is. It is much slower."""
    if not path:
        yield start
        return
    may_pause("the checks of its request")
    step, rest, value = path[0], path[1:], start.value
    for number, inner in enumerate(step.select([value])):
        if isinstance(step, Key):
            key = next(key for key in step.spellings if value.get(key) is inner)
            yield from places_at(rest, start.inner(inner, key))
        elif isinstance(step, Item):
            yield from places_at(rest, start.inner(inner, step.index % len(value)))
        else:
            yield from places_at(rest, start.inner(inner, number) if type(value) is list else start)


def places_missing(path: Path, start: Place) -> Iterator[Place]:
    """Where an object lacks the path's last key."""
    key = path[-1]
    assert isinstance(key, Key)
    for holder in places_at(path[:-1], start):
        if type(holder.value) is dict and not key.select([holder.value]):
            yield holder.inner(None, key.spellings[0])
