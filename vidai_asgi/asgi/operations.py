"""The routes that are about the mock itself: health, status, metrics, and those under /_vidai."""

import time

from ..core import limits
from ..core.jsontext import Json, encode
from ..core.version import __version__
from ..providers.incoming import Incoming
from ..providers.router import wrong_method
from . import metrics
from .channel import Channel
from .site import Site

PATHS = ("/health", "/status", "/metrics")
JSON = [(b"content-type", b"application/json")]


def owns(path: str) -> bool:
    return path in PATHS or (path.startswith("/_vidai") and path[7:8] in ("", "/"))


async def serve(site: Site, channel: Channel, incoming: Incoming) -> None:
    path, began = incoming.path, time.perf_counter()
    if path not in PATHS:
        from .control import serve_control

        return await serve_control(site, channel, incoming)
    if incoming.method not in ("GET", "HEAD"):
        raise wrong_method(incoming, ["GET"])
    await channel.read(incoming, site.max_body_bytes, site.config.request_timeout_ms)
    if path == "/metrics":
        headers, body = [(b"content-type", metrics.CONTENT_TYPE)], await site.metrics.exposition()
    else:
        headers, body = (
            JSON,
            encode({"status": "ok"} if path == "/health" else _status(site, channel)),
        )
    site.metrics.count_request(incoming.method, path, 200, time.perf_counter() - began)
    return await channel.reply(200, headers, body)


def _status(site: Site, channel: Channel) -> Json:
    """In VidaiMock's shape. Each setting is named here, so that no secret can slip in."""
    config, (_, port) = site.config, channel.scope.get("server") or (None, None)
    return {
        "status": "ok",
        "version": __version__,
        "host": config.host,
        "port": port and int(port),
        "workers": site.metrics.workers,
        "log_level": config.log_level,
        "config_dir": config.config_dir and config.config_dir.name,
        "isolated": config.isolated,
        "max_body_mb": site.max_body_bytes / limits.MIB,
        "latency": {"mode": config.mode, "base_ms": site.latency_ms, "jitter_pct": site.jitter},
        "chaos": config.chaos,
        "endpoints": config.endpoints,
        "wire": config.wire,
        "state": "redis" if site.engine.store.shared else "memory",
        "active_requests": len(site.engine.active),
    }
