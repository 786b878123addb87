"""Sockets and TLS on both servers, and under each host."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx2
import pytest
import trustme
from cryptography.hazmat.primitives import serialization
from fastapi import FastAPI
from litestar import Litestar, asgi
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidMessage, InvalidStatus
from websockets.sync.client import connect as connect_sync

from vidai_asgi import Config, MockGPTError, MockServer, VidaiASGI, VidaiMiddleware
from vidai_asgi.core import limits
from vidai_asgi.server import hypercorn_internals, on_hypercorn, on_uvicorn, uvicorn_internals
from vidai_asgi.server.listener import bind
from vidai_asgi.server.tls import tls_of

from ..support import CHAT, chat, command, run_command
from .support import LIVE, REALTIME, RESPOND, Socket, kind_of, setup, turn, update

RUNNERS = {"hypercorn": on_hypercorn, "uvicorn": on_uvicorn}
each_server = pytest.mark.parametrize("server", RUNNERS)
with_and_without_tls = pytest.mark.parametrize("secure", [False, True], ids=["ws", "wss"])


@pytest.fixture(autouse=True)
def _nothing_is_logged(caplog):
    yield
    assert [r.getMessage() for r in caplog.get_records("call") if r.levelname == "ERROR"] == []


@pytest.fixture
def running(certificate):
    """`running(server, app)`: a function that connects, and has the `listener`."""

    @asynccontextmanager
    async def run(server, app, secure=False):
        sock, address = bind("127.0.0.1", 0, secure)
        tls = tls_of(Config(**certificate.files)) if secure else None

        def open_socket(path=REALTIME, **options):
            url = "ws" + address.url.removeprefix("http") + path
            return connect(url, ssl=certificate.trust if secure else None, **options)

        with sock:
            open_socket.listener = await RUNNERS[server].start(app, sock, tls)
            try:
                yield open_socket
            finally:
                await open_socket.listener.close(1)

    return run


async def until(socket, kind, *events):
    for event in events:
        await socket.send(json.dumps(event))
    async with asyncio.timeout(20):
        while kind_of(event := json.loads(await socket.recv())) != kind:
            pass
    return event


async def close_code(socket, *events):
    with pytest.raises(ConnectionClosed):
        await until(socket, "nothing", *events)
    return socket.close_code


async def settles(app):
    async with asyncio.timeout(20):
        while app.mock.active_requests or app.mock._engine.sockets:
            await asyncio.sleep(0.01)


@each_server
@with_and_without_tls
async def test_a_turn_ends_in_each_way(running, server, secure):
    async with running(server, VidaiASGI(), secure) as open_socket:
        async with open_socket(subprotocols=["realtime"]) as socket:
            assert (await until(socket, "response.done", RESPOND))["response"]["output"]
        for fault, code in [("disconnect", 1006), ("close; code=4001", 4001)]:
            async with open_socket(additional_headers={"x-vidai-fault": fault}) as socket:
                await until(socket, "response.output_audio.delta", RESPOND)
                assert await close_code(socket) == code


@each_server
@with_and_without_tls
async def test_a_handshake_fails_in_each_way(running, server, secure):
    app = VidaiASGI()
    async with running(server, app, secure) as open_socket:
        with pytest.raises(InvalidStatus) as refused:
            await open_socket(additional_headers={"x-vidai-fault": "rate_limit"})
        assert json.loads(refused.value.response.body)["error"]["code"] == "rate_limit_exceeded"
        with pytest.raises(InvalidStatus, match="403"):
            await open_socket(origin="https://a.example")
        with pytest.raises(InvalidMessage):
            await open_socket(additional_headers={"x-vidai-fault": "network"})
        with pytest.raises(TimeoutError):
            await open_socket(additional_headers={"x-vidai-fault": "hang"}, open_timeout=0.2)
        await settles(app)


@each_server
async def test_the_server_itself_refuses_a_message_that_is_too_large(running, server, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 100_000)
    async with running(server, app := VidaiASGI()) as open_socket:
        async with open_socket() as socket:

            async def endless():
                while True:
                    yield "x" * 60_000
                    await asyncio.sleep(0.001)

            with pytest.raises(ConnectionClosed):
                await asyncio.wait_for(socket.send(endless()), 20)
        assert socket.close_code == 1009
        await settles(app)


@each_server
async def test_a_client_that_floods_reads_nothing_and_vanishes_leaves_nothing(running, server):
    async with running(server, app := VidaiASGI()) as open_socket:
        socket = await open_socket(max_queue=1, compression=None)
        event = json.dumps(update(instructions="x" * 500_000))
        with pytest.raises(TimeoutError):
            for _ in range(1000):
                await asyncio.wait_for(socket.send(event), 0.3)
        socket.transport.abort()
        await settles(app)


@each_server
@pytest.mark.parametrize("internals_work", [True, False], ids=["ours", "public"])
async def test_shutdown_closes_every_socket(running, server, internals_work, monkeypatch):
    if not internals_work:
        monkeypatch.setattr("vidai_asgi.server.fallback._warned_about", set())
        for module in (hypercorn_internals, uvicorn_internals):
            monkeypatch.delattr(module, "check")
    app = VidaiASGI({"rules": [{"fault": "stall"}]})
    async with running(server, app, secure=True) as open_socket:
        idle, busy = await open_socket(), await open_socket(LIVE)
        await until(busy, "text", setup(), turn("hi"))
        await open_socket.listener.close(1)
        assert [await close_code(idle), await close_code(busy)] == [1012, 1012]
    assert [record.status for record in app.mock.records] == ["cancelled"]


def in_fastapi(llm):
    app = FastAPI()
    app.mount("/llm", llm)

    @app.middleware("http")
    async def passing(request, call_next):
        return await call_next(request)

    return app


def in_litestar(llm):
    @asgi("/llm", is_mount=True, copy_scope=True)
    async def mounted(scope: dict, receive: object, send: object) -> None:
        await llm(scope, receive, send)

    return Litestar([mounted], logging_config=None)


HOSTS = {
    "fastapi": in_fastapi,
    "starlette": lambda llm: Starlette(routes=[Mount("/llm", llm)]),
    "litestar": in_litestar,
    "middleware": lambda llm: VidaiMiddleware(Starlette(), mock=llm.mock),
}


@each_server
@pytest.mark.parametrize("host", HOSTS)
async def test_a_mounted_app_serves_and_guards_sockets(running, server, host):
    async with running(server, HOSTS[host](llm := VidaiASGI())) as open_socket:
        async with open_socket(f"/llm{REALTIME}") as socket:
            await until(socket, "response.done", RESPOND)
        async with open_socket(f"/llm/{LIVE}") as socket:
            await until(socket, "turnComplete", setup(), turn("hi"))
        with pytest.raises(InvalidStatus, match="403"):
            await open_socket(f"/llm{REALTIME}", origin="https://a.example")
    assert [record.path for record in llm.mock.records] == ["/v1/realtime", LIVE]


@pytest.mark.parametrize("path", ["/chat", "/llm/chat", "/v1/realtime", "/llm/v1/chat/completions"])
async def test_the_middleware_passes_other_sockets_on(path):
    async def host(scope, receive, send):
        await send({"type": "websocket.accept", "subprotocol": scope["path"]})

    async with Socket(VidaiMiddleware(host), path) as socket:
        assert socket.answer["subprotocol"] == path


def test_starlettes_test_client_holds_a_turn():
    client = TestClient(in_fastapi(VidaiASGI()))
    with client.websocket_connect(f"ws://localhost/llm{REALTIME}") as socket:
        socket.send_json(RESPOND)
        kinds = iter(lambda: socket.receive_json()["type"], "response.done")
        assert "response.output_audio.delta" in list(kinds)


def test_the_command_serves_tls_from_its_workers(certificate):
    files = [f"--{key}={file}" for key, file in certificate.files.items()]
    with command(*files, "--server", "uvicorn", "--workers", "2") as process:
        assert httpx2.post(process.url + CHAT, json=chat(), verify=certificate.trust).is_success
        with connect_sync(f"wss{process.url[5:]}{REALTIME}", ssl=certificate.trust) as socket:
            assert "session.created" in socket.recv(20)
            process.terminate()
            with pytest.raises(ConnectionClosed, match="1012"):
                socket.recv(20)
    assert (
        "OPENAI_WEBSOCKET_BASE_URL=wss://" in process.output and "Traceback" not in process.output
    )


@pytest.mark.parametrize("fault", ["disconnect", "network"])
def test_http_faults_work_over_tls(certificate, fault):
    with MockServer(port=0, **certificate.files) as server, pytest.raises(httpx2.TransportError):
        headers = {"x-vidai-fault": fault}
        httpx2.post(
            server.url + CHAT, json=chat(stream=True), headers=headers, verify=certificate.trust
        )


def test_a_config_file_names_one_file_beside_it_as_windows_saves_it(certificate, folder):
    both = b"\xef\xbb\xbf" + certificate.private_key_and_cert_chain_pem.bytes().replace(
        b"\n", b"\r\n"
    )
    place = folder({"both.pem": both, "vidai.yaml": "certfile: both.pem"})
    with MockServer(place / "vidai.yaml", port=0) as server:
        assert httpx2.get(f"{server.url}/health", verify=certificate.trust).is_success


@pytest.mark.parametrize(
    ("certfile", "keyfile", "words"),
    [
        (None, "key", "add `certfile`"),
        ("absent", "key", "`certfile`: there is no file"),
        ("cert", None, "its key too unless `keyfile` does"),
        ("key", "cert", "must hold a certificate"),
        ("cert", "other", "is not the key of"),
        ("cert", "locked", "has a password"),
    ],
)
def test_a_wrong_certificate_is_named_before_anything_listens(
    certificate, folder, certfile, keyfile, words
):
    key = serialization.load_pem_private_key(pem := certificate.private_key_pem.bytes(), None)
    locked = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(b"x"),
    )
    other = trustme.CA().private_key_pem.bytes()
    place = folder(
        {
            "cert": certificate.cert_chain_pems[0].bytes(),
            "key": pem,
            "other": other,
            "locked": locked,
        }
    )
    with pytest.raises(MockGPTError, match=words):
        MockServer(
            port=0, certfile=certfile and place / certfile, keyfile=keyfile and place / keyfile
        ).listen_sync()


def test_the_command_tells_of_a_wrong_certificate_without_a_traceback(folder):
    result = run_command("--port", "0", "--certfile", folder({"empty.pem": ""}) / "empty.pem")
    assert result.returncode == 1 and result.stderr.startswith("vidai-asgi: `certfile`")
