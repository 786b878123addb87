"""Run with: hypercorn examples.in_starlette:app"""

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

from vidai_asgi import VidaiASGI

llm = VidaiASGI({"rules": [{"prompt": "hello", "reply": "Hi there"}]})
app = Starlette(
    routes=[Route("/", lambda _: JSONResponse({"service": "shop"})), Mount("/llm", llm)]
)
