"""OpenAI's Realtime: the session, its items and its responses."""

import base64
import json

import pytest

from vidai_asgi import VidaiASGI, responses

from .support import (
    BY_HAND,
    CANCEL,
    COMMIT,
    REALTIME,
    RESPOND,
    TEXT,
    WEATHER,
    WORDS,
    Socket,
    about,
    append,
    create,
    joined,
    kinds,
    message,
    of_kind,
    prompts,
    realtime,
    say,
    tone,
    update,
)

SLOW = {"fallback": WORDS, "tokens_per_second": 0.1}
"""The first delta comes at once, and the next not for ten seconds."""
TOOLS = {**TEXT, "tools": [{"type": "function", **WEATHER}]}


def sound_of(events):
    deltas = of_kind("response.output_audio.delta", events)
    return b"".join(base64.b64decode(event["delta"]) for event in deltas)


async def test_an_update_changes_only_what_it_names():
    async with realtime({"instructions": "Be brief.", "audio": {"output": {"voice": "ash"}}}) as s:
        [updated] = await s.ask(update(**BY_HAND), until="session.updated")
    session, before = updated["session"], s.created["session"]
    assert (session["id"], session["instructions"]) == (before["id"], "Be brief.")
    assert session["audio"]["output"] == before["audio"]["output"] | {"voice": "ash"}
    assert session["audio"]["input"] == before["audio"]["input"] | {"turn_detection": None}


async def test_a_refused_update_changes_nothing():
    async with realtime() as s:
        await s.error(update(instructions="New.", tools=[{"type": "function"}]))
        [updated] = await s.ask(update(), until="session.updated")
    assert updated["session"] == s.created["session"]


async def test_an_mcp_servers_token_is_not_repeated_and_its_lack_is_told():
    tool = {"type": "mcp", "server_label": "shop", "authorization": "secret-token"}
    async with realtime(TEXT) as s:
        events = await s.ask(update(tools=[tool]), *say("hi"))
    assert "secret-token" not in json.dumps(events)
    assert "mcp" in s.mock.records[0].warnings[0]


async def test_a_turn_is_one_call_that_rules_see_whole():
    rule = {"prompt": "Again", "system": "brief", "turn": 2, "model": "gpt-realtime", "reply": "Ok"}
    async with realtime({**TEXT, "instructions": "Be brief."}, rules=[rule], fallback="Hello") as s:
        await s.ask(*say("Hi"))
        events = await s.ask(*say("Again"))
    assert joined("response.output_text.delta", events) == "Ok"
    assert prompts(s) == [("user", "Hi"), ("assistant", "Hello"), ("user", "Again")]
    _, record = s.mock.records
    assert (record.id, record.status) == (events[-1]["response"]["id"], "completed")
    assert record.metadata == {"socket": s.created["session"]["id"]}


async def test_users_text_stays_text():
    text = 'a "b"\n\n{{ c }} \u2028 \\ 你好 🙂 }\r\ndata: x'
    async with realtime({"instructions": text}, fallback=text) as s:
        events = await s.ask(*say(text))
    assert events[0]["item"]["content"][0]["text"] == text
    assert joined("response.output_audio_transcript.delta", events) == text


async def test_every_event_has_its_own_id():
    async with realtime() as s:
        events = await s.ask(*say("hi")) + await s.ask(*say("more"))
    assert len({event["event_id"] for event in events}) == len(events)


async def test_with_a_seed_a_session_repeats_and_the_next_differs():
    async def two_sessions():
        app, found = VidaiASGI({"seed": 1, "clock": lambda: 0}), []
        for _ in range(2):
            async with Socket(app, REALTIME) as s:
                found.append(await s.ask(*say("hi")))
        return found

    first, second = await two_sessions()
    assert [first, second] == await two_sessions()
    assert {event["event_id"] for event in first}.isdisjoint(e["event_id"] for e in second)


