"""How a request finds its recording, and what a miss says."""

import json

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from vidai_asgi import VidaiASGI
from vidai_asgi.testing import Transport

from ..support import CHAT, chat, post, said
from .making import OPENAI, called, cassette, exchange

ASKED = chat("hi", temperature=1, metadata={"user": "ann", "run": "1"})


def after(*turns):
    return chat() | {"messages": chat()["messages"] + [m for turn in turns for m in turn]}


def dated(day):
    system = {"role": "system", "content": f"Today is {day}. Be brief."}
    return chat() | {"messages": [system, *chat()["messages"]]}


def is_a_miss(response):
    return response.status_code == 500 and "MOCK_RULE_NOT_FOUND" in response.text


def test_key_order_and_spacing_do_not_matter(replaying):
    text = json.dumps(dict(reversed(ASKED.items())), indent=3)
    assert said(replaying(exchange(ASKED)).post(CHAT, content=text)) == "Recorded."


@pytest.mark.parametrize("change", [{"temperature": 1.0}, {"stop": None}, {"stream": False}])
def test_another_spelling_does_not_matter(replaying, change):
    assert said(replaying(exchange(ASKED)).post(CHAT, json=ASKED | change)) == "Recorded."


@pytest.mark.parametrize(
    "change",
    [{"temperature": 0}, {"model": "gpt-5"}, chat("Hi"), {"metadata": {}}, {"seed": 1}],
    ids=str,
)
def test_anything_else_does(replaying, change):
    assert is_a_miss(replaying(exchange(ASKED)).post(CHAT, json=ASKED | change))


def test_credentials_do_not_matter(replaying):
    mock = replaying(exchange(chat(api_key="recorded-1234"), uri=f"{OPENAI}{CHAT}?key=old"))
    asked = chat(api_key="another-5678")
    response = mock.post(f"{CHAT}?key=new", json=asked, headers={"authorization": "Bearer x"})
    assert said(response) == "Recorded."


@pytest.mark.parametrize("base", ["http://localhost:8080/v1", "https://gw.example/team/llm/v1"])
def test_the_recorded_host_and_prefix_do_not_matter(replaying, base):
    mock = replaying(exchange(uri=f"{base}/chat/completions"))
    assert mock.post(CHAT, json=chat()).json()["created"] == 1


def test_our_own_mount_does_not_matter(folder):
    llm = VidaiASGI({"cassettes": folder({"c.yaml": cassette(exchange())})})
    site = httpx2.Client(transport=Transport(Starlette(routes=[Mount("/llm", llm)])))
    assert said(site.post(f"http://localhost/llm{CHAT}", json=chat())) == "Recorded."


def test_call_ids_may_differ_consistently(replaying):
    mock = replaying(exchange(after(called("call_a"), called("call_b", "wet"))))
    assert said(mock.post(CHAT, json=after(called("x"), called("y", "wet")))) == "Recorded."


def test_results_that_answer_other_calls_are_a_miss(replaying):
    def answering(first, second):
        [oslo, _], [rome, _] = called("a"), called("b", city="Rome")
        both = oslo | {"tool_calls": oslo["tool_calls"] + rome["tool_calls"]}
        return after([both, called(first, "cold")[1], called(second, "hot")[1]])

    assert is_a_miss(replaying(exchange(answering("a", "b"))).post(CHAT, json=answering("b", "a")))


def test_an_id_in_a_tools_arguments_matters(replaying):
    def asking(order):
        turns = called("a")
        turns[0]["tool_calls"][0]["function"]["arguments"] = json.dumps({"call_id": order})
        return after(turns)

    assert is_a_miss(replaying(exchange(asking("1"))).post(CHAT, json=asking("2")))


@pytest.mark.parametrize("field", ["metadata", "metadata.run", "metadata.*", "*.run"])
def test_a_field_can_be_ignored(replaying, field):
    mock = replaying(exchange(ASKED), replay_ignore=[field])
    assert said(mock.post(CHAT, json=ASKED | {"metadata": {"user": "ann", "run": "2"}}))


@pytest.mark.parametrize(
    "ignored", [{"regex": r"\d{4}-\d\d-\d\d"}, r"/Today is \S+/", "messages[0]"]
)
def test_a_date_can_be_ignored(replaying, ignored):
    mock = replaying(exchange(dated("2025-01-01")), replay_ignore=ignored)
    assert said(mock.post(CHAT, json=dated("2026-12-31"))) == "Recorded."
    assert is_a_miss(mock.post(CHAT, json=dated("2026-12-31") | {"seed": 1}))


def test_an_exact_match_wins_over_a_looser_one(replaying):
    days = [exchange(dated(day), day) for day in ("Monday", "Friday")]
    mock = replaying(*days, replay_ignore=[{"regex": r"\w+day\."}])
    assert said(mock.post(CHAT, json=dated("Friday"))) == "Friday"


def test_the_same_form_wins_over_a_translation(replaying):
    claude = {"model": "m", "max_tokens": 9, "messages": chat()["messages"]}
    answer = {"content": [{"type": "text", "text": "Claude"}], "stop_reason": "end_turn"}
    mock = replaying(
        exchange(claude, answer, uri="https://api.anthropic.com/v1/messages"), exchange()
    )
    assert said(mock.post(CHAT, json=chat(stream=False))) == "Recorded."


@pytest.fixture
def repeats(replaying):
    return lambda **settings: replaying(*(exchange(answer=word) for word in "abc"), **settings)


