"""Stored state is counted for what it really takes, and bounded for all scopes together."""

import gc
import tracemalloc

import pytest
import redis

from vidai_asgi import VidaiASGI
from vidai_asgi.core import limits

from ..support import CHAT, Caller, chat, post

SMALL, LARGE = {"x-vidai-scope": "small"}, {"x-vidai-scope": "large"}


@pytest.fixture
def mock(client, state):
    return client(state=state, control=True, record_bodies=True, fallback="ok")


def respond(mock, text="hi", after=None, headers=None, **fields):
    reply = post(
        mock, "openai_responses", text, headers=headers, previous_response_id=after, **fields
    )
    assert reply.status_code == 200, reply.text
    return reply.json()["id"]


def is_stored(mock, response_id, headers=None):
    return mock.get(f"/v1/responses/{response_id}", headers=headers).is_success


def last_heard(mock):
    return [message.content for message in mock.llm.mock.records[-1].request.messages]


def indexes(mock, headers):
    found = mock.get("/_vidai/records?brief=true", headers=headers).json()["records"]
    return [record["index"] for record in found]


def test_a_conversation_costs_the_sum_of_its_turns(mock, monkeypatch):
    monkeypatch.setattr(limits, "STORED_RESPONSE_BYTES", 30 * 14_000)
    first = last = respond(mock)
    for _ in range(29):
        last = respond(mock, "a" * 4000, last)
    assert is_stored(mock, first)


def test_a_deleted_response_stays_in_the_history_of_those_after_it(mock):
    first = respond(mock, "one")
    second = respond(mock, "two", first)
    mock.delete(f"/v1/responses/{first}")
    assert post(mock, "openai_responses", previous_response_id=first).status_code == 400
    respond(mock, "three", second)
    assert last_heard(mock) == ["one", "ok", "two", "ok", "three"]


def test_a_conversation_outlives_the_eviction_of_its_first_responses(mock, monkeypatch):
    monkeypatch.setattr(limits, "STORED_RESPONSES", 1)
    last = None
    for text in "abcd":
        last = respond(mock, text, last)
    assert last_heard(mock)[::2] == list("abcd")


def test_branches_share_only_what_came_before_them(mock):
    root = respond(mock, "root")
    left, right = respond(mock, "left", root), respond(mock, "right", root)
    for gone in (root, left):
        mock.delete(f"/v1/responses/{gone}")
    respond(mock, "end", right)
    assert last_heard(mock)[::2] == ["root", "right", "end"]


def test_system_messages_go_first_and_instructions_do_not_carry_over(mock):
    first = respond(mock, "one", instructions="first only")
    given = [{"role": "developer", "content": "rule"}, {"role": "user", "content": "two"}]
    second = respond(mock, given, first, instructions="second only")
    respond(mock, "three", second)
    assert last_heard(mock) == ["rule", "one", "ok", "two", "ok", "three"]


def test_a_thread_keeps_its_latest_tools(mock):
    thread = {"type": "create"}
    for name in ("old", None, "new", None, None):
        tools = [{"name": name, "input_schema": {"type": "object"}}] if name else []
        reply = post(mock, "anthropic", thread=thread, tools=tools).json()
        thread = {"type": "continue", "previous_message_id": reply["id"]}
    assert [tool.name for tool in mock.llm.mock.records[-1].request.tools] == ["new"]


def test_a_history_that_goes_during_a_call_is_stored_anew(client, state):
    async def delete_the_parent(context):
        if context.prompt == "two":
            await Caller({}, f"/v1/responses/{first}", method="DELETE")(mock.llm)
        return "ok"

    mock = client(state=state, record_bodies=True, fallback=delete_the_parent)
    first = respond(mock, "one")
    respond(mock, "three", respond(mock, "two", first))
    assert last_heard(mock)[::2] == ["one", "two", "three"] and not is_stored(mock, first)


