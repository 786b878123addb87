"""The ways in which a check can say that one value is wrong."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from ...core import limits
from ...core.jsontext import Json
from ...core.options import compile_regex
from ..specs.fields import CheckSpec
from .findings import Facts
from .functions import OF_A_VALUE

Flaw = Callable[[Json], object]
"""Gives facts, or anything else that is true, for a value that is wrong.

It passes over the types that it is not about.
"""

_NUMBERS = (int, float)
_SIZED = (str, list, dict)
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "number": _NUMBERS,
    "boolean": (bool,),
    "object": (dict,),
    "array": (list,),
}


def flaws_of(spec: CheckSpec) -> Iterator[Flaw]:
    if (most := spec.above) is not None:
        yield lambda value: type(value) in _NUMBERS and value > most and {"limit": most}
    if (least := spec.below) is not None:
        yield lambda value: type(value) in _NUMBERS and value < least and {"limit": least}
    if (longest := spec.longer_than) is not None:
        yield lambda value: type(value) in _SIZED and len(value) > longest and {"limit": longest}
    if (shortest := spec.shorter_than) is not None:
        yield lambda value: type(value) in _SIZED and len(value) < shortest and {"limit": shortest}
    if refused := spec.one_of:
        yield refused.__contains__
    if allowed := spec.other_than:
        yield lambda value: value not in allowed
    if spec.matches is not None:
        yield _matching(compile_regex("matches", spec.matches))
    if spec.not_a:
        types = _TYPES[spec.not_a]
        yield lambda value: type(value) not in types
    if spec.keys:
        yield partial(_unknown_key, frozenset(spec.keys))
    if function := OF_A_VALUE.get(spec.function or ""):
        yield partial(function, spec.argument)


def _matching(pattern: re.Pattern[str]) -> Flaw:
    search, most = pattern.search, limits.CHECKED_CHARS
    return lambda value: type(value) is str and search(value, 0, most)


def _unknown_key(known: frozenset[str], value: Json) -> Facts | None:
    for key, inner in value.items() if type(value) is dict else ():
        if key not in known and inner is not None:
            return {"trail": [key], "value": inner}
    return None
