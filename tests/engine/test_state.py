"""What both stores promise, seen from outside; and what only Redis can do."""

import asyncio
import re
import signal
import time

import httpx2
import pytest
import redis

from vidai_asgi import MockGPTError, Rule, VidaiASGI, generators
from vidai_asgi.core import limits

from ..support import CHAT, chat, command, eventually, post, said


@pytest.fixture(params=["memory", "redis"])
def pair(request, client):
    """Two clients of one mock: with Redis, through separate apps."""

    def make(**config):
        if request.param == "memory":
            return [client(control=True, **config)] * 2
        state = request.getfixturevalue("redis_server").url
        return [client(control=True, state=state, **config) for _ in range(2)]

    return make


def test_hits_and_sequences(pair):
    a, b = pair(
        rules=[Rule(times=3, generator=generators.sequence(["1", "2", "3"]))], fallback="end"
    )
    assert [said(post(mock, "openai")) for mock in (a, b, a, b)] == ["1", "2", "3", "end"]
    assert b.llm.mock.counts == {"rule-1": 3}


def test_records_are_bounded_and_whole(pair):
    a, b = pair(record_limit=2, record_bodies=True)
    for prompt in "xyz":
        post(a, "anthropic", prompt, stream=True)
    records = b.llm.mock.records
    assert [(r.index, r.status, r.request.prompt) for r in records] == [
        (2, "completed", "y"),
        (3, "completed", "z"),
    ]
    assert records[0].usage.total and records[0].timeline[0].frames


SCOPE = {"x-vidai-scope": "one two"}


@pytest.fixture
def scoped(pair):
    """A pair with one rule in `SCOPE`, which has one hit to give."""
    a, b = pair(fallback="usual")
    rule = {"id": "r", "regex": "h", "times": 1, "reply": "added"}
    a.post("/_vidai/rules", json=[rule], headers=SCOPE)
    return a, b


def test_an_added_rule_applies_and_is_counted_in_its_scope_alone(scoped):
    a, b = scoped
    replies = [said(post(b, "openai", headers=h)) for h in (None, SCOPE, SCOPE)]
    assert replies == ["usual", "added", "usual"]
    assert a.get("/_vidai/rules", headers=SCOPE).json()[0]["hits"] == 1


def test_a_replaced_rule_has_its_hits_back(scoped):
    a, b = scoped
    assert said(post(b, "openai", headers=SCOPE)) == "added"
    b.put("/_vidai/rules", json=[{"id": "r", "times": 1, "reply": "new"}], headers=SCOPE)
    assert said(post(a, "openai", headers=SCOPE)) == "new"


def test_reset_clears_its_scope_and_no_other(scoped):
    a, b = scoped
    post(b, "openai")
    stored = post(a, "openai_responses", headers=SCOPE).json()["id"]
    assert b.get(f"/v1/responses/{stored}", headers=SCOPE).status_code == 200
    a.post("/_vidai/reset", headers=SCOPE)
    assert b.get("/_vidai/rules", headers=SCOPE).json() == []
    assert b.get(f"/v1/responses/{stored}", headers=SCOPE).status_code == 404
    assert len(b.llm.mock.records) == 1


def test_the_stored_response_used_longest_ago_is_dropped(pair, monkeypatch):
    monkeypatch.setattr(limits, "STORED_RESPONSES", 2)
    a, b = pair(rules=[Rule(turn=2, generator="again")])
    first, second = (post(a, "openai_responses").json() for _ in range(2))
    assert b.get(f"/v1/responses/{first['id']}").json() == first
    assert "again" in post(b, "openai_responses", previous_response_id=first["id"]).text
    assert [a.get(f"/v1/responses/{r['id']}").status_code for r in (first, second)] == [200, 404]


def test_the_size_of_stored_responses_is_bounded(pair, monkeypatch):
    monkeypatch.setattr(limits, "STORED_RESPONSE_BYTES", 100)
    a, _ = pair()
    assert a.get(f"/v1/responses/{post(a, 'openai_responses').json()['id']}").status_code == 404


def test_quotas(pair):
    now = [1_700_000_000_000]
    a, b = pair(rpm=2, clock=lambda: now[0])
    assert [post(mock, "openai").status_code for mock in (a, b)] == [200, 200]
    assert post(a, "openai").headers["retry-after-ms"] == "30000"
    now[0] += 30_000
    assert [post(mock, "openai").status_code for mock in (b, a)] == [200, 429]


