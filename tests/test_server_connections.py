"""What each of our runners does with upgrades, large heads, silence and too many connections."""

import asyncio
import json
import logging
import math
import os
import resource
import socket
import sys
import time
from contextlib import ExitStack, asynccontextmanager, suppress

import httpx2
import pytest

from vidai_asgi import VidaiASGI
from vidai_asgi.server import descriptors, hypercorn_internals, listener, on_hypercorn, on_uvicorn

from .support import CHAT, chat, command, post, raw_request, said, wire_request
from .test_server_fallback import MOVED

# As Java's HttpClient sends them.
UPGRADE = (
    "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\n"
    "HTTP2-Settings: AAEAAEAAAAIAAAABAAMAAABkAAQBAAAAAAUAAEAA\r\n"
)
HEAD = f"POST {CHAT} HTTP/1.1\r\nHost: localhost\r\n"
OUT_OF_DESCRIPTORS = "Out of file descriptors"


@pytest.fixture(params=[on_hypercorn, on_uvicorn], ids=["hypercorn", "uvicorn"])
def runner(request, caplog):
    yield request.param
    assert [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR] == []


@pytest.fixture(params=["hypercorn", "uvicorn", "uvicorn's fallback"])
def any_parser(request, monkeypatch):
    if request.param == "uvicorn's fallback":
        monkeypatch.setattr("vidai_asgi.server.uvicorn_internals.check", None)
    return on_hypercorn if request.param == "hypercorn" else on_uvicorn


@pytest.fixture
def impatient(runner, monkeypatch):
    monkeypatch.setattr(runner, "KEEP_ALIVE_SECONDS", 0.2)
    return runner


@asynccontextmanager
async def serving(runner, app=None):
    sock, address = listener.bind("127.0.0.1", 0)
    with sock:
        running = await runner.start(app or VidaiASGI({"fallback": "Hi"}), sock)
        try:
            yield address.port
        finally:
            await running.close(1)


@asynccontextmanager
async def connection(runner, app=None):
    async with serving(runner, app) as port, asyncio.timeout(10):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        try:
            yield reader, writer
        finally:
            writer.transport.abort()


async def reply(reader):
    """The text of the next response, which must be a 200."""
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    assert head.startswith(b"http/1.1 200"), head
    size = int(head.partition(b"content-length: ")[2].split()[0])
    return json.loads(await reader.readexactly(size))["choices"][0]["message"]["content"]


async def the_rest(reader):
    """It returns only once the server has closed the connection."""
    with suppress(ConnectionError):
        return await reader.read()
    return b""


def chunked(headers="", trailers=""):
    body = json.dumps(chat())
    head = f"{HEAD}{headers}Transfer-Encoding: chunked\r\n\r\n"
    return f"{head}{len(body):x}\r\n{body}\r\n0\r\n{trailers}\r\n".encode()


UPGRADES = {
    "short": wire_request(chat(), headers=UPGRADE),
    "long": wire_request(chat("word " * 60_000), headers=UPGRADE),
    "chunked": chunked(UPGRADE),
}


@pytest.mark.parametrize("name", UPGRADES)
async def test_each_post_that_offers_an_upgrade_keeps_its_body(any_parser, name):
    async with connection(any_parser) as (reader, writer):
        for _ in range(2):
            writer.write(UPGRADES[name])
            assert await reply(reader) == "Hi"


async def test_an_upgrade_may_come_a_byte_at_a_time(runner):
    async with connection(runner) as (reader, writer):
        for byte in UPGRADES["short"]:
            writer.write(bytes([byte]))
            await asyncio.sleep(0)
        assert await reply(reader) == "Hi"


async def test_an_upgrade_may_come_with_connection_close(runner):
    async with connection(runner) as (reader, writer):
        writer.write(wire_request(chat(), headers="Connection: close, upgrade\r\nUpgrade: h2c\r\n"))
        assert await reply(reader) == "Hi"


@pytest.mark.parametrize("line", [b"CONNECT / HTTP/1.1", b"not HTTP at all"])
async def test_uvicorn_refuses_what_is_no_request(line):
    async with connection(on_uvicorn) as (reader, writer):
        writer.write(line + b"\r\nHost: localhost\r\n\r\n")
        assert (await the_rest(reader)).startswith(b"HTTP/1.1 400")


