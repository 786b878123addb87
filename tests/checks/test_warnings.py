"""Where a finding shows, and the settings that change it."""

import httpx2
import pytest

from vidai_asgi import MockGPTError, VidaiASGI
from vidai_asgi.config.loading import from_environment

from ..recording.making import cassette, exchange
from ..support import command, said
from .requests import HI, anthropic, chat, chat_tool

HOT = chat(temperature=3)
WARNING = (
    "openai.range: Invalid 'temperature': decimal above maximum value. "
    "Expected a value <= 2, but got 3 instead."
)


def test_by_default_the_reply_comes_with_a_header(client):
    response = HOT.send(client(fallback="ok"))
    assert (said(response), response.headers["x-vidai-warning"]) == ("ok", WARNING)


def test_a_stream_has_the_header_too(client):
    assert chat(temperature=3, stream=True).send(client()).headers["x-vidai-warning"] == WARNING


def test_the_record_has_each_warning(client):
    chat(temperature=3, top_p=3, tool_choice="none").send(mock := client())
    checks = [warning.partition(":")[0] for warning in mock.llm.mock.records[0].warnings]
    assert checks == ["openai.without_tools", "openai.range"]


def test_a_warning_says_where_if_the_provider_does_not(client):
    blank = {"role": "user", "content": [{"type": "text", "text": ""}]}
    response = anthropic(messages=[HI, blank]).send(client())
    assert response.headers["x-vidai-warning"].endswith("(at messages[1].content[0].text)")


@pytest.mark.parametrize("validate", [True, "full"])
def test_the_metric_counts_each_check(client, validate):
    mock = client(validate=validate)
    for _ in range(2):
        HOT.send(mock)
    assert 'vidai_findings_total{check="openai.range"} 2.0' in mock.get("/metrics").text


def test_the_log_tells_of_a_check_once(client, caplog):
    mock = client()
    for temperature in (3, 4):
        chat(temperature=temperature).send(mock)
    [line] = caplog.messages
    assert WARNING in line and "skip_checks" in line


def test_a_requests_text_stays_text_in_the_header_and_the_log(client, caplog):
    response = chat(**{"海\r\nx-evil: 1": 1}).send(client())
    assert response.headers["x-vidai-warning"].endswith("%E6%B5%B7%0D%0Ax-evil: 1")
    assert "\n" not in caplog.messages[0]


def test_the_header_is_bounded(client):
    tools = [chat_tool("海" * 5000, {"type": "海" * 5000})]
    response = chat(**{"海" * 5000: 1}, tools=tools).send(client())
    assert len(response.headers["x-vidai-warning"]) <= 2000


def test_in_full_a_refusal_is_not_also_a_warning(client, caplog):
    response = HOT.send(client(validate="full"))
    assert response.status_code == 400
    assert "x-vidai-warning" not in response.headers and not caplog.messages


def test_in_full_a_refused_request_uses_up_no_rule(client):
    mock = client(validate="full", rules=[{"times": 1, "reply": "once"}])
    HOT.send(mock)
    assert said(chat().send(mock)) == "once"


@pytest.mark.parametrize(
    "config",
    [{"validate": False}, {"validate": "full", "skip_checks": ["openai.range"]}],
)
def test_a_check_can_be_turned_off(client, config):
    response = HOT.send(client(**config))
    assert response.status_code == 200 and "x-vidai-warning" not in response.headers


def test_skipping_one_check_leaves_the_others(client):
    mock = client(validate="full", skip_checks=["openai.range"])
    assert chat(temperature=3, top_k=1).send(mock).status_code == 400


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"skip_checks": ["openai.rang"]}, "`skip_checks`.*did you mean 'openai.range'"),
        ({"validate": "strict"}, "`validate`.*true, false, full"),
    ],
)
def test_a_mistaken_setting_fails_at_load(config, message):
    with pytest.raises(MockGPTError, match=message):
        VidaiASGI(config)


@pytest.mark.parametrize(("text", "value"), [("full", "full"), ("false", False), ("1", True)])
def test_validate_as_a_variable(monkeypatch, text, value):
    monkeypatch.setenv("VIDAI_VALIDATE", text)
    assert from_environment({}).validate == value


def test_the_flags():
    flags = ["--validate", "full", "--skip-check", "openai.range", "--model", "/^gpt/"]
    with command(*flags) as process, httpx2.Client(base_url=process.url) as mock:
        requests = HOT, chat(top_k=1), chat(model="o3")
        assert [request.send(mock).status_code for request in requests] == [200, 400, 404]


@pytest.mark.parametrize("validate", [True, "full"])
def test_a_recording_of_the_same_request_knows_better(client, folder, validate):
    path = folder({"c.yaml": cassette(exchange(HOT.body))}) / "c.yaml"
    response = HOT.send(client(cassettes=path, validate=validate))
    assert said(response) == "Recorded." and "x-vidai-warning" not in response.headers


@pytest.mark.parametrize("validate", [True, "full"])
def test_so_does_an_upstream(client, serve, validate):
    upstream = serve(validate=False, fallback="Theirs")
    response = HOT.send(client(upstreams={"openai": upstream.url}, validate=validate))
    assert said(response) == "Theirs" and "x-vidai-warning" not in response.headers


def test_another_providers_recording_does_not(client, folder):
    path = folder({"c.yaml": cassette(exchange("Hi"))}) / "c.yaml"
    response = anthropic(temperature=2).send(client(cassettes=path))
    assert response.json()["content"][0]["text"] == "Recorded."
    assert response.headers["x-vidai-warning"].startswith("anthropic.range")


def test_what_no_recording_answers_is_refused_in_full(client, folder):
    path = folder({"c.yaml": cassette(exchange("Something else"))}) / "c.yaml"
    assert HOT.send(client(cassettes=path, validate="full")).status_code == 400
