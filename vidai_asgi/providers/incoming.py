"""An HTTP request, as specs and templates see it."""

from msgspec import Struct

from ..core.jsontext import Json


class Incoming(Struct):
    method: str
    path: str
    """Without any mount prefix."""
    headers: dict[bytes, bytes]
    query: dict[str, str]
    scheme: str = "http"
    prefix: str = ""
    raw: bytes = b""
    body: Json = None
    """None if `raw` is empty or cannot be read."""
