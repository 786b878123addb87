"""HAR, as browsers and proxies export it."""

import base64
from typing import Annotated, Any

from msgspec import Meta, Struct

from ..core import limits
from ..core.errors import bad_config
from ..core.options import check
from ..core.outcome import Headers
from .compression import decompressed
from .exchange import Exchange, Method, header


class _Header(Struct):
    name: str
    value: str


class _Content(Struct, rename="camel"):
    text: str | None = None
    encoding: str | None = None
    mime_type: str | None = None
    size: float = 0


class _Request(Struct, rename="camel"):
    method: Method
    url: str
    headers: list[_Header] = []
    post_data: _Content | None = None


class _Response(Struct):
    status: Annotated[int, Meta(le=599)]
    headers: list[_Header] = []
    content: _Content | None = None


class _Timings(Struct):
    """A time that is not known is -1."""

    wait: Annotated[float, Meta(le=limits.DAY_MS)] | None = None


class _Entry(Struct):
    request: _Request
    response: _Response
    timings: _Timings | None = None


def read_entry(item: Any) -> Exchange | None:
    """None for a request that failed or was never HTTP, and where the body was not exported."""
    entry: _Entry = check("entry", item, _Entry)
    request, response = entry.request, entry.response
    content = response.content or _Content()
    if response.status < 200 or not request.url.lower().startswith("http"):
        return None
    if content.text is None and content.size > 0:
        return None
    headers = _headers(response.headers, content)
    wait = entry.timings.wait if entry.timings else None
    return Exchange(
        method=request.method.upper(),
        url=request.url,
        request_headers=_headers(request.headers, request.post_data),
        request_body=_body(request.post_data),
        status=response.status,
        headers=headers,
        body=_body(content),
        latency_ms=wait if wait and wait > 0 else None,
    )


def _headers(listed: list[_Header], content: _Content | None) -> Headers:
    headers = [(one.name.lower().encode(), one.value.encode()) for one in listed]
    if content and content.mime_type and not header(headers, b"content-type"):
        headers.append((b"content-type", content.mime_type.encode()))
    return headers


def _body(content: _Content | None) -> bytes:
    """HAR holds a body as it was after decompression."""
    if content is None or content.text is None:
        return b""
    if content.encoding != "base64":
        return decompressed(content.text.encode(), b"")
    try:
        return decompressed(base64.b64decode("".join(content.text.split()), validate=True), b"")
    except ValueError:
        raise bad_config("a body is marked as base64, and is not; export it again") from None
