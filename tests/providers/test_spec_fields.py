"""Documented fields of a spec, and Jinja's statements that plans leave to Jinja."""

import json

import pytest

from vidai_asgi import MockGPTError, VidaiASGI

from ..support import chat, payloads, post


def spec(**fields):
    return {"providers/m.yaml": json.dumps({"name": "m", "paths": ["/m"], **fields})}


@pytest.mark.parametrize(("code", "status"), [(201, 201), (429, 429), ("nonsense", 200), (99, 200)])
def test_status_code_applies_to_a_models_reply(client, folder, code, status):
    mock = client(config_dir=folder(spec(extends="openai", status_code="{{ json.code }}")))
    response = mock.post("/m", json=chat(code=code))
    assert (response.status_code, "choices" in response.json()) == (status, status < 400)


@pytest.mark.parametrize("stream", [False, True])
def test_a_status_without_content_has_no_body(client, stream):
    response = post(client(), "openai", stream=stream, headers={"x-mock-status": "204"})
    assert (response.status_code, response.content) == (204, b"")


def test_a_template_only_spec_with_its_own_errors_uses_them(client, folder):
    files = spec(extends="_anthropic", status_code="529", response_body="usual")
    assert client(config_dir=folder(files)).post("/m").json()["error"]["type"] == "overloaded_error"


def test_a_spec_whose_stream_is_off_refuses_to_stream(client, folder):
    mock = client(config_dir=folder(spec(extends="openai", stream={"enabled": False})))
    response = mock.post("/m", json=chat(stream=True))
    assert response.status_code == 400 and "does not stream" in response.text


def test_under_tera_a_stream_cannot_be_turned_off(client, folder, caplog):
    files = spec(response_body="a", stream={"enabled": False})
    assert payloads(
        client(config_dir=folder(files), template_syntax="tera").post("/m/", json={"stream": True})
    ) == ["a"]
    assert "`stream.enabled` does nothing" in caplog.text


def test_format_stands_for_on_chunk(client, folder):
    files = spec(response_body="a b", stream={"format": "[{{ chunk|tojson }}]"})
    assert payloads(client(config_dir=folder(files)).post("/m", json={"stream": True})) == [
        ["a"],
        [" b"],
    ]


CALLED = {"choices": [{"message": {"tool_calls": [{"id": "1", "function": {"name": "f"}}]}}]}


@pytest.mark.parametrize(
    ("body", "chunk"),
    [({"odd": 1}, {"odd": 1}), (CALLED, CALLED["choices"][0]["message"]["tool_calls"])],
)
def test_what_a_body_wrote_is_streamed_as_it_was_written(client, folder, body, chunk):
    mock = client(config_dir=folder(spec(response_body=json.dumps(body), stream={})))
    assert payloads(mock.post("/m", json={"stream": True})) == [chunk]


def test_a_model_fault_changes_a_streamed_template(client, folder):
    mock = client(config_dir=folder(spec(response_body='{"odd": 1}', stream={})))
    response = mock.post("/m", json={"stream": True}, headers={"x-vidai-fault": "refusal"})
    assert "".join(payloads(response)).startswith("I'm sorry")


def test_an_error_is_not_lost_to_an_error_template_that_fails(client, folder):
    files = spec(extends="openai", error_template="e.j2") | {"templates/e.j2": "{{ json.no.such }}"}
    response = client(config_dir=folder(files)).post("/m", json={})
    assert response.status_code == 400 and "model" in response.json()["error"]["message"]


def test_a_mapping_may_replace_a_built_in_variable(client, folder):
    files = spec(extends="openai", request_mapping={"model": "{{ model|upper }}"})
    assert client(config_dir=folder(files)).post("/m", json=chat()).json()["model"] == "GPT-4O"


def test_a_header_that_depends_on_a_mapping_follows_each_request(client, folder):
    files = spec(
        response_body="a",
        request_mapping={"quota": "{{ json.n }}"},
        response_headers={"x-n": "{{ quota }}"},
    )
    mock = client(config_dir=folder(files), clock=lambda: 0)
    assert [mock.post("/m", json={"n": n}).headers["x-n"] for n in (1, 2)] == ["1", "2"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('{% from "lib.j2" import name %}{{ name() }}', "gpt-4o"),
        ('{% import "lib.j2" as lib %}{{ lib.name() }}', "gpt-4o"),
        ('{% extends "base.j2" %}{% block b %}{{ model }}{% endblock %}', "<gpt-4o>"),
        ('{% include "absent.j2" ignore missing %}a', "a"),
        ("{% for n in [1, 2, 3] if n > 1 %}{{ n }}{% break %}{% endfor %}", "2"),
        ("{% for a, b in [(1, 2)] %}{{ b }}{{ a }}{% endfor %}", "21"),
        ("{{ model[:3] }}{{ -2 ** 2 }}{{ 1 < 2 < 3 }}", "gpt4True"),
    ],
)
def test_all_of_jinja_works(client, folder, body, expected):
    files = spec(response_body=body) | {
        "templates/lib.j2": "{% macro name() %}{{ model }}{% endmacro %}",
        "templates/base.j2": "<{% block b %}{% endblock %}>",
    }
    assert client(config_dir=folder(files)).post("/m", json=chat()).text == expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"snippets": {"a": '{% include "a" %}'}, "response_body": '{% include "a" %}'}, "circle"),
        ({"response_body": "{% include model %}"}, "name the template in quotes"),
        ({"response_body": "a", "response_headers": {"connection": "a"}}, "cannot set this header"),
        ({"response_body": "a", "ids": {"id": "{octal:3}"}}, "unknown alphabet"),
    ],
)
def test_mistakes_stop_start_up(folder, fields, message):
    with pytest.raises(MockGPTError, match=message):
        VidaiASGI({"config_dir": folder(spec(**fields))})


def test_a_users_start_and_stop_may_open_and_close_the_block_themselves(client, folder):
    files = {
        "templates/anthropic/stream/start.json.j2": "event: content_block_start\ndata: {}",
        "templates/anthropic/stream/stop.json.j2": "event: content_block_stop\ndata: {}",
    }
    sent = post(client(config_dir=folder(files)), "anthropic", stream=True).text
    assert [sent.count(f"event: content_block_{end}") for end in ("start", "stop")] == [1, 1]
