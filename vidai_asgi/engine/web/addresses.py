"""Which URLs and addresses a web source may reach."""

import ipaddress
from urllib.parse import SplitResult, urlsplit

from ...core.errors import MockGPTError

# Set aside for special purposes, though not every version of Python says so.
_SPECIAL = tuple(
    map(
        ipaddress.ip_network,
        (
            *("192.0.0.0/24", "192.31.196.0/24", "192.52.193.0/24", "192.88.99.0/24"),
            *("192.175.48.0/24", "2001::/23", "2002::/16", "2620:4f:8000::/48", "3fff::/20"),
        ),
    )
)
_UNICAST_V6 = ipaddress.ip_network("2000::/3")
_URL_CHARS = 8192


class Refused(MockGPTError):
    """A target that may not be fetched. It never turns into a source's fallback text."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__("MOCK_SOURCE", message, details={"reason": reason})


def is_public_address(address: str) -> bool:
    """Whether an IP address is an ordinary one on the internet. A host name is not an address."""
    try:
        ip = ipaddress.ip_address(address) if isinstance(address, str) else None
    except ValueError:
        return False
    if ip is None or (ip.version == 6 and (ip not in _UNICAST_V6 or "%" in address)):
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in _SPECIAL)


def checked_url(url: object) -> SplitResult:
    try:
        parts = urlsplit(url) if isinstance(url, str) and len(url) <= _URL_CHARS else None
        if not (parts and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            raise ValueError
    except ValueError:
        raise Refused("invalid_url", "A web source needs an http or https URL.") from None
    if "@" in parts.netloc:
        raise Refused("credentials", "A web source's URL cannot hold credentials.")
    return parts
