"""Serving on a future hypercorn or uvicorn, whose internals are not the ones that we know.

Each test runs a new process, in which a few lines change the installed server first.
"""

import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest

from .support import CHAT, ROOT, chat, command, post, raw_request, said, until_cut, wire_request

pytestmark = pytest.mark.usefixtures("unmeasured")

WARNING = "does not let vidai-asgi close a connection"

# Each change leaves the server's own public runner working.
HYPERCORN_CHANGES = {
    "a module has moved": """
import sys, hypercorn.asyncio
sys.modules["hypercorn.asyncio.tcp_server"] = None
""",
    "a class takes another argument": """
from hypercorn.asyncio import run, worker_context
class WorkerContext(worker_context.WorkerContext):
    def __init__(self, max_requests, new_argument):
        super().__init__(max_requests)
worker_context.WorkerContext = WorkerContext
run.WorkerContext = lambda max_requests: WorkerContext(max_requests, None)
""",
    "a method is renamed": """
import inspect
from hypercorn.asyncio import run, tcp_server
exec(inspect.getsource(tcp_server).replace("_read_data", "_read"), vars(tcp_server))
run.TCPServer = tcp_server.TCPServer
""",
    "an attribute is renamed": """
import inspect
from hypercorn.asyncio import run, tcp_server
exec(inspect.getsource(tcp_server).replace("idle_task", "idle_timer"), vars(tcp_server))
run.TCPServer = tcp_server.TCPServer
""",
    "state does not reach the app": """
from hypercorn.asyncio import tcp_server
tcp_server.ConnectionState = lambda state: {}
""",
}
UVICORN_CHANGES = {
    "a class has moved": """
from uvicorn.protocols.http import auto, httptools_impl
del httptools_impl.HttpToolsProtocol
""",
    "an attribute is renamed": """
import inspect
from uvicorn.protocols.http import httptools_impl
exec(inspect.getsource(httptools_impl).replace("self.app_state", "self.shared"), vars(httptools_impl))
""",
}
EVERY_CHANGE = [
    pytest.param(server, change, id=f"{server}: {name}")
    for server, changes in [("hypercorn", HYPERCORN_CHANGES), ("uvicorn", UVICORN_CHANGES)]
    for name, change in changes.items()
]
MOVED = {
    "hypercorn": HYPERCORN_CHANGES["a module has moved"],
    "uvicorn": UVICORN_CHANGES["a class has moved"],
}


@contextmanager
def changed_command(server, change):
    code = f"{change}\nfrom vidai_asgi.cli import main\nraise SystemExit(main())"
    with (
        command("--server", server, program=[sys.executable, "-c", code]) as process,
        httpx2.Client(base_url=process.url) as client,
    ):
        yield process, client


def run_on_changed_hypercorn(script):
    """What the script logs. It fails the test by raising."""
    arguments = [sys.executable, "-c", MOVED["hypercorn"] + script]
    result = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    return result.stderr


@pytest.mark.parametrize(("server", "change"), EVERY_CHANGE)
def test_the_command_serves_with_one_warning(server, change):
    with changed_command(server, change) as (process, client):
        for _ in range(2):
            assert said(post(client, "openai", headers={"connection": "close"}))
    assert process.output.count(f"WARNING This version of {server} {WARNING}") == 1
    assert "Traceback" not in process.output


@pytest.mark.parametrize("server", MOVED)
def test_an_unchanged_server_gives_no_warning(server):
    with changed_command(server, "") as (process, client):
        assert said(post(client, "openai"))
    assert "WARNING" not in process.output


@pytest.mark.parametrize("server", MOVED)
def test_a_cut_is_still_a_read_error(server):
    with changed_command(server, MOVED[server]) as (_, client):
        assert until_cut(client, CHAT, chat(stream=True), {"x-vidai-fault": "disconnect"})


@pytest.mark.parametrize("server", MOVED)
def test_a_drop_is_an_unfinished_response(server):
    request = wire_request(chat(), headers="X-Vidai-Fault: network\r\n")
    with changed_command(server, MOVED[server]) as (_, client):
        response = raw_request(client.base_url.port, request, until_close=True)
    assert response.startswith(b"HTTP/1.1 200") and response.endswith(b"\r\n\r\n")


@pytest.mark.parametrize("server", MOVED)
def test_the_command_stops_cleanly_with_a_stream_open(server):
    stall = {"x-vidai-fault": "stall"}
    with (
        changed_command(server, MOVED[server]) as (process, client),
        client.stream("POST", CHAT, json=chat(stream=True), headers=stall),
    ):
        process.terminate()
        assert process.wait(10) == 0
    assert "Traceback" not in process.output


def test_mock_servers_serve_and_share_one_warning():
    logged = run_on_changed_hypercorn("""
import httpx2
from tests.support import post, said
from vidai_asgi import MockServer

for _ in range(2):
    with MockServer({"fallback": "Hi"}, port=0) as server:
        assert said(post(httpx2.Client(base_url=server.url), "openai")) == "Hi"
""")
    [line] = logged.splitlines()
    assert WARNING in line


def test_closing_a_mock_server_cancels_calls_and_leaves_nothing_open():
    logged = run_on_changed_hypercorn("""
import asyncio, socket
from tests.support import chat, wire_request
from vidai_asgi import MockServer

async def main():
    async with MockServer(port=0) as server:
        port = server.port
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(wire_request(chat(stream=True), headers="X-Vidai-Fault: stall\\r\\n"))
        await reader.readline()
    assert server.mock.records[0].status == "cancelled"
    assert len(asyncio.all_tasks()) == 1
    await reader.read()  # returns once the server has closed the connection
    socket.create_server(("127.0.0.1", port)).close()

asyncio.run(main())
""")
    assert "Traceback" not in logged


def test_closing_a_mock_server_does_not_wait_for_a_client_that_never_reads():
    run_on_changed_hypercorn("""
import asyncio, socket
from tests.support import chat, wire_request
from vidai_asgi import MockServer

async def main():
    async with MockServer({"fallback": "word " * 190_000}, port=0, close_timeout_ms=200) as server:
        stalled = socket.create_connection(("127.0.0.1", server.port))
        stalled.sendall(wire_request(chat(stream=True)))
        while not server.mock.active_requests:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.5)  # for the buffers to fill
    assert server.mock.records[0].status == "cancelled"

asyncio.run(main())
""")
