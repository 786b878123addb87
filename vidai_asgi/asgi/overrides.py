"""Which scope a request is in. What else it asks of the mock is read by the pipeline."""

from ..core import limits
from ..core.errors import bad_request
from ..core.incoming import SOCKET, Incoming
from ..pipeline.overrides import HEADERS, SCOPE_PARAMETER

__all__ = ["HEADERS", "read_scope"]  # the first release's tests import HEADERS from here


def read_scope(incoming: Incoming) -> str:
    """An upload's URL and a browser's socket have it in the query, since they send no headers."""
    name, query = incoming.headers.get(b"x-vidai-scope", b""), incoming.query
    if not (name or query):
        return ""
    if SCOPE_PARAMETER in query and ("upload_id" in query or incoming.method == SOCKET):
        name = query[SCOPE_PARAMETER].encode("latin-1", errors="replace")
    if len(name) > limits.SCOPE_CHARS:
        raise bad_request(f"The header X-Vidai-Scope may have {limits.SCOPE_CHARS} bytes at most.")
    return name.decode("latin-1")
