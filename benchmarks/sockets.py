"""The soak's sockets: turns, speech, faults, wrong events, and clients that stall or leave."""

import asyncio
import base64
import json
import random
from contextlib import suppress
from typing import Any, NamedTuple

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake

from vidai_asgi import faults

from .work import PROMPT

_SPEECH = base64.b64encode(b"\x00\x20\x00\xe0" * 2400 + bytes(24_000)).decode()
LIVE = "/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent"
REALTIME = "/v1/realtime?model=gpt-realtime"
_SETUP = {"model": "gemini-live", "outputAudioTranscription": {}}
_ITEM = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": PROMPT}]}


class Talk(NamedTuple):
    path: str
    events: list[Any]
    end: bytes
    """What the last message of its turn holds."""


TALKS = [
    Talk(
        REALTIME,
        [
            {
                "type": "session.update",
                "session": {"type": "realtime", "output_modalities": ["text"]},
            },
            {"type": "conversation.item.create", "item": _ITEM},
            {"type": "response.create"},
        ],
        b'"response.done"',
    ),
    Talk(REALTIME, [{"type": "input_audio_buffer.append", "audio": _SPEECH}], b'"response.done"'),
    Talk(
        "/v1/responses",
        [{"type": "response.create", "model": "m", "input": PROMPT, "store": False}],
        b'"response.completed"',
    ),
    Talk(
        LIVE,
        [
            {"setup": _SETUP},
            {"realtimeInput": {"audio": {"mimeType": "audio/pcm", "data": _SPEECH}}},
        ],
        b'"turnComplete"',
    ),
]


async def _hold(port: int, talk: Talk, headers: dict[str, str], reads: bool = True) -> None:
    """Until its turn has ended, or the caller gives up. Then it vanishes without a word."""
    url = f"ws://127.0.0.1:{port}{talk.path}"
    socket = await connect(url, additional_headers=headers, proxy=None, open_timeout=60)
    try:
        for event in talk.events:
            await socket.send(json.dumps(event))
        if not reads:
            await asyncio.Event().wait()
        while talk.end not in await socket.recv(decode=False):
            pass
        await socket.close()
    finally:
        socket.transport.abort()


async def one_socket(port: int, chance: random.Random) -> None:
    talk, roll, headers, seconds = chance.choice(TALKS), chance.random(), {}, 0.5
    if roll >= 0.4:
        return await asyncio.wait_for(_hold(port, talk, headers), 60)
    if roll < 0.01:  # reads nothing of a reply that overflows every buffer
        headers, seconds = {"x-vidai-output-tokens": "600"}, 1
    elif roll < 0.1:
        headers = {"x-vidai-chaos-trickle": "20"}
    elif roll < 0.15:
        talk = talk._replace(events=[*talk.events, {"type": "nonsense"}, [], *talk.events])
    else:
        headers = {"x-vidai-fault": chance.choice(faults.ALL)}
    with suppress(TimeoutError, ConnectionClosed, InvalidHandshake, ConnectionError):
        await asyncio.wait_for(_hold(port, talk, headers, reads=roll >= 0.01), seconds)
    return None
