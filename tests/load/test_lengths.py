"""`ignore_eos` and `min_tokens`."""

import pytest

from vidai_asgi import Rule, responses

from ..support import CHAT, chat, deltas, payloads, post, said, text_of

TOOL = {"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}


def outcome(response):
    assert response.status_code == 200, response.text
    reply = response.json()
    return reply["usage"]["completion_tokens"], reply["choices"][0]["finish_reason"]


@pytest.mark.parametrize("api", ["openai", "openai_completions", "openai_compatible"])
@pytest.mark.parametrize("fallback", [None, "Hi", "", "word " * 500, "你好 🙂\n\n"], ids=range(5))
@pytest.mark.parametrize(
    "asked", [{"ignore_eos": True}, {"min_tokens": 150}, {"nvext": {"ignore_eos": True}}]
)
def test_the_limit_is_filled_exactly(client, api, fallback, asked):
    assert outcome(post(client(fallback=fallback), api, max_tokens=150, **asked)) == (150, "length")


def test_a_stream_has_a_delta_for_each_token(client):
    response = post(client(), "openai", stream=True, max_completion_tokens=150, ignore_eos=True)
    finish = payloads(response)[-1]["choices"][0]["finish_reason"]
    assert (len(deltas("openai", response)), finish) == (150, "length")


def test_a_rules_reply_comes_first_and_is_not_changed_for_later_calls(client):
    api = client(rules=[{"reply": "Hi there"}])
    before, filled, after = (post(api, "openai", max_tokens=4, ignore_eos=n == 1) for n in range(3))
    assert said(filled).startswith("Hi there ") and said(before) == said(after) == "Hi there"


def test_every_choice_is_filled(client):
    assert outcome(post(client(), "openai", max_tokens=200, n=3, ignore_eos=True))[0] == 600


def test_reasoning_counts_towards_the_limit(client):
    api = client(rules=[Rule(generator=responses.text("Hi", reasoning="Let me think."))])
    assert outcome(post(api, "openai", max_tokens=20, ignore_eos=True)) == (20, "length")


def test_other_apis_take_it_too(client):
    reply = post(client(), "anthropic", max_tokens=150, ignore_eos=True).json()
    assert (reply["usage"]["output_tokens"], reply["stop_reason"]) == (150, "max_tokens")


def test_a_reply_that_has_its_min_tokens_may_stop(client):
    assert outcome(post(client(fallback="a b c"), "openai", max_tokens=99, min_tokens=3)) == (
        3,
        "stop",
    )


def test_a_reply_that_lacks_them_runs_to_the_limit(client):
    assert outcome(post(client(fallback="a"), "openai", max_tokens=99, min_tokens=3)) == (
        99,
        "length",
    )


@pytest.mark.parametrize("limit", [None, 128_000])
def test_with_no_limit_in_reach_it_stops_at_min_tokens(client, limit):
    assert outcome(post(client(fallback="a"), "openai", min_tokens=30, max_tokens=limit)) == (
        30,
        "stop",
    )


def test_with_no_limit_ignore_eos_has_one_of_its_own(client):
    assert outcome(post(client(), "openai", ignore_eos=True)) == (4096, "length")


@pytest.mark.parametrize("asked", [{"ignore_eos": False}, {"ignore_eos": None, "min_tokens": 0}])
def test_turned_off_they_change_nothing(client, asked):
    assert text_of("openai", post(client(fallback="Hi"), "openai", max_tokens=9, **asked)) == "Hi"


def test_a_tool_call_is_left_whole(client):
    asked = {"tools": [TOOL], "tool_choice": "required", "max_tokens": 99, "ignore_eos": True}
    assert outcome(post(client(), "openai", **asked))[1] == "tool_calls"


def test_json_is_left_whole(client):
    asked = {"response_format": {"type": "json_object"}, "max_tokens": 99, "ignore_eos": True}
    assert said(post(client(fallback="{}"), "openai", "As JSON", **asked)) == "{}"


def test_the_header_for_a_length_wins(client):
    headers = {"x-vidai-output-tokens": "7"}
    assert (
        outcome(post(client(), "openai", headers=headers, max_tokens=99, ignore_eos=True))[0] == 7
    )


@pytest.mark.parametrize(
    ("asked", "param"),
    [
        ({"min_tokens": 10, "max_tokens": 9}, "min_tokens"),
        ({"min_tokens": -1}, "min_tokens"),
        ({"min_tokens": 100_001}, "min_tokens"),
        ({"ignore_eos": "yes"}, "ignore_eos"),
        ({"ignore_eos": True, "max_tokens": 100_001}, "ignore_eos"),
    ],
)
def test_a_bad_one_gets_the_providers_error(client, asked, param):
    response = client().post(CHAT, json=chat(**asked))
    assert (response.status_code, response.json()["error"]["param"]) == (400, param)


def test_filler_is_paid_for_from_the_budget(client):
    response = client().post(CHAT, json=chat(ignore_eos=True, max_tokens=100_000, n=128))
    assert response.status_code == 400 and "budget" in response.text
