"""What a socket may hold, and how it ends."""

import asyncio
import gc
from weakref import ref

import pytest

from vidai_asgi import VidaiASGI
from vidai_asgi.core import limits
from vidai_asgi.sockets.outbox import Outbox

from ..support import Caller, chat, modules_after, on_a_fake_clock
from .support import (
    BY_HAND,
    CANCEL,
    COMMIT,
    LIVE,
    REALTIME,
    RESPOND,
    RESPONSES,
    TEXT,
    Refused,
    Socket,
    about,
    append,
    create,
    kinds,
    live,
    message,
    realtime,
    respond,
    responses,
    setup,
    silence,
    speech,
    stream,
    tone,
    turn,
    update,
)

TURNS = {REALTIME: [update(**TEXT), RESPOND], RESPONSES: [respond()], LIVE: [setup(), turn("hi")]}
each_protocol = pytest.mark.parametrize("url", TURNS, ids=["realtime", "responses", "live"])


def test_an_app_with_no_socket_loads_none_of_this():
    assert not any(".sockets" in name for name in modules_after("vidai_asgi.VidaiASGI()"))


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():
            await asyncio.sleep(0)


async def test_a_socket_is_one_stream_whether_or_not_it_has_a_turn():
    app = VidaiASGI({"max_streams": 2, "rules": [{"provider": "openai_realtime", "fault": "hang"}]})
    async with Socket(app, REALTIME) as first:
        await first.ask(RESPOND, until="response.created")
        await until(lambda: app.mock.active_requests)
        async with Socket(app, RESPONSES) as second:
            await second.ask(respond(), until="response.completed")
            assert (await Caller(chat())(app)).status == 503
            with pytest.raises(Refused, match="max_streams"):
                async with Socket(app, LIVE):
                    pass
        assert (await Caller(chat())(app)).status == 200


async def test_each_further_turn_of_a_socket_is_another_stream():
    async with responses(max_streams=2, rules=[{"fault": "hang"}]) as s:
        [event] = await s.ask(*(respond(stream_id=name) for name in "abc"), until="error")
    assert (event["stream_id"], event["status"]) == ("c", 503)


@each_protocol
async def test_a_message_that_is_too_large_closes_the_socket(url):
    async with Socket(VidaiASGI({"max_body_bytes": 1000}), url) as s:
        s.send("é" * 501)
        _, closed = await s.closing()
    assert (closed.code, closed.reason) == (1009, "A message may have 1,000 bytes.")


async def test_buffered_audio_is_limited_and_can_still_be_committed(monkeypatch):
    monkeypatch.setattr(limits, "BUFFERED_AUDIO_SECONDS", 2)
    async with realtime(BY_HAND) as s:
        assert "2 seconds" in (await s.error(append(tone(2000)), append(tone(20))))["message"]
        assert "error" not in kinds(await s.ask(COMMIT, append(tone(2000)), RESPOND))


async def test_an_open_microphone_may_be_silent_for_longer(monkeypatch):
    monkeypatch.setattr(limits, "BUFFERED_AUDIO_SECONDS", 2)
    async with realtime() as s:
        events = await s.ask(append(silence(5000) + tone(200) + silence(200)))
    assert events[0]["audio_start_ms"] == 4700


async def test_speech_that_never_ends_is_refused_on_live(monkeypatch):
    monkeypatch.setattr(limits, "BUFFERED_AUDIO_SECONDS", 2)
    async with live() as s:
        s.send(speech(tone(4000, 16_000)))
        assert "2 seconds" in (await s.closing())[1].reason


@pytest.mark.parametrize(("limit", "value"), [("SOCKET_ITEMS", 2), ("SOCKET_HISTORY_BYTES", 2500)])
async def test_a_full_conversation_takes_nothing_until_an_item_is_deleted(
    monkeypatch, limit, value
):
    monkeypatch.setattr(limits, limit, value)
    a, b, c = (create(message("x" * 1000, id=name)) for name in "abc")
    async with realtime() as s:
        assert (await s.error(a, b, c))["code"] == "MOCK_LIMIT"
        assert "error" not in kinds(
            await s.ask(about("delete", "a"), c, until="conversation.item.done")
        )


async def test_replies_alone_cannot_fill_a_conversation_past_its_limit(monkeypatch):
    monkeypatch.setattr(limits, "SOCKET_ITEMS", 1)
    async with realtime() as s:
        await s.ask(RESPOND)
        assert (await s.error(RESPOND))["code"] == "MOCK_LIMIT"


@pytest.mark.parametrize(
    "events",
    [[turn("x" * 1000, complete=False)], [stream(activityStart={}), stream(text="x" * 1000)]],
    ids=["contents", "one activity"],
)
async def test_lives_history_is_limited(monkeypatch, events):
    monkeypatch.setattr(limits, "SOCKET_HISTORY_BYTES", 2500)
    async with live(
        setup(realtimeInputConfig={"automaticActivityDetection": {"disabled": True}})
    ) as s:
        s.send(*events * 3)
        assert "conversation may have" in (await s.closing())[1].reason


async def test_what_responses_remembers_is_limited_over_all_lanes(monkeypatch):
    monkeypatch.setattr(limits, "SOCKET_HISTORY_BYTES", 2500)
    a, b, c = (respond("x" * 1000, store=False, stream_id=name) for name in "abc")
    async with responses(fallback="ok") as s:
        for event in (a, a, b):
            await s.ask(event, until="response.completed")
        assert (await s.error(c))["code"] == "MOCK_LIMIT"


