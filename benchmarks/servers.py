"""Starts each contender, pinned to the server's core."""

import http.client
import json
import os
import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .work import PROMPT, STREAM, WHOLE, WORDS, Work

ROOT = Path(__file__).parents[1]
PEERS = ROOT / ".venv" / "peers"
BIN = Path(sys.executable).parent
ALL_CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, LOAD_CORE = (ALL_CORES * 2)[:2]


class Running(NamedTuple):
    port: int
    pid: int
    seconds_to_first_reply: float

    def memory_kib(self, field: str = "VmRSS") -> int:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field))

    def wait_until_idle(self) -> None:
        """Work that is left from a load would take the core from the next contender."""
        before, stat = None, Path(f"/proc/{self.pid}/stat")
        while before != (before := stat.read_text().rpartition(")")[2].split()[11:13]):
            time.sleep(0.05)


Starting = AbstractContextManager[Running]


def fetch(port: int, work: Work) -> tuple[list[tuple[bytes, bytes]], bytes]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request("POST", work.path, work.data, {"content-type": "application/json"})
        response = connection.getresponse()
        assert response.status < 300, response.read()
        own = [(k.encode(), v.encode()) for k, v in response.getheaders()]
        return [
            (k, v) for k, v in own if k.lower() not in (b"date", b"transfer-encoding")
        ], response.read()
    finally:
        connection.close()


@contextmanager
def started(
    *command: object, cores: Sequence[int] = (SERVER_CORE,), cwd: Path = ROOT, **env: str
) -> Iterator[Running]:
    """`PORT` in the command stands for a free port."""
    with socket.create_server(("127.0.0.1", 0)) as sock:
        port = sock.getsockname()[1]
    arguments = [
        "taskset",
        "-c",
        ",".join(map(str, cores)),
        *(str(a).replace("PORT", str(port)) for a in command),
    ]
    began = time.perf_counter()
    process = subprocess.Popen(arguments, cwd=cwd, env=os.environ | env, stdout=subprocess.DEVNULL)
    try:
        while True:
            assert process.poll() is None and time.perf_counter() - began < 60, arguments
            with suppress(ConnectionError):
                fetch(port, WHOLE)
                break
            time.sleep(0.002)
        yield Running(port, process.pid, time.perf_counter() - began)
    finally:
        process.terminate()  # which lets it stop its workers
        process.wait()


class Contenders:
    def __init__(self, folder: Path) -> None:
        self.rules, self.fixtures = folder / "rules.json", folder / "fixtures.json"
        self.replies = folder / "floor.pickle"
        self.rules.write_text(json.dumps([{"prompt": PROMPT, "reply": WORDS}]))
        fixture = {"match": {"userMessage": PROMPT}, "response": {"content": WORDS}}
        self.fixtures.write_text(json.dumps({"fixtures": [fixture]}))
        with self.ours("hypercorn") as server:
            self.replies.write_bytes(pickle.dumps([fetch(server.port, w) for w in (WHOLE, STREAM)]))

    def ours(self, server: str, *flags: object) -> Starting:
        return started(
            BIN / "vidai-asgi", "--port", "PORT", "--config", self.rules, "--server", server, *flags
        )

    def as_in(self, checkout: Path) -> Starting:
        command = (sys.executable, "-m", "vidai_asgi", "--port", "PORT", "--config", self.rules)
        return started(*command, cwd=checkout)

    @contextmanager
    def with_workers(self, server: str, workers: int) -> Iterator[Running]:
        flags = ("--config", self.rules, "--server", server, "--workers", workers)
        with started(BIN / "vidai-asgi", "--port", "PORT", *flags, cores=ALL_CORES) as running:
            time.sleep(2)  # until the last worker has started too
            yield running

    def floor(self, server: str) -> Starting:
        return started(
            sys.executable,
            "-m",
            "benchmarks.floor",
            server,
            "PORT",
            FLOOR_REPLIES=str(self.replies),
        )

    def bare_hypercorn(self) -> Starting:
        """With no worker process, which is its quickest way to start."""
        flags = ("--bind", "127.0.0.1:PORT", "--workers", 0, "--log-level", "error")
        return started(
            BIN / "hypercorn", "benchmarks.floor:app", *flags, FLOOR_REPLIES=str(self.replies)
        )

    def aimock(self, *flags: object) -> Starting:
        program = PEERS / "node_modules" / ".bin" / "llmock"  # aimock's name for its simple command
        return started(
            program, "-p", "PORT", "-f", self.fixtures, "-c", 5, "--log-level", "silent", *flags
        )

    @contextmanager
    def llmock(self) -> Iterator[Running]:
        flags = ("--host", "127.0.0.1", "--port", "PORT", "--log-level", "error")
        with started(PEERS / "python" / "bin" / "llmock", "serve", *flags) as server:
            reply = {"type": "reply", "text": WORDS, "times": None}
            fetch(server.port, Work("/_llmock/scenario", {"behaviors": [reply]}))
            yield server
