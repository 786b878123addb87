"""Reads a request's body: JSON, or a form."""

import re
from typing import Any
from urllib.parse import parse_qsl

from msgspec.structs import replace

from . import limits
from .budget import OverBudget, spend
from .errors import MockGPTError, bad_request
from .incoming import MULTIPART, Incoming
from .jsonpieces import pieces_of
from .jsontext import Json, parse_body

_FIRST_FIELD = re.compile(rb"[\w%.-]{1,200}=")
_GZIP_START = b"\x1f\x8b"


def with_body(head: Incoming, raw: bytes) -> tuple[Incoming, MockGPTError | None]:
    """What is wrong with the body is for the endpoint to refuse, or to ignore."""
    content_type = head.headers.get(b"content-type", b"")
    kind = content_type.lower()
    try:
        if kind.startswith(MULTIPART):
            form, upload = _read_form(content_type, raw)
            return replace(head, raw=raw, body=form, upload=upload), None
        # `curl -d` gives JSON this type too, so the body has to look like a form.
        if kind.startswith(b"application/x-www-form-urlencoded") and _FIRST_FIELD.match(raw):
            return replace(head, raw=raw, body=_read_fields(raw)), None
        return replace(head, raw=raw, body=parse_body(raw)), None
    except OverBudget as error:
        return replace(head, raw=raw), error
    except MockGPTError as error:
        return replace(head, raw=raw), _compressed(head, raw) or error


def _compressed(head: Incoming, raw: bytes) -> MockGPTError | None:
    """The likely reason why a body cannot be read."""
    usual = b"gzip" if raw.startswith(_GZIP_START) else b"identity"
    encoding = head.headers.get(b"content-encoding", usual).decode("latin-1")
    if encoding.lower() in ("identity", "utf-8", ""):
        return None
    return bad_request(f"The request body is compressed ({encoding:.40}); send it uncompressed.")


def _read_fields(raw: bytes) -> Json:
    spend("its form", len(raw) // 4)
    try:
        return dict(parse_qsl(raw.decode(), True, max_num_fields=limits.FORM_FIELDS))
    except ValueError as error:
        raise bad_request(f"The form cannot be read: {error!s:.200}") from None


def _read_form(content_type: bytes, raw: bytes) -> tuple[Json, bytes]:
    """Its fields, in which a file has only its name, type and size; and the content of `file`."""
    from python_multipart import create_form_parser

    form: dict[str, Json] = {}
    parts, upload = 0, b""

    def add(name: bytes | None, value: Json) -> None:
        nonlocal parts
        if (parts := parts + 1) > limits.FORM_FIELDS:
            raise bad_request(f"A form may have {limits.FORM_FIELDS:,} fields at most.")
        form[(name or b"").decode()] = value

    def add_file(file: Any) -> None:
        nonlocal upload
        if file.field_name == b"file":
            upload = file.file_object.getvalue()
        kind, name = getattr(file, "content_type", None), file.file_name.decode()
        add(file.field_name, {"filename": name, "content_type": kind, "size": file.size})

    try:
        parser = create_form_parser(
            {"Content-Type": content_type},
            lambda field: add(field.field_name, (field.value or b"").decode()),
            add_file,
            {"MAX_MEMORY_FILE_SIZE": len(raw)},
        )
        for piece in pieces_of(raw):
            spend("its form", len(piece) // 100, 2 * len(piece))
            parser.write(piece)
        parser.finalize()
    except ValueError as error:
        raise bad_request(f"The multipart body cannot be read: {error!s:.200}") from None
    return form, upload
