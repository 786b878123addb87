"""What the first release left in Redis still opens.

saved/redis-v1.json has each key as that release wrote it, and what it then showed its clients.
"""

import json
import time
from pathlib import Path

import pytest
import redis

from ..support import post

SAVED = json.loads(Path(__file__).with_name("saved").joinpath("redis-v1.json").read_text("utf-8"))
SHOWN = SAVED["shown"]


@pytest.fixture
def mock(client, redis_server):
    with redis.Redis.from_url(redis_server.url) as direct:
        for key, value in SAVED["keys"].items():
            if "hash" in value:
                direct.hset(key, mapping=value["hash"])
            else:
                direct.zadd(key, value["zset"])
        scopes = direct.zrange("vidai:v1:scopes", 0, -1)
        direct.zadd("vidai:v1:scopes", dict.fromkeys(scopes, time.time()))  # as if just used
    config = {"control": True, "record_bodies": True, "rpm": 5, "clock": lambda: 1_750_000_000_000}
    made = client(state=redis_server.url, **config)
    made.headers.update({"x-vidai-scope": "team one", "authorization": "Bearer k"})
    return made


def only_keys_of(old, new):
    """`new`, without the keys that have been added since."""
    if isinstance(old, dict):
        return {key: only_keys_of(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [only_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_rules_and_their_hits(mock):
    assert mock.get("/_vidai/rules").json() == SHOWN["rules"]


def test_a_rules_fault_still_strikes(mock):
    assert post(mock, "openai", model="limited").headers["retry-after"] == "3"


def test_records(mock):
    records = mock.get("/_vidai/records").json()["records"]
    assert only_keys_of(SHOWN["records"], records) == SHOWN["records"]


@pytest.mark.parametrize("response", SHOWN["responses"])
def test_a_response_is_fetched(mock, response):
    assert mock.get(f"/v1/responses/{response['id']}").json() == response


def history(mock):
    messages = mock.get("/_vidai/records").json()["records"][-1]["request"]["messages"]
    return [(m["role"], m["content"], [part["kind"] for part in m["parts"]]) for m in messages]


def test_a_response_is_continued(mock):
    response = post(mock, "openai_responses", previous_response_id=SHOWN["responses"][1]["id"])
    assert response.status_code == 200
    assert history(mock) == [
        ("user", "Weather?", ["text", "attachment"]),
        ("assistant", "On it.", ["text", "tool"]),
        ("tool", "Sunny", ["text"]),
        ("assistant", "Usual", ["text"]),
        ("user", "hi", ["text"]),
    ]


def test_a_thread_is_continued(mock):
    post(mock, "anthropic", thread={"type": "continue", "previous_message_id": SHOWN["thread"]})
    assert [content for _, content, _ in history(mock)] == ["Be brief", "Hi", "Usual", "hi"]


def test_what_was_spent_of_a_quota_stays_spent(mock):
    assert [post(mock, "openai").status_code for _ in range(2)] == [200, 429]


def test_calls_go_on_being_counted(mock):
    post(mock, "openai")
    assert mock.get("/_vidai/records").json()["records"][-1]["index"] == len(SHOWN["records"]) + 1


def test_a_reset_clears_it(mock):
    mock.post("/_vidai/reset")
    assert mock.get(f"/v1/responses/{SHOWN['responses'][0]['id']}").status_code == 404
