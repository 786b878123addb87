import asyncio
import gc
import multiprocessing

import httpx2
import openai
import pytest

from vidai_asgi import MockGPT, Rule, faults, responses
from vidai_asgi.testing import Transport

from .sdks import gemini_client
from .support import CHAT, chat, eventually, said

URL = f"https://mock.local{CHAT}"


@pytest.fixture
def mock():
    return MockGPT(
        [
            Rule(
                prompt="stall", generator=responses.text("ab", chunk_size=1), fault=faults.stall()
            ),
            Rule(prompt="hang", fault=faults.hang()),
            Rule(prompt="reject", generator=responses.reject()),
            Rule(generator="你好"),
        ]
    )


@pytest.fixture
def http(mock):
    with httpx2.Client(transport=Transport(mock)) as client:
        yield client


def test_a_sync_client_gets_a_reply(http):
    assert said(http.post(URL, json=chat())) == "你好"


def test_a_stream_arrives_as_it_is_written_and_closing_it_ends_its_call(mock, http):
    with http.stream("POST", URL, json=chat("stall", stream=True)) as response:
        pieces = response.iter_text()
        assert '"a"' in next(pieces) and mock.active_requests == 1
    assert (mock.active_requests, mock.records[-1].status) == (0, "cancelled")


def test_a_rejection_is_a_connect_error(mock, http):
    with pytest.raises(httpx2.ConnectError):
        http.post(URL, json=chat("reject"))
    assert mock.active_requests == 0


@pytest.mark.parametrize("prompt", ["hang", "stall"])
def test_a_read_timeout_ends_the_call(mock, http, prompt):
    with pytest.raises(httpx2.ReadTimeout):
        http.post(URL, json=chat(prompt, stream=True), timeout=0.05)
    assert mock.active_requests == 0


@pytest.fixture
def completions(mock):
    http = httpx2.AsyncClient(transport=Transport(mock))
    client = openai.AsyncOpenAI(
        base_url="https://mock.local/v1", api_key="k", http_client=http, max_retries=0
    )
    return client.chat.completions


async def test_closing_an_async_stream_cancels_its_call(mock, completions):
    async with await completions.create(**chat("stall", stream=True)) as stream:
        assert [(await anext(stream)).choices[0].delta.content for _ in range(2)] == ["", "a"]
    assert [record.status for record in mock.records] == ["cancelled"]


async def test_an_async_timeout_cancels_its_call(mock, completions):
    with pytest.raises(openai.APITimeoutError):
        await completions.create(**chat("hang"), timeout=0.05)
    assert [record.status for record in mock.records] == ["cancelled"]


async def test_cancelling_the_task_cancels_its_call(mock, completions):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(completions.create(**chat("hang")), 0.05)
    assert [record.status for record in mock.records] == ["cancelled"]


async def test_the_async_gemini_client_gets_a_reply(mock):
    gemini = gemini_client("https://mock.local", Transport(mock))
    assert (await gemini.aio.models.generate_content(model="m", contents="hi")).text == "你好"


def ask(transport):
    return said(httpx2.Client(transport=transport).post(URL, json=chat()))


def test_a_generator_may_use_another_sync_client():
    inner = Transport({"fallback": "inner"})
    assert ask(Transport(MockGPT(fallback=lambda _: ask(inner)))) == "inner"


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_works_in_a_forked_child():
    assert ask(Transport())
    child = multiprocessing.get_context("fork").Process(target=ask, args=[Transport()], daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0


def test_a_forgotten_response_ends_its_call(mock):
    client = httpx2.Client(transport=Transport(mock))
    client.send(client.build_request("POST", URL, json=chat("stall", stream=True)), stream=True)
    gc.collect()
    eventually(lambda: mock.records[0].status == "cancelled")
