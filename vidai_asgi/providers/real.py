"""What is known of the real providers: where they are, and how their clients send a key."""

from functools import cache
from urllib.parse import urlsplit

import msgspec

from ..core.documents import read_documents
from .catalog import BUILT_IN


class RealProvider(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: str | None = None
    url_variable: str | None = None
    key_header: str = "authorization"
    key_variables: tuple[str, ...] = ()


@cache
def real_providers() -> dict[str, RealProvider]:
    [table] = read_documents(BUILT_IN / "upstreams.yaml")
    return msgspec.convert(table, dict[str, RealProvider])


@cache
def providers_by_host() -> dict[str, str]:
    known = real_providers().items()
    return {urlsplit(real.url).netloc: name for name, real in known if real.url}
