"""Takes keys, cookies and account names out of an exchange, before it is matched or saved."""

import re
from urllib.parse import unquote_plus, urlsplit

from msgspec.structs import replace

from ..core.budget import spend
from ..core.credentials import MASK, masked_whole
from ..core.incoming import Incoming
from ..core.jsontext import parse_or
from ..core.outcome import Headers
from .exchange import Exchange, header, passed_on

Secrets = dict[bytes, bytes]
"""Each secret, and what is written in its place."""

_MASK = MASK.encode()
_MOST_SECRETS = 64

# Of a request's headers, only those that say what is asked for are saved.
_SAVED = re.compile(
    rb"content-type|accept|anthropic-(version|beta)|openai-beta|x-amzn-bedrock-(accept|trace)"
)
_KEY_NAME = re.compile(
    rb"(?i)auth|secret|password|credential|signature|(^|[_-]|api)key$|token$|^sig$|^x-amz-"
)
_ACCOUNT_NAME = re.compile(
    rb"(?i)cookie|organi[sz]ation|\borg\b|project|account|workspace|tenant|session|billing"
    rb"|\buser\b(?!-agent)|email|\bteam\b|\bkey\b"
)
_HARMLESS_NAME = re.compile(rb"(?i)ratelimit|^www-authenticate$|(page|next|continuation)_?token$")

# A placeholder such as `anything` is also a word, and a reply may have it.
_PLACEHOLDER = re.compile(
    rb"(?s).{0,7}|[a-z]+|lm-studio|not-needed|(test|dummy|fake|no)[_-](api[_-])?key"
    rb"|(application|text)/.*|\d+\.[\de-]+"  # a media type, or an amount
)
_FUNCTION_KEY = re.compile(rb"code=.{30,}")
"""In the query of a gateway on Azure Functions."""
# Keys are also known by their look, even with stars for their middle. Each pattern starts with
# its prefix, which makes the search quick, and then checks that a word starts there.
_KEY_SHAPES = [
    re.compile(rb"%b(?<![\w+/-]%b)%b" % (prefix, prefix, rest))
    for prefix, rest in (
        (b"sk-", rb"[\w*-]{20,}"),
        (b"gsk_", rb"\w{20,}"),
        (b"ek_", rb"[0-9a-f]{20,}"),
        (b"auth_tokens/", rb"[\w-]{20,}"),
        (b"AIza", rb"[\w-]{35}(?![\w+/-])"),
    )
]
_ISSUED = ("access_token", "refresh_token", "id_token", "api_key", "secret", "client_secret")


def without_keys(incoming: Incoming) -> Incoming:
    """A request whose query and body hold no credential. Its headers stay."""
    body = incoming.body
    raw = _hidden(incoming.raw, _keys(incoming))
    if raw != incoming.raw:
        body = parse_or(raw, body)
    query = _plain_query(incoming.raw_query)
    return replace(incoming, raw=raw, body=masked_whole(body)[0], raw_query=query)


def fit_to_save(exchange: Exchange, incoming: Incoming) -> Exchange:
    """`incoming` is the request as it came, and `exchange` has the headers that were sent on."""
    keys = _keys(incoming) | _in_headers(exchange.request_headers, _KEY_NAME)
    all_headers = exchange.request_headers + exchange.headers
    private = keys | _in_headers(exchange.headers, _KEY_NAME) | _issued(exchange.body)
    private |= _in_headers(all_headers, _ACCOUNT_NAME)
    body = _hidden(exchange.body, private)
    if body != exchange.body and b"amazon.eventstream" in header(exchange.headers, b"content-type"):
        raise ValueError("it holds a credential in a frame with a checksum")
    url = urlsplit(exchange.url)
    url = url._replace(query=_plain_query(url.query.encode()).decode())
    return replace(
        exchange,
        url=_hidden(url.geturl().encode(), keys).decode(),
        path=exchange.path and _hidden(exchange.path.encode(), keys).decode(),
        request_headers=[pair for pair in exchange.request_headers if _SAVED.fullmatch(pair[0])],
        request_body=_hidden(exchange.request_body, keys),
        headers=[
            (name, _hidden(value, private))
            for name, value in passed_on(exchange.headers)
            if not (_is_named(name, _KEY_NAME) or _is_named(name, _ACCOUNT_NAME))
        ],
        body=body,
    )


def _keys(incoming: Incoming) -> Secrets:
    query = [(name.encode(), value.encode()) for name, value in incoming.query.items()]
    keys = _in_headers([*incoming.headers.items(), *query], _KEY_NAME)
    for value, shown in masked_whole(incoming.body)[1].items():
        keys |= _secret(value.encode(), shown.encode())
    return keys


def _in_headers(headers: Headers, names: re.Pattern[bytes]) -> Secrets:
    found: Secrets = {}
    for name, value in headers:
        if _is_named(name, names):
            is_cookie = b"cookie" in name
            found |= _secret(value.split(b";")[0].partition(b"=")[2] if is_cookie else value)
    return found


def _issued(body: bytes) -> Secrets:
    """Credentials that a response hands out. Deeper down, such names are the model's own words."""
    if not any(b'"%b"' % name.encode() in body for name in _ISSUED):
        return {}
    fields = parse_or(body, None)
    found: Secrets = {}
    for name in _ISSUED if isinstance(fields, dict) else ():
        value = fields.get(name)
        value = value.get("value") if isinstance(value, dict) else value
        found |= _secret(value.encode()) if isinstance(value, str) else {}
    return found


def _secret(value: bytes, shown: bytes = _MASK) -> Secrets:
    value = value.strip().rpartition(b" ")[2]  # without a scheme such as `Bearer`
    if _PLACEHOLDER.fullmatch(value):
        return {}
    return {value: b"1" * len(value) if value.isdigit() else shown}  # JSON may have it as a number


def _is_named(name: bytes, names: re.Pattern[bytes]) -> bool:
    return bool(names.search(name[:200])) and not _HARMLESS_NAME.search(name[:200])


def _hidden(data: bytes, secrets: Secrets) -> bytes:
    for secret in sorted(secrets, key=len, reverse=True)[:_MOST_SECRETS]:
        spend("the search for credentials", len(data) // 4000)
        data = data.replace(secret, secrets[secret])
    for shape in _KEY_SHAPES:
        spend("the search for credentials", len(data) // 2000)
        data = shape.sub(_MASK, data)
    return data


def _plain_query(query: bytes) -> bytes:
    def is_key(pair: bytes) -> bool:
        name = unquote_plus(pair.partition(b"=")[0].decode("latin-1"))
        return _is_named(name.encode(), _KEY_NAME) or bool(_FUNCTION_KEY.match(pair))

    return b"&".join(pair for pair in query.split(b"&") if not is_key(pair))
