"""A scenario is admitted, disturbed and recorded as any reply is."""

import pytest

from vidai_asgi import faults

from ..support import CHAT, Caller, chat, on_a_fake_clock, post, until_cut

EVENTS = [b"data: 1\n\n", b"data: 2\n\n", b"data: 3\n\n", b"data: [DONE]\n\n"]
FILES = {"scenarios/openai/s.sse": b"".join(EVENTS), "scenarios/openai/s.json": '{"a": 12}'}


@pytest.fixture
def playing(client, folder):
    return lambda **config: client(config_dir=folder(FILES), **config)


def headers(fault=""):
    return {"x-vidai-scenario": "s", "x-vidai-fault": fault}


def test_a_scenario_uses_up_the_quota(playing):
    mock = playing(rpm=2)
    assert [post(mock, "openai", headers=headers()).status_code for _ in range(3)] == [
        200,
        200,
        429,
    ]


def test_a_scenario_reports_what_is_left_of_the_quota(playing):
    response = post(playing(rpm=5), "openai", headers=headers())
    assert response.headers["x-ratelimit-remaining-requests"] == "4"


def test_a_scenarios_input_counts_towards_the_token_quota(playing):
    assert post(playing(tpm=50), "openai", "word " * 99, headers=headers()).status_code == 429


@pytest.mark.parametrize("stream", [False, True])
def test_a_fault_can_strike_in_its_place(playing, stream):
    mock = playing()
    assert post(mock, "openai", stream=stream, headers=headers("overloaded")).status_code == 503
    assert mock.llm.mock.records[0].fault == "overloaded"


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("truncate; after=0", b""),
        ("truncate; after=2", b"".join(EVENTS[:2])),
        ("truncate; after=99", b"".join(EVENTS[:3])),
        ("keepalive_comments", b"".join(b": keep-alive\n\n" + event for event in EVENTS)),
    ],
)
def test_a_wire_fault_counts_its_events(playing, fault, expected):
    assert post(playing(), "openai", stream=True, headers=headers(fault)).content == expected


@pytest.mark.parametrize(("stream", "expected"), [(True, EVENTS[0]), (False, b'{"a"')])
def test_it_can_be_cut(playing, stream, expected):
    assert until_cut(playing(), CHAT, chat(stream=stream), headers("disconnect")) == expected


def test_a_stream_error_is_in_the_providers_words(playing):
    sent = post(playing(), "openai", stream=True, headers=headers("stream_error")).content
    assert sent.startswith(EVENTS[0] + b'data: {"error":') and b"[DONE]" not in sent


def test_a_stall_delays_the_rest(playing):
    caller = Caller(chat(stream=True), headers=headers("stall; after=2; seconds=3"))
    assert [at for at, _ in on_a_fake_clock(caller(playing().llm)).writes] == [0, 0, 3, 3]


@pytest.mark.parametrize("fault", ["refusal", "empty_reply", "bad_tool_json", "interleaved_tools"])
def test_a_fault_that_recorded_bytes_cannot_take_is_refused(playing, fault):
    response = post(playing(), "openai", stream=True, headers=headers(fault))
    assert (response.status_code, response.headers["x-vidai-error"]) == (400, "MOCK_FAULT")


def test_rules_and_chances_still_leave_it_alone(playing):
    mock = playing(rules=[{"fault": faults.overloaded()}], chaos={"drop_pct": 100})
    assert post(mock, "openai", headers=headers()).json() == {"a": 12}
