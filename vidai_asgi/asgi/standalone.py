"""The app behind `hypercorn vidai_asgi:app`."""

from functools import cache

from ..config.loading import from_environment
from ..core.errors import MockGPTError
from .app import VidaiASGI
from .types import Receive, Scope, Send


@cache
def _built() -> VidaiASGI:
    return VidaiASGI(from_environment({}))


async def serve(scope: Scope, receive: Receive, send: Send) -> None:
    try:
        app = _built()
    except MockGPTError as error:
        if scope["type"] != "lifespan":
            raise
        await receive()
        return await send({"type": "lifespan.startup.failed", "message": error.message})
    return await app(scope, receive, send)
