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

_SOUND = b"\x00\x20\x00\xe0" * 2400 + bytes(24_000)
_SPEECH = base64.b64encode(_SOUND).decode()
LIVE = "/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent"
REALTIME = "/v1/realtime?model=gpt-realtime"
_SETUP = {"model": "gemini-live", "outputAudioTranscription": {}}
RESPOND = {"type": "response.create"}


def item_event(*texts: str) -> dict[str, Any]:
    content = [{"type": "input_text", "text": text} for text in texts]
    item = {"type": "message", "role": "user", "content": content}
    return {"type": "conversation.item.create", "item": item}


def session_event(**session: Any) -> dict[str, Any]:
    return {"type": "session.update", "session": {"type": "realtime", **session}}


def audio_event(sound: bytes) -> dict[str, Any]:
    return {"type": "input_audio_buffer.append", "audio": base64.b64encode(sound).decode()}


class Script(NamedTuple):
    path: str
    events: list[Any]
    end: bytes
    """What the last message of its turn holds."""


SCRIPTS = [
    Script(
        REALTIME,
        [session_event(output_modalities=["text"]), item_event(PROMPT), RESPOND],
        b'"response.done"',
    ),
    Script(REALTIME, [audio_event(_SOUND)], b'"response.done"'),
    Script(
        "/v1/responses",
        [{"type": "response.create", "model": "m", "input": PROMPT, "store": False}],
        b'"response.completed"',
    ),
    Script(
        LIVE,
        [
            {"setup": _SETUP},
            {"realtimeInput": {"audio": {"mimeType": "audio/pcm", "data": _SPEECH}}},
        ],
        b'"turnComplete"',
    ),
]


async def _hold(port: int, script: Script, headers: dict[str, str], reads: bool = True) -> None:
    """Until its turn has ended, or the caller gives up. Then it vanishes without a word."""
    url = f"ws://127.0.0.1:{port}{script.path}"
    socket = await connect(url, additional_headers=headers, proxy=None, open_timeout=60)
    try:
        for event in script.events:
            await socket.send(json.dumps(event))
        if not reads:
            await asyncio.Event().wait()
        while script.end not in await socket.recv(decode=False):
            pass
        await socket.close()
    finally:
        socket.transport.abort()


async def one_socket(port: int, chance: random.Random) -> None:
    script, roll, headers, seconds = chance.choice(SCRIPTS), chance.random(), {}, 0.5
    if roll >= 0.4:
        return await asyncio.wait_for(_hold(port, script, headers), 60)
    if roll < 0.01:  # reads nothing of a reply that overflows every buffer
        headers, seconds = {"x-vidai-output-tokens": "600"}, 1
    elif roll < 0.1:
        headers = {"x-vidai-chaos-trickle": "20"}
    elif roll < 0.15:
        script = script._replace(events=[*script.events, {"type": "nonsense"}, [], *script.events])
    else:
        headers = {"x-vidai-fault": chance.choice(faults.ALL)}
    with suppress(TimeoutError, ConnectionClosed, InvalidHandshake, ConnectionError):
        await asyncio.wait_for(_hold(port, script, headers, reads=roll >= 0.01), seconds)
    return None