@pytest.mark.parametrize(
    ("encoding", "bytes_a_second"),
    [("audio/pcm", 48_000), ("audio/pcmu", 8000), ("audio/pcma", 8000)],
)
async def test_speech_lasts_as_long_as_its_words_in_each_format(encoding, bytes_a_second):
    output = {"audio": {"output": {"format": {"type": encoding}}}}
    async with realtime(output, fallback="x" * 15 + " " + "y" * 14) as s:
        events = await s.ask(*say("hi"))
    assert len(sound_of(events)) == 2 * bytes_a_second


@pytest.mark.parametrize("transcript", ["", "Hello there, you"])
async def test_scripted_sound_arrives_whole_in_small_messages(transcript):
    sound = bytes(range(256)) * 1000 + b"!"
    async with realtime(fallback=responses.speech(sound, transcript)) as s:
        events = await s.ask(*say("hi"))
    assert sound_of(events) == sound
    assert max(len(json.dumps(event)) for event in events) < 40_000


async def test_usage_tells_audio_from_text():
    async with realtime(BY_HAND, fallback="one two") as s:
        usage = (await s.ask(append(tone(1000)), COMMIT, RESPOND))[-1]["response"]["usage"]
    read = usage["input_token_details"]
    assert (read["audio_tokens"], read["text_tokens"]) == (10, usage["input_tokens"] - 10)
    assert usage["output_token_details"] == {"text_tokens": 2, "audio_tokens": 12}
    assert usage["total_tokens"] == usage["input_tokens"] + 14 == s.mock.records[0].usage.total


@pytest.mark.parametrize("modality", ["text", "audio"])
async def test_a_token_limit_leaves_the_response_incomplete(modality):
    async with realtime({"output_modalities": [modality], "max_output_tokens": 3}) as s:
        done = (await s.ask(*say("Tell me about ferries")))[-1]["response"]
    assert done["status_details"] == {"type": "incomplete", "reason": "max_output_tokens"}
    assert (done["output"][0]["status"], done["usage"]["output_tokens"]) == ("incomplete", 3)


async def test_a_tools_result_reaches_the_model():
    async with realtime(TOOLS) as s:
        [call] = (await s.ask(*say("What is the weather in Oslo?")))[-1]["response"]["output"]
        result = {"type": "function_call_output", "call_id": call["call_id"], "output": "Sleet"}
        events = await s.ask(create(result), RESPOND)
    assert (call["name"], json.loads(call["arguments"])) == ("get_weather", {"city": "Oslo"})
    assert "Sleet" in joined("response.output_text.delta", events)


async def test_words_and_calls_are_items_in_a_chain():
    calls = [{"name": "a", "arguments": {}}, {"name": "b", "arguments": {}}]
    async with realtime(fallback=responses.tool_calls(calls, "Wait.")) as s:
        added = of_kind("conversation.item.added", await s.ask(*say("hi")))
    assert [e["item"].get("name") for e in added] == [None, None, "a", "b"]
    assert [e["previous_item_id"] for e in added[1:]] == [e["item"]["id"] for e in added[:-1]]


async def test_items_are_inserted_and_deleted():
    async with realtime(TEXT) as s:
        events = await s.ask(
            create(message("b", id="b")),
            create(message("d", id="d")),
            create(message("a", id="a"), previous_item_id="root"),
            create(message("c", id="c"), previous_item_id="b"),
            about("delete", "b"),
            RESPOND,
        )
    added = of_kind("conversation.item.added", events)[:4]
    assert [event["previous_item_id"] for event in added] == [None, "b", None, "b"]
    assert [text for _, text in prompts(s)] == ["a", "c", "d"]


async def test_a_response_may_have_its_own_settings_and_stay_out_of_the_conversation():
    own = {**TEXT, "conversation": "none", "metadata": {"topic": "mood"}}
    own["input"] = [{"type": "item_reference", "id": "a"}, message("Classify it")]
    async with realtime(fallback="Calm") as s:
        await s.ask(create(message("Hi", id="a")), until="conversation.item.done")
        events = await s.ask(RESPOND | {"response": own})
        assert prompts(s) == [("user", "Hi"), ("user", "Classify it")]
        later = await s.ask(RESPOND)
    done = events[-1]["response"]
    assert (done["conversation_id"], done["metadata"]) == (None, {"topic": "mood"})
    assert not any(kind.startswith("conversation.") for kind in kinds(events))
    assert prompts(s) == [("user", "Hi")] and sound_of(later)


