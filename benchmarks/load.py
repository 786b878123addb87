"""Throughput, as wrk measures it."""

import re
import subprocess
import tempfile

from .servers import LOAD_CORE, Running
from .work import Work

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