def test_a_history_is_joined_from_several_pages(client, state):
    mock = client(state=state, fallback=lambda context: str(context.request.turn))
    last = None
    for _ in range(4):
        last = respond(mock, "a" * 600_000, last)
    assert mock.get(f"/v1/responses/{last}").json()["output"][0]["content"][0]["text"] == "4"


def test_deleting_a_conversation_frees_all_of_it(mock, monkeypatch):
    monkeypatch.setattr(limits, "STORED_RESPONSE_BYTES", 80_000)
    oldest = respond(mock)
    for _ in range(6):
        first = respond(mock, "a" * 10_000)
        for gone in (first, respond(mock, "b" * 10_000, first)):
            mock.delete(f"/v1/responses/{gone}")
    assert is_stored(mock, oldest)


@pytest.mark.parametrize(("limit", "value"), [("HISTORY_BYTES", 2500), ("HISTORY_VALUES", 10)])
def test_a_history_has_a_limit(client, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    mock, last = client(fallback="ok"), None
    for _ in range(3):
        last = respond(mock, "a" * 1000, last)
    refusal = post(mock, "openai_responses", previous_response_id=last)
    assert refusal.status_code == 400 and "too long to continue" in refusal.text


def test_a_follow_up_is_recorded_without_a_history_that_is_too_large(mock, monkeypatch):
    monkeypatch.setattr(limits, "RECORDED_BODY_BYTES", 1500)
    respond(mock, "b" * 1000, respond(mock, "a" * 1000))
    assert last_heard(mock) == ["b" * 1000]


@pytest.mark.parametrize(
    ("limit", "value"), [("STORED_RESPONSES", 3), ("STORED_RESPONSE_BYTES", 50_000)]
)
def test_the_largest_scope_loses_its_responses_first(mock, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    other = respond(mock, headers=SMALL)
    own = [respond(mock, "a" * 8000, headers=LARGE) for _ in range(5)]
    assert is_stored(mock, other, SMALL)
    assert [is_stored(mock, one, LARGE) for one in own] == [False] * 3 + [True] * 2


def test_a_new_response_is_kept_even_if_it_is_the_largest(mock, monkeypatch):
    monkeypatch.setattr(limits, "STORED_RESPONSE_BYTES", 50_000)
    respond(mock, "a" * 8000, headers=SMALL)
    assert is_stored(mock, respond(mock, "a" * 17_000, headers=LARGE), LARGE)


def test_one_scopes_keys_do_not_refill_anothers_quota(client, state, monkeypatch):
    monkeypatch.setattr(limits, "QUOTA_KEYS", 3)
    mock = client(state=state, rpm=1)
    post(mock, "openai", headers=SMALL)
    for key in "abcd":
        post(mock, "openai", headers=LARGE | {"authorization": key})
    assert post(mock, "openai", headers=SMALL).status_code == 429


def test_the_largest_scope_loses_its_oldest_records_first(mock, monkeypatch):
    monkeypatch.setattr(limits, "ALL_RECORD_BYTES", 110_000)
    post(mock, "openai", "a" * 3000, headers=SMALL)
    for _ in range(6):
        post(mock, "openai", "a" * 12_000, headers=LARGE)
    assert (indexes(mock, SMALL), indexes(mock, LARGE)) == ([1], [5, 6])


def test_frames_count_towards_the_bound_on_records(client, state, monkeypatch):
    monkeypatch.setattr(limits, "ALL_RECORD_BYTES", 100_000)
    mock = client(state=state, record_bodies=True, fallback="word " * 100)
    for _ in range(6):
        post(mock, "openai", stream=True)
    assert 0 < len(mock.llm.mock.records) < 4


def test_a_reset_gives_back_the_room_that_records_took(mock, monkeypatch):
    monkeypatch.setattr(limits, "ALL_RECORD_BYTES", 100_000)
    for _ in range(3):
        mock.post("/_vidai/reset", headers=LARGE)
        for _ in range(2):
            post(mock, "openai", "a" * 12_000, headers=LARGE)
    assert indexes(mock, LARGE) == [1, 2]


@pytest.mark.parametrize(("method", "path"), [("POST", "reset"), ("DELETE", "rules/added-1")])
def test_rules_are_refused_until_another_scope_makes_room(mock, monkeypatch, method, path):
    monkeypatch.setattr(limits, "ALL_RUNTIME_RULE_BYTES", 30_000)

    def add(headers):
        return mock.post("/_vidai/rules", json=[{"reply": "a" * 10_000}], headers=headers)

    assert [add(scope).status_code for scope in (LARGE, SMALL)] == [200, 429]
    mock.request(method, f"/_vidai/{path}", headers=LARGE)
    assert add(SMALL).status_code == 200


def test_hit_counts_are_refused_until_another_scope_makes_room(client, state, monkeypatch):
    monkeypatch.setattr(limits, "ALL_HIT_COUNTS", 16)
    rules = [{"prompt": f"p{n}", "reply": "ok"} for n in range(16)]
    mock = client(state=state, control=True, rules=rules)
    for rule in rules * 2:
        assert post(mock, "openai", rule["prompt"], headers=LARGE).status_code == 200
    assert post(mock, "openai", "p0", headers=SMALL).status_code == 429
    mock.post("/_vidai/reset", headers=LARGE)
    assert post(mock, "openai", "p0", headers=SMALL).status_code == 200


def test_an_idle_scope_gives_back_its_room(mock, monkeypatch):
    monkeypatch.setattr(limits, "ALL_RUNTIME_RULE_BYTES", 30_000)
    rules = [{"prompt": "never", "reply": "a" * 10_000}]
    mock.post("/_vidai/rules", json=rules, headers=LARGE)
    monkeypatch.setattr(limits, "SCOPE_IDLE_SECONDS", 0)
    post(mock, "openai", headers=SMALL)
    assert mock.post("/_vidai/rules", json=rules, headers=SMALL).status_code == 200


def test_redis_keeps_nothing_of_a_scope_that_is_reset(client, redis_server):
    mock, last = client(state=redis_server.url, control=True, record_bodies=True), None
    for _ in range(8):
        last = respond(mock, "a" * 300_000, last, LARGE)
    mock.post("/_vidai/reset", headers=LARGE)
    with redis.Redis.from_url(redis_server.url) as direct:
        totals = {b"vidai:v1:kinds", b"vidai:v1:prompt-cache", b"vidai:v1:responses"}
        assert set(direct.keys()) == totals
        assert direct.hget("vidai:v1:prompt-cache", "bytes") == b"0"
        assert direct.hgetall("vidai:v1:responses") == {b"bytes": b"0"}


def test_redis_drops_a_records_details_with_it(client, redis_server):
    mock = client(state=redis_server.url, record_bodies=True, record_limit=1)
    for _ in range(3):
        post(mock, "openai")
    with redis.Redis.from_url(redis_server.url) as direct:
        assert direct.hlen("vidai:v1:details:") == 2


WIDE = "😀" + "a" * 50_000
DENSE = [{} for _ in range(1000)]


@pytest.mark.parametrize(
    ("limit", "path", "body"),
    [
        ("STORED_RESPONSE_BYTES", "/v1/responses", {"model": "m", "input": WIDE}),
        ("ALL_RECORD_BYTES", CHAT, chat(WIDE)),
        ("ALL_RECORD_BYTES", CHAT, chat(extra=DENSE)),
        ("ALL_RUNTIME_RULE_BYTES", "/_vidai/rules", [{"reply": WIDE}]),
        ("ALL_RUNTIME_RULE_BYTES", "/_vidai/rules", [{"reply": DENSE}]),
    ],
)
@pytest.mark.usefixtures("unmeasured")
async def test_real_memory_stays_within_the_bound(monkeypatch, limit, path, body):
    monkeypatch.setattr(limits, limit, 1_000_000)
    app = VidaiASGI({"control": True, "record_bodies": "RECORD" in limit, "fallback": "ok"})
    await Caller(body, path)(app)
    tracemalloc.start()
    try:
        for scope in range(20):
            await Caller(body, path, {"x-vidai-scope": str(scope)})(app)
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 1_100_000
