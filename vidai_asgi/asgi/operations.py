"""The routes that are about the mock itself: health, status, metrics, and those under /_vidai."""

import time

from ..core import limits
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.jsontext import Json, encode
from ..core.version import __version__
from ..engine.conditions import Percentiles
from ..providers.routing.router import wrong_method
from . import metrics
from .channel import JSON, Channel
from .reading import as_a_folder
from .runtime import Runtime

PATHS = ("/health", "/status", "/metrics")


def owns(path: str) -> bool:
    return path in PATHS or (path.startswith("/_vidai") and path[7:8] in ("", "/"))


def is_a_visit(runtime: Runtime, incoming: Incoming) -> bool:
    """For `/`: whether a browser has opened it, with nothing there but a way to the inspector."""
    is_a_browser = incoming.method == "GET" and b"text/html" in incoming.headers.get(b"accept", b"")
    return is_a_browser and runtime.config.has_control and not runtime.router.serving("/")


async def lead_to_the_inspector(runtime: Runtime, channel: Channel, incoming: Incoming) -> None:
    await channel.read(incoming, runtime.max_body_bytes, runtime.config.request_timeout_ms)
    await channel.reply(302, [(b"location", f"{as_a_folder(incoming)}_vidai/".encode())], b"")


def with_the_way_in(runtime: Runtime, error: MockGPTError) -> MockGPTError:
    """For whoever asks for `/`, and has not been led on."""
    advice = "This is a mock of LLM APIs, and its inspector is at /_vidai/ under this address"
    if not runtime.config.has_control:
        advice += ", once `control_token` or `control: true` is set"
    return MockGPTError(error.code, f"{error.message} {advice}.", error.status, error.details)


async def serve(runtime: Runtime, channel: Channel, incoming: Incoming) -> None:
    path, began = incoming.path, time.perf_counter()
    if path not in PATHS:
        from .control import serve_control

        return await serve_control(runtime, channel, incoming)
    if incoming.method not in ("GET", "HEAD"):
        raise wrong_method(incoming, ["GET"])
    await channel.read(incoming, runtime.max_body_bytes, runtime.config.request_timeout_ms)
    if path == "/metrics":
        headers, body = (
            [(b"content-type", metrics.CONTENT_TYPE)],
            await runtime.metrics.exposition(),
        )
    else:
        headers, body = (
            JSON,
            encode({"status": "ok"} if path == "/health" else _status(runtime, channel)),
        )
    runtime.metrics.count_request(incoming.method, path, 200, time.perf_counter() - began)
    return await channel.reply(200, headers, body)


def _status(runtime: Runtime, channel: Channel) -> Json:
    """In VidaiMock's shape. Each setting is named here, so that no secret can slip in."""
    config, (_, port) = runtime.config, channel.connection.get("server") or (None, None)
    latency_ms = runtime.conditions.usual.latency_ms
    return {
        "status": "ok",
        "version": __version__,
        "host": config.host,
        "port": port and int(port),
        "workers": runtime.metrics.workers,
        "log_level": config.log_level,
        "config_dir": config.config_dir and config.config_dir.name,
        "isolated": config.isolated,
        "max_body_mb": runtime.max_body_bytes / limits.MIB,
        "latency": {
            "mode": config.mode,
            "base_ms": latency_ms.p50 if isinstance(latency_ms, Percentiles) else latency_ms,
            "jitter_pct": runtime.conditions.usual.jitter,
        },
        "capacity": config.capacity,
        "chaos": config.chaos,
        "endpoints": config.endpoints,
        "wire": config.wire,
        "state": "redis" if runtime.engine.store.shared else "memory",
        "active_requests": len(runtime.engine.active),
    }
