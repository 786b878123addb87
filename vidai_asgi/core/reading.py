"""Helpers that every request reader shares."""

import re
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from . import limits
from .errors import bad_request, missing_field
from .jsontext import Json, parse_or
from .options import SAFE_INTEGER

T = TypeVar("T")

Model = Annotated[str, Meta(min_length=1, max_length=limits.PATH_CHARS)]
TokenLimit = Annotated[int, Meta(ge=1, le=SAFE_INTEGER)]
Choices = Annotated[int, Meta(ge=1, le=limits.CHOICES)]
Object = dict[str, Any]
Content = str | list[Object] | None

_TEXT_BLOCKS = ("text", "input_text", "output_text")
_MISSING = re.compile(r"Object missing required field `(.*)`")


def shaped(value: Json, shape: type[T], at: str = "", *, strict: bool = True) -> T:
    """`value` as `shape`, or the error that a provider gives for a missing or mistyped field."""
    try:
        return msgspec.convert(value, shape, strict=strict)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        param = (at + place.rstrip("`")).lstrip(".")
        if missing := _MISSING.fullmatch(problem):
            raise missing_field(f"{param}.{missing[1]}".lstrip(".")) from None
        subject = f"'{param}'" if param else "the request body"
        raise bad_request(f"Invalid value for {subject}: {problem:.200}.", param or None) from None


def read_content(content: Content) -> tuple[str, int]:
    """The text of a message's content, and the number of its blocks that are not text."""
    if not isinstance(content, list):
        return content or "", 0
    texts = [block.get("text") for block in content if block.get("type") in _TEXT_BLOCKS]
    if not all(isinstance(text, str) for text in texts):
        raise bad_request("A text content block needs a string in 'text'.", "text")
    return "\n".join(map(str, texts)), len(content) - len(texts)


def read_arguments(arguments: Json) -> Json:
    """A replayed call's arguments as data, where the client sent valid JSON text."""
    if isinstance(arguments, str) and isinstance(value := parse_or(arguments, None), dict):
        return value
    return {} if arguments is None else arguments


def read_stop(stop: str | list[str] | None) -> tuple[str, ...]:
    return tuple(filter(None, [stop] if isinstance(stop, str) else stop)) if stop else ()
