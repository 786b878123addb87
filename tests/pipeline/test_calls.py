"""Whole calls through the pipeline, with no ASGI."""

import asyncio
import json

import pytest

from vidai_asgi import (
    Config,
    MockGPT,
    MockGPTError,
    Rule,
    encode_response,
    faults,
    resources,
    responses,
)
from vidai_asgi.core import limits
from vidai_asgi.core.budget import Budget
from vidai_asgi.core.incoming import Incoming
from vidai_asgi.core.outcome import Answer, Drop, Failure, Raw
from vidai_asgi.core.overrides import Overrides
from vidai_asgi.engine.engine import Engine
from vidai_asgi.pipeline import answering
from vidai_asgi.pipeline.call import Call
from vidai_asgi.pipeline.deciding import decide
from vidai_asgi.pipeline.inputs import CallInput, read_request
from vidai_asgi.pipeline.service import Service
from vidai_asgi.pipeline.serving import serve
from vidai_asgi.pipeline.writing import Gone

from ..support import CHAT, chat

RESPONSES = "/v1/responses"


class Client:
    """Keeps what it is sent, and the state of the call's record at each write."""

    def __init__(self):
        self.started = self.was_cut = False
        self.status, self.body, self.states = None, b"", []
        self.gone = asyncio.Event()

    async def reply(self, status, headers, body):
        await self.start(status, headers)
        await self.write(body)

    async def start(self, status, headers):
        self.started, self.status = True, status

    async def write(self, data, last=False):
        self.body += data
        self.states.append(self.record.status)

    async def cut(self):
        self.was_cut = True

    async def disconnected(self):
        await self.gone.wait()

    def queued_until(self, moment):
        return 0.0


def service(**settings):
    config = Config(**settings)
    return Service(config, Engine(config.engine_settings()), resources)


async def begun(service, body=None, path=CHAT, **overrides):
    incoming = Incoming("POST", path, {}, {}, body=body or chat())
    route = service.router.choose(incoming)
    request = read_request(route, incoming, True)
    given = CallInput(route, incoming, request, Budget(), Overrides(**overrides))
    return await Call.begin(service.engine, given.request, "", incoming), given


async def served(service, body=None, path=CHAT, client=None, **overrides):
    call, given = await begun(service, body, path, **overrides)
    client = client or Client()
    client.record = call.record
    await serve(service, call, given, client)
    return client


async def test_a_whole_call():
    client = await served(service(rules=[Rule(id="r", generator="Hello")]))
    reply, record = json.loads(client.body), client.record
    assert (client.status, reply["choices"][0]["message"]["content"]) == (200, "Hello")
    assert (record.id, record.rule_id, record.http_status) == (reply["id"], "r", 200)


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        (Rule(generator="a"), Answer),
        (Rule(generator=responses.http_error(500)), Failure),
        (Rule(generator=lambda _: 1 / 0), Failure),
        (Rule(fault="overloaded"), Failure),
        (Rule(fault="gateway"), Raw),
        (Rule(fault="network"), Drop),
        (Rule(generator=responses.reject()), Drop),
    ],
)
async def test_each_kind_of_outcome(rule, kind):
    mock = service(rules=[rule])
    assert type((await decide(mock, *await begun(mock))).outcome) is kind


async def test_an_error_is_not_disturbed_by_a_fault_that_was_meant_for_the_reply():
    client = await served(service(rules=[Rule(fault="overloaded")]), fault=faults.disconnect())
    assert json.loads(client.body)["error"] and not client.was_cut


async def test_the_record_is_closed_just_before_the_last_write():
    client = await served(service(fallback="a b"), chat(stream=True), trickle_ms=5)
    assert set(client.states[:-1]) == {"pending"} and client.states[-1] == "completed"


async def test_a_drop_cuts_before_anything_is_sent():
    client = await served(service(), fault=faults.network())
    assert (client.started, client.was_cut, client.record.error_code) == (
        False,
        True,
        "MOCK_NETWORK",
    )


async def hanging(mock, client):
    task = asyncio.create_task(served(mock, client=client, fault=faults.hang()))
    await asyncio.sleep(0.01)
    return task


async def test_a_client_that_leaves_cancels_its_call_and_not_its_task():
    task = await hanging(mock := service(), client := Client())
    client.gone.set()
    await task
    assert (client.record.status, task.cancelling(), mock.engine.active) == ("cancelled", 0, set())


async def test_a_reset_from_another_thread_cuts_an_open_call():
    task = await hanging(mock := service(), client := Client())
    await asyncio.to_thread(mock.engine.abort, "")
    await task
    assert (client.was_cut, client.record.status) == (True, "cancelled")


async def test_a_reset_that_comes_before_a_calls_first_wait_still_cuts_it():
    mock = service(fallback=lambda _: mock.engine.abort("") or "a")
    assert (await asyncio.wait_for(served(mock, latency_ms=600_000), 10)).was_cut