async def test_turns_that_wait_are_limited():
    async with responses(rules=[{"fault": "hang"}]) as s:
        assert "100 responses" in (await s.error(*[respond()] * 101))["message"]


async def test_responses_at_once_are_limited():
    aside = RESPOND | {"response": {"conversation": "none"}}
    async with realtime(rules=[{"fault": "hang"}]) as s:
        assert kinds(await s.ask(*[aside] * 17, until="error")).count("response.created") == 16


@each_protocol
def test_an_idle_socket_is_closed(url):
    async def idle():
        async with Socket(VidaiASGI({"socket_idle_ms": 5000}), url) as s:
            await asyncio.sleep(4)
            s.send(TURNS[url][0])
            _, closed = await s.closing()
            return asyncio.get_running_loop().time(), closed.reason

    at, reason = on_a_fake_clock(idle())
    assert at == 9 and "socket_idle_ms" in reason


def test_a_session_expires_after_an_hour():
    async def busy():
        async with realtime(socket_idle_ms=86_400_000) as s:
            [event], closed = await s.closing(seconds=7200)
            return asyncio.get_running_loop().time(), event["error"]["code"], closed.code

    assert on_a_fake_clock(busy()) == (3600, "session_expired", 1001)


@each_protocol
async def test_a_client_that_leaves_cancels_its_turn(url):
    before = asyncio.all_tasks()
    async with Socket(VidaiASGI({"rules": [{"fault": "stall"}]}), url) as s:
        s.send(*TURNS[url])
        await until(lambda: s.mock.active_requests)
    await asyncio.sleep(0)
    assert [record.status for record in s.mock.records] == ["cancelled"]
    assert asyncio.all_tasks() == before


@each_protocol
async def test_a_host_that_cancels_the_app_leaves_nothing_open(url):
    app = VidaiASGI(
        {"max_streams": 1, "rules": [{"prompt": "hi", "fault": "stall"}], "latency_ms": 1e5}
    )
    s = await Socket(app, url).__aenter__()
    s.send(*TURNS[url])
    await until(lambda: app.mock.active_requests)
    s.task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await s.task
    assert (await Caller(chat("x"), headers={"x-vidai-latency": "0"})(app)).status == 200


@each_protocol
def test_a_reader_that_stalls_holds_a_bounded_buffer_and_is_dropped_in_the_end(url):
    async def stalled():
        app = VidaiASGI({"socket_idle_ms": 5000})
        s = await Socket(app, url, {"x-vidai-output-tokens": "20000"}, room=1).__aenter__()
        s.send(*TURNS[url])
        await asyncio.sleep(1)
        [record] = app.mock.records
        await s.task
        return record, app.mock.records[0].status

    record, status = on_a_fake_clock(stalled())
    assert record.status == "pending" and 0 < record.frame_count < 3000
    assert status == "cancelled"


def test_a_client_that_sends_and_never_reads_is_no_longer_read():
    async def flooding():
        async with Socket(VidaiASGI(), REALTIME, room=1) as s:
            s.send(*[update(instructions="x" * 100_000)] * 50)
            await asyncio.sleep(1)
            unread = s.inbound.qsize()
            for _ in range(51):
                await s.next()
            return unread

    assert on_a_fake_clock(flooding()) > 35


def test_a_slow_reader_can_still_cancel():
    async def slow():
        async with Socket(VidaiASGI({"fallback": "word " * 200}), REALTIME, room=1) as s:
            s.send(RESPOND)
            await asyncio.sleep(1)
            s.send(CANCEL)
            await asyncio.sleep(1)
            status = s.mock.records[0].status
            await s.until("response.done")
            return status

    assert on_a_fake_clock(slow()) == "cancelled"


async def test_a_reset_closes_its_scopes_sockets_only():
    app = VidaiASGI({"control": True, "rules": [{"fault": "stall"}]})
    async with (
        Socket(app, RESPONSES) as ours,
        Socket(app, REALTIME, {"x-vidai-scope": "b"}) as other,
    ):
        await ours.ask(respond(), until="response.output_text.delta")
        await Caller({}, "/_vidai/reset", {"content-type": "application/json"})(app)
        assert (await ours.closing())[1].code == 1001
        await other.ask(update(), until="session.updated")


async def test_metrics_count_a_socket_and_its_turns(client):
    async with realtime() as s:
        await s.ask(RESPOND)
        during = client(s.app).get("/metrics").text
    assert "vidai_open_streams 1.0" in during
    for status in (101, 200):
        assert f'{{method="WS",path="/v1/realtime",status="{status}"}} 1.0' in during
    assert "vidai_open_streams 0.0" in client(s.app).get("/metrics").text


@pytest.mark.parametrize(
    ("url", "events", "end"),
    [
        (REALTIME, [RESPOND], "response.done"),
        (RESPONSES, [respond(store=False)], "response.completed"),
        (LIVE, [setup("AUDIO"), turn("hi")], "turnComplete"),
    ],
)
async def test_a_closed_socket_is_freed_without_the_cycle_collector(url, events, end, monkeypatch):
    outboxes, start = [], Outbox.__init__
    monkeypatch.setattr(
        Outbox, "__init__", lambda self, scope: outboxes.append(ref(self)) or start(self, scope)
    )
    gc.disable()
    try:
        async with Socket(VidaiASGI({"latency_ms": 1}), url) as s:
            await s.ask(*events, until=end)
        await asyncio.sleep(0.01)
        assert [outbox() for outbox in outboxes] == [None]
    finally:
        gc.enable()
