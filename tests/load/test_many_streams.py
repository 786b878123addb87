"""Many streams leave room for new requests. It is counted in passes of the loop, and not timed."""

import asyncio
import itertools
import socket
from contextlib import ExitStack

import pytest

from vidai_asgi.pipeline.alarm import alarm_of_this_loop
from vidai_asgi.server.fast_loop import FastLoop

from ..support import Caller, chat, on_a_fake_clock
from .support import mock, together


def test_only_a_few_streams_write_in_one_pass_of_the_loop():
    app, callers = mock(tokens_per_second=1), [Caller(chat(stream=True)) for _ in range(300)]

    async def writes_in_each_pass():
        await asyncio.sleep(0.5)
        totals = []

        def count():
            totals.append(sum(len(caller.sent) for caller in callers))
            if len(totals) < 50:
                asyncio.get_running_loop().call_soon(count)

        asyncio.get_running_loop().call_at(1, count)
        await asyncio.sleep(1)
        return [after - before for before, after in itertools.pairwise(totals)]

    *_, writes = together(*(caller(app) for caller in callers), writes_in_each_pass())
    assert sum(writes) == len(callers) and max(writes) < 50


def test_sleepers_wake_in_the_order_of_their_deadlines_and_on_time():
    async def sleeper(deadline):
        await alarm_of_this_loop().sleep_until(deadline)
        woken.append(round(asyncio.get_running_loop().time(), 6))

    woken, deadlines = [], [0.9, 0.1, 5, 0.5, 0.1]
    together(*map(sleeper, deadlines))
    assert woken == sorted(deadlines)


def test_a_cancelled_sleeper_does_not_keep_the_next_asleep():
    async def sleep():
        alarm = alarm_of_this_loop()
        alarm.sleep_until(0.1).cancel()
        await asyncio.wait_for(alarm.sleep_until(0.2), 9)
        return alarm.time()

    assert on_a_fake_clock(sleep()) == pytest.approx(0.2)


def test_uvloop_accepts_many_connections_in_one_pass():
    async def accepted_in_ten_passes(listening):
        transports = []

        class Noting(asyncio.Protocol):
            def connection_made(self, transport):
                transports.append(transport)

        server = await asyncio.get_running_loop().create_server(Noting, sock=listening)
        for _ in range(10):
            await asyncio.sleep(0)
        for closable in (*transports, server):
            closable.close()
        return len(transports)

    with ExitStack() as stack:
        listening = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        for _ in range(60):
            stack.enter_context(socket.create_connection(listening.getsockname()))
        runner = stack.enter_context(asyncio.Runner(loop_factory=FastLoop))
        assert runner.run(accepted_in_ten_passes(listening)) == 60
