"""How the app's own time grows with ten times the work. It is called directly, with no server."""

import asyncio
import re
import tempfile
import time
from pathlib import Path
from typing import Any

from vidai_asgi import Rule, VidaiASGI

from .recordings import write_recordings
from .work import PROMPT, WORDS, Work, chat


async def _seconds(app: VidaiASGI, work: Work) -> float:
    scope = {
        "type": "http",
        "method": "POST",
        "path": work.path,
        "headers": [(b"host", b"localhost")],
    }
    request = {"type": "http.request", "body": work.data}

    async def once() -> float:
        messages: asyncio.Queue[Any] = asyncio.Queue()
        messages.put_nowait(request)

        async def send(message: Any) -> None:
            assert message.get("status", 200) == 200

        began = time.perf_counter()
        await app(scope, messages.get, send)
        return time.perf_counter() - began

    times, until = [await once()], time.perf_counter() + 0.15
    while time.perf_counter() < until:
        times.append(await once())
    return min(times)


def _prompt(size: int) -> tuple[VidaiASGI, Work]:
    return VidaiASGI(), chat("word " * (size // 5))


def _output(tokens: int) -> tuple[VidaiASGI, Work]:
    return VidaiASGI({"fallback": "word" + " word" * (tokens - 1)}), chat(stream=True)


def _rules(count: int, as_pattern: bool) -> tuple[VidaiASGI, Work]:
    prompts = [*(f"other prompt {n}" for n in range(count - 1)), PROMPT]
    rules = [Rule(prompt=re.compile(p) if as_pattern else p, generator=WORDS) for p in prompts]
    return VidaiASGI({"rules": rules}), chat()


def _recordings(count: int) -> tuple[VidaiASGI, Work]:
    with tempfile.TemporaryDirectory() as folder:
        path = write_recordings(Path(folder, "all.yaml"), count)
        return VidaiASGI({"cassettes": path, "strict": True}), chat()


CASES = {
    "Prompt, 1 MB to 10 MB": lambda n: _prompt(n * 1_000_000),
    "Streamed output, 10,000 to 100,000 tokens": lambda n: _output(n * 10_000),
    "Regex rules, 1,000 to 10,000": lambda n: _rules(n * 1000, as_pattern=True),
    "Exact-prompt rules, 1,000 to 10,000": lambda n: _rules(n * 1000, as_pattern=False),
    "Recordings, 1,000 to 10,000": lambda n: _recordings(n * 1000),
}


async def growth(rounds: int) -> dict[str, tuple[float, float]]:
    """The best time for the smaller and for the larger size of each case."""
    found = {}
    for name, build in CASES.items():
        sizes = [build(1), build(10)]
        times = [[await _seconds(*size) for size in sizes] for _ in range(rounds)]
        small, large = map(min, zip(*times, strict=True))
        found[name] = small, large
    return found
