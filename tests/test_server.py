"""MockServer and the command line, over real sockets."""

import asyncio
import signal
import socket
import time
from contextlib import contextmanager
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


@pytest.fixture(params=["hypercorn", "uvicorn"])
def server_name(request):
    return request.param


@contextmanager
def quiet_command(server_name, *arguments):
    """The running command and a client of it. It must log no error."""
    with (
        command("--server", server_name, *arguments) as process,
        httpx2.Client(base_url=process.url) as client,
    ):
        yield process, client
    assert "Traceback" not in process.output and "ERROR" not in process.output


@contextmanager
def strict_server(caplog):
    """A server with a short deadline and a small limit for bodies. It must log nothing."""
    with MockServer(port=0, request_timeout_ms=100, max_body_bytes=1000) as server:
        yield server
    assert caplog.text == ""


def test_the_default_port():
    assert MockServer(MockGPT())._port == 4317


async def test_listening_twice_at_once_is_refused():
    async with MockServer(port=0) as server:
        with pytest.raises(MockGPTError) as caught:
            await server.listen(port=0)
    assert caught.value.code == "MOCK_ACTIVE"


async def test_listen_close_and_listen_again():
    server = MockServer(MockGPT([Rule(generator="调试回复")]))
    for _ in range(2):
        host, port, url = await server.listen(port=0)
        assert (host, url) == ("127.0.0.1", f"http://127.0.0.1:{port}")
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


def test_a_slow_body_times_out(caplog):
    with strict_server(caplog) as server:
        assert b" 408 " in raw_request(server.port, wire_request(chat())[:-5], until_close=True)


def test_an_abandoned_body_does_no_harm(caplog):
    with strict_server(caplog) as server, httpx2.Client(base_url=server.url) as client:
        with socket.create_connection(("127.0.0.1", server.port)) as sock:
            sock.sendall(wire_request(chat())[:-5])
        assert said(post(client, "openai"))


def test_oversized_bodies_are_refused_and_the_client_can_go_on(caplog):
    with strict_server(caplog) as server, httpx2.Client(base_url=server.url) as client:
        assert client.post(CHAT, content=b"x" * 20_000_000).status_code == 413
        assert client.post(CHAT, content=iter([b"x" * 600] * 50)).status_code == 413
        assert said(post(client, "openai"))


def test_the_request_timeout_does_not_limit_the_response(caplog):
    with strict_server(caplog) as server, httpx2.Client(base_url=server.url) as client:
        response = post(client, "openai", stream=True, headers={"x-vidai-latency": "300"})
        assert response.status_code == 200


def test_a_request_without_a_host_is_refused(caplog):
    with strict_server(caplog) as server:
        assert b" 403 " in raw_request(server.port, b"GET /health HTTP/1.0\r\n\r\n")


def test_http2_without_tls(serve):
    with httpx2.Client(base_url=serve(fallback="a b c").url, http1=False, http2=True) as client:
        assert post(client, "openai", stream=True).http_version == "HTTP/2"


def test_a_cut_over_http2_delivers_the_frames_before_it(serve):
    with httpx2.Client(base_url=serve(fallback="a b c").url, http1=False, http2=True) as client:
        assert b'"a"' in until_cut(client, CHAT, chat(stream=True), {"x-vidai-fault": "disconnect"})


def test_the_command_serves_an_allowed_host(server_name):
    with quiet_command(server_name, "--allowed-host", "llm.staging") as (_, client):
        assert said(post(client, "openai", headers={"host": "llm.staging"}))


def test_the_command_sends_a_date_and_no_server_header(server_name):
    with quiet_command(server_name) as (_, client):
        headers = post(client, "openai").headers
    assert "server" not in headers and headers["date"]


def test_the_command_has_the_control_api_on_loopback(server_name):
    with quiet_command(server_name) as (_, client):
        assert client.get("/_vidai/rules").json() == []


def test_the_command_cuts_a_stream(server_name):
    with quiet_command(server_name) as (_, client):
        assert until_cut(client, CHAT, chat(stream=True), {"x-vidai-fault": "disconnect"})


def test_the_command_drops_a_connection_before_any_byte(server_name):
    request = wire_request(chat(), headers="X-Vidai-Fault: network\r\n")
    with quiet_command(server_name) as (_, client):
        assert raw_request(client.base_url.port, request) == b""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_command_stops_promptly_with_a_stream_open(server_name, number):
    with (
        quiet_command(server_name) as (process, client),
        client.stream("POST", CHAT, json=chat(stream=True), headers={"x-vidai-fault": "stall"}),
    ):
        began = time.monotonic()
        process.send_signal(number)
        assert process.wait(10) == 0 and time.monotonic() - began < 5


@pytest.mark.usefixtures("unmeasured")
def test_workers_drop_connections_too(server_name):
    request = wire_request(chat(), headers="X-Vidai-Fault: network\r\n")
    with quiet_command(server_name, "--workers", 2) as (process, client):
        assert raw_request(client.base_url.port, request) == b""
    assert process.returncode == 0


def test_the_command_prints_the_variables_for_sdks():
    with quiet_command("hypercorn") as (process, client):
        client.get("/health")  # by now it has printed everything
    assert f"export OPENAI_BASE_URL={process.url}/v1" in process.output


def test_the_version():
    assert run_command("--version").stdout == f"vidai-asgi {version('vidai-asgi')}\n"


def test_too_many_workers_are_refused():
    result = run_command("--workers", 257)
    assert result.returncode and "256" in result.stderr and "Traceback" not in result.stderr


def test_a_taken_port_is_said_plainly(serve):
    result = run_command("--port", (port := serve().port))
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"vidai-asgi: Port {port} on 127.0.0.1 is already in use")


def test_reload_picks_up_changed_rules(folder):
    home = folder({"c.yaml": "{rules: [{reply: one}]}"})
    with command("--config", home / "c.yaml", "--reload") as process:
        client = httpx2.Client(base_url=process.url)
        assert said(post(client, "openai")) == "one"
        folder({"c.yaml": "{rules: [{reply: two}]}"})
        eventually(lambda: said(post(client, "openai")) == "two")


def test_reload_keeps_the_last_good_files(folder):
    home = folder(
        {
            "c.yaml": "{config_dir: own}",
            "own/providers/t.yaml": "{name: t, paths: [/t], response_body: A}",
        }
    )
    with command("--config", home / "c.yaml", "--reload") as process:
        client = httpx2.Client(base_url=process.url)
        assert client.post("/t").text == "A"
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
