"""The examples of mounting, each on a real server with a real SDK."""

import importlib
import logging.config
import os
import socket
import subprocess
import sys

import httpx2
import openai
import pytest
from fastapi import FastAPI
from litestar.testing import TestClient as LitestarClient
from starlette.testclient import TestClient

from vidai_asgi import VidaiASGI, VidaiMiddleware

from ..sdks import SDKS
from ..support import CHAT, ROOT, Caller, chat, deltas, eventually, free_port

HOSTS = ["in_fastapi", "in_starlette", "in_litestar", "in_django"]


@pytest.fixture(
    scope="module",
    params=[
        (host, server, root)
        for server, root in [("hypercorn", ""), ("hypercorn", "/api"), ("uvicorn", "/api")]
        for host in HOSTS
    ],
    ids="-".join,
)
def url(request):
    """An example on a running server, which must log no traceback until it has stopped."""
    host, server, root = request.param
    port = free_port()
    where = (
        ["--bind", f"127.0.0.1:{port}", "--workers", "0"]
        if server == "hypercorn"
        else ["--port", str(port)]
    )
    command = [sys.executable, "-m", server, f"examples.{host}:app", *where, "--root-path", root]
    unmeasured = {k: v for k, v in os.environ.items() if k != "COVERAGE_PROCESS_CONFIG"}
    process = subprocess.Popen(
        command,
        cwd=ROOT,
        env=unmeasured,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(is_up, 60)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        output = process.communicate(timeout=20)[0]
    assert "Traceback" not in output


@pytest.mark.usefixtures("unmeasured")
def test_sdks_stream_from_a_mounted_app(url):
    for name in ("OpenAI chat", "Gemini", "Bedrock"):
        assert SDKS[name](f"{url}/llm").ask("hello", stream=True).text == "Hi there"


def test_the_host_keeps_its_own_routes(url):
    assert httpx2.get(f"{url}/").json() == {"service": "shop"}


def test_a_mounted_app_can_drop_the_connection(url):
    client = openai.OpenAI(base_url=f"{url}/llm/v1", api_key="k", max_retries=0)
    for fault in ("disconnect", "network"):
        headers = {"x-vidai-fault": fault}
        with pytest.raises(openai.APIConnectionError):
            list(client.chat.completions.create(**chat(stream=True), extra_headers=headers))


@pytest.mark.parametrize(
    ("host", "client"), [("in_fastapi", TestClient), ("in_litestar", LitestarClient)]
)
def test_the_frameworks_own_clients_need_no_allow_list(host, client, monkeypatch):
    monkeypatch.setattr(
        logging.config, "dictConfig", lambda _: None
    )  # Litestar would take over logging
    app = importlib.import_module(f"examples.{host}").app
    with client(app) as http:
        assert (
            http.post(f"/llm{CHAT}", json=chat("hello")).json()["choices"][0]["message"]["content"]
            == "Hi there"
        )


def test_under_base_http_middleware_a_cut_is_a_clean_early_end():
    app = FastAPI()
    app.mount("/llm", VidaiASGI({"fallback": "one two three"}))

    @app.middleware("http")
    async def passing(request, call_next):
        return await call_next(request)

    def pieces(**headers):
        http = TestClient(app)
        return deltas("openai", http.post(f"/llm{CHAT}", json=chat(stream=True), headers=headers))

    assert "".join(whole := pieces()) == "one two three"
    assert pieces(**{"x-vidai-fault": "disconnect; after=2"}) == whole[:2]


async def test_the_middleware_passes_everything_else_on():
    passed = []

    async def inner(scope, receive, send):
        passed.append((scope["type"], scope.get("path")))

    app = VidaiMiddleware(inner, prefix="/llm/")
    await app({"type": "lifespan"}, None, None)
    await app({"type": "websocket", "path": "/llm/x"}, None, None)
    await Caller(chat(), f"/llmx{CHAT}")(app)
    assert (await Caller(chat(), f"/llm{CHAT}")(app)).status == 200
    assert passed == [("lifespan", None), ("websocket", "/llm/x"), ("http", f"/llmx{CHAT}")]
    assert app.mock.records[0].path == CHAT
