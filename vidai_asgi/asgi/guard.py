"""Host and Origin checks, which keep web pages from reaching a mock that was not meant for them."""

import ipaddress
import re
from functools import lru_cache

from ..config import Config
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.outcome import Headers
from ..providers.rendering.headers import header_value
from .types import Connection

_AUTHORITY = re.compile(rb"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+))(?::[0-9]{0,5})?")


def is_loopback(name: str) -> bool:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class Guard:
    def __init__(self, config: Config) -> None:
        self._hosts = set(map(_canonical, (*config.allowed_hosts, config.host)))
        self._origins = {origin.lower().encode() for origin in config.allowed_origins}
        self._check_host = lru_cache(256)(self._check_host_afresh)

    def check(self, connection: Connection, incoming: Incoming) -> Headers:
        """Refuse the request, or give the CORS headers that its response needs."""
        headers = incoming.headers
        every: Headers = connection["headers"]  # type: ignore[assignment]
        if len(headers) != len(every) and sum(name == b"host" for name, _ in every) > 1:
            raise MockGPTError("MOCK_HOST", "The request has more than one Host header.")
        host = headers.get(b"host", b"")
        self._check_host(host, server[0] if (server := connection.get("server")) else "")
        if (origin := headers.get(b"origin")) is None:
            return []
        own = b"%b://%b" % (incoming.scheme.encode(), host)
        doubled = sum(name == b"origin" for name, _ in every) > 1
        if doubled or origin.lower() not in (own.lower(), *self._origins):
            named = origin[:200].decode("latin-1")
            raise MockGPTError("MOCK_CORS", f"The origin {named!r} is not in allowed_origins.")
        return [
            (b"access-control-allow-origin", origin),
            (b"access-control-expose-headers", b"*"),
            (b"vary", b"Origin"),
        ]

    def _check_host_afresh(self, host: bytes, arrival: str) -> None:
        if not (found := _AUTHORITY.fullmatch(host[:300])) or len(host) > 300:
            raise MockGPTError("MOCK_HOST", "The request needs one valid Host header.")
        name = _canonical((found[1] or found[2]).decode())
        if not (name in self._hosts or is_loopback(name) or name == _canonical(arrival)):
            advice = f"To accept it, add it to allowed_hosts (--allowed-host {name})."
            raise MockGPTError("MOCK_HOST", f"The host {name!r} is not allowed. {advice}")


def preflight_headers(incoming: Incoming) -> Headers:
    wanted = incoming.headers.get(b"access-control-request-headers", b"content-type, authorization")
    return [
        (b"access-control-allow-methods", b"GET, POST, PUT, PATCH, DELETE, OPTIONS"),
        (b"access-control-allow-headers", header_value(wanted.decode("latin-1"))),
        (b"access-control-max-age", b"600"),
    ]


def _canonical(name: str) -> str:
    name = name.strip("[]").lower().removesuffix(".")
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name
    return str(getattr(address, "ipv4_mapped", None) or address)
