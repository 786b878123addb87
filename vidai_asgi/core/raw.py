"""`responses.raw`: a status, headers and a body, sent as they are."""

import re
from typing import Annotated, Any

from msgspec import Meta

from . import limits
from .errors import bad_config, within
from .jsontext import checked_text, encode, snapshot
from .options import check
from .outcome import Raw
from .output import ResponseDescription

Status = Annotated[int, Meta(ge=200, le=599)]
HeaderValues = Annotated[dict[str, str | int | float], Meta(max_length=limits.RAW_HEADERS)]

HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]{1,256}")
BEYOND_THE_MOCK = re.compile(
    r"set-cookie2?|access-control-.*|alt-svc|strict-transport-security|clear-site-data|nel"
    r"|report-to|x-accel-redirect|x-sendfile"
)
"""Headers that act on the whole site that mounts us."""

FRAMING_HEADERS = ("content-length", "transfer-encoding", "connection")
SANDBOX = (b"content-security-policy", b"sandbox")
"""Keeps a browser from running a body as a page of our origin."""
RUNS_IN_A_BROWSER = re.compile(rb"(?i)html|xml")

_VALUE = re.compile(r"[\t\x20-\x7e]{0,8192}")
_NO_BODY = (204, 304)


def raw(
    status: Status = 200, headers: HeaderValues | None = None, body: Any = ""
) -> ResponseDescription:
    """Exactly this response. `body` is text, bytes, or data to send as JSON."""
    status = check("status", status, Status)
    with within("`body`"):
        content_type, data = _encoded(body)
    if data and status in _NO_BODY:
        raise bad_config(f"`body`: a {status} has none; remove it")
    given = check("headers", headers or {}, HeaderValues)
    with within("`headers`"):
        own = dict(_header(name, str(value)) for name, value in given.items())
    usual = {b"content-type": content_type} if data else {}
    return ResponseDescription("raw", Raw(status, list((usual | own).items()), data))


def _encoded(body: Any) -> tuple[bytes, bytes]:
    if isinstance(body, bytes):
        return b"application/octet-stream", body
    if isinstance(body, str):
        return b"text/plain; charset=utf-8", checked_text(body, "MOCK_CONFIG").encode()
    return b"application/json", b"" if body is None else encode(snapshot(body, "MOCK_CONFIG"))


def _header(name: str, value: str) -> tuple[bytes, bytes]:
    if not HEADER_NAME.fullmatch(name):
        raise bad_config(f"{name!r:.80} is not a header's name")
    if name.lower() in FRAMING_HEADERS:
        raise bad_config(f"the server sets `{name}`; remove it")
    if not _VALUE.fullmatch(value):
        raise bad_config(f"`{name}`: a value is one line of ASCII, of 8,192 characters at most")
    return name.lower().encode(), value.strip().encode()
