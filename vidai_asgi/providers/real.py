"""What is known of the real providers: where they are, and how their clients send a key."""

from functools import cache
from urllib.parse import urlsplit

import msgspec

from ..core.documents import read_documents
from ..core.incoming import Incoming
from .routing.router import Route
from .specs.files import BUILT_IN


class RealProvider(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: str | None = None
    url_variable: str | None = None
    key_header: str = "authorization"
    key_variables: tuple[str, ...] = ()


@cache
def real_providers() -> dict[str, RealProvider]:
    [table] = read_documents(BUILT_IN / "upstreams.yaml")
    return msgspec.convert(table, dict[str, RealProvider])


def provider_asked(route: Route, incoming: Incoming) -> str:
    """Whose key a request has. Some of OpenAI's specs also serve the paths of its other hosts."""
    provider, path = route.endpoint.provider, incoming.path
    if provider != "openai":
        return provider
    if path.startswith("/openai/") and (
        b"api-key" in incoming.headers or "api-version" in incoming.query
    ):
        return "azure"
    if path.startswith("/openai/v1/"):
        return "groq"
    return "gemini" if path.startswith("/v1beta/openai/") else provider


def is_mistrals_only_by_model(route: Route, incoming: Incoming) -> bool:
    """Whether the model's name, and not the path or the SDK, made this a request for Mistral."""
    if route.endpoint.provider != "mistral" or incoming.path.startswith("/mistral/"):
        return False
    if not route.served or route.condition is None:  # no path that it shares with OpenAI
        return False
    without_a_model = msgspec.structs.replace(incoming, body=None)
    return not route.condition.is_met(route, without_a_model)


def provider_at(url: str) -> str | None:
    host = urlsplit(url).netloc
    return "azure" if host.endswith(".azure.com") else _providers_by_host().get(host)


@cache
def _providers_by_host() -> dict[str, str]:
    known = real_providers().items()
    return {urlsplit(real.url).netloc: name for name, real in known if real.url}