async def test_one_outside_the_conversation_runs_beside_the_active_one():
    async with realtime(TEXT, **SLOW) as s:
        first = await s.ask(RESPOND, until="response.output_text.delta")
        aside = RESPOND | {"response": {"conversation": "none"}}
        second = await s.ask(aside, until="response.output_text.delta")
        done = (await s.ask(CANCEL | {"response_id": second[0]["response"]["id"]}))[-1]
        assert done["response"]["id"] != first[0]["response"]["id"]
        assert s.mock.active_requests == 1


async def test_a_cancelled_response_ends_with_what_was_sent():
    async with realtime(**SLOW) as s:
        await s.ask(*say("hi"), until="response.output_audio.delta")
        events = await s.ask(CANCEL)
        assert s.mock.records[0].status == "cancelled"
        await s.ask(RESPOND, until="response.output_item.added")
    assert kinds(events) == [
        *("response.output_audio.done", "response.output_audio_transcript.done"),
        *("response.content_part.done", "conversation.item.done"),
        *("response.output_item.done", "response.done"),
    ]
    done = events[-1]["response"]
    assert done["status_details"] == {"type": "cancelled", "reason": "client_cancelled"}
    assert done["output"][0]["status"] == "incomplete"
    assert done["usage"]["output_token_details"]["text_tokens"] == 1
    assert prompts(s) == [("user", "hi"), ("assistant", "one")]


async def test_a_response_can_be_cancelled_during_its_latency():
    async with realtime(latency_ms=60_000) as s:
        await s.ask(RESPOND, until="response.created")
        [done] = await s.ask(CANCEL)
    assert (done["response"]["status"], done["response"]["output"]) == ("cancelled", [])


async def test_what_comes_during_a_reply_follows_it():
    async with realtime(TEXT, fallback="Yes", latency_ms=50) as s:
        await s.ask(*say("a"), create(message("b")))
        await s.ask(RESPOND)
    assert prompts(s) == [("user", "a"), ("assistant", "Yes"), ("user", "b")]


async def test_the_model_remembers_only_what_was_heard_before_a_truncation():
    async with realtime(fallback=WORDS) as s:
        [item] = (await s.ask(*say("hi")))[-1]["response"]["output"]
        cut = about("truncate", item["id"], content_index=0, audio_end_ms=1000)
        events = await s.ask(cut, about("retrieve", item["id"]), RESPOND)
    assert events[0]["audio_end_ms"] == 1000
    assert events[1]["item"]["content"] == [{"type": "output_audio", "transcript": None}]
    assert prompts(s)[1] == ("assistant", "one two three")


async def test_a_truncation_during_a_reply_outlasts_its_end():
    async with realtime(**SLOW) as s:
        delta = (await s.ask(RESPOND, until="response.output_audio.delta"))[-1]
        await s.ask(about("truncate", delta["item_id"], content_index=0, audio_end_ms=0), CANCEL)
        await s.ask(RESPOND, until="response.output_item.added")
    assert prompts(s) == [("assistant", "")]


RESULT = {"type": "function_call_output", "call_id": "call_1", "output": "x"}
VAD = {"input": {"turn_detection": {"type": "guess"}}}