async def test_heads_just_under_the_limit_are_served(any_parser):
    request = wire_request(chat(), headers=f"Cookie: {'a' * (listener.HEAD_BYTES - 200)}\r\n")
    async with connection(any_parser) as (reader, writer):
        for _ in range(2):
            writer.write(request[:30_000])
            await asyncio.sleep(0.01)
            writer.write(request[30_000:])
            assert await reply(reader) == "Hi"


@pytest.mark.parametrize(
    "start",
    [f"{HEAD}Cookie: {'a' * 70_000}", HEAD + "A: b\r\n" * 12_000, "GET /" + "a" * 70_000],
    ids=["one header", "many headers", "the path"],
)
async def test_a_head_over_the_limit_gets_a_431(runner, start):
    async with connection(runner) as (reader, writer):
        writer.write(start.encode())
        assert (await reader.readline()).startswith(b"HTTP/1.1 431")


@pytest.mark.parametrize("place", ["headers", "trailers"])
async def test_a_huge_header_is_not_served(any_parser, place):
    async with connection(any_parser) as (reader, writer):
        writer.write(chunked(**{place: f"Cookie: {'a' * 2_000_000}\r\n"}))
        assert b" 200 " not in await the_rest(reader)


@pytest.mark.parametrize("sent", ["", HEAD], ids=["nothing", "half a head"])
@pytest.mark.parametrize("requests", [0, 1])
async def test_a_silent_connection_is_closed(impatient, requests, sent):
    async with connection(impatient) as (reader, writer):
        for _ in range(requests):
            writer.write(wire_request(chat()))
            await reply(reader)
        writer.write(sent.encode())
        assert await the_rest(reader) == b""


async def test_a_head_that_trickles_in_for_ever_is_closed(impatient):
    async with connection(impatient) as (reader, writer):
        writer.write(f"{HEAD}Cookie: ".encode())
        closed = asyncio.create_task(the_rest(reader))
        while not closed.done():
            writer.write(b"a")
            await asyncio.sleep(0.02)
        assert closed.result() == b""


async def test_a_slow_reply_is_not_taken_for_silence(impatient):
    async with connection(impatient) as (reader, writer):
        writer.write(wire_request(chat(), headers="X-Vidai-Latency: 400\r\n"))
        assert await reply(reader) == "Hi"


async def test_a_drop_does_not_wait_for_ever_on_a_client_that_never_reads(runner, monkeypatch):
    monkeypatch.setattr(listener, "LINGER_SECONDS", 0.05)
    ended = asyncio.Event()

    async def flood_and_drop(scope, receive, send):
        await receive()
        await send({"type": "http.response.start", "status": 200})
        asyncio.get_running_loop().call_later(0.05, scope["state"]["vidai_asgi.drop"])
        await send({"type": "http.response.body", "body": bytes(20_000_000), "more_body": True})
        while (await receive())["type"] != "http.disconnect":
            pass
        ended.set()

    async with connection(runner, flood_and_drop) as (_, writer):
        writer.write(wire_request(chat()))
        assert await ended.wait()


@pytest.mark.parametrize("header", ["X-Vidai-Fault: stall", "X-Vidai-Chaos-Trickle: 20"])
async def test_a_client_that_leaves_with_a_request_queued_leaves_no_task(header, monkeypatch):
    monkeypatch.setattr(hypercorn_internals, "_LAST_READ_SECONDS", 0.05)
    async with serving(on_hypercorn) as port, asyncio.timeout(5):
        idle = asyncio.all_tasks()
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(wire_request(chat(stream=True), headers=f"{header}\r\n") * 2)
        assert b" 200 " in await reader.readline()
        writer.close()
        while asyncio.all_tasks() != idle:
            await asyncio.sleep(0.01)


