"""What each hook of a stream is given, and which paths stream."""

import json

import pytest

from vidai_asgi import Rule, responses

from ..support import chat, payloads

HOOKS = ("on_start", "on_part_start", "on_chunk", "on_part_stop", "on_stop", "on_error", "on_ping")
COUNTS = (
    '["{{ hook }}", {{ chunk_index }}, {{ running_output }}, {{ running_total - usage.input }}]'
)


@pytest.fixture
def counts(client, folder):
    def ask(reply, fault=""):
        hooks = {
            name: {"template_body": "{% if choice %}" + COUNTS + "{% endif %}"} for name in HOOKS
        }
        spec = {"name": "m", "paths": ["/m"], "api": "chat", "response_body": "{{ choice.text }}"}
        files = {"providers/m.yaml": json.dumps(spec | {"stream": {"lifecycle": hooks}})}
        mock = client(config_dir=folder(files), rules=[Rule(generator=reply)])
        response = mock.post("/m", json=chat(stream=True), headers={"x-vidai-fault": fault})
        assert response.status_code == 200, response.text
        return payloads(response)

    return ask


@pytest.mark.parametrize("words", [1, 2, 3, 50])
def test_on_stop_has_the_whole_replys_counts_however_long_it_is(counts, words):
    assert counts(" ".join("a" * words))[-1] == ["on_stop", words - 1, words, words]


def test_every_hook_has_the_counts_so_far(counts):
    assert counts("a b c") == [
        ["on_start", 0, 0, 0],
        ["on_part_start", 0, 0, 0],
        ["on_chunk", 0, 1, 1],
        ["on_chunk", 1, 2, 2],
        ["on_chunk", 2, 3, 3],
        ["on_part_stop", 2, 3, 3],
        ["on_stop", 2, 3, 3],
    ]


def test_an_empty_reply_has_its_counts_at_the_end(counts):
    assert counts("") == [["on_start", 0, 0, 0], ["on_stop", 0, 1, 1]]


def test_an_error_has_the_counts_of_what_came_before_it(counts):
    assert counts("a b c d", "stream_error; after=2")[-1] == ["on_error", 1, 2, 2]


def test_a_ping_has_the_counts_of_what_came_before_it(counts):
    assert ["on_ping", 2, 3, 3] in counts("a b c d", "stall; after=3; seconds=0.002; pings=true")


def test_the_running_total_never_falls(client):
    mock = client(rules=[Rule(generator=responses.text("a b", reasoning="c d"))])
    body = {"contents": [{"parts": [{"text": "a"}]}], "generationConfig": {"candidateCount": 2}}
    frames = payloads(mock.post("/v1/models/g:streamGenerateContent?alt=sse", json=body))
    totals = [frame["usageMetadata"]["totalTokenCount"] for frame in frames]
    assert totals == sorted(totals) and totals[0] < totals[-1]


def streams(client, folder, spec, path):
    mock = client(config_dir=folder({"providers/m.yaml": f"name: m\nmatcher: ^/m\n{spec}"}))
    response = mock.post(path, json=chat(max_tokens=9))
    assert response.status_code == 200, response.text
    return "event-stream" in response.headers["content-type"]


@pytest.mark.parametrize("parent", ["openai", "anthropic"])
@pytest.mark.parametrize("end", ["/stream", ":streamRawPredict", "/converse-stream"])
def test_a_users_spec_streams_on_every_providers_streaming_path(client, folder, parent, end):
    assert streams(client, folder, f"extends: {parent}", f"/m{end}")


@pytest.mark.parametrize(("path", "expected"), [("/m/live", True), ("/m/stream", False)])
def test_a_spec_can_say_which_paths_stream(client, folder, path, expected):
    assert streams(client, folder, "extends: openai\nstream_path: /live$", path) is expected


def test_a_model_may_be_named_stream(client):
    assert client().get("/v1/models/stream").json()["id"] == "stream"


def test_an_endpoint_with_stream_in_its_path_streams_whoever_serves_it(client):
    mock = client(endpoints=[{"path": "/upstream/chat/completions", "format": "openai"}])
    assert mock.post("/upstream/chat/completions", json=chat()).text.endswith("[DONE]\n\n")


@pytest.mark.parametrize(("path", "sent"), [("/echo", '"a"'), ("/echo/stream", "data: [DONE]")])
def test_an_echo_is_whole_unless_its_path_streams(client, path, sent):
    assert sent in client(endpoints=[{"path": path}]).post(path, json="a").text


def test_a_mapped_id_is_the_same_in_the_body_and_in_every_hook(client, folder):
    spec = """\
name: m
paths: [/m]
request_mapping: {mine: "{{ uuid() }}"}
response_body: '{{ mine }}'
stream: {lifecycle: {on_stop: {template_body: '{{ [mine, stream_text]|tojson }}'}}}
"""
    mock = client(config_dir=folder({"providers/m.yaml": spec}))
    mine, text = payloads(mock.post("/m", json={"stream": True}))[-1]
    assert mine == text and len(mine) == 36
