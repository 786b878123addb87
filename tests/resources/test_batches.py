"""Batches on each provider. Their lines are calls like any other."""

import asyncio
import io
import itertools
import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import anthropic
import httpx2
import openai
import pytest
from google.genai import errors

from vidai_asgi import Rule, faults, responses
from vidai_asgi.core import limits

from ..recording.making import cassette, completion, exchange
from ..support import Caller, chat, command, eventually, on_a_fake_clock
from .conftest import START, Mock, jsonl, line

RULES = [{"prompt": "good", "reply": "Fine"}, {"prompt": "bad", "fault": "overloaded"}]
FLASH = "gemini-2.5-flash"


def said(result):
    return result["response"]["body"]["choices"][0]["message"]["content"]


def counts(batch):
    return batch.request_counts.completed, batch.request_counts.failed, batch.request_counts.total


def finished(mock, *arguments, **options):
    return mock.openai.batches.retrieve(mock.submit(*arguments, **options).id)


def to_anthropic(mock, *prompts):
    params = [chat(prompt, model="claude-sonnet-4-5", max_tokens=99) for prompt in prompts]
    requests = [{"custom_id": f"r{at}", "params": one} for at, one in enumerate(params)]
    return mock.anthropic.messages.batches.create(requests=requests)


def to_gemini(mock, *prompts):
    requests = [{"contents": prompt, "metadata": {"mine": prompt}} for prompt in prompts]
    return mock.gemini.batches.create(model=FLASH, src=requests, config={"display_name": "Mine"})


def file_to_gemini(mock, data):
    file = mock.gemini.files.upload(file=io.BytesIO(data), config={"mime_type": "jsonl"})
    return mock.gemini.batches.create(model=FLASH, src=file.name)


@pytest.mark.parametrize("sdk", ["openai", "azure"])
def test_an_openai_batch_is_done_by_its_first_poll(anywhere, sdk):
    mock = anywhere(rules=RULES, validate="full")
    made = mock.submit(["good", "bad", "good"], sdk=getattr(mock, sdk), metadata={"a": "b"})
    batch = getattr(mock, sdk).batches.retrieve(made.id)
    assert (made.status, batch.status, counts(batch)) == ("validating", "completed", (2, 1, 3))
    assert (batch.metadata, batch.model, batch.expires_at) == ({"a": "b"}, "gpt-4o", START + 86_400)
    good, bad = mock.results(batch.output_file_id), mock.results(batch.error_file_id)
    assert {name: said(result) for name, result in good.items()} == {"0": "Fine", "2": "Fine"}
    assert {name: one["response"]["status_code"] for name, one in bad.items()} == {"1": 503}
    assert batch.usage.total_tokens == 2 * good["0"]["response"]["body"]["usage"]["total_tokens"]
    assert {one.provider for one in mock.records if one.rule_id} == {sdk}


def test_an_anthropic_batch_is_done_by_its_first_poll(anywhere):
    mock = anywhere(rules=RULES, validate="full")
    batches, made = mock.anthropic.messages.batches, to_anthropic(mock, "good", "bad")
    assert (made.processing_status, made.request_counts.processing) == ("in_progress", 2)
    batch = batches.retrieve(made.id)
    assert (batch.request_counts.succeeded, batch.request_counts.errored) == (1, 1)
    good, bad = batches.results(made.id)
    assert (good.custom_id, good.result.message.content[0].text) == ("r0", "Fine")
    assert (bad.custom_id, bad.result.error.error.type) == ("r1", "overloaded_error")
    assert batches.delete(made.id).id == made.id and batches.list().data == []


def test_an_inline_gemini_batch_is_done_by_its_first_poll(anywhere):
    mock = anywhere(rules=RULES, validate="full")
    made = to_gemini(mock, "good", "bad")
    batch = mock.gemini.batches.get(name=made.name)
    assert (made.state, batch.state) == ("JOB_STATE_PENDING", "JOB_STATE_SUCCEEDED")
    good, bad = batch.dest.inlined_responses
    assert (good.response.text, good.metadata, bad.error.code) == ("Fine", {"mine": "good"}, 14)
    assert [one.display_name for one in mock.gemini.batches.list()] == ["Mine"]
    mock.gemini.batches.delete(name=made.name)
    with pytest.raises(errors.ClientError, match="404"):
        mock.gemini.batches.get(name=made.name)


