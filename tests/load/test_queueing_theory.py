"""Random arrivals on the fake clock, against the formulas for such queues."""

import asyncio
import math
import random
from statistics import mean

import pytest

from .support import call, mock, times, together

CALLS = 6000

pytestmark = pytest.mark.usefixtures("unmeasured")


def poisson_load(app, per_second, headers=lambda _: ()):
    """Each call's time of arrival, and its caller."""
    chance, now = random.Random(1), lambda: asyncio.get_running_loop().time()

    async def arrivals():
        started = []
        for _ in range(CALLS):
            await asyncio.sleep(chance.expovariate(per_second))
            started.append((now(), asyncio.create_task(call(app, headers=headers(chance)))))
        return [(at, await task) for at, task in started]

    return together(arrivals())[0]


def exponential_second(chance):
    return {"x-vidai-latency": str(chance.expovariate(1 / 1000))}


def mean_wait(app):
    return mean(record.queued_ms for record in app.mock.records) / 1000


def test_one_slot_with_a_fixed_time_waits_as_pollaczek_and_khinchine_say():
    app, load = mock(latency_ms=1000, capacity={"concurrency": 1, "queue": 999}), 0.6
    poisson_load(app, load)
    assert mean_wait(app) == pytest.approx(load / (2 * (1 - load)), rel=0.1)


def erlang_b(slots, load):
    terms = [load**n / math.factorial(n) for n in range(slots + 1)]
    return terms[-1] / sum(terms)


def test_several_slots_make_as_many_wait_as_erlang_c_says():
    app, slots, load = mock(capacity={"concurrency": 4, "queue": 999}), 4, 2.4
    poisson_load(app, load, exponential_second)
    blocked = erlang_b(slots, load)
    waiting = blocked / (1 - load / slots * (1 - blocked))
    assert mean(r.queued_ms > 0 for r in app.mock.records) == pytest.approx(waiting, rel=0.1)


def test_slots_with_no_queue_refuse_as_many_as_erlang_b_says_whatever_the_distribution():
    app = mock(latency_ms={"p50": 1000, "p99": 4000}, capacity={"concurrency": 4})
    spread = math.log(4) / 2.326
    refused = mean(caller.status == 503 for _, caller in poisson_load(app, 4))
    assert refused == pytest.approx(erlang_b(4, 4 * math.exp(spread**2 / 2)), rel=0.05)


def test_a_slowdown_as_large_as_the_slots_is_processor_sharing():
    """Each of n calls then runs at 1/n of its pace, and a call takes 1 / (1 - load) as long."""
    app, load = mock(tokens_per_second=100, capacity={"concurrency": 40, "slowdown": 40}), 0.5
    taken = mean(times(caller)[-1] - at for at, caller in poisson_load(app, load / 0.1))
    assert taken == pytest.approx(0.1 / (1 - load), rel=0.1)
