"""MockServer and the command line, over real sockets."""

import asyncio
import signal
import socket
import time
from importlib.metadata import version

import httpx2
import pytest

from vidai_asgi import Config, MockGPT, MockGPTError, MockServer, Rule
from vidai_asgi.asgi.app import reconfigure

from .support import (
    CHAT,
    chat,
    command,
    eventually,
    post,
    raw_request,
    run_command,
    said,
    until_cut,
    wire_request,
)

STALL = "X-Vidai-Fault: stall\r\n"


async def test_listen_close_and_listen_again():
    server = MockServer(MockGPT([Rule(generator="调试回复")]))
    assert server._port == 4317
    for _ in range(2):
        host, port, url = await server.listen(port=0)
        assert (host, url) == ("127.0.0.1", f"http://127.0.0.1:{port}")
        with pytest.raises(MockGPTError) as caught:
            await server.listen(port=0)
        assert caught.value.code == "MOCK_ACTIVE"
        async with httpx2.AsyncClient() as client:
            assert said(await client.post(url + CHAT, json=chat())) == "调试回复"
            await asyncio.gather(server.close(), server.close())
            with pytest.raises(httpx2.TransportError):
                await client.get(f"{url}/health")
    assert len(asyncio.all_tasks()) == 1


async def test_closing_cancels_open_calls_within_its_deadline(caplog):
    async with MockServer({"fallback": "word " * 190_000}, port=0, close_timeout_ms=200) as server:
        stalled = socket.create_connection(("127.0.0.1", server.port))
        stalled.sendall(wire_request(chat(stream=True)))
        await asyncio.sleep(0.5)
        assert server.mock.active_requests == 1
    stalled.close()
    assert (server.mock.active_requests, server.mock.records[0].status, caplog.text) == (
        0,
        "cancelled",
        "",
    )


def test_reject_drops_the_connection_before_any_byte(serve, caplog):
    port = serve().port
    assert raw_request(port, wire_request(chat(), headers="X-Vidai-Fault: network\r\n")) == b""
    assert caplog.text == ""


def test_a_departed_client_is_noticed(serve):
    server = serve()
    assert b" 200 " in raw_request(server.port, wire_request(chat(stream=True), headers=STALL))
    eventually(lambda: server.mock.records[0].status == "cancelled")


def test_slow_abandoned_and_oversized_bodies(caplog):
    with MockServer(port=0, request_timeout_ms=100, max_body_bytes=1000) as server:
        assert b" 408 " in raw_request(server.port, wire_request(chat())[:-5], until_close=True)
        with socket.create_connection(("127.0.0.1", server.port)) as sock:
            sock.sendall(wire_request(chat())[:-5])
        with httpx2.Client(base_url=server.url) as client:
            assert client.post(CHAT, content=b"x" * 20_000_000).status_code == 413
            assert client.post(CHAT, content=iter([b"x" * 600] * 50)).status_code == 413
            assert (
                post(client, "openai", stream=True, headers={"x-vidai-latency": "300"}).status_code
                == 200
            )
        assert b" 403 " in raw_request(server.port, b"GET /health HTTP/1.0\r\n\r\n")
    assert caplog.text == ""


def test_http2_without_tls(serve):
    with httpx2.Client(base_url=serve(fallback="a b c").url, http1=False, http2=True) as client:
        assert post(client, "openai", stream=True).http_version == "HTTP/2"
        assert b'"a"' in until_cut(client, CHAT, chat(stream=True), {"x-vidai-fault": "disconnect"})


@pytest.mark.parametrize("server", ["hypercorn", "uvicorn"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_command_serves_cuts_and_stops_promptly(server, number):
    with command("--server", server, "--allowed-host", "llm.staging") as process:
        client = httpx2.Client(base_url=process.url)
        response = post(client, "openai", headers={"host": "llm.staging"})
        assert said(response) and "server" not in response.headers and response.headers["date"]
        assert client.get("/_vidai/rules").json() == []
        assert until_cut(client, CHAT, chat(stream=True), {"x-vidai-fault": "disconnect"})
        assert (
            raw_request(
                client.base_url.port, wire_request(chat(), headers="X-Vidai-Fault: network\r\n")
            )
            == b""
        )
        with client.stream(
            "POST", CHAT, json=chat(stream=True), headers={"x-vidai-fault": "stall"}
        ):
            began = time.monotonic()
            process.send_signal(number)
            assert process.wait(10) == 0 and time.monotonic() - began < 5
    assert f"export OPENAI_BASE_URL={process.url}/v1" in process.output
    assert "Traceback" not in process.output and "ERROR" not in process.output


def test_the_version():
    assert run_command("--version").stdout == f"vidai-asgi {version('vidai-asgi')}\n"


def test_too_many_workers_are_refused():
    result = run_command("--workers", 257)
    assert result.returncode and "256" in result.stderr and "Traceback" not in result.stderr


def test_a_taken_port_is_said_plainly(serve):
    result = run_command("--port", (port := serve().port))
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"vidai-asgi: Port {port} on 127.0.0.1 is already in use")


def test_reload_keeps_the_last_good_files(folder):
    home = folder(
        {
            "c.yaml": "{config_dir: own, rules: [{reply: one}]}",
            "own/providers/t.yaml": "{name: t, paths: [/t], response_body: A}",
        }
    )
    with command("--config", home / "c.yaml", "--reload") as process:
        client = httpx2.Client(base_url=process.url)
        assert said(post(client, "openai")) == "one"
        folder({"c.yaml": "{config_dir: own, rules: [{reply: two}]}"})
        eventually(lambda: said(post(client, "openai")) == "two")
        folder({"own/providers/t.yaml": "{name: t, paths: [/t], response_body: '{{'}"})
        while "Not reloaded" not in process.stdout.readline():
            pass
        assert client.post("/t").text == "A"
        folder({"own/providers/t.yaml": "{name: t, paths: [/t], response_body: B}"})
        eventually(lambda: client.post("/t").text == "B")


async def test_a_cancelled_listen_leaves_nothing_open():
    server = MockServer(mock=MockGPT(), port=0)
    listening = asyncio.create_task(server.listen())
    await asyncio.sleep(0)
    listening.cancel()
    await asyncio.sleep(0.2)
    async with server:
        assert server.port


@pytest.mark.parametrize(
    "option",
    [{"max_body_bytes": 0}, {"port": -1}, {"close_timeout_ms": -1}, {"request_timeout_ms": 0}],
)
def test_bad_options(option):
    with pytest.raises(MockGPTError, match=next(iter(option))):
        MockServer(**option)


def test_reloaded_rules_keep_their_own_hits(client):
    first = {"prompt": "a", "times": 1, "generator": {"text": "spent"}}
    mock = client(rules=[first], fallback="usual")
    post(mock, "openai", "a")
    reconfigure(
        mock.llm,
        Config(rules=[{"prompt": "b", "times": 1, "reply": "new"}, first], fallback="usual"),
    )
    assert [said(post(mock, "openai", prompt)) for prompt in "ab"] == ["usual", "new"]
