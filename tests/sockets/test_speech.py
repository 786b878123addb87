"""Input audio on OpenAI's Realtime: its buffer, turn detection and transcripts."""

import base64

import pytest

from vidai_asgi import MockGPTError, VidaiASGI, generators

from .support import (
    BY_HAND,
    COMMIT,
    RESPOND,
    TEXT,
    WORDS,
    about,
    append,
    create,
    encoded,
    joined,
    kinds,
    of_kind,
    prompts,
    realtime,
    silence,
    tone,
    update,
)

STARTED, STOPPED = "input_audio_buffer.speech_started", "input_audio_buffer.speech_stopped"
TRANSCRIBED = "conversation.item.input_audio_transcription"
SAID = {"endpoint": "transcription", "reply": "Cancel my order"}
UTTERANCE = silence(1000) + tone(600) + silence(1000)


def hearing(transcription=None, **detection):
    own = {"turn_detection": {"type": "server_vad", **detection}, "transcription": transcription}
    return {**TEXT, "audio": {"input": own}}


async def settled(socket, *events):
    """All that those events cause at once."""
    return (await socket.ask(*events, update(), until="session.updated"))[:-1]


@pytest.mark.parametrize("size", [777, 4800, len(UTTERANCE)])
async def test_speech_is_found_at_the_same_place_however_it_is_cut_up(size):
    pieces = (append(UTTERANCE[at : at + size]) for at in range(0, len(UTTERANCE), size))
    async with realtime(hearing(prefix_padding_ms=100, silence_duration_ms=500)) as s:
        started, stopped, committed, *_ = await s.ask(*pieces)
    assert (started["audio_start_ms"], stopped["audio_end_ms"]) == (900, 2100)
    assert started["item_id"] == stopped["item_id"] == committed["item_id"]


@pytest.mark.parametrize(
    ("sound", "threshold", "is_speech"),
    [
        (silence(500), 0.5, False),
        (tone(500, peak=300), 0.5, False),
        (tone(500, peak=300), 0.2, True),
        (tone(500, peak=2000), 0.5, True),
        (tone(500, peak=2000), 0.9, False),
        (tone(20) + silence(480), 0.5, False),
    ],
    ids=range(6),
)
async def test_only_what_is_loud_and_long_enough_is_speech(sound, threshold, is_speech):
    async with realtime(hearing(threshold=threshold)) as s:
        assert kinds(await settled(s, append(sound))) == [STARTED] * is_speech


async def test_a_short_pause_does_not_end_a_turn():
    async with realtime(hearing(silence_duration_ms=500, create_response=False)) as s:
        events = await settled(s, append(tone(200) + silence(400) + tone(200) + silence(500)))
    assert kinds(events).count(STOPPED) == 1 and "response.created" not in kinds(events)


@pytest.mark.parametrize(
    ("before", "ends"), [(silence(500), False), (tone(500, peak=200), True)], ids=["quiet", "noisy"]
)
async def test_a_soft_sound_goes_on_with_speech_unless_it_is_the_rooms_noise(before, ends):
    async with realtime(hearing(create_response=False)) as s:
        events = await settled(s, append(before + tone(200) + tone(500, peak=200)))
    assert (STOPPED in kinds(events)) == ends


@pytest.mark.parametrize(("encoding", "quiet"), [("audio/pcmu", b"\xff"), ("audio/pcma", b"\xd5")])
async def test_a_telephone_hears_our_own_voice(encoding, quiet):
    both = {"format": {"type": encoding}}
    async with realtime({"audio": {"input": both, "output": both}}, fallback="Hi") as s:
        deltas = of_kind("response.output_audio.delta", await s.ask(RESPOND))
        voice = b"".join(base64.b64decode(event["delta"]) for event in deltas)
        started, stopped, *_ = await s.ask(append(quiet * 8000 + voice + quiet * 8000))
    assert (started["audio_start_ms"], stopped["audio_end_ms"]) == (700, 2200)


async def test_semantic_detection_waits_for_silence_too():
    async with realtime(hearing(type="semantic_vad")) as s:
        assert kinds(await s.ask(append(UTTERANCE)))[:2] == [STARTED, STOPPED]


async def test_a_commit_by_hand_makes_an_item_and_no_response():
    async with realtime(BY_HAND) as s:
        events = await settled(s, append(UTTERANCE), COMMIT)
    expected = ["input_audio_buffer.committed", "conversation.item.added", "conversation.item.done"]
    assert kinds(events) == expected


async def test_a_commit_needs_100_ms_since_the_last_clear():
    clear = {"type": "input_audio_buffer.clear"}
    async with realtime(BY_HAND) as s:
        error = await s.error(append(tone(500)), clear, append(tone(50)), COMMIT)
        assert "only has 50.00ms" in error["message"]
        assert "error" not in kinds(await settled(s, append(tone(50)), COMMIT))


async def test_a_rule_scripts_what_was_said_and_the_next_rule_sees_it():
    rules = [SAID, {"prompt": "Cancel my order", "reply": "Cancelled."}]
    async with realtime(hearing({"model": "whisper-1"}), rules=rules) as s:
        events = await s.ask(append(UTTERANCE))
        [retrieved] = await settled(s, about("retrieve", events[0]["item_id"]))
    [completed] = of_kind(f"{TRANSCRIBED}.completed", events)
    assert completed["transcript"] == joined(f"{TRANSCRIBED}.delta", events) == "Cancel my order"
    assert retrieved["item"]["content"][0]["transcript"] == "Cancel my order"
    assert joined("response.output_text.delta", events) == "Cancelled."
    assert [one.metadata["socket"] for one in s.mock.records] == [s.created["session"]["id"]] * 2


