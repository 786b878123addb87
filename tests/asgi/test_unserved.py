"""A request that no route serves."""

import pytest

from vidai_asgi import VidaiASGI

from ..support import CHAT, Caller, chat


@pytest.mark.parametrize(
    ("method", "path", "code", "status"),
    [("POST", "/v1/fine_tuning/jobs", "MOCK_ROUTE", 404), ("PUT", CHAT, "MOCK_METHOD", 405)],
)
def test_it_leaves_a_record(client, method, path, code, status):
    mock = client()
    assert mock.request(method, path, json=chat()).status_code == status
    [record] = mock.llm.mock.records
    assert (record.status, record.error_code, record.http_status) == ("error", code, status)
    assert (record.path, record.model) == (path, "gpt-4o")


def test_its_record_is_in_its_own_scope(client):
    mock, scope = client(control=True), {"x-vidai-scope": "a"}
    mock.get("/v1/fine_tuning/jobs", headers=scope)
    assert "/v1/fine_tuning/jobs" in mock.get("/_vidai/records", headers=scope).text
    assert mock.llm.mock.records == []


def test_a_bad_scope_does_not_hide_the_wrong_path(client):
    assert client().get("/nowhere", headers={"x-vidai-scope": "a" * 300}).status_code == 404


@pytest.mark.parametrize(("host", "records"), [("localhost", ["MOCK_ROUTE"]), ("a.example", [])])
async def test_a_websocket_is_recorded_unless_the_guard_would_stop_it(host, records):
    app, caller = VidaiASGI(), Caller({}, "/v1/nowhere", type="websocket", scheme="ws")
    del caller.scope["method"]
    caller.scope["headers"] = [(b"host", host.encode())]
    await caller(app)
    assert [event["type"] for _, event in caller.sent] == ["websocket.close"]
    assert [record.error_code for record in app.mock.records] == records


def test_the_root_points_to_the_inspector(client):
    response = client(control=True).get("/")
    assert response.status_code == 404 and "at /_vidai/" in response.text


def test_the_root_says_how_to_turn_the_inspector_on(client):
    assert "`control: true`" in client().get("/", headers={"accept": "text/html"}).text


def test_a_browser_is_led_from_the_root_to_the_inspector_and_leaves_no_record(client):
    mock = client(control=True)
    response = mock.get("/", headers={"accept": "text/html"}, follow_redirects=True)
    assert (response.status_code, response.url.path, mock.llm.mock.records) == (200, "/_vidai/", [])


def test_a_spec_for_the_root_is_not_hidden(client, folder):
    spec = "name: home\nmatcher: ^/$\nmethods: [GET]\nresponse_body: mine"
    mock = client(control=True, config_dir=folder({"providers/home.yaml": spec}))
    assert mock.get("/", headers={"accept": "text/html"}).text == "mine"