def test_a_gemini_batch_from_a_file_writes_a_file(anywhere):
    mock = anywhere(rules=RULES, validate="full")
    requests = [{"contents": [{"parts": [{"text": prompt}]}]} for prompt in ("good", "bad")]
    made = file_to_gemini(mock, jsonl([{"key": "a", "request": requests[0]}, requests[1]]))
    file = mock.gemini.files.get(name=mock.gemini.batches.get(name=made.name).dest.file_name)
    good, bad = map(json.loads, mock.gemini.files.download(file=file).splitlines())
    assert (good["key"], good["response"]["candidates"][0]["finishReason"]) == ("a", "STOP")
    assert "overloaded" in bad["error"]["message"]


@pytest.mark.filterwarnings("ignore:.*experimental")
def test_a_gemini_batch_of_embeddings():
    batches = Mock().gemini.batches
    source = {"inlined_requests": {"contents": ["a", "b"], "config": {"output_dimensionality": 8}}}
    made = batches.create_embeddings(model="gemini-embedding-001", src=source)
    results = batches.get(name=made.name).dest.inlined_embed_content_responses
    assert [len(one.response.embedding.values) for one in results] == [8, 8]


@pytest.mark.parametrize(
    ("url", "body", "kind"),
    [
        ("/v1/responses", {"model": "gpt-4o", "input": "a", "background": True}, "output"),
        ("/v1/embeddings", {"model": "text-embedding-3-small", "input": ["a"] * 40}, "data"),
        ("/v1/completions", {"model": "davinci-002", "prompt": "a"}, "choices"),
        ("/v1/moderations", {"input": "a"}, "results"),
    ],
)
def test_a_batch_may_be_for_another_endpoint(url, body, kind):
    mock = Mock()
    batch = finished(mock, jsonl([line(0, url=url) | {"body": body}]), url)
    assert mock.results(batch.output_file_id)["0"]["response"]["body"][kind]


def test_azure_takes_its_own_spelling_of_an_endpoint():
    mock, data = (
        Mock(),
        jsonl([line(0, url="/v1/chat/completions"), line(1, url="/chat/completions")]),
    )
    assert counts(finished(mock, data, "/chat/completions", sdk=mock.azure)) == (2, 0, 2)


# Each line is a call


def test_a_cassette_answers_a_line_even_in_strict_mode(folder):
    mock = Mock(cassettes=folder({"a.yaml": cassette(exchange("taped", "On tape"))}), strict=True)
    batch = finished(mock, ["taped", "new"])
    assert said(mock.results(batch.output_file_id)["0"]) == "On tape"
    assert "MOCK_RULE_NOT_FOUND" in json.dumps(mock.results(batch.error_file_id)["1"])


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"messages": None}, "messages"),
        ({"temperature": 9}, "temperature"),
        ({"stream": True}, "stream"),
    ],
)
def test_a_line_that_would_be_refused_lands_in_the_error_file(fields, param):
    mock = Mock(validate="full")
    batch = finished(mock, jsonl([line(0, **fields)]))
    response = mock.results(batch.error_file_id)["0"]["response"]
    assert (response["status_code"], response["body"]["error"]["param"]) == (400, param)
    assert (batch.status, batch.output_file_id) == ("completed", None)


def test_no_fault_holds_up_a_batch_or_spoils_its_results():
    names = sorted(set(faults.ALL) - {"status"})
    mock = Mock(rules=[{"prompt": name, "reply": "Some words", "fault": name} for name in names])
    batch = finished(mock, names)
    results = mock.results(batch.output_file_id) | mock.results(batch.error_file_id)
    assert len(results) == len(names)
    for result in results.values():
        response = result["response"]
        assert ("choices" if response["status_code"] == 200 else "error") in response["body"]


def test_a_body_that_is_not_json_becomes_the_providers_error():
    mock = Mock(fallback=responses.raw(502, body="<h1>Bad gateway</h1>"))
    response = mock.results(finished(mock, ["a"]).error_file_id)["0"]["response"]
    assert (response["status_code"], response["body"]["error"]["type"]) == (502, "server_error")


def test_a_result_stays_on_one_line_for_every_reader():
    body = json.dumps(completion("a\nb\u2028c"), indent=2, ensure_ascii=False)
    mock = Mock(fallback=responses.raw(body=body))
    assert said(mock.results(finished(mock, ["a"]).output_file_id)["0"]) == "a\nb\u2028c"


