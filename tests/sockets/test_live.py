"""Google's Live API."""

import asyncio
import base64

import pytest

from vidai_asgi import VidaiASGI, responses

from ..support import on_a_fake_clock
from .support import (
    LIVE,
    WEATHER,
    WORDS,
    Socket,
    kinds,
    live,
    of_kind,
    prompts,
    setup,
    silence,
    speech,
    stream,
    tone,
    turn,
    words_in,
)

VERTEX = "/ws/google.cloud.aiplatform.v1beta1.LlmBidiService/BidiGenerateContent"
DONE = "turnComplete"
SAID = {"endpoint": "transcription", "reply": "Cancel my order"}
SLOW = {"fallback": WORDS, "tokens_per_second": 0.1}
LOUD, QUIET = speech(tone(300, 16_000)), speech(silence(500, 16_000))
SIGNALS = {"automaticActivityDetection": {"disabled": True}}
TOOLS = [{"functionDeclarations": [WEATHER]}]
START, END = stream(activityStart={}), stream(activityEnd={})
TWO_CALLS = {
    "prompt": "Go",
    "times": 1,
    "generator": responses.tool_calls([{"name": n, "arguments": {}} for n in "ab"]),
}


def result(call, output="Sleet", **more):
    answer = {"id": call["id"], "name": call["name"], "response": {"output": output}, **more}
    return {"toolResponse": {"functionResponses": [answer]}}


async def calls_for(socket, text):
    return (await socket.ask(turn(text), until="toolCall"))[-1]["toolCall"]["functionCalls"]


async def test_a_turn_is_one_call_that_rules_see_whole():
    rule = {"prompt": "b", "system": "brief", "model": "gemini-live", "turn": 2, "reply": "Second"}
    first = setup(systemInstruction={"parts": [{"text": "Be brief."}]})
    async with live(first, rules=[rule], fallback="First") as s:
        await s.ask(turn("a"), until=DONE)
        events = await s.ask(turn("b"), until=DONE)
    assert kinds(events) == ["text", "generationComplete", DONE] and words_in(events) == "Second"
    assert prompts(s) == [("user", "a"), ("assistant", "First"), ("user", "b")]
    assert [record.provider for record in s.mock.records] == ["gemini"] * 2


async def test_its_messages_are_binary():
    async with Socket(VidaiASGI(), LIVE) as s:
        s.send(setup())
        assert await s.text() == b'{"setupComplete":{}}'


async def test_vertex_names_its_session_and_its_usage_differently():
    first = {"setup": {"model": "projects/p/locations/l/publishers/google/models/gemini-live"}}
    async with Socket(VidaiASGI(), VERTEX) as s:
        events = await s.ask(first, turn("hi"), until=DONE)
    assert events[0]["setupComplete"]["sessionId"] and s.mock.records[0].model == "gemini-live"
    assert events[-1]["usageMetadata"]["candidatesTokenCount"]


async def test_the_model_may_speak_first():
    async with live(fallback="Hello") as s:
        assert (
            words_in(await s.ask({"clientContent": {"turnComplete": True}}, until=DONE)) == "Hello"
        )


async def test_the_first_contents_may_be_only_history():
    async with live(setup(historyConfig={"initialHistoryInClientContent": True})) as s:
        await s.ask(turn("a"), turn("b"), until=DONE)
    assert [record.prompt for record in s.mock.records] == ["b"]


@pytest.mark.parametrize("transcribes", [True, False])
async def test_speech_is_transcribed_only_on_request_and_is_remembered_either_way(transcribes):
    asked = {"outputAudioTranscription": {}} if transcribes else {}
    async with live(setup("AUDIO", **asked), fallback="Good day") as s:
        events = await s.ask(turn("a"), until=DONE)
        await s.ask(turn("b"), until=DONE)
    words = [
        e["serverContent"]["outputTranscription"]["text"]
        for e in of_kind("outputTranscription", events)
    ]
    parts = [e["serverContent"]["modelTurn"]["parts"][0] for e in of_kind("inlineData", events)]
    assert "".join(words) == "Good day" * transcribes
    assert sum(len(base64.b64decode(part["inlineData"]["data"])) for part in parts) == 48_000
    assert prompts(s)[1] == ("assistant", "Good day")


