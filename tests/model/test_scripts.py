"""`steps`, beside `sequence`; and the `markdown` generator."""

import re

import openai
import pytest

from vidai_asgi import MockGPT, MockGPTError, Rule, generators

from ..support import chat, post, said

each = pytest.mark.parametrize
REFUND = [{"generator": {"tool_call": {"name": "refund"}}}, "Refunded."]
CALL = {"id": "c", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
ROUND = [
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c", "content": "ok"},
]


def user(text):
    return {"role": "user", "content": text}


def model(text):
    return {"role": "assistant", "content": text}


def step(mock, *messages):
    message = post(mock, "openai", messages=messages).json()["choices"][0]["message"]
    return message["content"] or message["tool_calls"][0]["function"]["name"]


@each(
    ("history", "reply"),
    [
        ([user("refund")], "refund"),
        ([user("refund"), *ROUND], "Refunded."),
        ([user("refund"), model("Action: refund"), user("Observation: refund made")], "Refunded."),
        ([user("hi"), model("Hello"), user("refund")], "refund"),
        ([user("refund"), *ROUND, model("Refunded."), user("another refund")], "refund"),
    ],
)
def test_the_history_picks_the_step(client, history, reply):
    mock = client(rules=[{"regex": "refund", "generator": {"steps": REFUND}}])
    assert [step(mock, *history) for _ in range(2)] == [reply] * 2


def test_a_script_goes_on_when_the_user_answers_it(client):
    mock = client(fallback=generators.steps(["Which order?", "Done."]))
    assert step(mock, user("Cancel"), model("Which order?"), user("7")) == "Done."


@each(("kind", "retried"), [("steps", "tool_calls"), ("sequence", "stop")])
def test_a_retry_after_a_cut_stream(serve, kind, retried):
    rules = [{"times": 1, "fault": "disconnect"}, {"generator": {kind: REFUND}}]
    create = openai.OpenAI(
        base_url=f"{serve(rules=rules).url}/v1", api_key="k"
    ).chat.completions.create
    with pytest.raises(Exception, match=r"(?i)connection|closed"):
        list(create(**chat(stream=True)))
    assert list(create(**chat(stream=True)))[-1].choices[0].finish_reason == retried


def test_past_the_last_step(client):
    response = post(
        client(fallback=generators.steps(["a"])), "openai", messages=[user("x"), *ROUND]
    )
    assert response.status_code == 500 and "MOCK_SEQUENCE_EXHAUSTED" in response.text


def test_a_step_may_be_the_default_model_or_a_function(client):
    script = generators.steps([lambda context: context.prompt * 2, generators.auto()])
    mock = client(rules=[Rule(generator=lambda context: script(context))])
    assert step(mock, user("x")) == "xx" and "ok" in step(mock, user("x"), *ROUND)


@each(
    "build",
    [
        lambda: generators.steps([]),
        lambda: generators.markdown(20),
        lambda: generators.markdown(10**6),
    ],
)
def test_bad_options_are_refused(build):
    with pytest.raises(MockGPTError, match=r"`items`|`words`"):
        build()


@each("words", [100, 300, 5000])
def test_markdown_has_the_length_asked_for(words):
    assert (
        len(MockGPT(fallback=generators.markdown(words)).generate_sync(chat("Owls")).split())
        == words
    )


@each("prompt", ["Owls", "猫头鹰"])
@each(
    "block",
    [
        r"^# \w",
        r"^## \w",
        r"^- ",
        r"^1\. ",
        r"^\| --- \|",
        r"^```python$",
        r"\]\(https://example\.com/",
    ],
)
def test_markdown_has_every_kind_of_block(client, prompt, block):
    document = said(post(client(fallback={"generator": {"markdown": 100}}), "openai", prompt))
    assert re.search(block, document, re.MULTILINE)
