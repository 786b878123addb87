"""The list of scopes, and a scope's own settings."""

import pytest

from vidai_asgi.core import limits

from ..support import post

SETTINGS = "/_vidai/settings"
ON, OFF = {"record_bodies": True}, {"record_bodies": False}


def scope(name):
    return {"x-vidai-scope": name.encode()}


@pytest.fixture
def mock(client, state):
    return client(control=True, state=state, record_limit=2)


def last_record(mock, name):
    post(mock, "openai", headers=scope(name))
    return mock.get("/_vidai/records", headers=scope(name)).json()["records"][-1]


def test_scopes_are_listed_with_the_latest_first(mock):
    for name in ("a", "équipe 海", "a", "a"):
        post(mock, "openai", headers=scope(name))
    assert mock.get("/_vidai/scopes").json() == [
        {"name": "", "calls": 0, "records": 0, **OFF},
        {"name": "a", "calls": 3, "records": 2, **OFF},
        {"name": "équipe 海", "calls": 1, "records": 1, **OFF},
    ]


def test_a_reset_takes_a_scope_off_the_list(mock):
    post(mock, "openai", headers=scope("a"))
    mock.post("/_vidai/reset", headers=scope("a"))
    assert [one["name"] for one in mock.get("/_vidai/scopes").json()] == [""]


def test_looking_at_a_scope_does_not_make_it(mock):
    for path in ("settings", "records", "inspector/overview", "inspector/calls", "inspector/rules"):
        assert mock.get(f"/_vidai/{path}", headers=scope("a")).status_code == 200
    assert len(mock.get("/_vidai/scopes").json()) == 1


def test_a_long_list_of_scopes_is_whole(mock, monkeypatch):
    monkeypatch.setattr("vidai_asgi.asgi.control.scopes._SCOPES_AT_ONCE", 2)
    for name in "abcd":
        mock.put(SETTINGS, json=ON, headers=scope(name))
    assert [one["name"] for one in mock.get("/_vidai/scopes").json()] == ["", *"dcba"]


def test_bodies_are_kept_only_in_the_scope_that_asks(mock):
    assert mock.put(SETTINGS, json=ON, headers=scope("a")).json() == ON
    kept, other = last_record(mock, "a"), last_record(mock, "b")
    assert (kept["prompt"], kept["reply"][0]["kind"]) == ("hi", "text")
    assert kept["timeline"][0]["frames"] and other["timeline"][0]["frames"] is None
    assert [other[key] for key in ("request", "prompt", "reply", "headers")] == [None] * 4


def test_a_scope_can_turn_bodies_off_and_go_back_to_the_config(client, state):
    mock = client(control=True, state=state, record_bodies=True)
    mock.put(SETTINGS, json=OFF)
    assert last_record(mock, "")["request"] is None
    assert mock.put(SETTINGS, json={}).json() == ON


def test_a_reset_forgets_the_settings(mock):
    mock.put(SETTINGS, json=ON)
    mock.post("/_vidai/reset")
    assert mock.get(SETTINGS).json() == OFF


def test_replicas_share_a_scopes_settings(client, redis_server):
    one, other = (client(control=True, state=redis_server.url) for _ in range(2))
    one.put(SETTINGS, json=ON)
    assert last_record(other, "")["prompt"] == "hi"


def test_settings_count_towards_the_limit_of_scopes(mock, monkeypatch):
    monkeypatch.setattr(limits, "SCOPES", 1)
    assert [mock.put(SETTINGS, json=ON, headers=scope(n)).status_code for n in "ab"] == [200, 429]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"record_body": True}, "did you mean 'record_bodies'"),
        ({"record_bodies": "yes"}, "`record_bodies`: expected `bool`"),
        ([], "expected a JSON object"),
    ],
)
def test_bad_settings_are_refused(client, given, words):
    response = client(control=True).put(SETTINGS, json=given)
    assert response.status_code == 400 and words in response.json()["error"]["message"]
