"""Reads the head of an ASGI connection into an `Incoming`."""

from urllib.parse import parse_qsl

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
