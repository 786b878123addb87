"""Serves the page's files, under a policy that lets nothing else run or load."""

import secrets
from functools import cache
from importlib.resources import files

from ....core.incoming import Incoming
from ....core.outcome import Headers
from ...reading import as_a_folder
from ..handlers import headers_for

_TYPES = {"js": b"text/javascript; charset=utf-8", "css": b"text/css; charset=utf-8"}
_POLICY = (
    b"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
    b"connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    b"frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
"""A rule can make the mock serve any script, so `'self'` would be too wide for those.

A module's imports share its nonce. With trusted types, the browser refuses to take text as markup.
"""


def file_for(incoming: Incoming) -> tuple[Headers, bytes] | None:
    if incoming.path == "/_vidai":
        nonce, page = secrets.token_hex(16).encode(), _files()["index.html"]
        page = page.replace(b"{nonce}", nonce).replace(b"{here}", as_a_folder(incoming).encode())
        policy = b"content-security-policy", _POLICY.replace(b"{nonce}", nonce)
        return [*headers_for(b"text/html; charset=utf-8"), policy], page
    name = incoming.path.removeprefix("/_vidai/inspector/")
    kind = _TYPES.get(name.rpartition(".")[2])
    return (headers_for(kind), _files()[name]) if kind and name in _files() else None


@cache
def _files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (files(__package__) / "static").iterdir()}
