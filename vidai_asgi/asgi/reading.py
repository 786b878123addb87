"""Reads an ASGI scope, and a body, into an `Incoming`."""

from typing import Any
from urllib.parse import parse_qsl

from ..core import limits
from ..core.errors import MockGPTError, bad_request
from ..core.jsontext import Json, parse_body
from ..providers.incoming import Incoming
from .types import Scope


def split_path(scope: Scope) -> tuple[str, str]:
    """The mount's prefix, and the path within it. Servers and frameworks disagree on both."""
    path, root = scope["path"], scope.get("root_path", "")
    if "litestar_app" in scope:
        whole = scope["raw_path"].decode("latin-1").rstrip("/")
        return whole.removesuffix(path.rstrip("/")), path
    for prefix in (root, root.removeprefix(scope.get("app_root_path", ""))) if root else ():
        if f"{path}/".startswith(f"{prefix}/"):
            return root, path.removeprefix(prefix)
    return root, path


def read_head(scope: Scope) -> Incoming:
    prefix, path = split_path(scope)
    query = scope.get("query_string")
    return Incoming(
        scope["method"],
        path.rstrip("/") or "/",
        dict(scope["headers"]),
        dict(parse_qsl(query.decode("latin-1"), keep_blank_values=True)) if query else {},
        scope.get("scheme", "http"),
        prefix,
    )


def read_body(incoming: Incoming) -> MockGPTError | None:
    """Set `body` from `raw`. What is wrong with it is for the endpoint to refuse, or to ignore."""
    content_type = incoming.headers.get(b"content-type", b"")
    try:
        if content_type[:19].lower() == b"multipart/form-data":
            incoming.body = _read_form(content_type, incoming.raw)
        else:
            incoming.body = parse_body(incoming.raw)
    except MockGPTError as error:
        return error
    return None


def _read_form(content_type: bytes, raw: bytes) -> Json:
    from python_multipart import create_form_parser

    form: dict[str, Json] = {}
    parts = 0

    def add(name: bytes | None, value: Json) -> None:
        nonlocal parts
        if (parts := parts + 1) > limits.FORM_FIELDS:
            raise bad_request(f"A form may have {limits.FORM_FIELDS:,} fields at most.")
        form[(name or b"").decode()] = value

    def add_file(file: Any) -> None:
        kind, name = getattr(file, "content_type", None), file.file_name.decode()
        add(file.field_name, {"filename": name, "content_type": kind, "size": file.size})

    try:
        parser = create_form_parser(
            {"Content-Type": content_type},
            lambda field: add(field.field_name, (field.value or b"").decode()),
            add_file,
            {"MAX_MEMORY_FILE_SIZE": len(raw)},
        )
        parser.write(raw)
        parser.finalize()
    except ValueError as error:
        raise bad_request(f"The multipart body cannot be read: {error!s:.200}") from None
    return form
