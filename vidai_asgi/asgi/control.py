"""The control API and its inspector, under /_vidai/."""

import base64
import hashlib
import hmac
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import cache
from importlib.resources import files

from msgspec import structs

from ..core import limits
from ..core.budget import Budget
from ..core.errors import MockGPTError, bad_config, unknown
from ..core.incoming import Incoming
from ..core.jsontext import Json, encode, parse_body
from ..core.outcome import Headers
from ..core.reading import shaped
from ..engine.rule_data import parse_rules, rule_data
from ..engine.rules import Rule
from ..engine.state import spend_on_rules
from ..providers.routing.router import wrong_method
from .channel import JSON, Channel
from .listings import RecordQuery, records_listing, rules_listing
from .overrides import read_scope
from .runtime import Runtime

Handler = Callable[[Runtime, Incoming, str], Awaitable[Json]]
"""It gives JSON data or, for a list that may be long, the pieces of its text."""

_RULE_PATH = "/_vidai/rules/"
_READ_ONLY = ("hits", "source")
_HEADERS = [*JSON, (b"cache-control", b"no-store")]
_WRITE_BYTES = limits.MIB


async def serve_control(runtime: Runtime, channel: Channel, incoming: Incoming) -> None:
    config, path = runtime.config, incoming.path
    if not (config.control or (config.control is None and config.control_token)):
        message = "The control API is off. Set `control_token`, or `control: true`."
        raise MockGPTError("MOCK_ROUTE", message)
    if path == "/_vidai" and incoming.method in ("GET", "HEAD"):
        return await channel.reply(200, *_inspector())  # the page holds no data, so needs no token
    if config.control_token and not _has_token(incoming, config.control_token):
        raise MockGPTError("MOCK_AUTH", "Send the control token as `Authorization: Bearer`.", 401)
    handlers = ROUTES.get(f"{_RULE_PATH}{{id}}" if path.startswith(_RULE_PATH) else path)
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
    if isinstance(result, AsyncIterator):
        return await _reply_in_pieces(channel, result)
    return await channel.reply(200, _HEADERS, encode(result))


async def _reply_in_pieces(channel: Channel, pieces: AsyncIterator[bytes]) -> None:
    """A short body is sent whole, and a long one as it is made."""
    waiting = b""
    try:
        async for piece in pieces:
            if len(waiting) >= _WRITE_BYTES:
                if not channel.started:
                    await channel.start(200, _HEADERS)
                await channel.write(waiting)
                waiting = b""
            waiting += piece
    except MockGPTError:
        if not channel.started:
            raise
        return await channel.cut()
    if channel.started:
        return await channel.write(waiting, last=True)
    return await channel.reply(200, _HEADERS, waiting)


def _has_token(incoming: Incoming, token: str) -> bool:
    scheme, _, given = incoming.headers.get(b"authorization", b"").partition(b" ")
    return hmac.compare_digest(given.strip(), token.encode()) and scheme.lower() == b"bearer"


@cache
def _inspector() -> tuple[Headers, bytes]:
    """The page may run its own script and style and talk to its own origin, and nothing more."""
    page = files(__package__).joinpath("inspector.html").read_bytes()
    policy = b"default-src 'none'; connect-src 'self'; img-src data:; frame-ancestors 'none'"
    for tag, text in re.findall(rb"(?s)<(script|style)>(.*?)</\1>", page):
        policy += b"; %b-src 'sha256-%b'" % (tag, base64.b64encode(hashlib.sha256(text).digest()))
    return [
        (b"content-type", b"text/html; charset=utf-8"),
        (b"content-security-policy", policy),
    ], page


async def list_rules(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """List the rules in the order in which they are tried, with their hits."""
    return rules_listing(runtime.engine, scope)


async def add_rules(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Add rules, after those added earlier and before the configured ones."""
    return await _add(runtime, incoming, scope, replace=False)


async def replace_rules(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Replace the rules that were added at run time."""
    return await _add(runtime, incoming, scope, replace=True)


async def _add(runtime: Runtime, incoming: Incoming, scope: str, replace: bool) -> Json:
    budget = Budget(runtime.budget_scale)
    posted = await budget.run(_posted, runtime, incoming)
    added = await runtime.engine.add_rules(posted, scope, replace=replace)
    return await budget.run(lambda: [rule_data(rule) for rule in added])


def _posted(runtime: Runtime, incoming: Incoming) -> Sequence[Rule]:
    """A list that was fetched can be sent back: what only the listing adds is dropped."""
    items = parse_body(incoming.raw)
    if not isinstance(items, list):
        raise bad_config(
            'expected a JSON list of rules, such as [{"prompt": "hi", "reply": "Hello"}]'
        )
    own = [
        {key: value for key, value in item.items() if key not in _READ_ONLY}
        if isinstance(item, dict)
        else item
        for item in items
        if not (isinstance(item, dict) and item.get("source") == "config")
    ]
    spend_on_rules(len(own))
    rules = parse_rules(own[: limits.RUNTIME_RULES + 1], trusted=False)  # one too many is refused
    runtime.check_rules(rules)
    return rules


async def delete_rule(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Delete a rule that was added at run time."""
    await runtime.engine.remove_rule(rule_id := incoming.path.removeprefix(_RULE_PATH), scope)
    return {"deleted": rule_id}


async def list_records(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """List records, oldest first. For the next page, send `next` as `after`."""
    for key in incoming.query.keys() - set(RecordQuery.__struct_fields__):
        raise bad_config(unknown("query key", key, RecordQuery.__struct_fields__))
    query = shaped(incoming.query, RecordQuery, strict=False)
    return records_listing(runtime.engine.store, scope, query)


async def reset(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Cancel open calls, then forget run-time rules, counts, records and whatever is stored."""
    await runtime.engine.reset(scope)
    return {"reset": True}


async def describe(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """This description."""
    from .openapi import description

    return description(ROUTES, RecordQuery, incoming.prefix)


ROUTES: dict[str, dict[str, Handler]] = {
    "/_vidai/rules": {"GET": list_rules, "POST": add_rules, "PUT": replace_rules},
    "/_vidai/rules/{id}": {"DELETE": delete_rule},
    "/_vidai/records": {"GET": list_records},
    "/_vidai/reset": {"POST": reset},
    "/_vidai/openapi.json": {"GET": describe},
}