def test_lines_have_the_headers_of_the_request_that_made_the_batch():
    mock = Mock(rules=[{"header": {"x-tenant": "acme"}, "reply": "Hello, Acme"}])
    batch = finished(mock, ["a"], extra_headers={"X-Tenant": "acme"})
    assert said(mock.results(batch.output_file_id)["0"]) == "Hello, Acme"


def test_chaos_strikes_lines(redis_server):
    """A replica with no chaos makes the batch, and the poll opts out, so only lines meet any."""
    made = (calm := Mock(state=redis_server.url)).submit(["a", "b"])
    stormy = Mock(state=redis_server.url, chaos={"drop_pct": 100})
    batch = stormy.openai.batches.retrieve(made.id, extra_headers={"X-Vidai-Chaos-Drop": "0"})
    assert counts(batch) == (0, 2, 2) and calm.results(batch.error_file_id).keys() == {"0", "1"}


def test_lines_have_the_key_of_the_poll():
    mock = Mock(rules=[{"header": {"authorization": "Bearer k"}, "reply": "Known"}])
    assert said(mock.results(finished(mock, ["a"]).output_file_id)["0"]) == "Known"


def test_a_status_in_a_header_is_for_that_request_alone():
    batch = finished(mock := Mock(), ["a"], extra_headers={"X-Mock-Status": "201"})
    assert mock.results(batch.output_file_id)["0"]["response"]["status_code"] == 200


def test_lines_are_let_in_when_the_key_was_in_the_query():
    mock = Mock(api_keys=["k"])
    polled = mock.http.get(f"/v1beta/{to_gemini(mock, 'a').name}?key=k").json()
    assert polled["metadata"]["batchStats"]["successfulRequestCount"] == "1"


def test_a_lines_record_names_it():
    batch = finished(mock := Mock(), ["a"])
    assert mock.records[-1].metadata == {"batch": batch.id, "custom_id": "0"}


def test_like_lines_are_not_taken_for_a_clients_retries(vidai):
    vidai.add({"endpoint": "chat", "fault": "rate_limit"})
    sdk = openai.OpenAI()
    batch = sdk.batches.retrieve(Mock().submit(["a"] * 3, sdk=sdk).id)
    assert counts(batch) == (0, 3, 3)
    vidai.assert_good_retries()


def test_lines_need_no_key_quota_or_wait():
    mock = Mock(
        api_keys=["k"], rpm=4, tpm=400, fallback=responses.text("a " * 200, delay_ms=60_000)
    )
    batch = finished(mock, ["a"] * 10)
    assert len(mock.results(batch.output_file_id)) == 10


def test_each_line_runs_once_however_many_poll(anywhere):
    mock = anywhere(rules=[{"id": "all", "reply": "a"}])
    name = mock.submit(["a"] * 60).id
    with ThreadPoolExecutor(4) as threads:
        polled = list(threads.map(mock.openai.batches.retrieve, [name] * 4))
    assert [counts(batch) for batch in polled] == [(60, 0, 60)] * 4
    assert sum(record.rule_id == "all" for record in mock.records) == 60


def test_a_list_is_a_poll_too():
    mock = Mock()
    mock.submit(["a"])
    assert [batch.status for batch in mock.openai.batches.list()] == ["completed"]


def test_a_batch_outlives_its_input_file():
    mock = Mock()
    made = mock.submit(["a"])
    mock.openai.files.delete(made.input_file_id)
    assert counts(mock.openai.batches.retrieve(made.id)) == (1, 0, 1)


