"""A compaction stands for all that came before it."""

import pytest

from ..support import post
from .scripts import app_saying, openai_on

LONG = "word " * 3000
PAST_A_THOUSAND = [{"type": "compaction", "compact_threshold": 1000}]


def user(text):
    return {"role": "user", "content": text}


def kinds(response):
    return [item.type for item in response.output]


@pytest.fixture
def respond():
    sdk = openai_on(app_saying(validate="full"))
    return lambda said, **more: sdk.responses.create(
        model="gpt-5", input=said, context_management=PAST_A_THOUSAND, **more
    )


@pytest.fixture
def claude(client):
    def ask(*messages, system="Be brief.", **options):
        edit = {"type": "compact_20260112", "trigger": {"type": "input_tokens", "value": 50_000}}
        asked = {"model": "claude-sonnet-4-6", "system": system, "messages": messages}
        reply = post(mock, "anthropic", context_management={"edits": [edit | options]}, **asked)
        assert reply.status_code == 200, reply.text
        return reply.json()

    mock = client(validate="full")
    return ask


@pytest.mark.parametrize(("words", "compacts"), [(10, False), (2000, True)])
def test_a_conversation_is_compacted_past_its_threshold(respond, words, compacts):
    assert ("compaction" in kinds(respond("word " * words))) == compacts


def test_a_stored_conversation_is_smaller_afterwards(respond):
    second = respond("Hello", previous_response_id=respond(LONG).id)
    assert (kinds(second), second.usage.input_tokens < 500) == (["message"], True)


def test_a_conversation_that_is_sent_back_is_smaller_afterwards(respond):
    second = respond([user(LONG), *respond(LONG).output, user("Hello")])
    assert (kinds(second), second.usage.input_tokens < 500) == (["message"], True)


def test_one_that_grows_again_is_compacted_again(respond):
    assert "compaction" in kinds(respond([user(LONG), *respond(LONG).output, user(LONG)]))


def test_only_the_system_prompt_still_counts_on_anthropic(claude):
    said = {"role": "assistant", "content": claude(user(LONG * 20))["content"]}
    second = claude(user(LONG * 20), said, user("Hello"), system=LONG)
    assert 3750 < second["usage"]["input_tokens"] < 4250


def test_anthropic_pauses_after_it_if_asked_to_and_then_goes_on(claude):
    first = claude(user(LONG * 20), pause_after_compaction=True)
    said = {"role": "assistant", "content": first["content"]}
    second = claude(user(LONG * 20), said, pause_after_compaction=True)
    assert [([b["type"] for b in r["content"]], r["stop_reason"]) for r in (first, second)] == [
        (["compaction"], "compaction"),
        (["text"], "end_turn"),
    ]
