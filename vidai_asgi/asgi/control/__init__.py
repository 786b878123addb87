"""The control API and its inspector, under /_vidai/: who may call, and which handler answers."""

import hmac
from collections.abc import AsyncIterator

from msgspec import structs

from ...core import limits
from ...core.errors import MockGPTError, unknown
from ...core.incoming import Incoming
from ...core.jsontext import Json, encode
from ...providers.routing.router import wrong_method
from ..channel import Channel
from ..overrides import read_scope
from ..runtime import Runtime
from . import inspector, records, rules, scopes
from .handlers import Pieces, Routes, headers_for

_WRITE_BYTES = limits.MIB


async def serve_control(runtime: Runtime, channel: Channel, incoming: Incoming) -> None:
    config = runtime.config
    if not config.has_control:
        message = "The control API is off. Set `control_token`, or `control: true`."
        raise MockGPTError("MOCK_ROUTE", message)
    if incoming.method in ("GET", "HEAD") and (file := inspector.file_for(incoming)):
        return await channel.reply(200, *file)  # the page holds no data, so it needs no token
    if config.control_token:
        _check_token(incoming, config.control_token)
    path = f"{rules.PATH}/{{id}}" if incoming.path.startswith(f"{rules.PATH}/") else incoming.path
    handlers = ROUTES.get(path) or inspector.ROUTES.get(path)
    if handlers is None:
        raise MockGPTError("MOCK_ROUTE", f"Invalid URL: {unknown('path', path, ROUTES)}")
    if incoming.method not in handlers:
        raise wrong_method(incoming, list(handlers))
    raw = await channel.read(incoming, runtime.max_body_bytes, config.request_timeout_ms)
    incoming = structs.replace(incoming, raw=raw)
    try:
        result = await handlers[incoming.method](runtime, incoming, read_scope(incoming))
    except MockGPTError as error:
        error.status = 400 if error.code == "MOCK_CONFIG" else error.status
        raise
    if isinstance(result, Pieces):
        return await _reply_in_pieces(channel, result.content_type, result.pieces)
    return await channel.reply(200, headers_for(b"application/json"), encode(result))


async def _reply_in_pieces(channel: Channel, kind: bytes, pieces: AsyncIterator[bytes]) -> None:
    """A short body is sent whole, and a long one as it is made."""
    waiting = b""
    try:
        async for piece in pieces:
            if len(waiting) >= _WRITE_BYTES:
                if not channel.started:
                    await channel.start(200, headers_for(kind))
                await channel.write(waiting)
                waiting = b""
            waiting += piece
    except MockGPTError:
        if not channel.started:
            raise
        return await channel.cut()
    if channel.started:
        return await channel.write(waiting, last=True)
    return await channel.reply(200, headers_for(kind), waiting)


def _check_token(incoming: Incoming, token: str) -> None:
    scheme, _, given = incoming.headers.get(b"authorization", b"").partition(b" ")
    if scheme.lower() != b"bearer":
        raise MockGPTError("MOCK_AUTH", "Send the control token as `Authorization: Bearer`.", 401)
    if not hmac.compare_digest(given.strip(), token.encode()):
        raise MockGPTError("MOCK_AUTH", "The control token is wrong.", 401)


async def describe(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """This description."""
    from .openapi import description

    return description(ROUTES, incoming.prefix)


ROUTES: Routes = {
    "/_vidai/rules": {"GET": rules.list_rules, "POST": rules.add_rules, "PUT": rules.replace_rules},
    "/_vidai/rules/{id}": {"DELETE": rules.delete_rule},
    "/_vidai/rules.yaml": {"GET": rules.export_rules},
    "/_vidai/records": {"GET": records.list_records},
    "/_vidai/scopes": {"GET": scopes.list_scopes},
    "/_vidai/settings": {
        "GET": scopes.get_settings,
        "PUT": scopes.replace_settings,
        "PATCH": scopes.change_settings,
    },
    "/_vidai/reset": {"POST": scopes.reset},
    "/_vidai/openapi.json": {"GET": describe},
}