# Bad input


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (b"{nope", "invalid_json_line"),
        (b'{"custom_id": "\xff"}', "invalid_json_line"),
        (b'{"body":' + b"[" * 100_000, "invalid_json_line"),
        (b"[1]", "invalid_type"),
        (line(9) | {"custom_id": 9}, "invalid_type"),
        (line(9) | {"body": "hi"}, "invalid_type"),
        ({"method": "POST"}, "missing_required_parameter"),
        (line(0), "duplicate_custom_id"),
        (line(9) | {"method": "GET"}, "invalid_method"),
        (line(9, url="/v1/embeddings"), "mismatched_endpoint"),
        (line(9, model="gpt-5"), "mismatched_model"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_line_fails_the_batch_by_its_number(bad, code):
    mock = Mock(validate="full")
    batch = finished(mock, jsonl([line(0)]) + b"\n" + (bad if type(bad) is bytes else jsonl([bad])))
    assert [(error.code, error.line) for error in batch.errors.data] == [(code, 3)]
    assert (batch.status, batch.output_file_id, counts(batch)) == ("failed", None, (0, 0, 0))


def test_a_file_in_utf_16_is_told_so():
    mock, data = Mock(), json.dumps(line(0)).encode("utf-16")
    assert "UTF-8" in finished(mock, data).errors.data[0].message
    with pytest.raises(errors.ClientError, match="UTF-8"):
        file_to_gemini(mock, data)


def test_two_models_are_only_a_warning_by_default():
    mock = Mock()
    assert counts(finished(mock, jsonl([line(0), line(1, model="gpt-5")]))) == (2, 0, 2)
    assert "line 2" in mock.records[1].warnings[0]


def test_only_the_first_bad_lines_are_reported():
    assert len(finished(Mock(), b"x\n" * 500).errors.data) == limits.BATCH_ERRORS


@pytest.mark.parametrize("data", [b"", b"\r\n \n"])
def test_an_empty_file_fails_the_batch(data):
    assert finished(Mock(), data).errors.data[0].code == "empty_file"


def test_a_file_as_windows_saves_it_runs_the_same():
    data = b"\xef\xbb\xbf" + jsonl([line(0, "海"), line(1)]).replace(b"\n", b"\r\n\r\n").rstrip()
    assert counts(finished(Mock(), data)) == (2, 0, 2)


@pytest.mark.usefixtures("unmeasured")
def test_one_line_too_many_fails_the_batch():
    lines = (
        b'{"custom_id":"%d","method":"POST","url":"/v1/responses","body":{}}\n' % n
        for n in range(50_001)
    )
    [error] = finished(Mock(), b"".join(lines), "/v1/responses").errors.data
    assert (error.code, error.line) == ("too_many_tasks", 50_001)


@pytest.mark.usefixtures("unmeasured")
def test_an_inline_batch_may_hold_more_than_another_request_can():
    requests = [{"custom_id": str(n), "params": chat()} for n in range(50_000)]
    made = Mock().http.post("/v1/messages/batches", json={"requests": requests})
    assert made.json()["request_counts"]["processing"] == 50_000


@pytest.mark.parametrize(
    ("purpose", "endpoint", "param"),
    [("vision", "/v1/responses", "input_file_id"), ("batch", "/v1/batches", "endpoint")],
)
def test_a_batch_needs_a_batch_file_and_a_known_endpoint(purpose, endpoint, param):
    mock = Mock()
    file_id = mock.upload("{}", "a.jsonl", purpose).id
    with pytest.raises(openai.BadRequestError) as raised:
        mock.openai.batches.create(
            input_file_id=file_id, endpoint=endpoint, completion_window="24h"
        )
    assert raised.value.param == param


@pytest.mark.parametrize("ids", [[], ["a", "a"], ["a b"]])
def test_anthropic_refuses_bad_ids_at_once(ids):
    with pytest.raises(anthropic.BadRequestError, match="requests"):
        Mock().anthropic.messages.batches.create(
            requests=[{"custom_id": n, "params": {}} for n in ids]
        )


@pytest.mark.parametrize(("data", "words"), [(b"{}\n\n{nope", "line 3"), (b"\n", "no requests")])
def test_gemini_refuses_a_bad_file_at_once(data, words):
    with pytest.raises(errors.ClientError, match=words):
        file_to_gemini(Mock(), data)


def test_results_that_do_not_fit_fail_the_batch_and_give_their_room_back(anywhere, monkeypatch):
    monkeypatch.setattr(limits, "CONTENT_BYTES", 50_000)
    mock = anywhere(fallback="a" * 30_000)
    batch = finished(mock, ["a", "b"])
    assert (batch.status, batch.errors.data[0].code) == ("failed", "MOCK_LIMIT")
    assert mock.upload("a" * 49_000).bytes == 49_000


# Time


def test_statuses_and_counts_advance_over_the_duration(anywhere):
    mock, seen = anywhere(job_duration_ms=100_000), []
    name = mock.submit(["a"] * 8).id
    for mock.now in (START + seconds for seconds in (5, 10, 50, 95, 100)):
        batch = mock.openai.batches.retrieve(name)
        seen.append((batch.status, batch.request_counts.completed, bool(batch.output_file_id)))
    assert seen == [
        ("validating", 0, False),
        ("in_progress", 0, False),
        ("in_progress", 4, False),
        ("finalizing", 8, False),
        ("completed", 8, True),
    ]
    moments = batch.in_progress_at, batch.finalizing_at, batch.completed_at
    assert [at - START for at in moments] == [10, 90, 100]
    assert list(mock.results(batch.output_file_id)) == list("01234567")


def test_geminis_counts_advance():
    mock = Mock(job_duration_ms=100_000)
    name = to_gemini(mock, *"abcd").name
    mock.now += 30
    metadata = mock.http.get(f"/v1beta/{name}").json()["metadata"]
    stats = {"requestCount": "4", "successfulRequestCount": "1", "pendingRequestCount": "3"}
    assert (metadata["state"], metadata["batchStats"]) == ("BATCH_STATE_RUNNING", stats)


def test_a_cancelled_batch_keeps_the_results_that_were_due(anywhere):
    mock = anywhere(job_duration_ms=100_000)
    name = mock.submit(["a"] * 4).id
    mock.now += 50
    assert mock.openai.batches.cancel(name).status == "cancelling"
    mock.now += 500
    batch = mock.openai.batches.retrieve(name)
    assert (batch.status, list(mock.results(batch.output_file_id))) == ("cancelled", ["0", "1"])
    assert mock.results(batch.error_file_id)["3"]["error"]["code"] == "batch_cancelled"


def test_with_no_duration_a_batch_can_be_cancelled_until_it_is_polled():
    mock = Mock()
    first, second = to_anthropic(mock, "a"), to_gemini(mock, "a")
    assert mock.anthropic.messages.batches.cancel(first.id).processing_status == "canceling"
    assert [one.result.type for one in mock.anthropic.messages.batches.results(first.id)] == [
        "canceled"
    ]
    mock.gemini.batches.cancel(name=second.name)
    assert mock.gemini.batches.get(name=second.name).state == "JOB_STATE_CANCELLED"


@pytest.mark.parametrize("duration_ms", [0, 1000])
def test_a_batch_that_has_ended_cannot_be_cancelled(duration_ms):
    mock = Mock(job_duration_ms=duration_ms)
    name = finished(mock, ["a"]).id
    mock.now += 1
    with pytest.raises(openai.ConflictError, match="with status 'completed'"):
        mock.openai.batches.cancel(name)


def test_a_batch_expires_when_its_window_closes(anywhere):
    mock = anywhere(job_duration_ms=100_000, batch_window_ms=50_000)
    first, second, third = (
        mock.submit(["a", "b"]),
        to_anthropic(mock, *"ab"),
        to_gemini(mock, *"ab"),
    )
    mock.now += 200
    batch = mock.openai.batches.retrieve(first.id)
    assert (batch.status, batch.expired_at, counts(batch)) == ("expired", START + 50, (1, 1, 2))
    assert mock.results(batch.error_file_id)["1"]["error"]["code"] == "batch_expired"
    results = mock.anthropic.messages.batches.results(second.id)
    assert [one.result.type for one in results] == ["succeeded", "expired"]
    assert mock.gemini.batches.get(name=third.name).state == "JOB_STATE_EXPIRED"


def test_an_anthropic_batch_in_progress_has_no_results_and_cannot_be_deleted():
    mock = Mock(job_duration_ms=1000)
    path = f"/v1/messages/batches/{to_anthropic(mock, 'a').id}"
    assert mock.http.get(path).json()["results_url"] is None
    assert (mock.http.get(f"{path}/results").status_code, mock.http.delete(path).status_code) == (
        400,
        400,
    )


def test_a_file_of_results_expires_as_it_was_asked_to():
    mock = Mock()
    batch = finished(mock, ["a"], output_expires_after={"anchor": "created_at", "seconds": 3600})
    assert mock.openai.files.retrieve(batch.output_file_id).expires_at == START + 3600


# Whoever polls does the work


def held_at(prompt):
    """A rule that waits there, the first time; and an event that says that it is waiting."""
    reached = threading.Event()

    async def reply(context):
        if context.prompt == prompt and not reached.is_set():
            reached.set()
            await asyncio.Event().wait()
        return context.prompt

    return Rule(id="echo", generator=reply), reached


def test_a_poll_that_is_given_up_loses_no_work(anywhere):
    mock = anywhere(rules=[held_at("c")[0]])
    name = mock.submit(list("abcd")).id
    with pytest.raises(openai.APITimeoutError):
        mock.openai.batches.retrieve(name, timeout=0.4)
    results = mock.results(mock.openai.batches.retrieve(name).output_file_id)
    assert list(map(said, results.values())) == list("abcd")
    assert sum(record.rule_id == "echo" for record in mock.records) == 5


def test_a_reset_ends_a_running_batch_and_leaves_nothing(monkeypatch):
    monkeypatch.setattr(limits, "CONTENT_PIECES", 3)
    rule, reached = held_at("b")
    mock = Mock(rules=[rule], control=True)
    with ThreadPoolExecutor(1) as thread:
        poll = thread.submit(mock.openai.batches.retrieve, mock.submit(list("abc")).id)
        assert reached.wait(10)
        mock.http.post("/_vidai/reset")
        assert isinstance(poll.exception(10), openai.APIConnectionError)
    assert mock.openai.batches.list().data == [] and [mock.upload("a") for _ in range(3)]


def test_other_calls_are_served_while_a_batch_runs():
    order = []
    mock = Mock(fallback=lambda context: order.append(context.prompt) or "a")
    name = mock.submit(["line"] * 50).id

    async def both():
        async with httpx2.AsyncClient(transport=mock.http._transport, base_url=mock.url) as http:
            poll = asyncio.create_task(http.get(f"/v1/batches/{name}"))
            while not order:
                await asyncio.sleep(0)
            await asyncio.gather(http.post("/v1/chat/completions", json=chat("other")), poll)

    asyncio.run(both())
    assert order.index("other") < 25


@pytest.mark.usefixtures("unmeasured")
def test_a_batch_survives_the_death_of_the_worker_that_took_it(redis_server, folder):
    """That worker is killed once it has stored some results, and is stuck on a later line."""
    app = (
        "import asyncio, sys, vidai_asgi\n"
        "async def reply(context):\n"
        "    await asyncio.sleep(600 if context.prompt == 'stuck' else 0)\n"
        "    return 'first'\n"
        "with vidai_asgi.MockServer({'fallback': reply, 'state': sys.argv[-1]}, port=0) as server:\n"
        "    print('serving on', server.url, flush=True)\n"
        "    asyncio.run(asyncio.sleep(600))\n"
    )
    other = Mock(state=redis_server.url, fallback="second", clock=None)
    name = other.submit(["a"] * 500 + ["stuck", "b"]).id
    program = sys.executable, "-c", app
    with command(redis_server.url, program=program) as worker, ThreadPoolExecutor(1) as thread:
        thread.submit(httpx2.get, f"{worker.url}/v1/batches/{name}", timeout=30)
        eventually(lambda: other.records[-1].index == 504)
        worker.kill()
    results = other.results(other.openai.batches.retrieve(name).output_file_id)
    assert list(results) == list(map(str, range(502)))
    assert (said(results["0"]), said(results["501"])) == ("first", "second")


def test_a_slow_line_keeps_its_hold_on_the_batch(monkeypatch):
    async def slow(context):
        await asyncio.sleep(10)
        return "a"

    mock = Mock(fallback=slow)
    path = f"/v1/batches/{mock.submit(['a']).id}"

    async def two_polls():
        monkeypatch.setattr(time, "time", asyncio.get_running_loop().time)
        await asyncio.gather(*(Caller(None, path, method="GET")(mock.app) for _ in range(2)))

    on_a_fake_clock(two_polls())
    assert sum(record.fallback for record in mock.records) == 1


def test_a_runner_that_has_lost_its_hold_stores_nothing_twice(monkeypatch):
    monkeypatch.setattr(time, "time", itertools.count(0, 100).__next__)

    async def slow(context):
        await asyncio.sleep(0.2)
        return "a"

    mock = Mock(fallback=slow)
    name = mock.submit(["a", "b"]).id

    async def two_polls():
        await asyncio.gather(
            *(Caller(None, f"/v1/batches/{name}", method="GET")(mock.app) for _ in range(2))
        )

    on_a_fake_clock(two_polls())
    monkeypatch.undo()
    batch = mock.openai.batches.retrieve(name)
    assert sum(record.fallback for record in mock.records) > 2
    assert (counts(batch), mock.openai.files.content(batch.output_file_id).text.count("\n")) == (
        (2, 0, 2),
        2,
    )
