"""Points every supported SDK at a mock, and takes real credentials out of its reach."""

import inspect
import os
import sys

import pytest

from ..core.clients import KEY, KEY_NAMES, base_urls

_REMOVED = (
    *("ANTHROPIC_AUTH_TOKEN", "AZURE_OPENAI_AD_TOKEN", "OPENAI_API_BASE", "ANTHROPIC_API_URL"),
    *("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"),
    *("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "OLLAMA_API_KEY"),
)
_ALSO_REPLACED = ("GEMINI_API_KEY", "OPENROUTER_API_KEY", "COHERE_API_KEY")
_USUAL = {"AWS_DEFAULT_REGION": "us-east-1", "OPENAI_API_VERSION": "2024-10-21"}
_COHERE_CLIENTS = {
    "cohere.client": ("Client", "AsyncClient"),
    "cohere.client_v2": ("ClientV2", "AsyncClientV2"),
}


def point_sdks_at(url: str, patch: pytest.MonkeyPatch) -> None:
    variables = base_urls(url) | dict.fromkeys((*KEY_NAMES, *_ALSO_REPLACED), KEY)
    variables |= {"ANTHROPIC_BEDROCK_BASE_URL": url, "ANTHROPIC_VERTEX_BASE_URL": f"{url}/v1"}
    variables |= {"AWS_EC2_METADATA_DISABLED": "true", "OPENAI_AGENTS_DISABLE_TRACING": "1"}
    variables |= {name: os.environ.get(name, usual) for name, usual in _USUAL.items()}
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    variables |= dict.fromkeys(
        ("no_proxy", "NO_PROXY"), ",".join(filter(None, [direct, "127.0.0.1"]))
    )
    for name, value in variables.items():
        patch.setenv(name, value)
    for name in _REMOVED:
        patch.delenv(name, raising=False)
    _patch_imported(url, patch)


def _patch_imported(url: str, patch: pytest.MonkeyPatch) -> None:
    """Cohere and Ollama read their variable on import, and Mistral has none."""
    for module, names in _COHERE_CLIENTS.items():
        for name in names if module in sys.modules else ():
            init = inspect.unwrap(getattr(sys.modules[module], name).__init__)
            patch.setitem(init.__kwdefaults__, "base_url", url)
    if ollama := sys.modules.get("ollama"):
        patch.setattr(ollama._client._client, "base_url", url)
    if mistral := sys.modules.get("mistralai.client.sdkconfiguration"):
        for server in mistral.SERVERS:
            patch.setitem(mistral.SERVERS, server, f"{url}/mistral")
