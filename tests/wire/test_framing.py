import base64
import json

import pytest
from botocore.eventstream import EventStreamBuffer
from hypothesis import given
from hypothesis import strategies as st

from vidai_asgi.wire.chunks import chunks_of
from vidai_asgi.wire.framing import AwsEventStream, Framing, JsonLines, shield


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ("", []),
        ("  a \n\n\n b", [b"data: a\n\n", b"data: b\n\n"]),
        ("a\nb", [b"data: a\ndata: b\n\n"]),
        ('{"a":\n 1}', [b'data: {"a":1}\n\n']),
        ('{"a": "}",\n\n"b": 1}\n\n2', [b'data: {"a": "}","b": 1}\n\n', b"data: 2\n\n"]),
        (shield(" a\r\nb "), [b"data:  a\ndata: b \n\n"]),
    ],
)
def test_events_get_their_data_lines(text, frames):
    assert Framing().frames(text) == frames


def test_raw_events_keep_their_own_lines():
    assert Framing("\r\n").frames("event: e\n data: 1", raw=True) == [
        b"event: e\r\ndata: 1\r\n\r\n"
    ]


def test_an_event_can_be_named():
    assert Framing().frames("1", event="e") == [b"event: e\ndata: 1\n\n"]


def test_json_lines_have_no_prefix():
    assert JsonLines().frames('{"a":\n1}\n\n[2]') == [b'{"a":1}\n', b"[2]\n"]


def aws_message(framing, text):
    (buffer := EventStreamBuffer()).add_data(b"".join(framing.frames(text, raw=True)))
    [message] = buffer
    return message


def test_botocore_reads_an_aws_event():
    message = aws_message(AwsEventStream(wrapped=False), 'event: e\ndata: {"a":"海"}')
    assert (message.headers[":event-type"], json.loads(message.payload)) == ("e", {"a": "海"})


def test_a_wrapped_aws_event_is_a_chunk_of_base64():
    message = aws_message(AwsEventStream(wrapped=True), "event: e\ndata: 1")
    assert message.headers[":event-type"] == "chunk"
    assert base64.b64decode(json.loads(message.payload)["bytes"]) == b"1"


def test_an_aws_exception_is_never_wrapped():
    message = aws_message(AwsEventStream(wrapped=True), "event: someException\ndata: {}")
    assert (message.headers[":exception-type"], message.payload) == ("someException", b"{}")


@given(st.text(max_size=8), st.sampled_from([1, 2000]), st.none() | st.integers(1, 5))
def test_chunks_join_to_their_text_quoted_or_not(text, times, size):
    chunks = chunks_of(text * times, size)
    assert "".join(chunks) == text * times and len(list(chunks)) == len(chunks)
    assert json.loads(b"[%b]" % b",".join(chunks.quoted())) == list(chunks)
