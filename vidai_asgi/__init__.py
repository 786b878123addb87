"""A stand-in for LLM provider APIs, as one ASGI callable.

Names are imported at first use, so that the pytest plugin costs nothing where it is not used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.version import __version__ as __version__

if TYPE_CHECKING:
    from . import faults, generators, responses, sources
    from .adapter import encode_response, routes
    from .asgi.app import VidaiASGI
    from .asgi.middleware import VidaiMiddleware
    from .config import Config
    from .core.errors import MockGPTError
    from .core.fault import Fault
    from .core.output import ResponseDescription
    from .core.request import Message, ModelRequest
    from .engine.context import GenerationContext
    from .engine.generators import generator_names
    from .engine.records import CallRecord
    from .engine.rules import Rule
    from .engine.threads import in_thread
    from .fixture import Vidai
    from .mock import MockGPT
    from .server import MockServer

__all__ = [
    "CallRecord",
    "Config",
    "Fault",
    "GenerationContext",
    "Message",
    "MockGPT",
    "MockGPTError",
    "MockServer",
    "ModelRequest",
    "ResponseDescription",
    "Rule",
    "Vidai",
    "VidaiASGI",
    "VidaiMiddleware",
    "app",
    "encode_response",
    "faults",
    "generator_names",
    "generators",
    "in_thread",
    "responses",
    "routes",
    "sources",
]

_HOMES = {
    "CallRecord": "engine.records",
    "Config": "config",
    "Fault": "core.fault",
    "GenerationContext": "engine.context",
    "Message": "core.request",
    "MockGPT": "mock",
    "MockGPTError": "core.errors",
    "MockServer": "server",
    "ModelRequest": "core.request",
    "ResponseDescription": "core.output",
    "Rule": "engine.rules",
    "Vidai": "fixture",
    "VidaiASGI": "asgi.app",
    "VidaiMiddleware": "asgi.middleware",
    "encode_response": "adapter",
    "generator_names": "engine.generators",
    "in_thread": "engine.threads",
    "routes": "adapter",
}


async def app(scope: Any, receive: Any, send: Any) -> None:
    """For `hypercorn vidai_asgi:app`. It is configured by VIDAI_CONFIG and the other variables."""
    await import_module(".asgi.standalone", __name__).serve(scope, receive, send)


def __dir__() -> list[str]:
    return sorted({*__all__, "__version__"})


if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f".{_HOMES.get(name, name)}", __name__)
        return getattr(module, name) if name in _HOMES else module