@pytest.mark.parametrize(
    ("config", "events"),
    [
        ({}, [LOUD, QUIET]),
        ({}, [LOUD, stream(audioStreamEnd=True)]),
        (SIGNALS, [START, QUIET, END]),
    ],
    ids=["silence", "the stream ends", "signals"],
)
async def test_a_spoken_turn_has_the_words_that_a_rule_scripts(config, events):
    first = setup(realtimeInputConfig=config, inputAudioTranscription={})
    async with live(first, rules=[SAID]) as s:
        heard, *_, done = await s.ask(*events, until=DONE)
    assert heard == {"serverContent": {"inputTranscription": {"text": "Cancel my order"}}}
    assert prompts(s) == [("user", "Cancel my order")]
    assert done["usageMetadata"]["promptTokensDetails"][1]["modality"] == "AUDIO"


async def test_audio_may_have_any_rate_and_either_alphabet():
    sound = tone(300, 48_000) + silence(400, 48_000)
    blob = {"mime_type": "audio/pcm; rate=48000", "data": base64.urlsafe_b64encode(sound).decode()}
    async with live() as s:
        done = (await s.ask({"realtime_input": {"media_chunks": [blob]}}, until=DONE))[-1]
    assert done["usageMetadata"]["promptTokensDetails"][1]["tokenCount"] == 23  # for 0.7 seconds


async def test_streamed_text_is_a_turn_with_the_video_that_came_before():
    frame = stream(video={"mimeType": "image/jpeg", "data": "AAAA"})
    async with live() as s:
        await s.ask(frame, frame, stream(text="What is this?"), until=DONE)
    [message] = s.mock.records[0].request.messages
    assert (message.content, message.attachments) == ("What is this?", 1)


@pytest.mark.parametrize("event", [LOUD, turn("Stop", complete=False)], ids=["speech", "content"])
async def test_the_user_interrupts_a_reply(event):
    async with live(**SLOW) as s:
        await s.ask(turn("a"), until="text")
        events = await s.ask(event, until=DONE)
        await s.ask(turn("b"), until="text")
    assert kinds(events) == ["interrupted", DONE]
    assert s.mock.records[0].status == "cancelled" and prompts(s)[1] == ("assistant", "one")


async def test_interrupted_speech_is_remembered_as_far_as_it_was_sent():
    rule = {"prompt": "a", "reply": WORDS, "fault": "stall; after=3"}
    async with live(setup("AUDIO"), rules=[rule]) as s:
        s.send(turn("a"))
        for _ in range(3):
            await s.until("inlineData")
        await s.ask(turn("b"), until="generationComplete")
    assert prompts(s)[1][1] in ("one two", "one two three")


async def test_speech_that_may_not_interrupt_is_answered_afterwards():
    first = setup(realtimeInputConfig={"activityHandling": "NO_INTERRUPTION"})
    async with live(first, rules=[SAID], fallback="Yes", latency_ms=50) as s:
        events = await s.ask(turn("a"), LOUD, QUIET, until=DONE) + await s.until(DONE)
    assert "interrupted" not in kinds(events)
    assert prompts(s) == [("user", "a"), ("assistant", "Yes"), ("user", "Cancel my order")]


async def test_a_turn_ends_only_after_its_tools_result():
    async with live(setup(tools=TOOLS)) as s:
        [call] = await calls_for(s, "What is the weather in Oslo?")
        events = await s.ask(result(call), until=DONE)
    assert call["args"] == {"city": "Oslo"} and "Sleet" in words_in(events)
    spent = sum(record.usage.output for record in s.mock.records)
    assert events[-1]["usageMetadata"]["responseTokenCount"] == spent


async def test_parallel_calls_come_together_and_wait_for_every_result():
    async with live(rules=[TWO_CALLS]) as s:
        first, second = await calls_for(s, "Go")
        await s.ask(result(second), result(first), until=DONE)
    assert len(s.mock.records) == 2 and [role for role, _ in prompts(s)][-2:] == ["tool"] * 2


async def test_an_interruption_cancels_calls_and_their_late_results_are_ignored():
    async with live(rules=[TWO_CALLS], fallback="Yes") as s:
        calls = await calls_for(s, "Go")
        cancelled, *_ = await s.ask(LOUD, until=DONE)
        events = await s.ask(result(calls[0]), QUIET, until=DONE)
    assert cancelled == {"toolCallCancellation": {"ids": [call["id"] for call in calls]}}
    assert words_in(events) == "Yes" and "tool" not in dict(prompts(s))


async def test_a_call_that_does_not_block_may_be_answered_after_other_turns():
    tools = [{"functionDeclarations": [WEATHER | {"behavior": "NON_BLOCKING"}]}]
    async with live(
        setup(tools=tools), rules=[{"prompt": "Hum", "turn": 2, "times": 1, "reply": "Hm"}]
    ) as s:
        [call] = await calls_for(s, "What is the weather in Oslo?")
        events = await s.until(DONE) + await s.ask(turn("Hum"), until=DONE)
        await s.ask(result(call), until=DONE)
    assert "toolCallCancellation" not in kinds(events) and prompts(s)[-1][0] == "tool"


