"""JSON and tokens."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidai_asgi import MockGPTError
from vidai_asgi.core import limits
from vidai_asgi.core.incoming import Incoming
from vidai_asgi.core.jsontext import dumps, parse_body, parse_or, snapshot
from vidai_asgi.core.tokens import count_tokens, estimate_tokens, filler, first_tokens, split_tokens


@given(st.text(st.sampled_from('a海\n\r\x85\u2028\u2029\x1c"\\')))
def test_json_stays_on_one_line_for_every_reader(text):
    assert len(dumps(text).splitlines()) == 1 and json.loads(dumps(text)) == text


def nested(depth, opening, closing):
    return (opening * depth + "1" + closing * depth).encode()


@pytest.mark.parametrize("brackets", [("[", "]"), ('{"a":', "}")])
def test_a_body_may_be_nested_to_the_limit(brackets):
    assert parse_body(nested(limits.BODY_DEPTH, *brackets))


@pytest.mark.parametrize("brackets", [("[", "]"), ('{"a":', "}")])
@pytest.mark.parametrize("depth", [limits.BODY_DEPTH + 1, 100_000])
def test_a_deeper_body_is_refused(brackets, depth):
    with pytest.raises(MockGPTError, match="nested more than"):
        parse_body(nested(depth, *brackets))


def test_the_shortest_body_that_is_too_deep_is_refused():
    depth = limits.BODY_DEPTH + 1
    with pytest.raises(MockGPTError, match="nested more than"):
        parse_body(b"[" * depth + b"]" * depth)


def test_brackets_inside_strings_are_not_nesting():
    assert parse_body(json.dumps(["[" * 1000]).encode()) == ["[" * 1000]


@pytest.mark.parametrize("text", ["{", "", b"\xff", "\ud800"])
def test_what_is_not_json_gives_the_default(text):
    assert parse_or(text, "default") == "default"


@pytest.mark.parametrize("value", [float("nan"), {1: 2}, {"a": object()}, "\ud800"])
def test_a_snapshot_is_only_of_json(value):
    with pytest.raises(MockGPTError):
        snapshot(value, "MOCK_CONFIG")


@given(st.text(), st.sampled_from([1, 3000]))
def test_tokens_join_to_the_text_and_agree_with_its_count(text, times):
    text = text[:5] * times
    tokens = list(split_tokens(text))
    assert ("".join(tokens), len(tokens)) == (text, count_tokens(text))


def test_a_token_is_a_word_with_its_space_a_mark_or_a_cjk_character():
    assert list(split_tokens("Hi there, 海洋")) == ["Hi", " there", ",", " 海", "洋"]


@pytest.mark.parametrize(("count", "kept"), [(0, ""), (2, "a b"), (10**18, "a b c")])
def test_first_tokens(count, kept):
    assert first_tokens("a b c", count) == kept


def test_input_counts_a_token_for_every_four_bytes():
    assert [estimate_tokens(text) for text in ("", "abcd", "abcde", "海洋")] == [0, 1, 2, 2]


def test_filler_has_the_tokens_that_were_asked_for():
    assert count_tokens(filler(1234)) == 1234


@pytest.mark.parametrize(
    ("headers", "query"),
    [
        ({b"authorization": b"bearer  k"}, {}),
        ({b"authorization": b"AWS4-HMAC-SHA256 Credential=k/2025/us-east-1, Signature=s"}, {}),
        ({b"x-api-key": b"k", b"authorization": b"Bearer other"}, {}),
        ({}, {"key": "k"}),
    ],
)
def test_the_api_key_is_found_wherever_clients_put_it(headers, query):
    assert Incoming("POST", "/", headers, query).api_key == b"k"
