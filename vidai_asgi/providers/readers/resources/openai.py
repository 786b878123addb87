"""OpenAI's and Azure's files, batches, vector stores, conversations and videos."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, Raw, Struct, UnsetType, field

from ....core import limits
from ....core.errors import bad_request
from ....core.incoming import Incoming
from ....core.jsontext import Json
from ....core.reading import Model, Object, shaped
from .shapes import (
    BadLine,
    FormFile,
    Id,
    Label,
    Line,
    Lines,
    NewBatch,
    NewFile,
    encoding_advice,
    numbered_lines,
)

_DAY = 24 * 3600
_MOST_LINES = 50_000
_BATCH_FILE_DAYS = 30

_Key = Annotated[str, Meta(max_length=64)]
_Seconds = Annotated[int, Meta(ge=3600, le=30 * _DAY)]
Metadata = Annotated[dict[_Key, Label], Meta(max_length=16)]
Attributes = Annotated[dict[_Key, Label | int | float | bool], Meta(max_length=16)]


class _Upload(Struct):
    file: FormFile
    purpose: Literal["assistants", "batch", "fine-tune", "vision", "user_data", "evals"]
    seconds: _Seconds | None = field(default=None, name="expires_after[seconds]")


def read_file(incoming: Incoming) -> NewFile:
    sent = shaped(incoming.body if incoming.is_multipart else {}, _Upload, strict=False)
    seconds = sent.seconds or (_BATCH_FILE_DAYS * _DAY if sent.purpose == "batch" else None)
    return NewFile(sent.file.filename, sent.file.content_type or "", sent.purpose, seconds)


class _Expiry(Struct):
    seconds: _Seconds


class _Batch(Struct):
    input_file_id: Id
    endpoint: Label
    completion_window: Literal["24h"]
    metadata: Metadata | None = None
    output_expires_after: _Expiry | None = None


def read_batch(incoming: Incoming) -> NewBatch:
    sent = shaped(incoming.body, _Batch)
    seconds = sent.output_expires_after.seconds if sent.output_expires_after else None
    return NewBatch(sent.endpoint, [], sent.input_file_id, "", sent.metadata, seconds)


class _Line(Struct):
    custom_id: Label = ""
    method: str = ""
    url: str = ""
    body: Raw = Raw()


class _Named(Struct):
    model: Json = None


def read_lines(content: bytes, endpoint: str, endpoints: Mapping[str, str]) -> Lines:
    """`endpoints` tell which URLs are the same. The first few bad lines are all reported."""
    read, seen = Lines(), set[str]()
    for number, text in numbered_lines(content):
        if len(read.errors) == limits.BATCH_ERRORS:
            break
        if len(read.lines) == _MOST_LINES:
            message = f"A batch may have {_MOST_LINES:,} requests at most."
            return Lines(errors=[BadLine("too_many_tasks", message, number)])
        try:
            line = msgspec.json.decode(text, type=_Line)
            model = msgspec.json.decode(line.body or b"{}", type=_Named).model
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            read.errors.append(_unreadable(error, text, number))
            continue
        if flaw := _flaw_in(line, number, seen, endpoints.get(line.url) == endpoints[endpoint]):
            read.errors.append(flaw)
        else:
            read.lines.append(Line(line.custom_id, line.body))
        if isinstance(model, str):
            read.models.setdefault(model[: limits.SCOPE_CHARS], number)
        seen.add(line.custom_id)
    if not (read.lines or read.errors):
        read.errors.append(BadLine("empty_file", "The batch input file is empty."))
    return read


def _unreadable(error: Exception, line: bytes, number: int) -> BadLine:
    if isinstance(error, msgspec.ValidationError):
        return BadLine("invalid_type", f"This line is not a request: {error!s:.200}.", number)
    message = f"This line is not parseable as valid JSON.{encoding_advice(line)}"
    return BadLine("invalid_json_line", message, number)


def _flaw_in(line: _Line, number: int, seen: set[str], fits_the_endpoint: bool) -> BadLine | None:
    for key in _Line.__struct_fields__:
        if not getattr(line, key):
            message = f"Missing required parameter: '{key}'."
            return BadLine("missing_required_parameter", message, number, key)
    if line.custom_id in seen:
        message = "The custom_id for this request is a duplicate of another request."
        return BadLine("duplicate_custom_id", message, number, "custom_id")
    if line.method != "POST":
        return BadLine("invalid_method", "The method must be POST.", number, "method")
    if not fits_the_endpoint:
        message = "The URL provided for this request does not match the batch endpoint."
        return BadLine("mismatched_endpoint", message, number, "url")
    return None


class Chunks(Struct, frozen=True):
    max_chunk_size_tokens: Annotated[int, Meta(ge=100, le=4096)]
    chunk_overlap_tokens: Annotated[int, Meta(ge=0)]

    def __post_init__(self) -> None:
        if 2 * self.chunk_overlap_tokens > self.max_chunk_size_tokens:
            raise ValueError("chunk_overlap_tokens must not exceed half of max_chunk_size_tokens")


class Chunking(Struct, frozen=True):
    type: Literal["auto", "static"] = "auto"
    static: Chunks = Chunks(800, 400)


class StoreExpiry(Struct, frozen=True):
    anchor: Literal["last_active_at"]
    days: Annotated[int, Meta(ge=1, le=365)]


class FileToAdd(Struct):
    file_id: Id
    attributes: Attributes | None = None
    chunking_strategy: Chunking | None = None


class FilesToAdd(Struct):
    file_ids: Annotated[list[Id], Meta(max_length=limits.FILES_AT_ONCE)] | None = None
    files: Annotated[list[FileToAdd], Meta(max_length=limits.FILES_AT_ONCE)] | None = None
    attributes: Attributes | None = None
    chunking_strategy: Chunking | None = None

    @property
    def each(self) -> list[FileToAdd]:
        if self.files and self.file_ids:
            raise bad_request("Give either 'files' or 'file_ids', and not both.", "files")
        shared = self.attributes, self.chunking_strategy
        files = self.files or [FileToAdd(file_id, *shared) for file_id in self.file_ids or ()]
        return list({file.file_id: file for file in files}.values())


class StoreSettings(Struct):
    """A null clears a setting, and one that is left out stays."""

    name: Label | UnsetType | None = UNSET
    description: Label | UnsetType | None = UNSET
    expires_after: StoreExpiry | UnsetType | None = UNSET
    metadata: Metadata | UnsetType | None = UNSET


class NewAttributes(Struct):
    attributes: Attributes | None


class Filter(Struct):
    type: Literal["eq", "ne", "gt", "gte", "lt", "lte", "in", "nin", "and", "or"]
    key: str | None = None
    value: str | int | float | bool | list[str | int | float] | None = None
    filters: "list[Filter] | None" = None

    def __post_init__(self) -> None:
        if self.type in ("and", "or"):
            if self.filters is None:
                raise ValueError(f"'{self.type}' needs 'filters'")
        elif self.key is None or self.value is None:
            raise ValueError(f"'{self.type}' needs 'key' and 'value'")
        elif isinstance(self.value, list) != (self.type in ("in", "nin")):
            raise ValueError("'in' and 'nin' take a list as their 'value', and only they do")


class _Ranking(Struct):
    score_threshold: Annotated[float, Meta(ge=0, le=1)] | None = None


class Search(Struct):
    """A search of one store; or, with `vector_store_ids` and no query, the tool `file_search`."""

    query: str | Annotated[list[str], Meta(min_length=1)] = ""
    vector_store_ids: Annotated[list[Id], Meta(max_length=100)] | None = None
    filters: Filter | None = None
    max_num_results: Annotated[int, Meta(ge=1, le=50)] | None = None
    ranking_options: _Ranking | None = None

    @property
    def queries(self) -> list[str]:
        return [self.query] if isinstance(self.query, str) else self.query

    @property
    def least_score(self) -> float:
        return (self.ranking_options and self.ranking_options.score_threshold) or 0.0


class NewConversation(Struct):
    items: Annotated[list[Object], Meta(max_length=20)] | None = None
    metadata: Metadata | None = None


class NewItems(Struct):
    items: Annotated[list[Object], Meta(min_length=1, max_length=20)]


class NewMetadata(Struct):
    metadata: Metadata | None


class NewVideo(Struct):
    prompt: Annotated[str, Meta(max_length=32_000)]
    model: Model | None = None
    seconds: Label | int | None = None
    size: Label | None = None
