"""Each fault, in each protocol's own form."""

import asyncio
import json

import pytest

from vidai_asgi import MockGPTError, VidaiASGI, faults

from ..support import CHAT, chat, on_a_fake_clock
from .support import (
    LIVE,
    REALTIME,
    RESPOND,
    RESPONSES,
    TEXT,
    WEATHER,
    WORDS,
    Closed,
    Refused,
    Socket,
    joined,
    kind_of,
    kinds,
    live,
    of_kind,
    prompts,
    realtime,
    respond,
    responses,
    say,
    setup,
    turn,
    update,
)

PROTOCOLS = {
    "realtime": (REALTIME, [update(**TEXT), *say("hi")], "response.output_text.delta"),
    "responses": (RESPONSES, [respond()], "response.output_text.delta"),
    "live": (LIVE, [setup(), turn("hi")], "text"),
}
ENDS = ("response.done", "response.completed", "response.failed", "response.incomplete", "error")
ENDS += ("turnComplete", "toolCall")
each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def faulty(protocol, fault=None, headers=(), **config):
    """A socket whose first turn is struck by the fault."""
    url, events, _ = PROTOCOLS[protocol]
    rules = [{"fault": fault, "times": 1}] if fault else []
    socket = Socket(VidaiASGI({"rules": rules, "fallback": WORDS, **config}), url, headers)
    socket.first = events
    return socket


def deltas(protocol, events):
    return len(of_kind(PROTOCOLS[protocol][2], events))


@each_protocol
@pytest.mark.parametrize(
    ("fault", "sent", "code", "reason"),
    [
        ("disconnect; after=2", 2, 1006, ""),
        ("network", 0, 1006, ""),
        ("truncate; after=3", 3, 1000, ""),
        ("close", 1, 1011, ""),
        ("close; code=4008; after=0; reason=Try again", 0, 4008, "Try again"),
        ("close; after=99", 10, 1011, ""),
    ],
)
async def test_a_socket_ends_part_of_the_way_through(protocol, fault, sent, code, reason):
    async with faulty(protocol, fault) as s:
        s.send(*s.first)
        events, closed = await s.closing()
    assert (deltas(protocol, events), closed.code, closed.reason) == (sent, code, reason)
    assert set(ENDS).isdisjoint(kinds(events))
    assert s.mock.records[0].error_code == "MOCK_NETWORK"


@each_protocol
def test_a_stall_is_silence_for_that_long(protocol):
    async def times():
        async with faulty(protocol, "stall; after=2; seconds=20") as s:
            s.send(*s.first)
            found = []
            while len(found) < 4:
                await s.until(PROTOCOLS[protocol][2])
                found.append(asyncio.get_running_loop().time())
        return found

    assert on_a_fake_clock(times()) == [0, 0, 20, 20]


@each_protocol
def test_a_turn_has_its_latency_and_its_pace(protocol):
    async def times():
        async with faulty(protocol, None, {"x-vidai-latency": "300"}, tokens_per_second=10) as s:
            s.send(*s.first)
            found = []
            while len(found) < 3:
                await s.until(PROTOCOLS[protocol][2])
                found.append(round(asyncio.get_running_loop().time(), 3))
        return found

    assert on_a_fake_clock(times()) == [0.3, 0.4, 0.5]


@each_protocol
async def test_a_malformed_message_is_followed_by_the_rest(protocol):
    async with faulty(protocol, "malformed_frame") as s:
        s.send(*s.first)
        with pytest.raises(json.JSONDecodeError):
            await s.until(*ENDS)
        assert deltas(protocol, await s.until(*ENDS)) == 9


@each_protocol
async def test_a_write_size_does_not_cut_messages_apart(protocol):
    async with faulty(protocol, stream={"wire_chunk_size": 97}) as s:
        s.send(*s.first)
        assert deltas(protocol, await s.until(*ENDS)) == 10


@pytest.mark.parametrize(
    ("fault", "code", "has_an_event"),
    [
        ("rate_limit", "rate_limit_exceeded", False),
        ("quota_exhausted", "insufficient_quota", False),
        ("context_length", "context_length_exceeded", True),
        ("overloaded", None, True),
        ("gateway", None, True),
    ],
)
async def test_realtime_fails_the_response_and_goes_on(fault, code, has_an_event):
    async with faulty("realtime", fault) as s:
        events = await s.ask(*s.first)
        assert (await s.ask(RESPOND))[-1]["response"]["status"] == "completed"
    details = events[-1]["response"]["status_details"]
    assert (details["type"], details["error"]["code"]) == ("failed", code)
    assert ("error" in kinds(events)) == has_an_event


async def test_realtime_keeps_what_came_before_an_error():
    async with faulty("realtime", "stream_error; after=2", record_bodies=True) as s:
        events = await s.ask(*s.first)
        await s.ask(RESPOND)
    assert of_kind("error", events)[0]["error"]["type"] == "server_error"
    assert events[-1]["response"]["output"][0]["status"] == "incomplete"
    assert prompts(s)[-1] == ("assistant", "one two")


async def test_responses_gives_an_error_with_its_status_and_goes_on():
    async with faulty("responses", "rate_limit") as s:
        [event] = await s.ask(*s.first, until="error")
        await s.ask(*s.first, until="response.completed")
    assert (event["status"], event["error"]["code"]) == (429, "rate_limit_exceeded")


