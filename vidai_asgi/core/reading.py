"""Helpers that every request reader shares."""

import re
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from . import limits
from .digging import text_at
from .errors import ProviderError, bad_request, missing_field
from .jsontext import Json, parse_or
from .options import SAFE_INTEGER
from .parts import Attachment, Part, Text
from .request import Message

T = TypeVar("T")

Model = Annotated[str, Meta(min_length=1, max_length=limits.PATH_CHARS)]
TokenLimit = Annotated[int, Meta(ge=1, le=SAFE_INTEGER)]
Choices = Annotated[int, Meta(ge=1, le=limits.CHOICES)]
Object = dict[str, Any]
Content = str | list[Object] | None

GOOGLE_FILE = re.compile(r"(?:\A|/v1(?:alpha|beta)?/)files/(?P<id>[a-z0-9-]{1,40})\Z")

_TEXT_BLOCKS = ("text", "input_text", "output_text")
_MISSING = re.compile(r"Object missing required field `(.*)`")


def shaped(value: Json, shape: type[T], at: str = "", *, strict: bool = True) -> T:
    """`value` as `shape`, or the error that a provider gives for a missing or mistyped field."""
    try:
        return msgspec.convert(value, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise refusal_for(error, at) from None


def refusal_for(error: msgspec.ValidationError, at: str = "") -> ProviderError:
    problem, _, place = str(error).replace("`key` in ", "").partition(" - at `$")
    param = (at + place.rstrip("`")).lstrip(".")
    if missing := _MISSING.fullmatch(problem):
        return missing_field(f"{param}.{missing[1]}".lstrip("."))
    subject = f"'{param}'" if param else "the request body"
    return bad_request(f"Invalid value for {subject}: {problem:.200}.", param or None)


def read_content(content: Content) -> list[Part]:
    """The parts of a message's content, which is text or a list of blocks."""
    if isinstance(content, list):
        return list(map(read_block, content))
    return [Text(content)] if content else []


def read_block(block: Object) -> Part:
    if block.get("type") not in _TEXT_BLOCKS:
        return attachment(block)
    if not isinstance(text := block.get("text"), str):
        raise bad_request("A text content block needs a string in 'text'.", "text")
    return Text(text)


def attachment(block: Json) -> Attachment:
    """Google names an uploaded file by its URI, and the others by its id."""
    if uploaded := GOOGLE_FILE.search(text_at(block, "uri")[-limits.PATH_CHARS :]):
        return Attachment(file_id=uploaded["id"])
    named = (text_at(block, path) for path in ("file_id", "file.file_id", "source.file_id"))
    return Attachment(file_id=next(filter(None, named), "")[: limits.SCOPE_CHARS])


def system_message(parts: list[Part]) -> Message:
    """A system prompt that stands apart from the messages. Only its text counts."""
    return Message.of("system", [part for part in parts if isinstance(part, Text)])


def read_arguments(arguments: Json) -> Json:
    """A replayed call's arguments as data, where the client sent valid JSON text."""
    if isinstance(arguments, str) and isinstance(value := parse_or(arguments, None), dict):
        return value
    return {} if arguments is None else arguments


def read_stop(stop: str | list[str] | None) -> tuple[str, ...]:
    return tuple(filter(None, [stop] if isinstance(stop, str) else stop)) if stop else ()


def read_seed(seed: Json) -> int | None:
    return seed % 2**64 if isinstance(seed, int) else None
