"""Slots, their queue, and how they slow a stream."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from vidai_asgi import Rule, responses
from vidai_asgi.asgi.app import reconfigure, runtime_of
from vidai_asgi.asgi.types import ARRIVAL
from vidai_asgi.config import Config

from ..support import APIS, CHAT, Caller, chat
from .support import TEN, call, control, ends, mock, times, together

ONE = {"concurrency": 1}
ONE_AND_A_QUEUE = {"concurrency": 1, "queue": 9}


def gaps(caller):
    return [round(b - a, 2) for a, b in pairwise(times(caller))]


def test_calls_beyond_the_slots_wait_in_order():
    app = mock(latency_ms=1000, capacity={"concurrency": 2, "queue": 3})
    assert ends(together(*(call(app, at=n / 10) for n in range(5)))) == [1, 1.1, 2, 2.1, 3]


def test_calls_beyond_the_queue_are_refused_at_once():
    app = mock(latency_ms=1000, capacity={"concurrency": 1, "queue": 1})
    callers = together(*(call(app) for _ in range(3)))
    assert ([c.status for c in callers], ends(callers)) == ([200, 200, 503], [1, 2, 0])


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("stream", [False, True])
def test_the_refusal_is_the_providers_overload_error(api, stream):
    path, sent = APIS[api][0]("hi", stream)
    path, _, query = path.partition("?")

    def ask(app, **headers):
        return Caller(sent, path, headers, query_string=query.encode())(app)

    app, idle = (
        mock(latency_ms=1000, capacity=ONE, seed=1, clock=lambda: 0),
        mock(seed=1, clock=lambda: 0),
    )
    _, refused = together(ask(app), ask(app))
    _, injected = together(ask(idle), ask(idle, **{"x-vidai-fault": "overloaded"}))
    assert refused.status >= 500
    assert (refused.status, refused.writes) == (injected.status, injected.writes)


def test_a_record_says_how_long_its_call_waited():
    app = mock(latency_ms=1000, capacity=ONE_AND_A_QUEUE)
    together(call(app), call(app, at=0.25))
    assert [record.queued_ms for record in app.mock.records] == [0, 750]


def test_a_stream_holds_its_slot_to_its_end():
    app = mock(tokens_per_second=10, capacity=ONE_AND_A_QUEUE)
    _, second = together(call(app, stream=True), call(app, stream=True))
    assert (times(second)[0], times(second)[-1]) == (1, 2)


def test_a_slot_is_free_before_the_last_byte_goes():
    app = mock(latency_ms=100, capacity=ONE)

    class Eager(Caller):
        async def send(self, message):
            if message.get("more_body") is False:
                self.next = await call(app)

    [first] = together(Eager(chat(stream=True))(app))
    assert first.next.status == 200


def test_a_client_that_leaves_frees_its_slot():
    app = mock(latency_ms=1000, capacity=ONE_AND_A_QUEUE)
    _, second = together(call(app, leaves_at=0.3), call(app))
    assert ends([second]) == [1.3]


def test_a_client_that_leaves_frees_its_place_in_the_queue():
    app = mock(latency_ms=1000, capacity={"concurrency": 1, "queue": 1})
    *_, third = together(call(app), call(app, leaves_at=0.3), call(app, at=0.5))
    assert (third.status, ends([third])) == (200, [2])


def test_a_client_that_leaves_just_as_its_turn_comes_passes_it_on():
    app = mock(latency_ms=1000, capacity=ONE_AND_A_QUEUE)
    *_, third = together(call(app), call(app, leaves_at=1), call(app))
    assert ends([third]) == [2]


@pytest.mark.parametrize(
    "fault", ["disconnect", "truncate", "stream_error", "rate_limit", "network"]
)
def test_a_call_that_fails_frees_its_slot(fault):
    app = mock(latency_ms=100, capacity=ONE, rules=[{"times": 1, "fault": fault}])
    _, second = together(call(app, stream=True), call(app, at=1))
    assert second.status == 200 and not runtime_of(app).replica.places


def test_a_reset_frees_every_place():
    app = mock(latency_ms=1000, capacity={"concurrency": 1, "queue": 2})
    reset = control(app, 0.5, "POST", "/_vidai/reset")
    *_, later = together(call(app), call(app), call(app), reset, call(app, at=0.6))
    assert ends([later]) == [1.6]


def test_an_error_takes_no_slot():
    app = mock(latency_ms=1000, capacity=ONE, rules=[{"prompt": "no", "fault": "rate_limit"}])
    callers = together(
        call(app, prompt="no"), call(app, messages=7), call(app), call(app, messages=7)
    )
    assert [caller.status for caller in callers] == [429, 400, 200, 400]


def test_a_refused_call_spends_no_rule():
    app = mock(latency_ms=1000, capacity=ONE, rules=[{"id": "twice", "times": 2, "reply": "Hi"}])
    together(call(app), call(app), call(app, at=2))
    assert [record.rule_id for record in app.mock.records] == ["twice", None, "twice"]


@pytest.mark.parametrize(
    ("method", "path", "sent", "status"),
    [
        ("POST", "/v1/embeddings", {"model": "m", "input": "a"}, 503),
        ("POST", "/v1/images/generations", {"prompt": "a"}, 503),
        ("GET", "/v1/models", None, 200),
        ("GET", "/v1/files", None, 200),
        ("POST", "/v1/messages/count_tokens", chat(), 200),
        ("POST", "/v1/responses", {"model": "m", "input": "a", "background": True}, 200),
    ],
)
def test_only_a_models_work_needs_a_slot(method, path, sent, status):
    app = mock(latency_ms=1000, capacity=ONE)
    _, other = together(call(app), Caller(sent, path, method=method)(app))
    assert other.status == status


def test_scopes_share_the_configured_slots():
    app = mock(latency_ms=1000, capacity=ONE)
    assert [c.status for c in together(call(app, scope="a"), call(app, scope="b"))] == [200, 503]


def test_each_profile_has_its_own_slots():
    profiles = [{"model": "a", "capacity": {"concurrency": 2}}, {"model": "b"}]
    app = mock(latency_ms=1000, capacity=ONE, profiles=profiles)
    callers = together(*(call(app, model=model) for model in "aaabbcd"))
    assert [caller.status for caller in callers] == [200, 200, 503, 200, 503, 200, 503]


@pytest.mark.parametrize(("streams", "gap"), [(1, 0.1), (2, 0.15), (3, 0.2), (5, 0.3)])
def test_tokens_slow_down_evenly_as_the_slots_fill(streams, gap):
    app = mock(tokens_per_second=10, capacity={"concurrency": 5, "slowdown": 3})
    for caller in together(*(call(app, stream=True) for _ in range(streams))):
        assert gaps(caller) == [gap] * 10


def test_a_stream_that_has_begun_slows_down_and_recovers():
    app = mock(tokens_per_second=10, capacity={"concurrency": 2, "slowdown": 2})
    first, _ = together(call(app, stream=True), call(app, at=0.3, leaves_at=0.9, stream=True))
    assert gaps(first) == [0.1] * 3 + [0.2] * 3 + [0.1] * 4


def test_a_whole_reply_takes_as_long_as_its_stream_would_under_the_same_load():
    app = mock(latency_ms=100, tokens_per_second=10, capacity={"concurrency": 2, "slowdown": 2})
    whole, _ = together(call(app), call(app, at=0.4, leaves_at=1, stream=True))
    assert ends([whole]) == [1.4]


def test_load_does_not_stretch_the_latency():
    app = mock(latency_ms=300, tokens_per_second=10, capacity={"concurrency": 2, "slowdown": 4})
    callers = together(call(app, stream=True), call(app, stream=True))
    assert [times(caller)[0] for caller in callers] == [0.3, 0.3]


def test_load_stretches_a_replys_own_interval():
    rules = [Rule(generator=responses.text(TEN, interval_ms=100))]
    app = mock(rules=rules, capacity={"concurrency": 2, "slowdown": 2})
    assert set(gaps(together(call(app, stream=True), call(app, stream=True))[0])) == {0.2}


def test_time_lost_in_a_servers_queue_does_not_shorten_a_call_that_waited_for_a_slot():
    app, arrival = mock(latency_ms=10_000, capacity=ONE_AND_A_QUEUE), time.perf_counter() - 5
    _, second = together(call(app), Caller(chat(), state={ARRIVAL: lambda: arrival})(app))
    assert ends([second]) == [20]


async def reload(app, at, **config):
    await asyncio.sleep(at)
    reconfigure(app, Config(fallback=TEN, latency_ms=1000, **config))


@pytest.mark.parametrize("before", [None, ONE])
def test_open_calls_count_against_the_capacity_of_a_reload(before):
    app = mock(latency_ms=1000, capacity=before)
    reloaded = reload(app, 0.05, capacity={"concurrency": 2})
    _, _, *later = together(call(app), reloaded, call(app, at=0.1), call(app, at=0.2))
    assert [caller.status for caller in later] == [200, 503]


@pytest.mark.parametrize("after", [None, {"concurrency": 2}])
def test_a_reload_that_makes_room_lets_the_queue_go(after):
    app = mock(latency_ms=1000, capacity=ONE_AND_A_QUEUE)
    *callers, _ = together(call(app), call(app), reload(app, 0.5, capacity=after))
    assert ends(callers) == [1, 1.5]


@pytest.mark.parametrize("by_header", [False, True])
def test_a_call_that_hangs_holds_its_slot_until_its_client_leaves(by_header):
    app = mock(capacity=ONE, rules=[] if by_header else [{"times": 1, "fault": "hang"}])
    hanging = call(app, leaves_at=2, headers={"x-vidai-fault": "hang"} if by_header else {})
    _, *later = together(hanging, call(app, at=1), call(app, at=3))
    assert [caller.status for caller in later] == [503, 200]


def test_the_slots_are_shared_among_event_loops():
    running, most = set(), [0]

    async def generator(context):
        running.add(context)
        most[0] = max(most[0], len(running))
        await asyncio.sleep(0.005)
        running.remove(context)
        return "Hi"

    app = mock(
        fallback=None, rules=[Rule(generator=generator)], capacity={"concurrency": 2, "queue": 9}
    )
    with ThreadPoolExecutor(6) as threads:
        callers = threads.map(lambda _: asyncio.run(Caller(chat(), CHAT)(app)), range(30))
        assert {caller.status for caller in callers} == {200} and most[0] <= 2
