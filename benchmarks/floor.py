"""The floor: a bare ASGI app that reads a request and sends the bytes that the mock once sent."""

import os
import pickle
import sys
from pathlib import Path
from typing import Any

REPLIES = pickle.loads(Path(os.environ["FLOOR_REPLIES"]).read_bytes())


async def app(scope: Any, receive: Any, send: Any) -> None:
    if scope["type"] == "http":
        headers, body = REPLIES[b'"stream": true' in (await receive())["body"]]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})


if __name__ == "__main__":
    from vidai_asgi import VidaiASGI
    from vidai_asgi.server.listener import bind
    from vidai_asgi.server.process import Launch, serve

    class Bare(VidaiASGI):
        __call__ = staticmethod(app)

    serve(Bare(), bind("127.0.0.1", int(sys.argv[2]))[0], Launch({}, None, sys.argv[1]))
