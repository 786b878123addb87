"""Paths into a request's JSON, such as `messages[role=user].content[*].text`."""

import re
from collections.abc import Container, Iterator

from msgspec import Struct

from ...core import limits
from ...core.budget import may_pause
from ...core.errors import bad_config
from ...core.jsontext import Json, parse_or

_STEP = re.compile(
    r"""
    (?: ^ | \. ) (?P<key> (?! [\d$]+ (?: [.\[] | $ ) ) [^.\[\]\s=|*]+ )
    | \[ (?: \* | (?P<index> -?\d{1,9} ) | (?P<field> [^.\[\]\s=]+ ) = (?P<values> [^\[\]'"]+ ) ) \]
    """,
    re.VERBOSE,
)
_CAPITAL = re.compile("[A-Z]")


class Key(Struct, frozen=True):
    """One key of an object. A null counts as absent."""

    name: str
    other_name: str | None = None
    """Its spelling in snake_case, where that is taken too."""

    def as_written_in(self, holder: Container[str]) -> str:
        return self.name if self.name in holder or not self.other_name else self.other_name


class Each(Struct, frozen=True):
    """Every item of a list. An object stands for a list of itself."""


class Item(Struct, frozen=True):
    """One item of a list. The last is -1."""

    index: int


class Having(Struct, frozen=True):
    """Only the objects in which a key has one of some values."""

    key: Key
    allowed: tuple[Json, ...]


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
    def key(name: str) -> Key:
        snake = snake_case(name)
        return Key(name, snake if snake_case_too and snake != name else None)

    steps: list[Step] = []
    at = 0
    while at < len(text):
        if not (found := _STEP.match(text, at)):
            example = "write one like messages[0].content or tools[type=function].name"
            raise bad_config(f"{text!r:.80} is not a path; {example}")
        at = found.end()
        if found["key"]:
            steps.append(key(found["key"]))
        elif found["index"]:
            steps.append(Item(int(found["index"])))
        elif found["field"]:
            allowed = tuple(map(_value, found["values"].split("|")))
            steps += Each(), Having(key(found["field"]), allowed)
        else:
            steps.append(Each())
    if len(steps) > limits.CHECK_PATH_STEPS:
        raise bad_config(f"{text!r:.80} has more than {limits.CHECK_PATH_STEPS} steps")
    return tuple(steps)


def _value(word: str) -> Json:
    """A number or a boolean, or else text."""
    value = parse_or(word, None)
    return value if isinstance(value, int | float) else word


def places_at(path: Path, start: Place) -> Iterator[Place]:
    if not path:
        yield start
        return
    for place in _places_after(path[0], start):
        yield from places_at(path[1:], place)


def _places_after(step: Step, place: Place) -> Iterator[Place]:
    value = place.value
    if isinstance(value, list):
        if isinstance(step, Each):
            for at, item in enumerate(value):
                may_pause("the checks of its request")
                yield place.inner(item, at)
        elif isinstance(step, Item) and -len(value) <= step.index < len(value):
            yield place.inner(value[step.index], step.index % len(value))
    elif isinstance(value, dict):
        if isinstance(step, Key):
            if (inner := value.get(name := step.as_written_in(value))) is not None:
                yield place.inner(inner, name)
        elif isinstance(step, Having):
            if value.get(step.key.as_written_in(value)) in step.allowed:
                yield place
        elif isinstance(step, Each):
            yield place


def places_missing(path: Path, start: Place) -> Iterator[Place]:
    """Where an object lacks the path's last key."""
    key = path[-1]
    assert isinstance(key, Key)
    for holder in places_at(path[:-1], start):
        if isinstance(holder.value, dict) and not any(_places_after(key, holder)):
            yield holder.inner(None, key.name)
