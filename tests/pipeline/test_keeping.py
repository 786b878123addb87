"""A record with bodies has what was sent, or says what it has left out and why."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidai_asgi import Rule, responses
from vidai_asgi.core import limits
from vidai_asgi.core.credentials import masked_text

from ..support import CHAT, chat, post

SECRET = "hunter2hunter2"


@pytest.fixture
def mock(client):
    return client(record_bodies=True, fallback="Fine")


def last(mock):
    return mock.llm.mock.records[-1]


def test_an_ordinary_call_leaves_nothing_out(mock):
    post(mock, "anthropic", "Hello")
    record = last(mock)
    assert (record.method, record.spec, record.prompt) == ("POST", "anthropic", "Hello")
    assert (record.request_text, record.left_out) == (None, ())


def test_a_body_that_is_not_json_is_kept_as_text(mock):
    mock.post(CHAT, content='{"model": "海", oops'.encode())
    assert (last(mock).request_text, last(mock).left_out) == ('{"model": "海", oops', ())


@pytest.mark.parametrize("path", [CHAT, "/v1/nowhere"])
def test_the_json_of_a_refused_request_is_kept_without_credentials(mock, path):
    mock.post(path, json={"mesages": [1], "api_key": SECRET})
    assert last(mock).request.body == {"mesages": [1], "api_key": "<redacted>"}


def test_a_large_request_keeps_its_start_and_gives_its_size(mock):
    sent = json.dumps({"api_key": SECRET, **chat("a" * limits.MIB)})
    mock.post(CHAT, content=sent)
    record = last(mock)
    assert record.request_text.startswith('{"api_key": "<redacted>", "model": "gpt-4o"')
    assert len(record.request_text) <= 32 * 1024 and record.prompt == "a" * 199 + "…"
    assert f"has {len(sent):,} bytes, and a record keeps up to 1 MiB" in record.left_out[0]


def test_a_request_with_a_large_picture_keeps_its_messages(mock):
    picture = {
        "type": "image_url",
        "image_url": {"url": "data:image/png;base64," + "A" * limits.MIB},
    }
    mock.post(CHAT, json=chat([picture, {"type": "text", "text": "What is this?"}]))
    record = last(mock)
    assert (record.request.prompt, record.request.body) == ("What is this?", None)
    assert "Kept: its messages, and its first 32 KiB" in record.left_out[0]


def test_credentials_are_masked_in_a_header_that_holds_json(mock):
    post(mock, "openai", headers={"x-config": json.dumps({"retry": 3, "api_key": SECRET})})
    assert last(mock).headers["x-config"] == '{"retry": 3, "api_key": "<redacted>"}'


def test_a_long_body_that_is_not_json_says_why_it_is_cut(mock):
    mock.post(CHAT, content="{" * 40_000)
    assert "40,000 bytes, and it could not be read" in last(mock).left_out[0]


def test_a_large_upload_keeps_its_fields(mock):
    files = {"file": ("a.wav", bytes(2 * limits.MIB))}
    mock.post("/v1/audio/transcriptions", data={"model": "whisper-1"}, files=files)
    assert last(mock).request.body["file"]["size"] == 2 * limits.MIB


def test_a_history_that_is_too_long_is_said_to_be_left_out(mock):
    earlier = post(mock, "openai_responses", "a" * limits.MIB).json()["id"]
    post(mock, "openai_responses", previous_response_id=earlier)
    assert "stored turns" in last(mock).left_out[0]


@pytest.mark.parametrize(
    ("part", "words"),
    [("a" * 2000, "The reply is left out"), ({"audio": {"data": bytes(2000)}}, "media")],
)
def test_a_reply_that_is_too_large_is_said_to_be_left_out(client, monkeypatch, part, words):
    monkeypatch.setattr(limits, "RECORDED_BODY_BYTES", 1000)
    mock = client(record_bodies=True, rules=[Rule(generator=responses.parts([part]))])
    post(mock, "openai")
    assert words in last(mock).left_out[0]


@pytest.mark.parametrize("headers", [{"x-a": "a" * 2001}, {f"x-{n}": "a" for n in range(101)}])
def test_headers_that_are_cut_are_said_to_be(mock, headers):
    post(mock, "openai", headers=headers)
    assert "Some headers" in last(mock).left_out[0]


def test_a_long_error_ends_in_a_sign(client):
    mock = client(rules=[Rule(generator=responses.http_error(500, "a" * 3000))])
    post(mock, "openai")
    assert last(mock).error == "a" * 1999 + "…"


def test_frames_are_counted_past_those_that_are_kept(client):
    mock = client(fallback="word " * 1100)
    frames = post(mock, "openai", stream=True).text.count("\n\n")
    assert last(mock).frame_count == frames > sum(len(one.sizes) for one in last(mock).timeline)


def test_a_long_frame_is_whole(client):
    mock = client(record_bodies=True, fallback="海" * 5000)
    assert (post(mock, "openai").text,) == last(mock).timeline[0].texts


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1, "api_key": "SECRET", "b": "kept"',
        "{'a': 1, 'apiKey': 'SECRET', 'b': 'kept'}",
        '{"b": "kept", "authorization_token" : "a\\"SECRET',
        '{"headers": {"x": "}", "y": ["SECRET"]}, "b": "kept"',
        '{"b": "kept", "headers": {"x": "SECRET"',
        '{"server_url": "https://me:SECRET@a.example/?token=SECRET", "b": "kept"',
        '"{\\"b\\": \\"kept\\", \\"api_key\\": \\"SECRET\\"}',
        "password=SECRET&b=kept",
        "client_secret: SECRET\nb: kept",
        'name="api_key"\r\n\r\nSECRET\r\nkept',
    ],
)
def test_credentials_are_masked_in_text_that_cannot_be_parsed(text):
    shown = masked_text(text.replace("SECRET", SECRET), "")
    assert SECRET not in shown and "<redacted>" in shown and "kept" in shown


def test_the_requests_own_key_is_masked_under_any_name(mock):
    mock.post(CHAT, content=f"oops {SECRET}", headers={"authorization": f"Bearer {SECRET}"})
    assert last(mock).request_text == "oops <redacted>"


@settings(max_examples=100)
@given(st.text("ab:=\"'{}[]\\, \n"))
def test_text_that_names_no_credential_stays_as_it_is(text):
    assert masked_text(text, "") == text
