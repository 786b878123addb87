"""A user's own specs and templates."""

import json

import pytest

from vidai_asgi import MockGPTError, VidaiASGI

from ..support import CHAT, chat, deltas, post, said

RAW = """\
name: mine
matcher: ^/mine$
response_body: '{"choices": [{"text": {{ json.say | tojson }}}]}'
stream:
  enabled: true
  frame_format: raw
  lifecycle:
    on_start: { template_path: "my/stream_start.j2" }
    on_chunk: { template_path: "my/stream_delta.j2" }
    on_stop:  { template_path: "my/stream_stop.j2" }
"""
FILES = {
    "providers/mine.yaml": RAW,
    "templates/my/stream_start.j2": "event: begin\ndata: {}\n",
    "templates/my/stream_delta.j2": 'event: more\ndata: {"n": {{ chunk_index }}, "t": "{{ chunk }}"}',
    "templates/my/stream_stop.j2": "event: end\ndata: {{ chunk_count }}\n\n\n\ndata: [DONE]\n",
}
STREAM = (
    'event: begin\ndata: {}\n\nevent: more\ndata: {"n": 0, "t": "a"}\n\n'
    'event: more\ndata: {"n": 1, "t": "\\n\\""}\n\nevent: more\ndata: {"n": 2, "t": " 海"}\n\n'
    "event: end\ndata: 3\n\ndata: [DONE]\n\n"
)


def spec(text):
    return {"providers/mine.yaml": f"name: mine\nmatcher: ^/mine\n{text}"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda name, text: (name, text),
        lambda name, text: (name.replace(".yaml", ".yml"), "\ufeff" + text.replace("\n", "\r\n")),
    ],
)
def test_raw_frames(client, folder, saved):
    mock = client(config_dir=folder(dict(saved(*item) for item in FILES.items())))
    assert mock.post("/mine", json={"say": 'a\n" 海', "stream": True}).text == STREAM
    assert mock.post("/mine", json={"say": "a"}).text == '{"choices": [{"text": "a"}]}'


def test_default_framing_wraps_each_event_and_keeps_bare_text(client, folder):
    hooks = "{on_chunk: {template_body: '{{ chunk }}', event_name: t}, on_stop: {template_body: \"a\\n\\nb\"}}"
    mock = client(
        config_dir=folder(
            spec(f"response_body: '{{{{ json.say }}}}'\nstream: {{lifecycle: {hooks}}}")
        )
    )
    text = mock.post("/mine", json={"say": "x y\n\nz", "stream": True}).text
    assert text == (
        "event: t\ndata: x\n\nevent: t\ndata:  y\n\nevent: t\ndata: \ndata: \ndata: z\n\n"
        "data: a\n\ndata: b\n\n"
    )


def test_without_a_lifecycle_chunks_are_json(client, folder):
    mock = client(config_dir=folder(spec("response_body: a b\nstream: {enabled: true}")))
    assert mock.post("/mine/stream").text == 'data: "a"\n\ndata: " b"\n\ndata: [DONE]\n\n'


def test_a_provider_like_another_gets_rules_and_faults(client, folder):
    files = {"providers/acme.yaml": "name: acme\nextends: openai\npaths: [/acme/talk]"}
    rules = [{"provider": "acme", "times": 1, "fault": "overloaded"}, {"reply": "From acme"}]
    mock = client(config_dir=folder(files), rules=rules)
    assert mock.post("/acme/talk", json=chat()).status_code == 503
    assert said(mock.post("/acme/talk", json=chat())) == "From acme"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (spec("response_body: [a"), r"mine\.yaml:\d: invalid YAML"),
        (spec("respons_body: a"), r"mine\.yaml:3: unknown key 'respons_body'; did you mean"),
        (spec("priority: high\nresponse_body: a"), r"mine\.yaml:3: `priority`"),
        (spec("response_template: nope.j2"), r"mine\.yaml:3.*nope\.j2"),
        (spec("response_body: |\n  a\n  {{ b"), r"mine\.yaml:5"),
        (spec("response_body: '{{ modle }}'"), r"unknown variable 'modle'; did you mean 'model'"),
        (spec("api: chatt\nresponse_body: a"), r"mine\.yaml:3.*did you mean 'chat'"),
        (spec("extends: opnai"), r"mine\.yaml:3.*did you mean 'openai'"),
        (spec(""), r"mine\.yaml:1: there is nothing to send"),
        ({"providers/mine.yaml": ""}, r"mine\.yaml:1: the file is empty"),
        ({"providers/m.yaml": "name: m\nmatcher: (\nresponse_body: a"}, r"m\.yaml:2: `matcher`"),
        ({"providers/m.yaml": "name: m".encode("utf-16")}, "not UTF-8"),
        (FILES | {"templates/my/stream_stop.j2": "a\n{% if %}"}, r"stream_stop\.j2:2"),
        (
            {"templates/openai/chat.json.j2": "\n{{ a | nope }}"},
            r"chat\.json\.j2:2: unknown filter",
        ),
        (spec("response_body: '{{ json | json_encode() }}'"), "template_syntax: tera"),
        ({"templates/usage/macros.j2": ""}, r"macros\.j2:1: .*usage\.input"),
    ],
)
def test_mistakes_stop_start_up(folder, files, message):
    with pytest.raises(MockGPTError, match=message) as caught:
        VidaiASGI({"config_dir": folder(files)})
    assert caught.value.code == "MOCK_CONFIG"


