"""The most costly things that we can send on a socket within the limits."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from websockets.asyncio.client import connect

from .sockets import LIVE, REALTIME, RESPOND, audio_event, item_event, session_event
from .worst_requests import MB

_SETUP = {"setup": {"model": "gemini-live", "sessionResumption": {}}}
_ASK = {"clientContent": {"turnComplete": True}}
_LOUD, _QUIET = b"\x00\x20\x00\xe0" * 480, bytes(1920)


@dataclass(frozen=True)
class Talk:
    events: Callable[[], list[Any]]
    path: str = REALTIME
    until: tuple[bytes, ...] = (b'"response.done"', b'{"type":"error"', b'"turnComplete"')

    def data(self) -> list[str]:
        return [json.dumps(event, ensure_ascii=False) for event in self.events()]

    def hold(self, port: int, messages: list[str]) -> tuple[int, bytes, int]:
        """As for a request: a status, the start of the last message, and the size of them all."""
        return asyncio.run(self._hold(f"ws://127.0.0.1:{port}/llm{self.path}", messages))

    async def _hold(self, url: str, messages: list[str]) -> tuple[int, bytes, int]:
        async def send_all() -> None:
            for message in messages:
                await socket.send(message)

        size, last = 0, b""
        async with connect(url, max_size=None, compression=None, proxy=None) as socket:
            sending = asyncio.create_task(send_all())
            while not any(end in last for end in self.until):
                size += len(message := await socket.recv(decode=False))
                last = message[:1000]
            await sending
        return 400 if b'{"type":"error"' in last else 200, last, size


def _contents(*texts: str) -> dict[str, Any]:
    return {"clientContent": {"turns": [{"parts": [{"text": text}]} for text in texts]}}


def _tools(count: int) -> list[dict[str, Any]]:
    return [{"type": "function", "name": f"f{n}", "parameters": {}} for n in range(count)]


def _words(megabytes: int) -> str:
    return "🙂" + "word " * (megabytes * MB // 5)


_NO_PAUSE = {"input": {"turn_detection": {"type": "server_vad", "silence_duration_ms": 0}}}

WORST_TALKS = {
    "socket: 17 MB of audio": Talk(lambda: [audio_event(_LOUD * 9000 + _QUIET * 9)]),
    "socket: 300 utterances at once": Talk(
        lambda: [session_event(audio=_NO_PAUSE), audio_event((_LOUD + _QUIET) * 300), {}],
        until=(b'{"type":"error"',),
    ),
    "socket: an item of 24 MB": Talk(lambda: [item_event(_words(24)), RESPOND]),
    "socket: an item of 50,000 blocks": Talk(lambda: [item_event(*["a"] * 50_000), RESPOND]),
    "socket: instructions of 24 MB": Talk(
        lambda: [session_event(instructions=_words(24)), RESPOND]
    ),
    "socket: 30,000 tools": Talk(lambda: [session_event(tools=_tools(30_000)), RESPOND]),
    "socket: 9,990 items of 3 KB": Talk(lambda: [*[item_event("word " * 600)] * 9990, RESPOND]),
    "socket: five minutes of speech": Talk(lambda: [item_event("Write 20,000 words."), RESPOND]),
    "socket: Live, 9,990 contents": Talk(
        lambda: [_SETUP, _contents(*["word " * 450] * 9990), _ASK], LIVE
    ),
    "socket: Responses, 24 MB": Talk(
        lambda: [RESPOND | {"model": "m", "input": _words(24), "store": False}],
        "/v1/responses",
        (b'"response.completed"', b'{"type":"error"'),
    ),
}
