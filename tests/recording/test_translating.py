"""A recording that is asked for in another form."""

import json

import pytest

from ..sdks import SCHEMA, SDKS
from ..support import APIS, CHAT, chat, deltas, post, text_of
from .making import OPENAI, called, completion, exchange, frames

TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}]
SYSTEM = {"role": "system", "content": "Be brief."}
WITH_TOOLS = {"model": "m", "messages": [SYSTEM, *chat()["messages"]], "tools": TOOLS}
CLAUDE = "https://api.anthropic.com/v1/messages"
TO_CLAUDE = chat(max_tokens=999)


def message(*blocks, stop="end_turn", **usage):
    usage = {"input_tokens": 3, "output_tokens": 4} | usage
    return {"id": "msg_real", "content": list(blocks), "stop_reason": stop, "usage": usage}


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("stream", [False, True])
def test_one_recording_serves_every_api(replaying, api, stream):
    response = post(
        replaying(exchange(TO_CLAUDE, message({"type": "text", "text": "One two"}), uri=CLAUDE)),
        api,
        stream=stream,
    )
    assert ("".join(deltas(api, response)) if stream else text_of(api, response)) == "One two"
    assert response.headers["x-vidai-cassette"] == "c.yaml"


@pytest.fixture
def asking(serve, replaying):
    return lambda sdk, *exchanges: SDKS[sdk](serve(replaying(*exchanges).llm).url).ask


@pytest.mark.parametrize("sdk", SDKS)
@pytest.mark.parametrize("stream", [False, True])
def test_text_calls_and_usage_carry_over(asking, sdk, stream):
    answer = completion("Let me see.", "tool_calls", tool_calls=called("call_1")[0]["tool_calls"])
    said = asking(sdk, exchange(WITH_TOOLS, answer))("hi", stream, ["weather"], "Be brief.")
    assert (said.text, said.parsed_calls) == ("Let me see.", [("weather", {"city": "Oslo"})])
    assert said.usage == (11, 7)


@pytest.mark.parametrize(
    ("sdk", "word"),
    [
        ("Responses", "max_output_tokens"),
        ("Anthropic", "max_tokens"),
        ("Gemini", "MAX_TOKENS"),
        ("Bedrock", "max_tokens"),
    ],
)
def test_the_finish_reason_takes_the_providers_word(asking, sdk, word):
    assert asking(sdk, exchange(answer=completion("Once", "length")))().finish == word


@pytest.mark.parametrize("sdk", ["Responses", "Anthropic", "Gemini", "Bedrock"])
def test_reasoning_carries_over(asking, sdk):
    said = asking(sdk, exchange(answer=completion("Yes.", reasoning_content="Hm.")))(stream=True)
    assert (said.reasoning, said.text) == ("Hm.", "Yes.")


@pytest.mark.parametrize("words", ["", "Let me see."])
def test_reasoning_that_a_client_sends_back_in_tags_is_no_difference(replaying, words):
    def asked(text):
        turns = [{"role": "assistant", "content": text}] if text else []
        return TO_CLAUDE | {"messages": [*TO_CLAUDE["messages"], *turns]}

    mock = replaying(exchange(asked(words)))
    response = mock.post("/v1/messages", json=asked(f"<think>\nHm.\n</think>\n\n{words}"))
    assert text_of("anthropic", response) == "Recorded."


def test_cached_tokens_are_counted_the_askers_way(replaying):
    answer = message({"type": "text", "text": "a"}, cache_read_input_tokens=100)
    usage = (
        replaying(exchange(TO_CLAUDE, answer, uri=CLAUDE)).post(CHAT, json=chat()).json()["usage"]
    )
    assert (usage["prompt_tokens"], usage["prompt_tokens_details"]["cached_tokens"]) == (103, 100)


def test_a_stream_serves_a_whole_reply_with_its_id(replaying):
    whole = replaying(exchange(chat(stream=True), frames("a", "b"))).post(CHAT, json=chat()).json()
    assert (whole["id"], whole["choices"][0]["message"]["content"]) == ("chatcmpl-real", "ab")


def test_a_tool_round_goes_on_in_another_api(replaying):
    second = WITH_TOOLS | {"messages": WITH_TOOLS["messages"] + called("call_1")}
    use = {"type": "tool_use", "id": "toolu_9", "name": "weather", "input": {"city": "Oslo"}}
    result = {"type": "tool_result", "tool_use_id": "toolu_9", "content": "sunny"}
    turns = [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    asked = {"system": "Be brief.", "messages": chat()["messages"] + turns}
    asked["tools"] = [{"name": "weather", "input_schema": SCHEMA}]
    response = post(replaying(exchange(second, "Sunny.")), "anthropic", **asked)
    assert text_of("anthropic", response) == "Sunny."


@pytest.mark.parametrize(
    "change",
    [{"system": "Be long."}, {"tools": [{"name": "other", "input_schema": SCHEMA}]}],
    ids=["system", "tools"],
)
def test_another_conversation_is_a_miss(replaying, change):
    assert "MOCK_RULE_NOT_FOUND" in post(replaying(exchange()), "anthropic", **change).text


def test_one_providers_error_is_no_answer_on_another(replaying):
    mock = replaying(exchange(answer={"error": {"message": "No"}}, status=404))
    assert "MOCK_RULE_NOT_FOUND" in post(mock, "anthropic").text


def test_what_has_no_form_is_named(replaying, caplog):
    searched = message({"type": "hologram"}, {"type": "text", "text": "Found."})
    mock = replaying(exchange(TO_CLAUDE, searched, uri=CLAUDE))
    response = post(mock, "gemini")
    assert text_of("gemini", response) == "Found."
    [warning] = mock.llm.mock.records[0].warnings
    assert "hologram" in warning and response.headers["x-vidai-warning"] == warning
    assert "hologram" in caplog.text


def test_reasoning_is_named_where_it_has_no_form(replaying):
    thought = message({"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Yes."})
    response = replaying(exchange(TO_CLAUDE, thought, uri=CLAUDE)).post(CHAT, json=chat())
    assert "reasoning" in response.headers["x-vidai-warning"]


def test_a_reply_with_nothing_that_has_a_form_is_refused(replaying):
    response = post(
        replaying(exchange(TO_CLAUDE, message({"type": "hologram"}), uri=CLAUDE)), "gemini"
    )
    assert response.status_code == 400 and "holds only hologram" in response.text


def test_a_queued_response_is_not_passed_off_as_an_answer(replaying):
    asked, queued = {"model": "m", "input": "hi"}, {"id": "r", "status": "queued", "output": []}
    response = post(
        replaying(exchange(asked, queued, uri=f"{OPENAI}/v1/responses")),
        "openai_responses",
        stream=True,
    )
    assert response.status_code == 400 and "an unfinished reply" in response.text


def test_an_error_in_a_stream_is_an_error_when_whole(replaying):
    failed = [*frames("a")[:2], f"data: {json.dumps({'error': {'message': 'Lost'}})}\n\n"]
    response = replaying(exchange(chat(stream=True), failed)).post(CHAT, json=chat())
    assert (response.status_code, response.json()["error"]["message"]) == (500, "Lost")
