"""VCR.py's cassettes, as its versions and its users' own serialisers save them."""

from typing import Annotated, Any

import yaml
from msgspec import UNSET, Meta, Struct

from ..core import limits
from ..core.documents import BoundedLoader
from ..core.errors import bad_config
from ..core.jsontext import encode
from ..core.options import check
from ..core.outcome import Headers
from .compression import decompressed
from .exchange import Exchange, Method, header

OWN_KEY = "vidai"
"""It is inside a response, where VCR.py keeps it if it saves the cassette again."""
OWN_VERSION = 1

Status = Annotated[int, Meta(ge=100, le=599)]
Milliseconds = Annotated[float, Meta(ge=0, le=limits.DAY_MS)]

_PYTHON = "tag:yaml.org,2002:python/"
_NOT_JSON = ("tag:yaml.org,2002:timestamp", "tag:yaml.org,2002:value")


class CassetteLoader(BoundedLoader):
    """VCR.py writes a few of Python's own tags. They are read as plain data, and nothing is run."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag not in _NOT_JSON]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def first_argument(self, node: yaml.Node) -> Any:
        """What an object was made of: a `BytesIO`'s bytes, an iterator's list, a header's name."""
        if isinstance(node, yaml.SequenceNode):
            return self.construct_sequence(node, deep=True)[0]
        fields = self.construct_mapping(node, deep=True)
        return (fields.get("args") or fields.get("state") or [b""])[0]


for _tag, _constructor in {
    "str": CassetteLoader.construct_yaml_str,
    "unicode": CassetteLoader.construct_yaml_str,
    "tuple": CassetteLoader.construct_sequence,
    "object/new:_io.BytesIO": CassetteLoader.first_argument,
    "object/apply:builtins.iter": CassetteLoader.first_argument,
    "object/apply:builtins.bytes": CassetteLoader.first_argument,
    "object/apply:multidict._multidict.istr": CassetteLoader.first_argument,
    "object/new:multidict._multidict.istr": CassetteLoader.first_argument,
}.items():
    CassetteLoader.add_constructor(_PYTHON + _tag, _constructor)


class _Message(Struct, kw_only=True):
    headers: dict[Any, Any] | None = None
    body: Any = None
    parsed_body: Any = UNSET


class _Request(_Message, kw_only=True):
    method: Method
    uri: str


class _Status(Struct):
    code: Status


class _Response(_Message, kw_only=True):
    status: _Status | Status | None = None
    vidai: dict[str, Any] | None = None
    # VCR.py once saved httpx's responses under these names.
    status_code: Status | None = None
    content: Any = None


class _Own(Struct):
    latency_ms: Milliseconds | None = None
    gaps_ms: tuple[Milliseconds, ...] = ()
    cut: bool = False
    provider: str | None = None
    path: str | None = None


def is_socket_frame(item: Any) -> bool:
    """Some projects keep a WebSocket's frames under the same key as exchanges."""
    return isinstance(item, dict) and "request" not in item and "direction" in item


def read_interaction(item: Any) -> Exchange | None:
    """None if it is not a request with a final response."""
    if is_socket_frame(item):
        return None
    if not (isinstance(item, dict) and item.get("request") and item.get("response")):
        raise bad_config("expected `request` and `response`")
    request: _Request = check("request", item["request"], _Request)
    response: _Response = check("response", item["response"], _Response)
    status = response.status.code if isinstance(response.status, _Status) else response.status
    if (status := status or response.status_code) is None:
        raise bad_config("`response.status`: is missing; write `status: {code: 200}`")
    if status < 200:
        return None
    sent, received, own = _headers(request), _headers(response), _own(response.vidai)
    return Exchange(
        method=request.method.upper(),
        url=request.uri,
        request_headers=sent,
        request_body=_body(request, request.body, sent),
        status=status,
        headers=received,
        body=_body(response, _saved_body(response), received),
        latency_ms=own.latency_ms,
        gaps_ms=own.gaps_ms,
        is_cut=own.cut,
        provider=own.provider,
        path=own.path,
    )


def _own(fields: dict[str, Any] | None) -> _Own:
    if fields is None:
        return _Own()
    if (version := fields.get("version")) != OWN_VERSION:
        problem = f"got {version!r:.40}, and this release reads {OWN_VERSION}; upgrade vidai-asgi"
        raise bad_config(f"`response.{OWN_KEY}.version`: {problem}")
    own: _Own = check(f"response.{OWN_KEY}", fields, _Own)
    return own


def _headers(message: _Message) -> Headers:
    return [
        (_as_bytes(name).lower(), _as_bytes(value))
        for name, values in (message.headers or {}).items()
        for value in (values if isinstance(values, list) else [values])
    ]


def _saved_body(response: _Response) -> Any:
    if not isinstance(response.body, dict):
        return response.content if response.body is None else response.body
    if "string" not in response.body:
        raise bad_config("`response.body`: expected the body under `string`")
    return response.body["string"]


def _body(message: _Message, saved: Any, headers: Headers) -> bytes:
    if message.parsed_body is not UNSET:
        return decompressed(encode(message.parsed_body), b"")
    in_pieces = isinstance(saved, list) and all(isinstance(p, str | bytes) for p in saved)
    data = b"".join(map(_as_bytes, saved)) if in_pieces else _as_bytes(saved)
    return decompressed(data, header(headers, b"content-encoding"))


def _as_bytes(value: Any) -> bytes:
    """What is neither text nor bytes is JSON, as aiohttp's `json=` is saved."""
    if isinstance(value, str):
        return value.encode()
    return value if isinstance(value, bytes) else b"" if value is None else encode(value)
