"""`make bench-worst`: how long the worst requests hold the loop of a FastAPI host.

Each gets a new server. A task in that service wakes every millisecond, and notes its longest wait.
"""

import argparse
import asyncio
import http.client
import json
import multiprocessing
import resource
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI

from vidai_asgi import VidaiASGI
from vidai_asgi.core import limits
from vidai_asgi.providers.real import real_providers

from .recordings import write_recordings
from .worst_requests import RULES, WORST, Request, chat
from .worst_sockets import WORST_TALKS, Talk

LONGEST_HOLD = 0.25
USUAL = {"rules": RULES, "record_bodies": True, "control": True}

Settings = dict[str, Any]


def host(listener: socket.socket, settings: Settings) -> None:
    service, waits, tasks = FastAPI(), [0.0], []
    service.mount("/llm", VidaiASGI(USUAL | settings))

    async def watch() -> None:
        while True:
            began = time.perf_counter()
            await asyncio.sleep(0.001)
            waits[0] = max(waits[0], time.perf_counter() - began)

    @service.get("/watch")
    async def watched() -> dict[str, float]:
        if not tasks:
            tasks.append(asyncio.create_task(watch()))
        await asyncio.sleep(0.05)  # what a request leaves behind has to be freed too
        return {"hold": waits[0], "mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000}

    config = uvicorn.Config(service, log_level="error", ws_max_size=limits.MESSAGE_BYTES)
    uvicorn.Server(config).run([listener])


@contextmanager
def hosted(settings: Settings) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        context = multiprocessing.get_context("forkserver")
        process = context.Process(target=host, args=[listener, settings])
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.kill()
            process.join()


def ask(
    port: int, path: str, data: bytes | None, headers: dict[str, str]
) -> tuple[int, bytes, int]:
    """The status, the start of the body, and its length."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request("GET" if data is None else "POST", path, data, headers)
    response = connection.getresponse()
    size = len(start := response.read(1000))
    while piece := response.read(1 << 20):
        size += len(piece)
    connection.close()
    return response.status, start, size


def inspect_the_call(port: int) -> tuple[int, bytes, int]:
    """It is the second: the first has warmed the server up."""
    listed = ask(port, "/llm/_vidai/inspector/calls?search=role", None, {})[1]
    since = json.loads(listed)["since"]
    return ask(port, f"/llm/_vidai/inspector/call?index=2&since={since}", None, {})


def source_settings(source: str | None, stack: ExitStack) -> Settings:
    """Every request then misses 10,000 recordings, or is recorded from a second mock."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    if source == "cassettes":
        return {"cassettes": write_recordings(folder / "all.yaml", 10_000), "strict": True}
    if source == "upstream":
        url = f"http://127.0.0.1:{stack.enter_context(hosted({}))}/llm"
        return {"upstreams": dict.fromkeys(real_providers(), url), "record_to": folder}
    return {}


def send(port: int, request: Request | Talk, data: Any) -> tuple[int, bytes, int]:
    if isinstance(request, Talk):
        return request.hold(port, data)
    with ThreadPoolExecutor(request.at_once) as clients:
        arguments = port, f"/llm{request.path}", data, request.headers
        asked = [clients.submit(ask, *arguments) for _ in range(request.at_once)]
        answer = max(each.result() for each in asked)
    return inspect_the_call(port) if request.inspected else answer


def measure(request: Request | Talk, settings: Settings) -> dict[str, Any]:
    with hosted(settings) as port:
        ask(port, "/llm/v1/chat/completions", Request(chat).data(), {})
        before, data = json.loads(ask(port, "/watch", None, {})[1]), request.data()
        began = time.perf_counter()
        status, start, size = send(port, request, data)
        seconds = time.perf_counter() - began
        after = json.loads(ask(port, "/watch", None, {})[1])
    said = " ".join(start.decode(errors="replace").split()) if status >= 400 else f"{size:,} bytes"
    memory = after["mb"] - before["mb"]
    return {"status": status, "seconds": seconds, "hold": after["hold"], "mb": memory, "said": said}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="run the requests whose names hold one of these")
    parser.add_argument("--source", choices=["cassettes", "upstream"])
    options = parser.parse_args()
    wanted = options.only or [""]
    multiprocessing.set_forkserver_preload(["uvicorn", "fastapi", "vidai_asgi.asgi.app"])
    cases: dict[str, Request | Talk] = {**WORST, **WORST_TALKS}
    width = max(map(len, cases))
    print(f"{'Request':{width}} Status  Took  Held  Memory")
    longest = 0.0
    for name, request in cases.items():
        if any(part in name for part in wanted):
            with ExitStack() as stack:
                found = measure(request, source_settings(options.source, stack))
            row = "{status:6} {seconds:5.2f} {hold:5.2f} {mb:4.0f} MB  {said:.150}".format(**found)
            print(f"{name:{width}} {row}", flush=True)
            longest = max(longest, found["hold"])
    print(f"The loop was held for {longest:.2f} s at most; the target is {LONGEST_HOLD} s.")
    sys.exit(longest > LONGEST_HOLD)


if __name__ == "__main__":
    main()
