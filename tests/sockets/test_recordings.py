"""The client's side of each real exchange, replayed: the same events, keys and types come back."""

import base64
from itertools import groupby

import pytest
import yaml

from vidai_asgi import VidaiASGI

from .support import LIVE, REALTIME, Socket, append, kind_of, kinds, of_kind

URLS = {"openai": REALTIME, "azure": "/openai/v1/realtime?model=gpt-realtime", "google": LIVE}
USUAL = ("message_history_seeding", "text_in_audio_out_turn", "tool_call_round")
NAMES = [f"{maker}_ws-{name}" for maker in URLS for name in USUAL]
NAMES.append("openai_ws-audio_in_server_vad_turn")
ENDS = ("response.done", "toolCall", "turnComplete")
ONE_KIND = {
    "response.output_audio.delta": "speech",
    "response.output_audio_transcript.delta": "speech",
    "inlineData": "speech",
    "outputTranscription": "speech",
}
"""Sound and its words take turns as the model pleases."""


def shape(value):
    """Its keys, in order, and the types of its values. A call's arguments are the model's own."""
    if isinstance(value, dict):
        return [(key, "object" if key == "args" else shape(item)) for key, item in value.items()]
    return list(map(shape, value)) if isinstance(value, list) else type(value).__name__


def shapes(events):
    return {repr((kind_of(event), shape(event))) for event in events}


def order(events):
    """Without the input's transcription, which runs beside the reply."""
    own = (ONE_KIND.get(kind, kind) for kind in kinds(events) if "input_audio_transcr" not in kind)
    return [kind for kind, _ in groupby(own)]


def as_sent_now(event, received):
    """With our own call's id, and with each cut piece of audio as long as it was: 100 ms."""
    if event.get("type") == "input_audio_buffer.append":
        return append(base64.b64decode(event["audio"])[:32] * 150)
    if "call_id" in event.get("item", {}):
        [call] = of_kind("response.function_call_arguments.done", received)
        event["item"]["call_id"] = call["call_id"]
    if "tool_response" in event:
        [call] = received[-1]["toolCall"]["functionCalls"]
        event["tool_response"]["functionResponses"][0]["id"] = call["id"]
    return event


@pytest.mark.parametrize("name", NAMES)
async def test_a_recording_gives_its_events_in_order_with_their_keys_and_types(shared, name):
    frames = yaml.safe_load((shared / f"cassettes/sockets/{name}.yaml").read_text())["interactions"]
    real = [frame["data"] for frame in frames if frame["direction"] == "received"]
    received = []
    async with Socket(VidaiASGI({"validate": "full"}), URLS[name.partition("_")[0]]) as socket:
        for frame in frames:
            if frame["direction"] == "sent":
                socket.send(as_sent_now(frame["data"], received))
            elif (kind := kind_of(frame["data"])) in (
                *ENDS,
                "response.function_call_arguments.done",
            ):
                received += await socket.until(kind)
    assert order(received) == order(real)
    assert list(dict.fromkeys(kinds(received))) == list(dict.fromkeys(kinds(real)))
    assert shapes(received) == shapes(real)
