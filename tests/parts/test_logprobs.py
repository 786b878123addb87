import math

import pytest

from ..support import payloads, post
from .scripts import USER, app_saying, gemini_on, openai_on

TEXT = "Él dit: 你好 🙂, twice."


def test_chats_tokens_and_their_bytes_join_to_the_text():
    sdk = openai_on(app_saying(TEXT))
    reply = sdk.chat.completions.create(model="m", messages=USER, logprobs=True)
    tokens = reply.choices[0].logprobs.content
    assert "".join(one.token for one in tokens) == TEXT
    assert b"".join(bytes(one.bytes) for one in tokens).decode() == TEXT


def test_alternatives_are_ranked_and_their_chances_fit_within_one():
    sdk = openai_on(app_saying("So, the end."))
    reply = sdk.chat.completions.create(model="m", messages=USER, logprobs=True, top_logprobs=20)
    for one in reply.choices[0].logprobs.content:
        ranked = [other.logprob for other in one.top_logprobs]
        assert len({other.token for other in one.top_logprobs}) == 20
        assert ranked == sorted(ranked, reverse=True)
        assert one.top_logprobs[0].token == one.token
        assert sum(map(math.exp, ranked)) < 1


@pytest.mark.parametrize("config", [{}, {"stream": {"chunk_size": 5}}])
@pytest.mark.parametrize("path", ["/v1", "/api/v1", "/azure/openai/v1"])
def test_a_chat_stream_has_the_whole_replys(path, config):
    sdk = openai_on(app_saying(TEXT, **config), path)
    asked = {"model": "m", "messages": USER, "logprobs": True, "top_logprobs": 2}
    with sdk.chat.completions.stream(**asked) as stream:
        streamed = stream.get_final_completion().choices[0].logprobs
    assert streamed == sdk.chat.completions.create(**asked).choices[0].logprobs
    assert streamed.content


def test_a_fixed_reply_has_them_only_when_they_are_asked_for(client):
    mock = client(app_saying(TEXT))
    replies = [post(mock, "openai", logprobs=wanted).json() for wanted in (False, True, False)]
    assert [bool(reply["choices"][0]["logprobs"]) for reply in replies] == [False, True, False]


def test_a_script_gives_its_own_tokens_and_alternatives(client):
    tokens = [
        {"token": "Y", "logprob": -0.5, "alternatives": {"No": -1.0}},
        {"token": "es", "logprob": 0},
    ]
    mock = client(app_saying({"text": {"content": "Yes", "logprobs": tokens}}))
    events = payloads(post(mock, "openai", stream=True, logprobs=True, top_logprobs=2))
    choices = [event["choices"][0] for event in events[1:-1]]
    assert [choice["delta"]["content"] for choice in choices] == ["Y", "es"]
    top = choices[0]["logprobs"]["content"][0]["top_logprobs"]
    assert [(one["token"], one["logprob"]) for one in top] == [("Y", -0.5), ("No", -1.0)]


def test_a_script_may_give_only_numbers(client):
    mock = client(app_saying({"text": {"content": "Yes sir", "logprobs": [-0.1, -2]}}))
    tokens = post(mock, "openai", logprobs=True).json()["choices"][0]["logprobs"]["content"]
    assert [(one["token"], one["logprob"]) for one in tokens] == [("Yes", -0.1), (" sir", -2)]


def test_legacy_offsets_count_from_the_start_of_the_prompt():
    sdk = openai_on(app_saying(TEXT))
    whole = sdk.completions.create(model="m", prompt="Say:", logprobs=2).choices[0].logprobs
    for token, offset, top in zip(whole.tokens, whole.text_offset, whole.top_logprobs, strict=True):
        assert f"Say:{TEXT}"[offset:].startswith(token)
        assert len(top) == 2
    chunks = sdk.completions.create(model="m", prompt="Say:", logprobs=2, stream=True)
    streamed = [chunk.choices[0].logprobs for chunk in chunks]
    assert [(*one.tokens, *one.text_offset) for one in streamed] == list(
        zip(whole.tokens, whole.text_offset, strict=True)
    )


def test_responses_has_them_in_its_deltas_and_its_text():
    asked = {"model": "m", "input": "hi", "include": ["message.output_text.logprobs"]}
    with openai_on(app_saying(TEXT)).responses.stream(**asked, top_logprobs=1) as stream:
        deltas = [event for event in stream if event.type == "response.output_text.delta"]
        whole = stream.get_final_response().output[0].content[0].logprobs
    assert [(e.delta, e.logprobs[0].logprob) for e in deltas] == [
        (t.token, t.logprob) for t in whole
    ]
    assert "".join(one.token for one in whole) == TEXT


def test_geminis_chosen_candidates_join_to_the_text():
    sdk = gemini_on(app_saying(TEXT))
    models = sdk.models
    asked = {"model": "m", "contents": "hi", "config": {"response_logprobs": True, "logprobs": 2}}
    whole = models.generate_content(**asked).candidates[0].logprobs_result
    assert "".join(one.token for one in whole.chosen_candidates) == TEXT
    assert {len(top.candidates) for top in whole.top_candidates} == {2}
    results = [
        chunk.candidates[0].logprobs_result for chunk in models.generate_content_stream(**asked)
    ]
    assert [
        one for result in results for one in result.chosen_candidates
    ] == whole.chosen_candidates


def test_an_endpoint_that_has_none_says_so(client):
    reply = post(client(validate=False), "groq", logprobs=True)
    assert "logprobs" in reply.headers["x-vidai-warning"]