def test_the_key_used_longest_ago_loses_its_quota(pair, monkeypatch):
    monkeypatch.setattr(limits, "QUOTA_KEYS", 2)
    a, _ = pair(rpm=1)
    keys = ({"authorization": f"Bearer {key}"} for key in "xxyzzx")
    statuses = [post(a, "openai", headers=key).status_code for key in keys]
    assert statuses == [200, 429, 200, 200, 429, 200]


def test_an_idle_scope_is_freed(pair, monkeypatch):
    monkeypatch.setattr(limits, "SCOPES", 1)
    monkeypatch.setattr(limits, "SCOPE_IDLE_SECONDS", 1)
    a, b = pair()
    assert post(a, "openai", headers={"x-vidai-scope": "x"}).status_code == 200
    assert eventually(lambda: post(b, "openai", headers={"x-vidai-scope": "y"}).is_success)


def test_scopes_are_bounded(pair, monkeypatch):
    monkeypatch.setattr(limits, "SCOPES", 2)
    a, b = pair()
    assert [post(a, "openai", headers={"x-vidai-scope": s}).status_code for s in "xyzx"] == [
        200,
        200,
        429,
        200,
    ]
    b.post("/_vidai/reset", headers={"x-vidai-scope": "x"})
    assert post(a, "openai", headers={"x-vidai-scope": "z"}).status_code == 200


def test_seeded_ids_do_not_collide(pair):
    assert len({post(mock, "openai").json()["id"] for mock in pair(seed=1) * 2}) == 4


def test_keys_are_versioned_and_expire(client, redis_server):
    mock = client(state=redis_server.url.replace("redis", "valkey"), rpm=9)
    post(mock, "openai_responses", headers={"x-vidai-scope": "s"})
    with redis.Redis.from_url(redis_server.url) as direct:
        keys = direct.keys()
        assert len(keys) == 7 and all(
            k.startswith(b"vidai:v1:") and direct.ttl(k) > 0 for k in keys
        )


def test_an_outage_is_a_quick_503_and_passes(client, redis_server):
    mock = client(state=redis_server.url)
    assert post(mock, "openai").status_code == 200
    redis_server.process.send_signal(signal.SIGSTOP)
    began = time.monotonic()
    assert post(mock, "anthropic").json()["error"]["message"].startswith("MOCK_STATE")
    assert time.monotonic() - began < 5
    redis_server.stop()
    assert (post(mock, "openai").status_code, mock.get("/health").status_code) == (503, 200)
    redis_server.start()
    eventually(lambda: post(mock, "openai").status_code == 200)


def test_a_bad_url_does_not_show_its_password():
    with pytest.raises(MockGPTError, match="`state`") as caught:
        VidaiASGI({"state": "redis://:secret@localhost:port"})
    assert "secret" not in str(caught.value)


async def ask_many(urls, count):
    async def ask(url):
        reader, writer = await asyncio.open_connection("127.0.0.1", httpx2.URL(url).port)
        writer.write(wire_request(chat(), headers="Connection: close\r\n"))
        reply = await reader.read()
        writer.close()
        return reply.decode()

    from ..support import wire_request

    return await asyncio.gather(*(ask(urls[n % len(urls)]) for n in range(count)))


@pytest.mark.usefixtures("unmeasured")
async def test_two_servers_share_a_rule_exactly(redis_server, folder):
    config = folder({"c.yaml": "{rules: [{times: 100, reply: rare}], fallback: usual}"}) / "c.yaml"
    flags = ("--config", config, "--state", redis_server.url)
    with command(*flags) as one, command(*flags) as two:
        replies = await ask_many([one.url, two.url], 1000)
    assert [sum(f'"{word}"' in reply for reply in replies) for word in ("rare", "usual")] == [
        100,
        900,
    ]


async def test_workers_have_their_own_ids_and_one_set_of_metrics():
    with command("--workers", 2, "--seed", 1) as process:
        ids = set()
        for _ in range(10):
            ids |= {re.search(r"chatcmpl-\w+", r)[0] for r in await ask_many([process.url], 20)}
        assert len(ids) == 200
        line = f'http_requests_total{{method="POST",path="{CHAT}",status="200"}} 200.0'
        eventually(lambda: line in httpx2.get(f"{process.url}/metrics").text)
    assert "its own hit counts" in process.output and "Traceback" not in process.output
    assert process.returncode == 0
