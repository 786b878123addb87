"""The advice of "Shutting down" in docs/mounting.md, on a host's own uvicorn."""

import socket
import subprocess
import sys

import httpx2
import pytest

from ..support import CHAT, ROOT, chat, eventually, free_port


@pytest.fixture
def host():
    """The FastAPI example on uvicorn with a graceful-shutdown timeout: its process and its URL."""
    port = free_port()
    options = ["--port", str(port), "--timeout-graceful-shutdown", "1"]
    command = [sys.executable, "-m", "uvicorn", "examples.in_fastapi:app", *options]

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, cwd=ROOT) as process:
        try:
            eventually(is_up, 60)
            yield process, f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.mark.usefixtures("unmeasured")
def test_uvicorns_timeout_stops_a_host_that_has_a_stalled_call(host):
    process, url = host
    request = {"json": chat(stream=True), "headers": {"x-vidai-fault": "stall"}, "timeout": 60}
    with httpx2.stream("POST", f"{url}/llm{CHAT}", **request) as response:
        assert response.status_code == 200
        process.terminate()
        process.wait(20)  # without the option, uvicorn waits for as long as the client does
        with pytest.raises(httpx2.RemoteProtocolError):
            response.read()