def test_repeats_replay_in_order_and_then_the_last(repeats):
    mock = repeats()
    assert [said(mock.post(CHAT, json=chat())) for _ in range(5)] == list("abccc")


def test_each_scope_has_its_own_turn(repeats):
    mock = repeats()
    answers = [mock.post(CHAT, json=chat(), headers={"x-vidai-scope": s}) for s in "1121"]
    assert list(map(said, answers)) == list("abac")


def test_a_reset_starts_the_repeats_again(repeats):
    mock = repeats()
    mock.post(CHAT, json=chat())
    assert not mock.llm.mock.counts
    mock.llm.mock.reset()
    assert said(mock.post(CHAT, json=chat())) == "a"


def test_repeats_keep_one_order_when_they_differ_loosely(repeats):
    mock = repeats()
    asked = [chat(), chat(stream=False), chat(stop=None)]
    assert [said(mock.post(CHAT, json=body)) for body in asked] == list("abc")


def test_replicas_share_the_turn_through_redis(repeats, redis_server):
    one, two = repeats(state=redis_server.url), repeats(state=redis_server.url)
    assert [said(mock.post(CHAT, json=chat())) for mock in (one, two, one)] == list("abc")


def test_a_rule_comes_first(replaying):
    mock = replaying(exchange(), rules=[{"prompt": "hi", "reply": "Rule.", "times": 1}])
    assert [said(mock.post(CHAT, json=chat())) for _ in range(2)] == ["Rule.", "Recorded."]


def test_a_miss_goes_on_to_the_fallback(replaying):
    response = replaying(exchange(), strict=False, fallback="Made up.").post(CHAT, json=chat("yo"))
    assert said(response) == "Made up." and "x-vidai-cassette" not in response.headers


def test_a_strict_miss_names_the_nearest_and_its_first_difference(replaying):
    recorded = exchange("Name a fruit"), exchange("What is the capital of France?")
    mock = replaying(*recorded, record_bodies=True)
    response = mock.post(CHAT, json=chat("What is the capital of Spain?"))
    assert response.headers["x-should-retry"] == "false"
    message = response.json()["error"]["message"]
    assert "exchange 2 of c.yaml" in message and "`messages[0].content`" in message
    assert "France?" in message and "Spain?" in message


def test_the_nearest_to_an_edited_system_prompt_is_the_one_that_was_edited(replaying):
    def briefed(topic, ending="Be kind."):
        rules = " ".join(f"Rule {number} is about {topic}." for number in range(20))
        system = {"role": "system", "content": f"{rules} {ending}"}
        return chat() | {"messages": [system, *chat()["messages"]]}

    mock = replaying(*(exchange(briefed(topic)) for topic in ("cats", "tax", "rain")))
    assert "exchange 2 of" in mock.post(CHAT, json=briefed("tax", "Be brief.")).text


def test_the_nearest_in_another_api_is_the_same_step_of_the_conversation(replaying):
    use = {"type": "tool_use", "id": "t", "name": "weather", "input": {"city": "Oslo"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "rainy"}
    step = [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    mock = replaying(exchange(), exchange(after(called("call_1"))))
    assert "exchange 2 of" in mock.post("/v1/messages", json=after(step) | {"max_tokens": 9}).text


def test_a_miss_keeps_the_request_out_of_records_without_bodies(replaying):
    mock = replaying(exchange())
    assert "`messages[0].content`" in mock.post(CHAT, json=chat("my secret")).text
    assert "secret" not in mock.llm.mock.records[0].error


def test_a_miss_does_not_blame_what_can_be_translated(replaying):
    response = replaying(exchange(ASKED)).post(
        CHAT, json=ASKED | {"stream": True, "temperature": 0}
    )
    assert "first differs at `temperature`" in response.text


def test_a_miss_in_another_api_is_in_its_envelope(replaying):
    error = post(replaying(exchange()), "anthropic", "bye").json()
    assert error["type"] == "error" and "c.yaml" in error["error"]["message"]


def test_a_strict_miss_makes_up_no_embedding(replaying):
    assert is_a_miss(
        replaying(exchange()).post("/v1/embeddings", json={"model": "m", "input": "a"})
    )


def test_a_bad_request_that_misses_gets_the_providers_error(replaying):
    response = replaying(exchange()).post(CHAT, json={"model": "m"})
    assert response.json()["error"]["param"] == "messages"


def test_a_form_matches_with_another_boundary(client, folder):
    def upload(content):
        return httpx2.Request("POST", f"{OPENAI}/v1/files", files={"file": ("a.txt", content)})

    first, one = upload(b"one"), exchange(answer={"id": "file-1"}, uri=f"{OPENAI}/v1/files")
    one["request"] |= {
        "body": first.read(),
        "headers": {"content-type": first.headers["content-type"]},
    }
    mock = client(cassettes=folder({"c.yaml": cassette(one)}), allowed_hosts=["api.openai.com"])
    assert mock.send(upload(b"one")).json() == {"id": "file-1"}
    assert "x-vidai-cassette" not in mock.send(upload(b"two")).headers


def test_two_providers_lists_of_models_stay_apart(replaying):
    hosts = {"openai": OPENAI, "anthropic": "https://api.anthropic.com"}
    mock = replaying(
        *(exchange(answer={"of": n}, uri=f"{u}/v1/models", method="GET") for n, u in hosts.items())
    )
    assert mock.get("/v1/models", headers={"anthropic-version": "1"}).json() == {"of": "anthropic"}
    assert mock.get("/v1/models").json() == {"of": "openai"}
