"""Anthropic's files and message batches."""

import mimetypes
from typing import Annotated

from msgspec import Meta, Raw, Struct

from ....core.budget import spend
from ....core.errors import bad_request
from ....core.incoming import Incoming
from ....core.reading import shaped
from .shapes import FormFile, Line, NewBatch, NewFile, decoded

_MOST_REQUESTS = 100_000


class _Upload(Struct):
    file: FormFile
    expires_in_seconds: Annotated[int, Meta(ge=3600, le=90 * 24 * 3600)] | None = None


def read_file(incoming: Incoming) -> NewFile:
    """Only the last part of a path is kept as the name."""
    sent = shaped(incoming.body if incoming.is_multipart else {}, _Upload, strict=False)
    media_type = (
        sent.file.content_type
        or mimetypes.guess_type(f"/{sent.file.filename}")[0]
        or "application/octet-stream"
    )
    name = sent.file.filename.replace("\\", "/").rpartition("/")[2]
    name = name or f"unnamed{mimetypes.guess_extension(media_type) or ''}"
    return NewFile(name, media_type, seconds=sent.expires_in_seconds)


class _Request(Struct, gc=False):
    custom_id: Annotated[str, Meta(pattern=r"\A[a-zA-Z0-9_-]{1,64}\Z")]
    params: Raw


class _Batch(Struct):
    requests: Annotated[list[_Request], Meta(min_length=1, max_length=_MOST_REQUESTS)]


def read_batch(incoming: Incoming) -> NewBatch:
    lines: dict[str, Line] = {}
    for number, request in enumerate(decoded(incoming.raw, _Batch).requests):
        spend("the lines of its batch", 2)
        if request.custom_id in lines:
            problem = f"'{request.custom_id}' is used twice, and must be unique within a batch"
            raise bad_request(f"requests.{number}.custom_id: {problem}.")
        lines[request.custom_id] = Line(request.custom_id, request.params)
    return NewBatch(lines=list(lines.values()))
