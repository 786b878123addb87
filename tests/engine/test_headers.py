"""Headers in rules and in records."""

import re

import pytest

from vidai_asgi import MockGPTError, Rule

from ..support import CHAT, chat, said


@pytest.mark.parametrize(
    ("header", "sent", "matches"),
    [
        ({"X-Tenant": "acme"}, {"x-tenant": "acme"}, True),
        ({"x-tenant": "acme"}, {"x-tenant": "acme2"}, False),
        ({"x-tenant": "acme"}, {}, False),
        ({"x-tenant": {"regex": "^ac"}}, {"x-tenant": "acme"}, True),
        ({"x-tenant": True}, {"x-tenant": ""}, True),
        ({"x-tenant": False}, {"x-tenant": "acme"}, False),
        ({"x-tenant": False}, {}, True),
        ({"a": "1", "b": "2"}, {"a": "1"}, False),
    ],
)
def test_a_rule_matches_on_headers(client, header, sent, matches):
    mock = client(rules=[{"header": header, "reply": "Yes"}], fallback="No")
    assert said(mock.post(CHAT, json=chat(), headers=sent)) == ("Yes" if matches else "No")


def test_a_header_rule_is_shared_through_redis(client, redis_server):
    one, other = (client(state=redis_server.url, control=True) for _ in range(2))
    one.post("/_vidai/rules", json=[{"header": {"a": {"regex": "(?i)b"}}, "reply": "Yes"}])
    assert said(other.post(CHAT, json=chat(), headers={"a": "B"})) == "Yes"


def test_a_miss_names_the_header_but_not_its_value(client):
    mock = client(
        rules=[Rule(header={"authorization": "Bearer hush"}, generator="Yes")], strict=True
    )
    reply = mock.post(CHAT, json=chat())
    assert "authorization" in reply.text and "hush" not in reply.text


@pytest.mark.parametrize(
    ("header", "problem"),
    [({"a": 1}, "in quotes"), ("a: b", "as in"), ({}, "as in"), ({"a b": re.compile("")}, "name")],
)
def test_a_bad_header_condition_fails_at_load(header, problem):
    with pytest.raises(MockGPTError, match=problem):
        Rule(header=header, generator="a")


def test_a_record_has_the_headers_and_the_query(client):
    mock = client(record_bodies=True)
    mock.post(
        f"{CHAT}?api-version=7", json=chat(), headers={"X-Tenant": "acme", "Idempotency-Key": "9"}
    )
    [record] = mock.llm.mock.records
    assert (record.headers["x-tenant"], record.headers["idempotency-key"]) == ("acme", "9")
    assert record.query == {"api-version": "7"}
    assert record.reply[0].text


@pytest.mark.parametrize(
    "name",
    [
        *("authorization", "x-api-key", "api-key", "x-goog-api-key", "cookie", "helicone-auth"),
        *("proxy-authorization", "x-amz-security-token", "ocp-apim-subscription-key"),
    ],
)
def test_a_record_has_no_credential(client, name):
    mock = client(record_bodies=True, control=True)
    headers = {name: "hush", "referer": "https://me:hush@example.com/?token=hush"}
    mock.post(f"{CHAT}?key=hush&X-Amz-Signature=hush", json=chat(), headers=headers)
    assert mock.llm.mock.records[0].headers[name] == "<redacted>"
    assert "hush" not in mock.get("/_vidai/records").text


def test_the_key_is_masked_in_any_header_that_repeats_it(client):
    mock, key = client(record_bodies=True), "sk-0123456789abcdef"
    mock.post(CHAT, json=chat(), headers={"authorization": f"Bearer {key}", "x-config": f"a={key}"})
    [record] = mock.llm.mock.records
    assert "<redacted>" in record.headers["x-config"] and key not in repr(record)


def test_without_record_bodies_a_record_has_neither(client):
    (mock := client()).post(CHAT, json=chat())
    [record] = mock.llm.mock.records
    assert (record.headers, record.query, record.reply) == (None, None, None)
