"""Run with: hypercorn examples.in_litestar:app"""

from litestar import Litestar, asgi, get
from litestar.types import Receive, Scope, Send

from vidai_asgi import Config, Rule, VidaiASGI

llm = VidaiASGI(Config(rules=[Rule(prompt="hello", generator="Hi there")]))


@asgi("/llm", is_mount=True, copy_scope=True)
async def mounted(scope: Scope, receive: Receive, send: Send) -> None:
    await llm(scope, receive, send)


@get("/")
async def home() -> dict[str, str]:
    return {"service": "shop"}


app = Litestar([home, mounted])
