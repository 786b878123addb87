"""What variables cannot do: some SDKs read theirs only once, and some have none."""

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib import import_module
from typing import Any

from pytest import MonkeyPatch

from ..core.clients import DEFAULTS, KEY
from .imports import after_import

_COHERE_CLIENTS = ("Client", "AsyncClient", "ClientV2", "AsyncClientV2")


@contextmanager
def sdks_patched(url: str) -> Iterator[None]:
    """Enter this before the variables are set, and leave it after they are restored."""
    imported = [name for name in _PATCHES if sys.modules.get(name)]
    patch = MonkeyPatch()

    def apply(module: Any) -> None:
        _PATCHES[module.__name__](module, url, patch)

    try:
        for name in imported:
            apply(sys.modules[name])
        with after_import(_PATCHES, apply):
            yield
    finally:
        patch.undo()
        for name in _READ_ON_IMPORT.keys() - set(imported):
            if module := sys.modules.get(name):
                _READ_ON_IMPORT[name](module)


def _patch_openai(openai: Any, url: str, patch: MonkeyPatch) -> None:
    """The module's own client is built once, and copies what it reads into these globals."""
    api_type = openai.api_type or DEFAULTS["OPENAI_API_TYPE"]
    settings = {
        "api_type": api_type,
        # An earlier client reads this too, and a name that was bound on import may lead to one.
        "base_url": None if api_type == "azure" else f"{url}/v1/",
        "api_version": openai.api_version,
        "api_key": KEY,
        "azure_endpoint": url,
        **dict.fromkeys(("_client", "http_client", "admin_api_key")),
        **dict.fromkeys(("azure_ad_token", "azure_ad_token_provider")),
        **dict.fromkeys(("_bedrock_api_key", "bedrock_token_provider")),
    }
    for name, value in settings.items():
        patch.setattr(openai, name, value, raising=False)  # older versions have fewer


def _reread_openai(openai: Any) -> None:
    openai.api_type = os.environ.get("OPENAI_API_TYPE")
    openai.api_version = os.environ.get("OPENAI_API_VERSION")
    openai.azure_endpoint = os.environ.get("AZURE_OPENAI_ENDPOINT")


def _cohere_defaults(module: Any) -> list[dict[str, Any]]:
    """Each client has its variable's value as the default of an argument."""
    clients = [client for name, client in vars(module).items() if name in _COHERE_CLIENTS]
    return [inspect.unwrap(client.__init__).__kwdefaults__ or {} for client in clients]


def _patch_cohere(module: Any, url: str, patch: MonkeyPatch) -> None:
    for defaults in _cohere_defaults(module):
        patch.setitem(defaults, "base_url", url)


def _patch_cohere_default(module: Any, url: str, patch: MonkeyPatch) -> None:
    """LangChain and LlamaIndex pass `base_url=None`, which overrules the variable."""
    patch.setattr(module.ClientEnvironment.PRODUCTION, "_value_", url)


def _reread_cohere(module: Any) -> None:
    for defaults in _cohere_defaults(module):
        defaults["base_url"] = os.environ.get("CO_API_URL")


def _patch_ollama(ollama: Any, url: str, patch: MonkeyPatch) -> None:
    http = ollama._client._client
    patch.setattr(http, "base_url", url)
    patch.delitem(http.headers, "authorization", raising=False)


def _reread_ollama(ollama: Any) -> None:
    ollama._client._client.close()
    ollama._client._client = ollama.Client()._client


def _patch_mistral(configuration: Any, url: str, patch: MonkeyPatch) -> None:
    for server in configuration.SERVERS:
        patch.setitem(configuration.SERVERS, server, f"{url}/mistral")


def _patch_boto3(boto3: Any, url: str, patch: MonkeyPatch) -> None:
    """`boto3.client()` uses one session, which keeps the first credentials that it finds."""
    patch.setattr(boto3, "DEFAULT_SESSION", None)


def _patch_google_auth(auth: Any, url: str, patch: MonkeyPatch) -> None:
    """Vertex clients would trade the developer's credentials with Google for a token."""

    def default(*args: Any, **kwargs: Any) -> tuple[Any, str]:
        credentials = import_module("google.oauth2.credentials").Credentials(
            KEY, refresh_handler=lambda request, scopes: (KEY, datetime(2100, 1, 1))
        )
        return credentials, os.environ.get("GOOGLE_CLOUD_PROJECT") or "test-project"

    patch.setattr(auth, "default", default)


def _patch_llama_index(utils: Any, url: str, patch: MonkeyPatch) -> None:
    """It reads only OPENAI_API_BASE, which has to stay unset."""
    patch.setattr(utils, "DEFAULT_OPENAI_API_BASE", f"{url}/v1")


def _patch_agents_realtime(module: Any, url: str, patch: MonkeyPatch) -> None:
    """Unless it is given a `url`, it takes one that is in its code."""
    model_class = module.OpenAIRealtimeWebSocketModel
    connect = model_class.connect

    async def connect_here(self: Any, options: Any) -> None:
        model = (options.get("initial_model_settings") or {}).get("model_name") or self.model
        here = f"ws{url.removeprefix('http')}/v1/realtime?model={model}"
        await connect(self, {"url": here, **options})

    patch.setattr(model_class, "connect", connect_here)


_PATCHES: dict[str, Callable[[Any, str, MonkeyPatch], None]] = {
    "openai": _patch_openai,
    "agents.realtime.openai_realtime": _patch_agents_realtime,
    "cohere.client": _patch_cohere,
    "cohere.client_v2": _patch_cohere,
    "cohere.environment": _patch_cohere_default,
    "ollama": _patch_ollama,
    "mistralai.client.sdkconfiguration": _patch_mistral,
    "mistralai.sdkconfiguration": _patch_mistral,  # version 1
    "boto3": _patch_boto3,
    "google.auth": _patch_google_auth,
    "llama_index.llms.openai.utils": _patch_llama_index,
    "llama_index.embeddings.openai.utils": _patch_llama_index,
}
_READ_ON_IMPORT: dict[str, Callable[[Any], None]] = {
    "openai": _reread_openai,
    "cohere.client": _reread_cohere,
    "cohere.client_v2": _reread_cohere,
    "ollama": _reread_ollama,
}
"""If a test was the first to import one of these, it has read our variables as its own."""
