"""Pacing, on a fake clock; and what the writer does when its reader stalls or leaves."""

import asyncio
import logging
import time

import pytest

from vidai_asgi import Rule, VidaiASGI, faults, responses
from vidai_asgi.asgi.types import ARRIVAL

from ..support import CHAT, Caller, chat, on_a_fake_clock, post

FIVE = "one two three four five"
HUGE = "word " * 150_000


def times(headers=(), stream=True, generator=FIVE, fault=None, **config):
    app = VidaiASGI({"rules": [Rule(generator=generator, fault=fault)], **config})
    caller = on_a_fake_clock(Caller(chat(stream=stream), headers=headers)(app))
    return [at for at, _ in caller.writes]


def test_benchmark_mode_sends_one_write_with_no_task_or_timer():
    async def call():
        work = Caller(chat(stream=True))(VidaiASGI())
        with pytest.raises(StopIteration) as done:
            work.send(None)  # it finishes without suspending once
        return done.value.value, len(asyncio.all_tasks())

    caller, tasks = on_a_fake_clock(call())
    assert (len(caller.writes), tasks) == (1, 1)


def test_latency_delays_the_first_write():
    assert times(latency_ms=300) == [0.3]


def test_tokens_are_paced_after_the_latency():
    assert times(latency_ms=300, tokens_per_second=10) == [0.3, 0.4, 0.5, 0.6, 0.7, 0.8]


def test_a_whole_reply_waits_as_long_as_its_stream_would():
    assert times(stream=False, latency_ms=300, tokens_per_second=10) == [0.8]


def test_a_replys_delay_beats_the_setting():
    assert times(generator=responses.text("a", delay_ms=90), latency_ms=300) == [0.09]


def test_the_latency_header_beats_a_replys_delay():
    delayed = responses.text("a", delay_ms=90)
    assert times({"x-vidai-latency": "20"}, generator=delayed, latency_ms=300) == [0.02]


def test_an_error_waits_for_the_latency():
    assert times({"x-mock-status": "500"}, latency_ms=300) == [0.3]


def test_realistic_mode_has_defaults():
    first, *_, last = times(mode="realistic")
    assert 0.27 <= first <= 0.33 and last - first == pytest.approx(5 / 50, abs=0.001)
    assert times(mode="realistic", stream=False) == [last]


def test_jitter_is_a_seeded_fraction():
    found = [
        times({"x-vidai-jitter": "0.5"}, latency_ms=100, seed=seed)[0] for seed in [*range(40), 0]
    ]
    assert 0.05 <= min(found) < 0.07 and 0.13 < max(found) <= 0.15 and found[0] == found[-1]


def test_an_interval_precedes_every_frame():
    expected = [round(0.05 * n, 4) for n in range(1, 9)]
    assert times({"x-vidai-chaos-trickle": "50"}) == times(chaos={"trickle_ms": 50}) == expected
    assert times(generator=responses.text(FIVE, interval_ms=50)) == expected


def test_a_stall_delays_the_rest():
    assert times(fault=faults.stall(after=2, seconds=3)) == [0, 3]


def test_a_stall_can_send_pings():
    assert times(fault=faults.stall(seconds=1, pings=True)) == [0, 0.25, 0.5, 0.75, 1]


def test_time_spent_in_a_servers_queue_counts_towards_the_waits():
    app = VidaiASGI({"fallback": FIVE, "latency_ms": 10_000, "tokens_per_second": 0.1})
    arrival = time.perf_counter() - 25
    caller = Caller(chat(stream=True), state={ARRIVAL: lambda: arrival})
    writes = on_a_fake_clock(caller(app)).writes
    assert writes[0][0] == 0 and writes[-1][0] == pytest.approx(60 - 25, abs=2)


def test_slow_writes_cause_no_drift():
    class Slow(Caller):
        async def send(self, message):
            await super().send(message)
            await asyncio.sleep(0.025 * ("body" in message))

    app = VidaiASGI({"fallback": "a " * 99 + "a", "tokens_per_second": 100})
    writes = on_a_fake_clock(Slow(chat(stream=True))(app)).writes
    assert 1 <= writes[-1][0] <= 1.025 and len(writes) < 50


async def test_a_stalled_reader_holds_one_batch_and_a_departed_one_nothing():
    class Stalled(Caller):
        async def send(self, message):
            await super().send(message)
            if "body" in message:
                await asyncio.Event().wait()

    app, caller = VidaiASGI({"fallback": HUGE}), Stalled(chat(stream=True))
    task = asyncio.create_task(caller(app))
    await asyncio.sleep(0.05)
    [(_, batch)] = caller.writes
    assert len(batch) < 70_000 and app.mock.active_requests == 1
    caller.leave()
    await task
    assert (app.mock.active_requests, app.mock.records[0].status) == (0, "cancelled")
    assert len(asyncio.all_tasks()) == 1


async def test_leaving_cancels_a_generator():
    app, caller = (
        VidaiASGI({"rules": [Rule(generator=lambda _: asyncio.Event().wait())]}),
        Caller(chat()),
    )
    caller.leave()
    await caller(app)
    assert (caller.status, app.mock.records[0].error_code) == (499, "MOCK_CANCELLED")


async def test_a_huge_stream_lets_others_through():
    app = VidaiASGI({"rules": [Rule(prompt="huge", generator=HUGE)]})
    huge, small = Caller(chat("huge", stream=True)), Caller(chat())
    task = asyncio.create_task(huge(app))
    await asyncio.create_task(small(app))
    assert small.status == 200 and len(huge.writes) < 10
    await task
    assert len(huge.writes) > 100


def test_debug_mode_logs_choices_and_frames(client, caplog):
    with caplog.at_level(logging.DEBUG, "vidai_asgi"):
        mock = client(mode="debug", rules=[{"id": "hello", "reply": "Hi"}])
        post(mock, "openai", stream=True)
    assert all(
        word in caplog.text for word in ("openai.yaml", "'hello'", "stream_chunk.json.j2", "[DONE]")
    )


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "key",
    [
        {"headers": {"authorization": "Bearer sk-secret"}},
        {"headers": {"x-api-key": "sk-secret"}},
        {"headers": {"api-key": "sk-secret"}},
        {"headers": {"x-goog-api-key": "sk-secret"}},
        {"params": {"key": "sk-secret"}},
    ],
    ids=["bearer", "x-api-key", "api-key", "x-goog-api-key", "query"],
)
def test_debug_mode_masks_a_key_that_a_reply_holds(client, caplog, key, stream):
    mock = client(mode="debug", fallback=responses.text("It is sk-secret.", chunk_size=99))
    with caplog.at_level(logging.DEBUG, "vidai_asgi"):
        response = mock.post(CHAT, json=chat(stream=stream), **key)
    assert "It is sk-secret." in response.text
    assert "It is [key]." in caplog.text and "sk-secret" not in caplog.text
