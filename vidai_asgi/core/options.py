"""Checks options against their annotations, which thereby also serve as the JSON Schema."""

import inspect
import operator
import re
import types
from collections.abc import Callable, Mapping
from functools import cache, reduce, wraps
from typing import Annotated, Any, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from .errors import bad_config, unknown

P = ParamSpec("P")
T = TypeVar("T")

SAFE_INTEGER = 2**53 - 1

Name = Annotated[str, Meta(min_length=1, max_length=256)]
Count = Annotated[int, Meta(ge=0, le=SAFE_INTEGER)]
Positive = Annotated[int, Meta(ge=1, le=SAFE_INTEGER)]
Milliseconds = Annotated[float, Meta(ge=0, le=60_000)]
ChunkSize = Annotated[int, Meta(ge=1, le=1_000_000)]
ErrorStatus = Annotated[int, Meta(ge=400, le=599)]
Chance = Annotated[float, Meta(ge=0, le=100)]


@cache
def split_annotation(annotation: Any) -> tuple[Any, tuple[type, ...]]:
    """The part of a type that data can have, and the classes that only Python can supply."""
    is_union = get_origin(annotation) in (Union, types.UnionType)
    members = get_args(annotation) if is_union else (annotation,)
    code = [m for m in members if get_origin(m) in (Callable, re.Pattern)]
    data = [m for m in members if m not in code]
    return reduce(operator.or_, data or [None]), tuple(map(get_origin, code))


def check(key: str, value: Any, annotation: Any) -> Any:
    """`value` as the annotated type, or a configuration error that names `key`."""
    data, code = split_annotation(annotation)
    if isinstance(value, code):
        return value
    try:
        return msgspec.convert(value, data)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        problem = problem[0].lower() + problem[1:].replace(" | null", "")
        if data in (None, types.NoneType):
            problem = "expected a function, which only Python can give"
        elif problem == "expected `str | array`, got `bool`":
            problem += "; give a name, or a list of names"
        elif re.match(r"expected `(bool \| )?str.*got `(int|float|bool)`", problem):
            problem += "; put the value in quotes"
        elif "base64" in problem:
            problem += "; this is for a file's bytes, and words go in another option"
        elif "enum value" in problem and (choices := _choices(_type_at(place, data))):
            problem = f"got {problem.partition('value ')[2]:.80}; use one of: {', '.join(choices)}"
        elif choices := _choices(data):
            choices[:0] = ["true", "false"] if bool in get_args(data) else []
            problem = f"got {value!r:.80}; use one of: {', '.join(choices)}"
        elif "object" in problem and not place and (keys := _keys_of(data)):
            problem += f"; its keys are {', '.join(keys)}"
        elif ", got" not in problem and not place:
            problem += f", got {value!r:.80}"
        raise bad_config(f"`{key}{place.rstrip('`')}`: {problem}") from None


def _type_at(place: str, annotation: Any) -> Any:
    """That of a struct's own field, from where msgspec says that an error is."""
    return hints(annotation).get(place.strip(".`")) if _is_a_struct(annotation) else None


def _keys_of(annotation: Any) -> tuple[str, ...]:
    """Those of a struct, even one that is only among a union's members."""
    is_union = get_origin(annotation) in (Union, types.UnionType)
    structs = filter(_is_a_struct, get_args(annotation) if is_union else [annotation])
    return next((struct.__struct_fields__ for struct in structs), ())


def _is_a_struct(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)


def _choices(annotation: Any) -> list[str]:
    """The strings of a Literal, even an optional one."""
    if get_origin(annotation) is Annotated:
        return []
    args = get_args(annotation)
    return [c for arg in args for c in ([arg] if isinstance(arg, str) else _choices(arg))]


@cache
def hints(owner: Any) -> dict[str, Any]:
    found = get_type_hints(owner, include_extras=True)
    found.pop("return", None)
    return found


def check_fields(struct: msgspec.Struct, skip: tuple[str, ...] = ()) -> None:
    """Validate, and detach from the caller's containers, each field of a frozen struct."""
    for key, annotation in hints(type(struct)).items():
        if key not in skip and (value := getattr(struct, key)) is not _defaults(type(struct))[key]:
            msgspec.structs.force_setattr(struct, key, check(key, value, annotation))


@cache
def _defaults(struct: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.default for field in msgspec.structs.fields(struct)}


def check_keys(given: Mapping[Any, Any], known: Any, what: str = "key") -> None:
    for key in given:
        if key not in known:
            raise bad_config(unknown(what, key, known))


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function refuse unknown, missing and out-of-range options with MOCK_CONFIG."""
    signature = inspect.signature(function)

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        check_keys(kwargs, signature.parameters, "option")
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise bad_config(str(error)) from None
        call: Callable[..., T] = function
        return call(
            **{key: check(key, value, hints(function)[key]) for key, value in given.items()}
        )

    return wrapper


def compile_regex(key: str, pattern: str) -> re.Pattern[str]:
    if "\b" in pattern:
        problem = (
            "in double quotes, \\b is a backspace; use single quotes in YAML, or \\\\b in JSON"
        )
        raise bad_config(f"`{key}`: {problem}")
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise bad_config(f"`{key}`: {pattern!r:.80} is not a regular expression: {error}") from None
