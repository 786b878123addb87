"""What a request for a new file or batch says, whichever provider's words it used."""

import codecs
import io
from collections.abc import Iterator
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from ....core import limits
from ....core.budget import spend
from ....core.errors import bad_request
from ....core.jsontext import Json
from ....core.reading import refusal_for

T = TypeVar("T")

FileName = Annotated[str, Meta(max_length=limits.FILE_NAME_CHARS)]
MediaType = Annotated[str, Meta(max_length=255)]
Label = Annotated[str, Meta(max_length=512)]
Id = Annotated[str, Meta(min_length=1, max_length=limits.SCOPE_CHARS)]

NULL = Raw(b"null")


class FormFile(Struct):
    filename: FileName
    content_type: MediaType | None = None


class NewFile(Struct, frozen=True):
    name: str
    media_type: str
    purpose: str = ""
    seconds: float | None = None
    """How long it is to be kept."""
    id: str = ""
    """Where the client may choose one."""
    size: int | None = None
    """Where the client says so ahead of the content."""


class Line(Struct, frozen=True, array_like=True, gc=False):
    """One request of a batch. It is not decoded until it is run."""

    custom_id: str
    body: Raw
    metadata: Raw = NULL


class BadLine(Struct, frozen=True):
    code: str
    message: str
    line: int | None = None
    """From 1. None is for the batch as a whole."""
    param: str | None = None


class Lines(Struct):
    lines: list[Line] = []
    errors: list[BadLine] = []
    models: dict[str, int] = {}
    """The number of the first line that names each."""


class NewBatch(Struct, frozen=True):
    """It has either `lines` or a file of them."""

    endpoint: str = ""
    lines: list[Line] = []
    file_id: str = ""
    name: str = ""
    metadata: Json = None
    result_seconds: float | None = None
    """How long its files of results are to be kept."""


def decoded(raw: bytes, shape: type[T]) -> T:
    """A body, in one step. What `shape` leaves raw costs next to nothing, however large."""
    try:
        return msgspec.json.decode(raw, type=shape)
    except msgspec.ValidationError as error:
        raise refusal_for(error) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise bad_request(f"The request body is not valid UTF-8 JSON: {error!s:.200}.") from None


def numbered_lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Those of a JSONL file that are not blank, each with its number from 1."""
    for number, line in enumerate(io.BytesIO(content), 1):
        spend("the lines of its batch", 5 + len(line) // 500)
        if not (line := line.removeprefix(codecs.BOM_UTF8).strip()):
            continue
        yield number, line


def encoding_advice(line: bytes) -> str:
    """For a line that is not JSON. Zero bytes are what UTF-16 looks like."""
    is_utf_8 = b"\0" not in line and "\ufffd" not in line.decode(errors="replace")
    return "" if is_utf_8 else " Save the file as UTF-8."
