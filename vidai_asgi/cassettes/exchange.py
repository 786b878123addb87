"""One request and its response, whatever file they came from."""

import re
from typing import Annotated
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec import Meta, Struct

from ..core.bodies import with_body
from ..core.incoming import Incoming
from ..core.outcome import Headers
from ..core.raw import RUNS_IN_A_BROWSER, SANDBOX

Method = Annotated[str, Meta(pattern="^[A-Za-z-]+$")]

_NAME = re.compile(rb"[!#$%&'*+.^_`|~0-9a-z-]+")
_CONTROL_CHARACTERS = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]+")
_OF_ANOTHER_SERVER = re.compile(
    # These describe a connection or a body's encoding, and ours are different.
    rb"connection|keep-alive|upgrade|trailer|transfer-encoding|content-(length|encoding)|proxy-.*"
    # Our server sets these. They would also reach beyond the mock, to the site that mounts it.
    rb"|date|server|set-cookie2?|access-control-.*|alt-svc|strict-transport-security"
    rb"|clear-site-data|nel|report-to|x-accel-redirect|x-sendfile|x-vidai-.*"
)
_KEY_REFUSED_WITH_A_400 = re.compile(
    rb"API_KEY_INVALID"  # Gemini
    rb"|billing_hard_limit_reached"  # OpenAI
    rb"|credit balance is too low|reached your specified (workspace )?API usage limits"  # Anthropic
)


class Exchange(Struct, frozen=True, kw_only=True):
    """Bodies are decompressed, and the names of headers are in lower case."""

    method: str
    url: str
    request_headers: Headers
    request_body: bytes
    status: int = 0
    """0 until there is a response."""
    headers: Headers = []
    body: bytes = b""
    latency_ms: float | None = None
    """Until a stream's first frame, or the end of a whole body."""
    gaps_ms: tuple[float, ...] = ()
    """Before each of a stream's frames."""
    is_cut: bool = False
    provider: str | None = None
    path: str | None = None
    """What the client asked us for, where that is not the URL's path."""

    @property
    def size(self) -> int:
        return len(self.request_body) + len(self.body)

    @property
    def refuses_the_key(self) -> bool:
        """It is wrong, or has no credit. That says nothing of the request."""
        if self.status == 400:
            return _KEY_REFUSED_WITH_A_400.search(self.body) is not None
        return self.status in (401, 402, 403)

    def as_incoming(self) -> Incoming:
        url = urlsplit(self.url)
        path = self.path or unquote(url.path).rstrip("/") or "/"
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        headers = dict(self.request_headers)
        head = Incoming(self.method, path, headers, query, raw_query=url.query.encode())
        return with_body(head, self.request_body)[0]


def header(headers: Headers, name: bytes) -> bytes:
    return next((value for own, value in headers if own == name), b"")


def passed_on(headers: Headers) -> Headers:
    """Those of a provider's response that our own response can have."""
    kept = [
        (name, _CONTROL_CHARACTERS.sub(b" ", value).strip())
        for name, value in headers
        if _NAME.fullmatch(name) and not _OF_ANOTHER_SERVER.fullmatch(name)
    ]
    is_a_page = RUNS_IN_A_BROWSER.search(header(kept, b"content-type"))
    return [*kept, SANDBOX] if is_a_page and SANDBOX not in kept else kept
