"""The app's own time for a request, with no server, beside that of an earlier commit.

Each version runs in a process of its own, on the same core, and they take turns.
"""

import asyncio
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from .servers import ROOT
from .work import DEFAULT_MODEL, KINDS, OTHER_STREAMS, PROMPT, WORDS, Work

FIRST_RELEASE = "395f5f1"
CASES = KINDS | {f"{name} stream": work for name, work in OTHER_STREAMS.items()} | DEFAULT_MODEL

_REQUESTS = 300
_TURNS_A_ROUND = 5

Worker = subprocess.Popen[str]


async def seconds_a_request(app: Any, work: Work, requests: int = _REQUESTS) -> float:
    path, _, query = work.path.partition("?")
    request = {"type": "http.request", "body": work.data}
    headers = [
        (b"host", b"127.0.0.1:8100"),
        (b"content-type", b"application/json"),
        (b"content-length", b"%d" % len(work.data)),
    ]
    scope = {"type": "http", "method": "POST", "path": path, "headers": headers}
    scope |= {"query_string": query.encode(), "server": ("127.0.0.1", 8100)}

    async def receive() -> Any:
        return request

    async def send(message: Any) -> None:
        assert message.get("status", 200) == 200

    began = time.perf_counter()
    for _ in range(requests):
        await app(scope, receive, send)
    return (time.perf_counter() - began) / requests


@contextmanager
def _worker(checkout: Path) -> Iterator[Worker]:
    command = [sys.executable, "-m", __spec__.name, str(checkout)]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        yield process


def _measure(worker: Worker, case: str) -> float:
    print(case, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


@contextmanager
def checkout_of(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
        if archive.returncode:
            sys.exit(f"The comparison needs a clone that has the commit {commit}.")
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        compileall.compile_dir(Path(folder) / "vidai_asgi", quiet=1)  # as an install would
        yield Path(folder)


def compare(commit: str, rounds: int) -> dict[str, tuple[float, float, float]]:
    """For each case: the median seconds now and at `commit`, and the median of their ratios."""
    found = {}
    with checkout_of(commit) as folder, _worker(ROOT) as current, _worker(folder) as earlier:
        for case in CASES:
            turns = range(rounds * _TURNS_A_ROUND + 1)
            pairs = [(_measure(current, case), _measure(earlier, case)) for _ in turns]
            del pairs[0]  # a warm-up
            now, then = map(median, zip(*pairs, strict=True))
            found[case] = now, then, median(a / b for a, b in pairs)
    return found


def _work(checkout: str) -> None:
    """Time each case that is named on standard input, with the package in `checkout`."""
    sys.path.insert(0, checkout)
    import vidai_asgi

    assert vidai_asgi.__file__.startswith(checkout + os.sep)
    app = vidai_asgi.VidaiASGI({"rules": [{"prompt": PROMPT, "reply": WORDS}]})
    for case in sys.stdin:
        print(asyncio.run(seconds_a_request(app, CASES[case.strip()])), flush=True)


if __name__ == "__main__":
    _work(sys.argv[1])
