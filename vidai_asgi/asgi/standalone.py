"""The app behind `hypercorn vidai_asgi:app`."""

from functools import cache

from ..config.loading import from_environment
from ..core.errors import MockGPTError
from .app import VidaiASGI
from .types import AnyConnection, Receive, Send


@cache
def _built() -> VidaiASGI:
    return VidaiASGI(from_environment({}))


async def serve(connection: AnyConnection, receive: Receive, send: Send) -> None:
    try:
        app = _built()
    except MockGPTError as error:
        if connection["type"] != "lifespan":
            raise
        await receive()
        return await send({"type": "lifespan.startup.failed", "message": error.message})
    return await app(connection, receive, send)
