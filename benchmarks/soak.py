"""`make soak`: mixed traffic, faults, abandoned streams, stalled readers; then a look for leaks.

One in twenty is a WebSocket. On hypercorn, a quarter of the rest is HTTP/2.
"""

import argparse
import asyncio
import ctypes
import json
import multiprocessing
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from vidai_asgi import VidaiASGI, faults
from vidai_asgi.asgi.app import runtime_of
from vidai_asgi.server.launch import Launch, set_up_logging
from vidai_asgi.server.listener import bind
from vidai_asgi.server.process import serve

from . import http2
from .servers import Running
from .sockets import one_socket
from .work import OTHER_STREAMS, PROMPT, STREAM, UNMATCHED, WHOLE, WORDS, Work, chat

CLIENTS = 50
SOCKET_SHARE = 0.05
HTTP2_SHARE = {"hypercorn": 0.25, "uvicorn": 0}
WORKS = [
    *(WHOLE, STREAM, chat(UNMATCHED), chat(UNMATCHED, stream=True), *OTHER_STREAMS.values()),
    Work(
        "/model/busy/converse-stream",
        {"messages": [{"role": "user", "content": [{"text": PROMPT}]}]},
    ),
    Work("/v1/embeddings", {"model": "busy", "input": PROMPT, "dimensions": 64}),
    Work("/v1/responses", {"model": "busy", "input": UNMATCHED}),
    Work("/v1/messages", {"messages": 1}),
    Work("/nowhere", {}),
]
CROWDED = {
    "model": "busy",
    "tokens_per_second": 20_000,
    "capacity": {"concurrency": 3, "queue": 5, "slowdown": 2},
}
ENDLESS = ("hang", "stall")


class _ShowingLeaks(VidaiASGI):
    """It has one more route, which counts its tasks and descriptors."""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["path"] != "/leaks":
            return await super().__call__(scope, receive, send)
        ctypes.CDLL(None).malloc_trim(0)  # glibc keeps what a burst of audio has freed
        engine, replica = runtime_of(self).engine, runtime_of(self).replica
        active = len(engine.all_open()) + len(engine.idle_sockets) + len(replica.places)
        found = {"tasks": len(asyncio.all_tasks()), "active": active}
        found["descriptors"] = len(list(Path("/proc/self/fd").iterdir()))
        body = json.dumps(found).encode()
        headers = [(b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        return await send({"type": "http.response.body", "body": body})


def _serve(sock: Any, server: str, log: str) -> None:
    sys.stderr = Path(log).open("w", buffering=1)  # noqa: SIM115
    app = _ShowingLeaks({"rules": [{"prompt": PROMPT, "reply": WORDS}], "profiles": [CROWDED]})
    set_up_logging(app.config)
    serve(app, sock, Launch({}, None, server))


async def _ask(
    port: int, work: Work, headers: str = "", leave_after: float | None = None, cut: int = 0
) -> bytes:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    request = work.on_the_wire(f"{headers}Connection: close\r\n")
    writer.write(request[: len(request) - cut])
    try:
        if leave_after is not None:
            return await asyncio.sleep(leave_after, b"")
        with suppress(ConnectionError):
            return await asyncio.wait_for(reader.read(), 60)
        return b""
    finally:
        writer.transport.abort()


def _fault(chance: random.Random) -> str:
    fault = chance.choice(faults.__all__)
    return f"{fault}; size=500" if fault == "split_bytes" else fault


async def _one(port: int, chance: random.Random) -> None:
    work, roll = chance.choice(WORKS), chance.random()
    if roll < 0.002:  # reads nothing of a stream that overflows every buffer
        await _ask(port, STREAM, "X-Vidai-Output-Tokens: 30000\r\n", leave_after=1)
    elif roll < 0.05:
        await _ask(port, work, "X-Vidai-Chaos-Trickle: 20\r\n", leave_after=chance.random() / 10)
    elif roll < 0.06:
        await _ask(port, work, leave_after=0.01, cut=2)
    elif roll < 0.25:
        fault = _fault(chance)
        await _ask(port, work, f"X-Vidai-Fault: {fault}\r\n", 0.05 if fault in ENDLESS else None)
    else:
        assert (await _ask(port, work)).startswith(
            (b"HTTP/1.1 200", b"HTTP/1.1 40", b"HTTP/1.1 503")
        )


async def _one_over_http2(port: int, chance: random.Random) -> None:
    work, roll = chance.choice(WORKS), chance.random()
    async with http2.connected(port, 100 if roll < 0.1 else http2.USUAL_WINDOW) as client:
        if roll < 0.005:  # takes almost nothing of a long stream
            client.ask(STREAM, {"x-vidai-output-tokens": "30000"})
            await asyncio.sleep(1)
        elif roll < 0.05:  # leaves with its window full, or is cut
            client.ask(work, chance.choice([{}, {"x-vidai-fault": "disconnect"}]))
            await asyncio.sleep(chance.random() / 10)
        elif roll < 0.1:  # resets a stream whose window is full, and goes on
            stream = client.ask(work, {})
            await asyncio.sleep(chance.random() / 10)
            client.reset(stream)
            assert await client.status(client.ask(WHOLE, {})) == b"200"
        elif roll < 0.11:
            client.ask(work, {}, cut=2)
            await asyncio.sleep(0.01)
        elif roll < 0.3:
            stream = client.ask(work, {"x-vidai-fault": (fault := _fault(chance))})
            await (asyncio.sleep(0.05) if fault in ENDLESS else client.status(stream))
        else:
            assert await client.status(client.ask(work, {})) in (b"200", b"400", b"404", b"503")


async def _traffic(port: int, count: int, seed: int, http2_share: float = 0) -> dict[str, int]:
    """Send `count` requests, let things settle, and say what is left."""
    turns, chance = iter(range(count)), random.Random(seed)

    async def client() -> None:
        for _ in turns:
            over_http = _one_over_http2 if chance.random() < http2_share else _one
            await (one_socket if chance.random() < SOCKET_SHARE else over_http)(port, chance)

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    await asyncio.sleep(1)
    return json.loads((await _ask(port, Work("/leaks", {}))).partition(b"\r\n\r\n")[2])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=200_000)
    parser.add_argument("--server", choices=["hypercorn", "uvicorn"], default="hypercorn")
    options = parser.parse_args()
    sock, (_, port, _) = bind("127.0.0.1", 0)
    with tempfile.NamedTemporaryFile("r") as log:
        process = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(sock, options.server, log.name)
        )
        process.start()
        try:
            server, first = Running(port, process.pid, 0), options.requests // 10
            idle = asyncio.run(_traffic(port, 0, 0))
            share = HTTP2_SHARE[options.server]
            asyncio.run(_traffic(port, first, 1, share))
            early = server.memory_kib()
            left = asyncio.run(_traffic(port, options.requests - first, 2, share))
            late = server.memory_kib()
        finally:
            process.terminate()
            process.join()
        logged = log.read()
    leaked, growth = left["tasks"] - idle["tasks"], late / early - 1
    unclosed = left["descriptors"] - idle["descriptors"]
    print(
        f"{options.requests:,} requests on {options.server}: "
        f"{left['active']} active, {leaked} tasks and {unclosed} descriptors leaked"
    )
    print(
        f"Memory: {early / 1024:.1f} MiB after {first:,}, "
        f"{late / 1024:.1f} MiB at the end ({growth:+.1%})"
    )
    print(f"Log: {logged[:3000] or 'empty'}")
    return int(
        bool(left["active"] or max(leaked, unclosed) > 0 or "Traceback" in logged or growth > 0.1)
    )


if __name__ == "__main__":
    sys.exit(main())
