"""Load: wrk for throughput, and a small client of our own for thousands of paced streams."""

import asyncio
import re
import subprocess
import tempfile
import time
from operator import sub

from .servers import LOAD_CORE, Running
from .work import STREAM, Work

CONNECTIONS = 32


def requests_a_second(server: Running, work: Work, seconds: int) -> float:
    """A slow server gets longer, since the requests that are open at the end go uncounted."""
    while True:
        rate = _wrk(server.port, work, seconds)
        server.wait_until_idle()
        if rate * seconds >= 4 * CONNECTIONS or seconds >= 8:
            return rate
        seconds *= 4


def _wrk(port: int, work: Work, seconds: int) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f'wrk.method = "POST"\nwrk.body = [==[{work.data.decode()}]==]\n')
        script.write('wrk.headers["Content-Type"] = "application/json"\n')
        script.flush()
        flags = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "10s", "-s", script.name]
        command = [
            "taskset",
            "-c",
            str(LOAD_CORE),
            "wrk",
            *flags,
            f"http://127.0.0.1:{port}{work.path}",
        ]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report, report
    return float(re.search(r"Requests/sec: +([\d.]+)", report)[1])


class _Reader(asyncio.Protocol):
    def __init__(self) -> None:
        self.ended = asyncio.get_running_loop().create_future()
        self.tail = b""
        self.first_byte = 0.0

    def data_received(self, data: bytes) -> None:
        self.first_byte = self.first_byte or time.perf_counter()
        self.tail = self.tail[-20:] + data[-40:]
        if b"[DONE]" in self.tail and not self.ended.done():
            self.ended.set_result(time.perf_counter())


async def stream_times(port: int, count: int) -> tuple[list[float], list[float]]:
    """Ask on all connections at once. Each stream is timed from its first byte, and its request."""
    loop = asyncio.get_running_loop()
    connections = [await loop.create_connection(_Reader, "127.0.0.1", port) for _ in range(count)]
    await asyncio.sleep(0.5)
    request, began = STREAM.on_the_wire(), []
    for transport, _ in connections:
        began.append(time.perf_counter())
        transport.write(request)
    ended = await asyncio.wait_for(asyncio.gather(*(reader.ended for _, reader in connections)), 60)
    for transport, _ in connections:
        transport.close()
    first_bytes = [reader.first_byte for _, reader in connections]
    return sorted(map(sub, ended, first_bytes)), sorted(map(sub, ended, began))