@pytest.mark.parametrize(
    ("event", "code", "param"),
    [
        ("{not json", "invalid_json", None),
        (b"\xff\xfe", "invalid_json", None),
        ("[]", "invalid_json", None),
        ({}, "missing_required_parameter", "type"),
        ({"type": "response.dance"}, "invalid_value", "type"),
        ({"type": "session.update"}, "missing_required_parameter", "session"),
        (update(instructions=1), "invalid_type", "session.instructions"),
        (update(audio=VAD), "invalid_value", "session.audio.input.turn_detection.type"),
        (update(max_output_tokens=0), "integer_below_min_value", "session.max_output_tokens"),
        (update(output_modalities=["text", "audio"]), "invalid_value", "session.output_modalities"),
        (update(type="transcription"), "invalid_parameter", None),
        (update(tools=[{}]), "missing_required_parameter", "session.tools[0].name"),
        ({"type": "input_audio_buffer.append", "audio": "né"}, "invalid_value", "audio"),
        ({"type": "input_audio_buffer.append", "audio": "a*b!"}, "invalid_value", "audio"),
        (COMMIT, "input_audio_buffer_commit_empty", None),
        (CANCEL, "response_cancel_not_active", None),
        (CANCEL | {"response_id": "resp_1"}, "response_cancel_not_found", None),
        (create(message("x", id="a")), "item_create_duplicate_item_id", None),
        (create(message("x"), previous_item_id="z"), "item_create_invalid_previous_item_id", None),
        (create(message("x", content=[])), "empty_array", "item.content"),
        (create(message("x", role="assistant")), "invalid_value", "item.content[0].type"),
        (create(message(None)), "missing_required_parameter", "item.content[0].text"),
        (create(RESULT), "invalid_tool_call_id", None),
        (about("delete", "z"), "item_delete_invalid_item_id", None),
        (about("retrieve", "z"), "item_retrieve_invalid_item_id", None),
        (about("truncate", "a"), "missing_required_parameter", "content_index"),
        (
            about("truncate", "z", content_index=0, audio_end_ms=0),
            "item_truncate_invalid_item_id",
            None,
        ),
        (about("truncate", "a", content_index=0, audio_end_ms=0), "unsupported_content_type", None),
        (
            RESPOND | {"response": {"input": [{"type": "item_reference", "id": "z"}]}},
            "invalid_reference_item_id",
            None,
        ),
    ],
)
async def test_a_wrong_event_gets_openais_error_and_the_socket_stays_open(event, code, param):
    named = event | {"event_id": "mine"} if isinstance(event, dict) else event
    async with realtime(TEXT, fallback="ok") as s:
        error = await s.error(create(message("hi", id="a")), named)
        assert (await s.ask(RESPOND))[-1]["response"]["status"] == "completed"
    assert (error["type"], error["code"], error["param"]) == ("invalid_request_error", code, param)
    assert error["event_id"] == ("mine" if isinstance(event, dict) else None)


async def test_a_second_response_is_refused_while_one_is_active():
    async with realtime(**SLOW) as s:
        created = (await s.ask(RESPOND, until="response.created"))[-1]
        error = await s.error(RESPOND)
    assert error["code"] == "conversation_already_has_active_response"
    assert created["response"]["id"] in error["message"]


@pytest.mark.parametrize(
    ("index", "end", "words"),
    [(0, 1001, "1000ms is already shorter than 1001ms"), (1, 0, "index 1")],
)
async def test_a_truncation_must_be_within_the_audio(index, end, words):
    async with realtime(fallback="Hi") as s:
        [item] = (await s.ask(RESPOND))[-1]["response"]["output"]
        error = await s.error(about("truncate", item["id"], content_index=index, audio_end_ms=end))
    assert words in error["message"]


async def test_the_voice_cannot_change_once_it_has_spoken():
    async with realtime({"audio": {"output": {"voice": "ash"}}}) as s:
        await s.ask(RESPOND)
        error = await s.error(update(audio={"output": {"voice": "sage"}}))
    assert error["code"] == "cannot_update_voice"


async def test_the_beta_is_refused_as_openai_refuses_it():
    async with Socket(VidaiASGI(), REALTIME, {"openai-beta": "realtime=v1"}) as s:
        [event], closed = await s.closing()
    assert (event["error"]["code"], closed.code) == ("beta_api_shape_disabled", 4000)


async def test_a_strict_miss_is_told_and_fails_its_response():
    async with realtime(strict=True) as s:
        *_, error, done = await s.ask(*say("hi"))
    assert error["error"]["code"] == "MOCK_RULE_NOT_FOUND"
    assert done["response"]["status"] == "failed"


async def test_a_raw_reply_is_sent_as_a_message_for_each_line():
    body = '{"type":"rate_limits.updated","rate_limits":[]}\n{"type":"x"}'
    async with realtime(fallback=responses.raw(body=body)) as s:
        events = await s.ask(RESPOND)
    assert kinds(events) == ["response.created", "rate_limits.updated", "x", "response.done"]