async def test_a_session_is_resumed_from_the_handle_of_any_of_its_turns(state):
    app, handles = VidaiASGI({"fallback": "Yes", "record_bodies": True, "state": state}), []
    async with live(setup(sessionResumption={}), app=app) as s:
        await s.until("sessionResumptionUpdate")
        for text in "ab":
            update = (await s.ask(turn(text), until="sessionResumptionUpdate"))[-1]
            handles.append(update["sessionResumptionUpdate"]["newHandle"])
    async with live(setup(sessionResumption={"handle": handles[0]}), app=app) as s:
        await s.ask(turn("c"), until=DONE)
    assert [text for _, text in prompts(s)] == ["a", "Yes", "c"]


@pytest.mark.parametrize(
    ("events", "code", "words"),
    [
        (["{"], 1007, "JSON"),
        ([{}], 1007, "exactly one"),
        ([{"hello": {}}], 1007, "hello"),
        ([turn("hi")], 1007, "must be a setup"),
        ([setup(), setup()], 1007, "must be a setup"),
        ([{"setup": {}}], 1007, "setup.model"),
        ([setup(tools=[{"functionDeclarations": 1}])], 1007, "functionDeclarations"),
        ([setup(model="other")], 1008, "models/other is not found"),
        ([setup(sessionResumption={"handle": "x.1"})], 1008, "session not found"),
        ([setup(), {"clientContent": {"turns": [{"parts": 1}]}}], 1007, "parts"),
        ([setup(), START], 1007, "Explicit activity control is not supported"),
        ([setup(realtimeInputConfig=SIGNALS), END], 1007, "must follow activityStart"),
        ([setup(), stream(audio={"mimeType": "audio/mp3", "data": ""})], 1007, "audio/mp3"),
        ([setup(), stream(audio={"mimeType": "audio/pcm", "data": "*"})], 1007, "Base64"),
        ([setup(), result({"id": "1", "name": "a"})], 1007, "No function call awaits"),
    ],
)
async def test_a_wrong_message_closes_the_socket_as_google_does(events, code, words):
    async with Socket(VidaiASGI({"models": ["gemini-live"]}), LIVE) as s:
        s.send(*events)
        _, closed = await s.closing()
    assert closed.code == code and words in closed.reason


async def test_a_reason_is_cut_to_fit_between_characters():
    error = responses.http_error(400, "é" * 200)
    async with live(fallback=error) as s:
        s.send(turn("hi"))
        _, closed = await s.closing()
    assert closed.reason == "é" * 61


@pytest.mark.parametrize(
    ("url", "model", "seconds", "ends"),
    [
        (LIVE, "gemini-2.5-flash-native-audio", 1, 0),
        (LIVE, "gemini-2.5-flash-native-audio", 3, 1),
        (VERTEX, "gemini-live-2.5-flash-native-audio", 0.1, 1),
        (VERTEX, "gemini-3.1-flash-live", 60, 0),
    ],
)
def test_only_an_older_model_ends_its_turn_without_a_slow_result(url, model, seconds, ends):
    async def events():
        async with Socket(VidaiASGI(), url) as s:
            s.send(setup("AUDIO", model, tools=TOOLS))
            [call] = await calls_for(s, "What is the weather in Oslo?")
            await asyncio.sleep(seconds)
            found = await s.ask(result(call), until="generationComplete") + await s.until(DONE)
            await asyncio.sleep(60)
            assert s.outbound.empty()
        return kinds(found)

    found = on_a_fake_clock(events())
    assert found[: ends + 1] == [DONE] * ends + ["inlineData"] and found.count(DONE) == ends + 1


def test_an_interrupted_call_ends_its_turn_once():
    async def is_quiet():
        async with live(setup(model="gemini-live-2.5-flash", tools=TOOLS)) as s:
            await calls_for(s, "What is the weather in Oslo?")
            await s.ask(turn("Wait", complete=False), until=DONE)
            await asyncio.sleep(60)
            return s.outbound.empty()

    assert on_a_fake_clock(is_quiet())


async def test_a_full_stop_that_only_asks_for_the_reply_is_not_the_prompt():
    async with live(fallback="Hello") as s:
        await s.ask(turn("a", complete=False), turn("."), until=DONE)
        await s.ask(turn("."), until=DONE)
    assert prompts(s) == [("user", "a"), ("assistant", "Hello"), ("user", ".")]