async def test_the_model_hears_each_utterance_even_without_transcription():
    rule = {"endpoint": "transcription", "generator": generators.sequence(["Hello", "Goodbye"])}
    async with realtime(hearing(), rules=[rule], fallback="Yes") as s:
        events = await s.ask(append(UTTERANCE)) + await s.ask(append(UTTERANCE))
    assert not any(kind.startswith(TRANSCRIBED) for kind in kinds(events))
    assert prompts(s) == [("user", "Hello"), ("assistant", "Yes"), ("user", "Goodbye")]


async def test_no_other_rule_is_spent_on_a_transcript():
    rules = [{"fault": "overloaded", "times": 1}, {"provider": "openai_realtime", "reply": "Hi"}]
    async with realtime(hearing({"model": "whisper-1"}), rules=rules) as s:
        events = await s.ask(append(UTTERANCE))
    assert of_kind(f"{TRANSCRIBED}.completed", events)[0]["transcript"] != "Hi"
    assert [record.fault for record in s.mock.records] == ["overloaded"]


async def test_a_transcription_that_fails_does_not_stop_the_reply():
    rule = {"endpoint": "transcription", "fault": "rate_limit"}
    async with realtime(hearing({"model": "whisper-1"}), rules=[rule]) as s:
        events = await s.ask(append(UTTERANCE))
    [failed] = of_kind(f"{TRANSCRIBED}.failed", events)
    assert failed["error"]["code"] == "rate_limit_exceeded"
    assert [record.status for record in s.mock.records] == ["error", "completed"]


@pytest.mark.parametrize(
    ("model", "kind"), [("whisper-1", "duration"), ("gpt-4o-transcribe", "tokens")]
)
async def test_a_transcripts_usage_follows_its_model(model, kind):
    async with realtime(hearing({"model": model}, create_response=False)) as s:
        assert (await settled(s, append(UTTERANCE)))[-1]["usage"]["type"] == kind


async def test_a_long_transcript_comes_whole_in_few_deltas():
    rule = {"endpoint": "transcription", "reply": "word " * 1000}
    async with realtime(hearing({"model": "whisper-1"}, create_response=False), rules=[rule]) as s:
        events = await settled(s, append(UTTERANCE))
    assert joined(f"{TRANSCRIBED}.delta", events) == "word " * 1000 and len(events) < 210


async def test_an_items_own_audio_is_heard_and_not_repeated():
    content = [{"type": "input_audio", "audio": encoded(tone(500))}]
    item = {"type": "message", "role": "user", "content": content}
    async with realtime(TEXT, rules=[SAID]) as s:
        added, *_ = await s.ask(create(item), RESPOND)
    assert added["item"]["content"] == [{"type": "input_audio", "transcript": None}]
    assert prompts(s) == [("user", "Cancel my order")]


async def test_speech_during_a_reply_interrupts_it():
    async with realtime(hearing(), fallback=WORDS, tokens_per_second=0.1) as s:
        await s.ask(RESPOND, until="response.output_text.delta")
        events = await s.ask(append(tone(100)))
        await s.ask(append(silence(200)), until="response.output_text.delta")
    assert kinds(events)[0] == STARTED
    assert events[-1]["response"]["status_details"] == {
        "type": "cancelled",
        "reason": "turn_detected",
    }
    assert prompts(s)[0] == ("assistant", "one")


async def test_speech_leaves_a_reply_alone_if_it_is_told_to():
    async with realtime(hearing(interrupt_response=False), latency_ms=60_000) as s:
        events = await settled(s, RESPOND, append(UTTERANCE))
    assert kinds(events).count("response.created") == 1 and "response.done" not in kinds(events)


async def test_silence_after_a_reply_has_been_played_prompts_the_user():
    session = hearing(idle_timeout_ms=5000) | {"output_modalities": ["audio"]}
    async with realtime(session, fallback="Hi") as s:
        await s.ask(RESPOND)
        assert await settled(s, append(silence(5900))) == []
        triggered, committed, *_ = await s.ask(append(silence(100)))
    assert (triggered["audio_start_ms"], triggered["audio_end_ms"]) == (1000, 6000)
    assert triggered["item_id"] == committed["item_id"]


async def test_a_transcription_session_only_transcribes():
    own = update(type="transcription", audio={"input": {"transcription": {"model": "whisper-1"}}})
    async with realtime(url="/v1/realtime?intent=transcription", rules=[SAID]) as s:
        events = await s.ask(own, append(UTTERANCE), RESPOND, until="error")
    assert s.created["session"]["object"] == "realtime.transcription_session"
    assert events[-2]["transcript"] == "Cancel my order"
    assert "response.created" not in kinds(events)


def test_a_transcripts_rule_may_name_a_provider_that_has_only_sockets_for_it():
    VidaiASGI({"rules": [SAID | {"provider": "gemini"}]})
    with pytest.raises(MockGPTError, match="anthropic has no transcription"):
        VidaiASGI({"rules": [SAID | {"provider": "anthropic"}]})
