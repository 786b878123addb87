"""An HTTP request, as specs and templates see it."""

import re
from urllib.parse import quote

from msgspec import Struct

from .jsontext import Json

SOCKET = "WS"
"""The method of a socket's handshake, and of a turn that HTTP has no request for."""
MULTIPART = b"multipart/form-data"
KEY_HEADERS = (b"x-api-key", b"api-key", b"x-goog-api-key", b"authorization")
_BEARER_OR_AWS = re.compile(rb"(?i)bearer +(.*)|AWS4-\S+ Credential=([^/]*).*")


class Incoming(Struct, frozen=True):
    method: str
    path: str
    """Without any mount prefix."""
    headers: dict[bytes, bytes]
    query: dict[str, str]
    scheme: str = "http"
    prefix: str = ""
    raw_path: bytes | None = None
    """As it was sent, with any prefix, if the server says."""
    raw_query: bytes = b""
    raw: bytes = b""
    body: Json = None
    """None if `raw` is empty or cannot be read."""
    upload: bytes = b""
    """The content of a form's `file`."""

    @property
    def header_texts(self) -> dict[str, str]:
        pairs = self.headers.items()
        return {name.decode("latin-1"): value.decode(errors="replace") for name, value in pairs}

    @property
    def base_url(self) -> str:
        """Where the client found the mock. The guard has checked the host."""
        host = self.headers.get(b"host", b"").decode("latin-1")
        return f"{self.scheme}://{host}{quote(self.prefix, safe='/%:@')}"

    @property
    def is_multipart(self) -> bool:
        return self.headers.get(b"content-type", b"").lower().startswith(MULTIPART)

    @property
    def api_key(self) -> bytes:
        """Wherever the provider's clients put it."""
        for name in KEY_HEADERS:
            if value := self.headers.get(name):
                found = _BEARER_OR_AWS.fullmatch(value)
                return (found[1] or found[2] or b"") if found else value
        return self.query.get("key", "").encode()
