"""`MockGPT.generate` describes faults, and reports the failures of users' conditions."""

import pytest

from vidai_asgi import MockGPT, MockGPTError, Rule, encode_response

from ..support import chat


@pytest.mark.parametrize(("fault", "status"), [("rate_limit", 429), ("gateway; status=504", 504)])
def test_an_error_is_described_and_can_be_encoded(fault, status):
    result = MockGPT([Rule(fault=fault)]).generate_sync(chat())
    assert (result.kind, encode_response(chat(), result).status) == ("http", status)


@pytest.mark.parametrize("fault", ["network", "hang"])
def test_a_drop_is_described_and_not_performed(fault):
    result = MockGPT([Rule(fault=fault)]).generate_sync(chat())
    assert (result.kind, [each.name for each in result.faults]) == ("reject", [fault])


def test_encode_response_never_stalls():
    result = MockGPT([Rule(generator="a b", fault="stall; pings=true")]).generate_sync(chat())
    assert b"".join(encode_response(chat(stream=True), result).body).endswith(b"[DONE]\n\n")


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"rules": [Rule(when=lambda _: 1 / 0, generator="a")]}, "MOCK_INTERNAL"),
        ({"select_prompt": lambda _: 1 / 0}, "MOCK_INTERNAL"),
        ({"select_prompt": lambda _: 7}, "MOCK_CONFIG"),
    ],
)
def test_a_condition_that_fails_is_the_calls_error(options, code):
    mock = MockGPT(fallback="a", **options)
    with pytest.raises(MockGPTError):
        mock.generate_sync(chat())
    assert mock.records[0].error_code == code


def test_a_hit_that_comes_before_a_miss_is_recorded():
    mock = MockGPT([Rule(id="cut", fault="truncate")])
    with pytest.raises(MockGPTError, match="No rule matches"):
        mock.generate_sync(chat())
    assert (mock.records[0].rule_id, mock.records[0].fault) == ("cut", "truncate")
