"""Reads the head of an ASGI connection into an `Incoming`."""

from urllib.parse import parse_qsl, quote

from ..core import limits
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from .types import Connection


def split_path(connection: Connection) -> tuple[str, str]:
    """The mount's prefix, and the path within it. Servers and frameworks disagree on both."""
    path, root = connection["path"], connection.get("root_path", "")
    if "litestar_app" in connection:
        whole = connection["raw_path"].decode("latin-1").rstrip("/")
        return whole.removesuffix(path.rstrip("/")), path
    if root:
        for prefix in (root, root.removeprefix(str(connection.get("app_root_path", "")))):
            if f"{path}/".startswith(f"{prefix}/"):
                return root, path.removeprefix(prefix)
    return root, path


def check_path_length(head: Incoming) -> None:
    if len(head.path) > limits.PATH_CHARS:
        message = f"The path has more than {limits.PATH_CHARS:,} characters."
        raise MockGPTError("MOCK_REQUEST", message, 414)


def socket_path(path: str) -> str:
    """Google's SDKs put a second slash after a base URL that ends in one."""
    return "/" + path.strip("/")


def as_a_folder(incoming: Incoming) -> str:
    """A relative URL for the request's own path, with a final slash.

    A proxy may have cut off a prefix that we know nothing of, so no absolute one would do.
    """
    path = incoming.raw_path or f"{incoming.prefix}{incoming.path}".encode()
    last = quote(path.partition(b"?")[0].rpartition(b"/")[2], safe="%")
    return f"./{last}/" if last else "./"


def read_head(connection: Connection) -> Incoming:
    prefix, path = split_path(connection)
    query = connection.get("query_string")
    return Incoming(
        connection["method"],
        path.rstrip("/") or "/",
        dict(connection["headers"]),
        dict(parse_qsl(query.decode("latin-1"), keep_blank_values=True)) if query else {},
        connection.get("scheme", "http"),
        prefix,
        connection.get("raw_path"),
        query or b"",
    )
