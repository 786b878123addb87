"""Gemini's files and batches, and the cached contents that Vertex AI has too."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct, field
from msgspec.structs import replace

from ....core.budget import spend
from ....core.errors import bad_request, missing_field
from ....core.incoming import Incoming
from ....core.jsontext import Json, parse_body
from ....core.reading import Model, Object, shaped
from ....core.request import ModelRequest
from ..gemini import read_generate
from ..proto_json import read
from ..target import Target
from .shapes import (
    NULL,
    FileName,
    Id,
    Label,
    Line,
    Lines,
    MediaType,
    NewBatch,
    NewFile,
    decoded,
    encoding_advice,
    numbered_lines,
)

_MOST_REQUESTS = 100_000
_LONGEST_TTL = 365 * 24 * 3600
_TTL = re.compile(r"\d{1,12}(\.\d{1,9})?s", re.ASCII)

Size = Annotated[int, Meta(ge=0)]


class _Shape(Struct, rename="camel"):
    pass


class _Start(_Shape):
    file: Object | None = None


class _File(_Shape):
    name: Annotated[str, Meta(pattern=r"\A(files/)?[a-z0-9-]{1,40}\Z")] | None = None
    display_name: FileName | None = None
    mime_type: MediaType | None = None


def read_file(incoming: Incoming) -> NewFile:
    """The request that starts a resumable upload."""
    headers = incoming.header_texts
    if headers.get("x-goog-upload-command", "").lower() != "start":
        raise bad_request(
            "Only resumable uploads are served. Start one with the headers "
            "X-Goog-Upload-Protocol: resumable and X-Goog-Upload-Command: start."
        )
    body = incoming.body
    if body is None:  # Google's own recipe for curl has its JSON in single quotes
        body = parse_body(incoming.raw.replace(b"'", b'"') or b"{}")
    sent = read(read(body, _Start, "").file, _File, "file")
    media_type = sent.mime_type or headers.get("x-goog-upload-header-content-type", "")[:255]
    return NewFile(
        sent.display_name or "",
        media_type or "application/octet-stream",
        id=(sent.name or "").removeprefix("files/"),
        size=size_in(headers, "X-Goog-Upload-Header-Content-Length"),
    )


def size_in(headers: Mapping[str, str], name: str) -> int | None:
    text = headers.get(name.lower())
    return None if text is None else shaped(text, Size, name, strict=False)


# A batch is read straight from its bytes, so its shapes have both spellings of each key.


class _Request(Struct, gc=False):
    request: Raw
    metadata: Raw = NULL


class _Requests(Struct):
    requests: Annotated[list[_Request], Meta(min_length=1, max_length=_MOST_REQUESTS)]


class _Input(Struct):
    requests: _Requests | None = None
    file_name: Id | None = None
    camel_file_name: Id | None = field(default=None, name="fileName")


class _Batch(Struct):
    input_config: _Input | None = None
    camel_input_config: _Input | None = field(default=None, name="inputConfig")
    display_name: Label = ""
    camel_display_name: Label = field(default="", name="displayName")


class _BatchRequest(Struct):
    batch: _Batch


def read_batch(incoming: Incoming) -> NewBatch:
    batch = decoded(incoming.raw, _BatchRequest).batch
    name = batch.display_name or batch.camel_display_name
    source = batch.input_config or batch.camel_input_config or _Input()
    if file_name := source.file_name or source.camel_file_name:
        return NewBatch(file_id=file_name.removeprefix("files/"), name=name)
    if source.requests is None:
        raise missing_field("batch.inputConfig")
    requests = source.requests.requests
    spend("the lines of its batch", len(requests))
    return NewBatch(lines=[Line("", one.request, one.metadata) for one in requests], name=name)


class _Keyed(Struct):
    key: Label = ""
    request: Raw = Raw()


def read_lines(content: bytes, endpoint: str, endpoints: Mapping[str, str]) -> Lines:
    """A line is a request, or has one beside its key. A bad one refuses the batch."""
    lines = []
    for number, text in numbered_lines(content):
        try:
            keyed = msgspec.json.decode(text, type=_Keyed)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            problem = f"Error on line {number} of the input file: {error!s:.200}."
            raise bad_request(problem + encoding_advice(text)) from None
        lines.append(Line(keyed.key, keyed.request or Raw(text)))
        if len(lines) > _MOST_REQUESTS:
            raise bad_request(f"A batch may have {_MOST_REQUESTS:,} requests at most.")
    if not lines:
        raise bad_request("The input file has no requests.")
    return Lines(lines)


class _Lifetime(_Shape):
    ttl: str | None = None
    expire_time: Annotated[datetime, Meta(tz=True)] | None = None


def read_expiry(body: Json, now: float) -> float | None:
    """When a cache is to expire, if the request says."""
    sent = read(body, _Lifetime, "")
    if sent.ttl and sent.expire_time:
        raise bad_request("Only one of 'ttl' and 'expireTime' may be set.", "ttl")
    if sent.expire_time:
        seconds = sent.expire_time.timestamp() - now
    elif sent.ttl is None:
        return None
    elif _TTL.fullmatch(sent.ttl):
        seconds = float(sent.ttl[:-1])
    else:
        raise bad_request("Invalid value for 'ttl': give seconds, as in \"300s\".", "ttl")
    if not 0 < seconds <= _LONGEST_TTL:
        raise bad_request("A cache must expire in the future, and within 365 days.", "ttl")
    return now + seconds


class NewCache(_Shape):
    model: Model
    display_name: Label | None = None


def read_cached(body: Object, target: Target) -> ModelRequest:
    """The start of the requests that name it. Unlike those, it needs no `contents`."""
    if body.get("contents"):
        return read_generate(body, target)
    request = read_generate(body | {"contents": {"parts": []}}, target)
    return replace(request, messages=request.messages[:-1])