async def test_the_hosts_own_cancellation_is_passed_on():
    task = await hanging(service(), client := Client())
    client.gone.set()
    await asyncio.sleep(0)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert client.record.status == "cancelled"


class Failing(Client):
    def __init__(self, error):
        super().__init__()
        self.error = error

    async def start(self, status, headers):
        raise self.error


async def test_a_write_to_a_departed_client_ends_the_call_quietly():
    client = await served(service(), chat(stream=True), client=Failing(Gone()))
    assert client.record.status == "cancelled"


async def test_a_drivers_own_error_is_passed_on_and_leaves_no_open_call():
    mock = service()
    with pytest.raises(RuntimeError):
        await served(mock, chat(stream=True), client=Failing(RuntimeError()))
    assert not mock.engine.active


@pytest.mark.parametrize(("stream", "status", "cut"), [(False, 503, False), (True, 200, True)])
async def test_a_response_that_cannot_be_stored_is_never_shown_as_complete(stream, status, cut):
    async def refuse(*_):
        raise MockGPTError("MOCK_STATE", "It is away.")

    mock = service()
    mock.engine.store.put = refuse
    client = await served(mock, {"model": "m", "input": "hi", "stream": stream}, RESPONSES)
    assert (client.status, client.was_cut, client.record.error_code) == (status, cut, "MOCK_STATE")
    assert b"completed" not in client.body


async def test_a_later_frame_that_fails_cuts_the_stream(folder, caplog):
    chunk = "{{ part.index }}{{ 1 // (1 - chunk_index) }}"
    mock = service(config_dir=folder({"templates/openai/stream_chunk.json.j2": chunk}))
    client = await served(mock, chat(stream=True), trickle_ms=1)
    assert (client.status, client.was_cut, client.record.error_code) == (200, True, "MOCK_TEMPLATE")
    assert "stream_chunk.json.j2:1" in caplog.text


@pytest.fixture
def wordings(monkeypatch):
    """A list that grows each time that a choice is worded."""
    made, choice_of = [], answering.choice_of
    monkeypatch.setattr(answering, "choice_of", lambda *given: made.append(1) or choice_of(*given))
    return made


@pytest.mark.parametrize("rule", [{"reply": {"a": 1}}, {"generator": {"text": "a"}}])
async def test_a_fixed_reply_is_worded_once(wordings, rule):
    mock = service(rules=[rule])
    for _ in range(3):
        await served(mock)
    assert len(wordings) == 1


async def test_a_fixed_reply_still_counts_each_requests_input():
    mock = service(fallback="a")
    short, long = [(await served(mock, chat(text))).record.usage for text in ("a", "a" * 400)]
    assert (long.input - short.input, long.output) == (99, short.output)


async def test_a_fixed_reply_has_as_many_choices_as_each_request_wants():
    mock = service(fallback="a")
    bodies = [(await served(mock, chat(n=n))).body for n in (1, 3)]
    assert [len(json.loads(body)["choices"]) for body in bodies] == [1, 3]


async def test_a_fixed_call_gets_a_new_id_each_time():
    mock = service(fallback=responses.tool_calls([{"name": "f"}]))
    replies = [json.loads((await served(mock)).body) for _ in range(2)]
    assert len({r["choices"][0]["message"]["tool_calls"][0]["id"] for r in replies}) == 2


async def test_a_fault_neither_uses_nor_spoils_a_fixed_reply():
    mock = service(fallback="Hello")
    bodies = [(await served(mock, fault=f)).body for f in (faults.refusal(), None) * 2]
    assert [b"Hello" in body for body in bodies] == [False, True] * 2


async def test_fixed_replies_are_bounded(wordings, monkeypatch):
    monkeypatch.setattr(limits, "FIXED_REPLIES", 2)
    mock = service(rules=[Rule(prompt=text, generator=text) for text in "abc"])
    for text in "abca":
        await served(mock, chat(text))
    assert len(wordings) == 4


@pytest.mark.parametrize("fault", ["refusal", "malformed_frame", "stream_error", "split_bytes"])
@pytest.mark.parametrize("stream", [False, True])
async def test_encode_response_gives_what_a_served_call_does(fault, stream):
    rules, request = [Rule(generator="a b c", fault=fault)], chat(stream=stream)
    client = await served(service(rules=rules, clock=lambda: 0), request)
    result = await MockGPT(rules).generate(request)
    encoded = encode_response(request, result, id=client.record.id, created=0)

    def unpadded(body):
        return [line.partition(b',"obfuscation"')[0] for line in body.splitlines()]

    assert (encoded.status, unpadded(b"".join(encoded.body))) == (
        client.status,
        unpadded(client.body),
    )