async def test_responses_has_the_stream_error_of_http():
    async with responses({"x-vidai-fault": "stream_error"}) as s:
        assert kinds(await s.ask(respond(), until="response.failed"))[-2] == "error"


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [
        ("quota_exhausted", 1011, "You exceeded your current quota"),
        ("context_length", 1007, "input token count"),
        ("model_not_found", 1008, "models/gemini-live is not found"),
        ("stream_error", 1011, "Internal error encountered."),
    ],
)
async def test_live_closes_with_its_error(fault, code, words):
    async with faulty("live", fault) as s:
        s.send(*s.first)
        events, closed = await s.closing()
    assert closed.code == code and words in closed.reason
    assert "error" not in kinds(events)


async def test_a_refusal_is_spoken_and_a_filter_leaves_the_response_incomplete():
    rules = [{"fault": "refusal", "times": 1}, {"fault": "content_filter"}]
    async with realtime(rules=rules) as s:
        assert joined("response.output_audio_transcript.delta", await s.ask(RESPOND))
        details = (await s.ask(RESPOND))[-1]["response"]["status_details"]
    assert details == {"type": "incomplete", "reason": "content_filter"}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("bad_tool_json", "MALFORMED_FUNCTION_CALL"), ("content_filter", "GENERATED_CONTENT_SAFETY")],
)
async def test_live_says_why_a_turn_has_ended_badly(fault, reason):
    async with live(headers={"x-vidai-fault": fault}) as s:
        done = (await s.ask(turn("hi"), until="turnComplete"))[-1]
    assert done["serverContent"] == {"turnComplete": True, "turnCompleteReason": reason}


async def test_a_model_fault_changes_a_call_on_live():
    first = setup(tools=[{"functionDeclarations": [WEATHER]}])
    async with live(first, {"x-vidai-fault": "unknown_tool"}) as s:
        [event] = await s.ask(turn("What is the weather in Oslo?"), until="toolCall")
    assert event["toolCall"]["functionCalls"][0]["name"] != "get_weather"


@each_protocol
@pytest.mark.parametrize(
    "fault", ["split_bytes", "keepalive_comments", "crlf", "stall; pings=true"]
)
async def test_a_fault_of_https_framing_says_that_it_has_no_form(protocol, fault):
    async with faulty(protocol, fault) as s:
        s.send(*s.first)
        try:
            told = (await s.until("error"))[-1]["error"]["message"]
        except Closed as closed:
            told = closed.reason
    assert "has no form for" in told and s.mock.records[0].error_code == "MOCK_FAULT"


@each_protocol
async def test_chaos_passes_over_a_fault_that_is_for_the_other_transport(protocol, client):
    async with faulty(protocol, chaos={"faults": {"split_bytes": 100}}) as s:
        s.send(*s.first)
        assert deltas(protocol, await s.until(*ENDS)) == 10
    assert client(chaos={"faults": {"close": 100}}).post(CHAT, json=chat()).status_code == 200


def test_a_close_has_no_form_over_http(client):
    response = client().post(CHAT, json=chat(), headers={"x-vidai-fault": "close"})
    assert response.status_code == 400 and "needs a WebSocket" in response.text


@pytest.mark.parametrize("options", [{"code": 1006}, {"code": 5000}, {"reason": "é" * 62}])
def test_a_close_that_cannot_be_sent_fails_at_load(options):
    with pytest.raises(MockGPTError, match=f"`{next(iter(options))}`"):
        faults.close(**options)


@each_protocol
def test_every_fault_is_recorded_and_none_is_a_failure_of_ours(protocol, caplog):
    async def each():
        for fault in faults.ALL:
            async with faulty(protocol, fault) as s:
                s.send(*s.first)
                try:
                    while kind_of(json.loads((await s.text()).strip() or "{}")) not in ENDS:
                        pass
                except (Closed, TimeoutError, json.JSONDecodeError):
                    pass
            [record] = s.mock.records
            assert record.fault == fault and record.error_code != "MOCK_INTERNAL"
            assert s.mock.active_requests == 0

    on_a_fake_clock(each())
    assert not caplog.records


@pytest.mark.parametrize("protocol", ["realtime", "responses"])
@pytest.mark.parametrize(
    ("headers", "status", "words"),
    [
        ({"x-vidai-fault": "rate_limit; retry_after=7"}, 429, b"rate_limit_exceeded"),
        ({"x-mock-status": "503"}, 503, b"overloaded"),
        ({"x-vidai-fault": "gateway"}, 502, b"<html>"),
        ({"x-vidai-latency": "soon"}, 400, b"X-Vidai-Latency"),
    ],
)
async def test_a_header_refuses_the_handshake(protocol, headers, status, words):
    with pytest.raises(Refused) as refused:
        async with faulty(protocol, None, headers):
            pass
    assert refused.value.status == status and words in refused.value.body
    assert status != 429 or refused.value.headers[b"retry-after"] == b"7"


async def test_a_rule_refuses_handshakes_and_nothing_else(client):
    rule = {"id": "busy", "endpoint": "handshake", "fault": "overloaded", "times": 1}
    app = VidaiASGI({"rules": [rule]})
    assert client(app).post(CHAT, json=chat()).status_code == 200
    with pytest.raises(Refused, match="503"):
        async with Socket(app, REALTIME):
            pass
    async with Socket(app, REALTIME) as s:
        await s.ask(RESPOND)
    assert [record.rule_id for record in app.mock.records] == [None, "busy", None]


@pytest.mark.parametrize("rest", [{"reply": "Hi"}, {"fault": "stall"}])
def test_a_handshakes_rule_that_would_do_nothing_fails_at_load(rest):
    with pytest.raises(MockGPTError, match="a handshake can only be refused"):
        VidaiASGI({"rules": [{"endpoint": "handshake", **rest}]})