def test_a_frame_that_fails_is_never_dropped_silently(client, folder):
    files = FILES | {"templates/my/stream_delta.j2": "data: {{ 1 // (1 - chunk_index) }}"}
    response = client(config_dir=folder(files)).post("/mine", json={"say": "a b", "stream": True})
    assert response.status_code == 500 and "stream_delta.j2:1" in response.text


def test_request_text_is_never_a_template_or_a_header(client, folder):
    text = "response_body: '{\"a\": \"{{ json.a }}\"}'\nresponse_headers: {x-a: '{{ json.a }}'}"
    response = client(config_dir=folder(spec(text))).post(
        "/mine", json={"a": '{{ 7*7 }}"\r\nb: 海'}
    )
    assert response.json() == {"a": '{{ 7*7 }}"\r\nb: 海'}
    assert response.headers["x-a"] == '{{ 7*7 }}"%0D%0Ab: %E6%B5%B7'


def test_a_replaced_body_supplies_the_reply_and_its_stream(client, folder):
    body = {"choices": [{"message": {"content": "Line one\nand two"}, "finish_reason": "stop"}]}
    mock = client(config_dir=folder({"templates/openai/chat.json.j2": json.dumps(body)}))
    assert post(mock, "openai").json() == body
    assert "".join(deltas("openai", post(mock, "openai", stream=True))) == "Line one\nand two"
    assert post(mock, "anthropic").json()["type"] == "message"


def test_a_replaced_spec_may_name_built_in_templates(client, folder):
    text = """\
name: openai
matcher: ^/v1/chat/completions$
response_template: config/templates/openai/chat_completion.json.j2
stream:
  lifecycle:
    on_chunk: {template_path: openai/stream_chunk.json.j2}
    on_stop: {template_path: openai/stream_stop.sse.j2}
"""
    mock = client(config_dir=folder({"providers/openai.yaml": text}), fallback="One two")
    assert said(mock.post(CHAT, json=chat())) == "One two"
    assert deltas("openai", post(mock, "openai", stream=True)) == ["One", " two"]


def test_isolated_keeps_only_the_users_providers(client, folder):
    mock = client(config_dir=folder(spec("response_body: a")), isolated=True)
    assert mock.post(CHAT, json=chat()).status_code == 404
    assert [mock.post("/mine").text, mock.get("/v1/models").status_code] == ["a", 200]


def test_fields_of_a_template_only_spec(client, folder):
    text = """\
methods: [PUT]
request_mapping: {model: 'x-{{ model }}', broken: '{{ json.no.such }}'}
status_code: '{{ query.code }}'
response_headers: {content-type: text/plain, x-empty: ''}
body_encoding: base64
response_body: '{{ (model ~ method ~ path_segments[1] ~ broken|default("!"))|b64encode }}'
"""
    response = client(config_dir=folder(spec(text))).put("/mine/two?code=201", content=b"not json")
    assert (response.status_code, response.text) == (201, "x-minePUTtwo!")
    assert response.headers["content-type"] == "text/plain" and "x-empty" not in response.headers
