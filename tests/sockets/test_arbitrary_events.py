"""Whatever a client sends, it gets its provider's events, and nothing fails or is left open."""

import asyncio
import copy
import logging
from contextlib import suppress
from random import Random

import pytest
from openai.types.realtime import RealtimeServerEvent
from pydantic import TypeAdapter

from vidai_asgi import VidaiASGI

from ..support import on_a_fake_clock
from .support import (
    BY_HAND,
    CANCEL,
    COMMIT,
    LIVE,
    REALTIME,
    RESPOND,
    RESPONSES,
    TEXT,
    WEATHER,
    Closed,
    Socket,
    about,
    append,
    create,
    encoded,
    kinds,
    message,
    respond,
    setup,
    silence,
    speech,
    stream,
    tone,
    turn,
    update,
)

SESSIONS = 150
FUNCTION = {"type": "function", **WEATHER}
DETECTION = {
    "type": "server_vad",
    "threshold": 0.5,
    "silence_duration_ms": 100,
    "idle_timeout_ms": 5000,
}
AUDIO = {
    "input": {
        "format": {"type": "audio/pcmu"},
        "turn_detection": DETECTION,
        "transcription": {"model": "m"},
    },
    "output": {"format": {"type": "audio/pcm", "rate": 24000}, "voice": "ash", "speed": 1},
}
CALL = {"type": "function_call", "name": "get_weather", "call_id": "c", "arguments": "{}"}
RESULT = {"type": "function_call_output", "call_id": "c", "output": "Rain"}
SOUNDS = [
    {"type": "input_audio", "audio": encoded(tone(10))},
    {"type": "input_image", "image_url": "x"},
]
SPOKEN = [{"type": "output_audio", "transcript": "Hi there", "audio": encoded(tone(10))}]
ASIDE = {
    "conversation": "none",
    "metadata": {"a": "b"},
    "input": [{"type": "item_reference", "id": "a"}, CALL],
}
ANSWERS = [{"id": "1", "name": "get_weather", "response": {"a": 1}, "willContinue": False}]
LIVE_SETUP = setup(
    "AUDIO",
    tools=[{"functionDeclarations": [WEATHER]}],
    systemInstruction={"parts": [{"text": "Be brief."}]},
    realtimeInputConfig={
        "automaticActivityDetection": {"silenceDurationMs": 100, "disabled": False}
    },
    inputAudioTranscription={},
    sessionResumption={},
)
EVENTS = {
    REALTIME: [
        *(update(**TEXT), update(**BY_HAND), update(audio=AUDIO, max_output_tokens=5)),
        update(tools=[FUNCTION], tool_choice={"type": "function", "name": "get_weather"}),
        *(create(message("Weather in Oslo?", id="a")), create(message("b"), previous_item_id="a")),
        *(create(CALL), create(RESULT), create(message("", content=SOUNDS))),
        create(message("", id="s", role="assistant", content=SPOKEN)),
        *(append(tone(120)), append(silence(240)), COMMIT, {"type": "input_audio_buffer.clear"}),
        *(about("delete", "a"), about("retrieve", "a")),
        about("truncate", "s", content_index=0, audio_end_ms=5),
        *(RESPOND, RESPOND, RESPOND | {"response": ASIDE | {"audio": AUDIO}}, CANCEL),
    ],
    RESPONSES: [
        respond(store=False, stream_id="a", generate=True),
        respond([message("Weather in Oslo?"), CALL, RESULT], tools=[FUNCTION], instructions="x"),
        respond(previous_response_id="resp_1"),
        {"type": "response.steer", "previous_response_id": "resp_1", "input": "x"},
    ],
    LIVE: [
        *(turn("Weather in Oslo?"), turn("b", complete=False), stream(text="hi")),
        *(speech(tone(120, 16_000)), speech(silence(240, 16_000)), stream(audioStreamEnd=True)),
        *(stream(video={"mimeType": "image/png", "data": ""}), stream(activityStart={})),
        {"toolResponse": {"functionResponses": ANSWERS}},
    ],
}
ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    10**30,
    "",
    "a",
    "é\n\0",
    "root",
    [],
    [[]],
    [None],
    [{}],
    {},
    {"type": {}},
]


def changed(value, random):
    """With one of its values, at any depth, replaced or removed."""
    if not (value and isinstance(value, dict | list)) or random.random() < 0.15:
        return copy.deepcopy(random.choice(ODD))
    value, key = (
        copy.copy(value),
        random.choice(list(value) if isinstance(value, dict) else range(len(value))),
    )
    if random.random() < 0.15:
        del value[key]
    else:
        value[key] = changed(value[key], random)
    return value


async def one_session(app, url, random):
    events = [LIVE_SETUP] * (url == LIVE) + random.choices(EVENTS[url], k=12)
    odds, received = random.choice([0, 0.1, 0.5]), []
    async with Socket(app, url) as socket:
        for event in events:
            socket.send(changed(event, random) if random.random() < odds else event)
            await asyncio.sleep(random.choice([0, 0, 0.015, 0.1]))
        if random.random() < 0.1:
            socket.send(random.randbytes(20))
        with suppress(Closed, TimeoutError):
            while True:
                received.append(await socket.next())
    return received


@pytest.mark.parametrize("url", EVENTS, ids=["realtime", "responses", "live"])
def test_arbitrary_events(url, caplog):
    app = VidaiASGI({"tokens_per_second": 100, "seed": 1, "record_limit": 0})
    strict = TypeAdapter(RealtimeServerEvent)

    async def sessions():
        for number in range(SESSIONS // (3 if url == RESPONSES else 1)):
            received = await one_session(app, url, Random(number))
            assert "MOCK_INTERNAL" not in str(received) and "MOCK_TEMPLATE" not in str(received), (
                number
            )
            assert app.mock.active_requests == 0 and len(asyncio.all_tasks()) == 1
            if url == REALTIME:
                assert kinds(received).count("response.created") == kinds(received).count(
                    "response.done"
                )
                for event in received:
                    if not event["type"].startswith(("session.", "conversation.item.")):  # echoes
                        strict.validate_python(event)

    on_a_fake_clock(sessions())
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
