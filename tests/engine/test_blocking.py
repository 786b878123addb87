"""`in_thread`: generators that block."""

import asyncio
import contextvars
import subprocess
import sys
import threading

import pytest

from vidai_asgi import MockGPT, MockGPTError, Rule, VidaiASGI, generators, in_thread
from vidai_asgi.core import limits

from ..support import ROOT, Caller, chat


async def test_other_requests_go_on_while_it_blocks():
    released = threading.Event()
    slow = in_thread(lambda _: "released" if released.wait(20) else "never")
    mock = MockGPT([Rule(prompt="slow", generator=slow)], fallback="quick")
    waiting = asyncio.create_task(mock.generate(chat("slow")))
    assert await asyncio.create_task(mock.generate(chat())) == "quick"
    released.set()
    assert await waiting == "released"


async def test_a_client_that_leaves_ends_the_call_and_signals_the_thread():
    started, signalled, may_end = threading.Event(), threading.Event(), threading.Event()

    def work(context):
        started.set()
        if context.signal.wait(20):
            signalled.set()
        may_end.wait(20)

    app, caller = VidaiASGI({"fallback": in_thread(work)}), Caller(chat())
    call = asyncio.create_task(caller(app))
    await asyncio.to_thread(started.wait, 20)
    caller.leave()
    await asyncio.wait_for(call, 10)
    assert await asyncio.to_thread(signalled.wait, 10)
    may_end.set()
    assert app.mock.records[0].status == "cancelled"


async def test_only_so_many_run_at_once():
    running, released = [], threading.Event()

    def work(context):
        running.append(threading.current_thread().name)
        return released.wait(20)

    mock = MockGPT(fallback=in_thread(work))
    calls = asyncio.gather(*(mock.generate(chat()) for _ in range(limits.GENERATOR_THREADS + 5)))
    while len(running) < limits.GENERATOR_THREADS:
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.1)
    at_once = len(running)
    released.set()
    assert all(await calls) and at_once == limits.GENERATOR_THREADS
    assert all(name.startswith("vidai-asgi") for name in running)


@pytest.mark.parametrize("failure", [lambda _: 1 / 0, lambda _: sys.exit(3)])
def test_its_failure_is_the_calls(failure):
    with pytest.raises(MockGPTError, match="the fallback raised") as caught:
        MockGPT(fallback=in_thread(failure)).generate_sync(chat())
    assert caught.value.code == "MOCK_INTERNAL"


async def test_it_sees_the_callers_context_variables():
    tenant = contextvars.ContextVar("tenant")
    tenant.set("acme")
    assert await MockGPT(fallback=in_thread(lambda _: tenant.get())).generate(chat()) == "acme"


async def test_thread_sensitive_generators_share_one_thread():
    mock = MockGPT(fallback=in_thread(lambda _: threading.get_ident(), thread_sensitive=True))
    threads = set(await asyncio.gather(*(mock.generate(chat()) for _ in range(5))))
    assert len(threads) == 1 and threading.get_ident() not in threads


def test_it_can_be_a_step_of_a_sequence():
    mock = MockGPT(fallback=generators.sequence(["a", in_thread(lambda c: {"hit": c.rule_index})]))
    assert [mock.generate_sync(chat()) for _ in range(2)] == ["a", {"hit": 2}]


@pytest.mark.parametrize("wrong", ["text", asyncio.sleep])
def test_it_takes_only_a_plain_function(wrong):
    with pytest.raises(MockGPTError, match="plain function"):
        in_thread(wrong)


def test_the_django_example_reads_its_database():
    program = """
import httpx2, openai
from examples.django_orm import application
from vidai_asgi.testing import Transport
http = httpx2.Client(transport=Transport(application))
sdk = openai.OpenAI(base_url="http://localhost/llm/v1", api_key="k", http_client=http)
for number in (7, 8):
    print(sdk.responses.create(model="m", input=f"Where is order {number}?").output_text)
"""
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True
    )
    assert result.stdout == "It is shipped.\nThere is no such order.\n", result.stderr