FEW_DESCRIPTORS = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
from vidai_asgi.cli import main
raise SystemExit(main())
"""


@pytest.mark.parametrize(
    ("server", "change"),
    [("hypercorn", ""), ("uvicorn", ""), ("hypercorn", MOVED["hypercorn"])],
    ids=["hypercorn", "uvicorn", "hypercorn's fallback"],
)
def test_the_command_outlasts_too_many_connections_with_one_warning(server, change):
    program = [sys.executable, "-c", change + FEW_DESCRIPTORS]
    with (
        command("--server", server, program=program) as process,
        httpx2.Client(base_url=process.url) as early,
        ExitStack() as stack,
    ):
        early.get("/health")
        address = ("127.0.0.1", early.base_url.port)
        crowd = [stack.enter_context(socket.create_connection(address, 10)) for _ in range(100)]
        assert crowd[-1].recv(1) == b""
        assert said(post(early, "openai"))  # which opens a template for the first time
    assert process.output.count(OUT_OF_DESCRIPTORS) == 1 and "Traceback" not in process.output


async def test_a_process_with_no_descriptor_left_closes_new_connections_until_it_has(
    caplog, monkeypatch
):
    monkeypatch.setattr(descriptors, "_next_warning", -math.inf)
    loop, limits = asyncio.get_running_loop(), resource.getrlimit(resource.RLIMIT_NOFILE)
    async with serving(on_hypercorn) as port:
        with socket.create_connection(("127.0.0.1", port)) as client, ExitStack() as stack:
            client.setblocking(False)
            stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
            resource.setrlimit(resource.RLIMIT_NOFILE, (client.fileno() + 20, limits[1]))
            with suppress(OSError):
                while True:
                    stack.callback(os.close, os.dup(client.fileno()))
            assert await asyncio.wait_for(loop.sock_recv(client, 1), 5) == b""
        async with httpx2.AsyncClient() as later:
            assert (await later.get(f"http://127.0.0.1:{port}/health")).is_success
    [message] = caplog.messages
    assert OUT_OF_DESCRIPTORS in message


async def test_a_wait_counts_from_when_the_request_reached_a_busy_server(runner):
    async with serving(runner, VidaiASGI({"latency_ms": 1500})) as port:
        with socket.create_connection(("127.0.0.1", port)) as client:
            client.sendall(wire_request(chat()))
            time.sleep(1.5)  # it holds the server's loop, as a burst of other requests would
            client.setblocking(False)
            answer = asyncio.get_running_loop().sock_recv(client, 12)
            assert await asyncio.wait_for(answer, 1.2) == b"HTTP/1.1 200"


def replying(headers):
    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": b"one", "more_body": True})
        await send({"type": "http.response.body", "body": b"two"})

    return app


async def whole_response(app, request):
    async with serving(on_hypercorn, app) as port:
        return await asyncio.to_thread(raw_request, port, request, until_close=True)


@pytest.mark.parametrize(
    ("start", "headers", "body"),
    [
        (b"GET / HTTP/1.1", [], b"3\r\none\r\n3\r\ntwo\r\n0\r\n\r\n"),
        (b"GET / HTTP/1.1", [(b"content-length", b"6")], b"onetwo"),
        (b"GET / HTTP/1.1", [(b"x-kind", b"chunked"), (b"content-length", b"6")], b"onetwo"),
        (b"GET / HTTP/1.1", [(b"X-Name", "é".encode())], b"3\r\none\r\n3\r\ntwo\r\n0\r\n\r\n"),
        (b"GET / HTTP/1.0", [], b"onetwo"),
        (b"HEAD / HTTP/1.1", [], b""),
    ],
)
async def test_hypercorn_frames_a_body_as_its_request_and_headers_need(start, headers, body):
    request = start + b"\r\nHost: a\r\nConnection: close\r\n\r\n"
    head, _, rest = (await whole_response(replying(headers), request)).partition(b"\r\n\r\n")
    assert rest == body and b"\r\ndate: " in head
    assert all(b"\r\n%b: %b" % header in head for header in headers)


@pytest.mark.parametrize("value", [b"a\r\nx-other: b", b"a\nx-other: b", b"a\rx-other: b"])
async def test_on_hypercorn_a_header_cannot_start_another(value):
    request = b"GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"
    assert b"x-other" not in await whole_response(replying([(b"x-name", value)]), request)
