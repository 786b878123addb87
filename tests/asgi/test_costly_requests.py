"""No request stalls the service that we run in. `make bench-worst` times these, and more."""

import asyncio
import gc
import json
import threading
import time
import tracemalloc

import pytest

from vidai_asgi import MockGPT, MockGPTError, VidaiASGI, generators
from vidai_asgi.core import budget, limits
from vidai_asgi.core.threads import working_threads
from vidai_asgi.engine.model import writer

from ..support import CHAT, Caller, chat, post, said

PERSON = {"properties": {"name": {"type": "string"}}, "required": ["name"]}
ENDLESS = {"allOf": [{"anyOf": [{}, {}]}] * 40, "not": {}}


def asking_for(schema, **fields):
    wanted = {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}
    return chat(response_format=wanted, **fields)


def array(items, count):
    return {"type": "array", "minItems": count, "items": items}


def optional(schemas):
    return {"type": "object", "properties": {f"f{n}": s for n, s in enumerate(schemas)}}


def pattern(text, **more):
    return {"type": "string", "pattern": text, **more}


def many_tools(count, parameters):
    names = [f"job{n}" for n in range(count)]
    tools = [{"type": "function", "function": {"name": n, "parameters": parameters}} for n in names]
    return chat(" ".join(names), tools=tools)


def calls_with(arguments, count):
    calls = [{"function": {"name": "f", "arguments": arguments}}] * count
    return {"model": "m", "messages": [{"role": "assistant", "tool_calls": calls}]}


def refusal(response):
    assert response.status_code == 400, response.text[:200]
    return response.json()["error"]["message"]


@pytest.fixture
def small_budget(monkeypatch):
    """A fiftieth of the real one, so that it runs out quickly."""
    monkeypatch.setattr(limits, "WORK_STEPS", 40_000)
    monkeypatch.setattr(limits, "WORK_BYTES", 5 * limits.MIB)


@pytest.mark.parametrize(
    ("body", "culprit"),
    [
        (asking_for(array(PERSON, 50), n=128), "its 128 choices"),
        (many_tools(50, {"properties": {"a": array(PERSON, 100)}}), "50 of its tools"),
        (asking_for(array(PERSON, 2000)), "`minItems`"),
        (asking_for(optional([pattern("^(?!.)[a-z]{900}$")])), "`pattern`"),
        (
            asking_for(optional([pattern(f"^a{{{9000 + n}}}$", maxLength=1) for n in range(9)])),
            "`pattern`",
        ),
        (asking_for(array({"const": ["a" * 10_000]}, 1000)), "the values"),
        (asking_for(array({"required": ["a" * 10_000]}, 1000)), "the values"),
        (asking_for(ENDLESS), "its schema"),
        (chat(extra=[{}] * 30_000), "the JSON in its body"),
        (chat(extra=[int("9" * 4000)] * 20), "the JSON in its body"),
        (calls_with(json.dumps({"a": [[]] * 1000}), 100), "the JSON in its body"),
    ],
    ids=range(11),
)
def test_the_refusal_names_the_budget_and_what_used_it(client, small_budget, body, culprit):
    message = refusal(client().post(CHAT, json=body))
    assert "over its budget of" in message and culprit in message


def test_stop_sequences_are_charged(client, monkeypatch):
    monkeypatch.setattr(limits, "WORK_STEPS", 40_000)
    message = refusal(post(client(), "openai", stop=["x"] * 41_000))
    assert "over its budget of" in message and "its stop sequences" in message


def test_filler_for_many_choices_is_refused(client):
    response = post(client(), "openai", n=128, headers={"x-vidai-output-tokens": "100000"})
    assert "256 MiB of memory, which ran out on its 128 choices" in refusal(response)


def test_a_body_of_empty_objects_is_refused_before_it_is_decoded(client):
    body = b'{"a":[' + b"{}," * 3_000_000 + b"{}]}"
    assert "256 MiB of memory" in refusal(client().post(CHAT, content=body))


@pytest.mark.parametrize(
    "make",
    [
        lambda: {f"k{n}": 0 for n in range(350_000)},
        lambda: ["é"] * 600_000,
        lambda: [["é"] * 6] * 100_000,
        lambda: [10**20] * 500_000,
    ],
    ids=["keys", "strings", "strings in short lists", "integers past 64 bits"],
)
def test_a_body_that_would_be_slow_to_decode_is_refused(client, make):
    assert "the JSON in its body" in refusal(client().post(CHAT, json=chat(extra=make())))


@pytest.mark.parametrize(
    "make",
    [
        lambda: {"logit_bias": {str(n): -1 for n in range(270_000)}},
        lambda: {"messages": [{"role": "user", "content": "Thank you."}] * 100_000},
    ],
    ids=["a bias for every token of a vocabulary", "the most plain messages"],
)
@pytest.mark.usefixtures("unmeasured")
def test_a_body_of_many_keys_and_strings_fits(client, make):
    assert said(client().post(CHAT, json=chat() | make()))


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/embeddings", {"model": "m", "input": ["word " * 1000] * 100}),
        ("/v2/rerank", {"model": "m", "query": "a", "documents": ["word " * 1000] * 100}),
        ("/v1/moderations", {"input": "a", "extra": [{}] * 30_000}),
        ("/v1/tokenize", {"model": "m", "text": "!" * 20_000}),
    ],
    ids=["embeddings", "rerank", "template", "tokenize"],
)
def test_other_endpoints_have_the_same_budget(client, small_budget, path, body):
    response = client().post(path, json=body)
    assert response.status_code == 400 and "over its budget" in response.text


def test_settings_that_a_response_would_repeat_are_charged(client):
    response = post(client(), "openai_responses", stream=True, instructions="a" * 25_000_000)
    assert "what its response repeats" in refusal(response)


def test_a_users_generator_is_not_run_for_choices_that_cannot_fit(client):
    runs = []
    mock = client(fallback=lambda context: runs.append(1) or "a" * 900_000)
    assert "its 128 choices" in refusal(post(mock, "openai", n=128))
    assert len(runs) == 1


def test_the_default_model_is_charged_when_a_users_function_calls_it(client, small_budget):
    mock = client(fallback=lambda context: generators.auto()(context))
    assert "over its budget" in refusal(mock.post(CHAT, json=asking_for(array(PERSON, 5000))))


def test_generate_has_the_budget_too(small_budget):
    with pytest.raises(MockGPTError, match="over its budget"):
        MockGPT(fallback=generators.auto()).generate_sync(asking_for(array(PERSON, 5000)))


@pytest.mark.parametrize("setting", [{"max_body_bytes": 2**30}, {"max_output_chars": 30_000_000}])
def test_the_budget_grows_with_the_limits_on_size(client, small_budget, setting):
    assert said(client(**setting).post(CHAT, json=chat(extra=[{}] * 30_000)))


def test_brackets_inside_strings_cost_no_more_than_other_text(client, small_budget):
    assert said(post(client(fallback="ok"), "openai", json.dumps([{"a": '"\\'}] * 20_000)))


@pytest.mark.usefixtures("unmeasured")
def test_a_conversation_that_fills_the_largest_context_fits(client):
    turn = [
        {"role": "user", "content": [{"type": "text", "text": "word " * 40}]},
        {"role": "assistant", "content": [{"type": "text", "text": "word " * 40}]},
    ]
    assert post(client(), "anthropic", messages=turn * 10_000 + turn[:1]).status_code == 200


def test_an_optional_field_whose_pattern_is_too_long_is_left_out(client, small_budget):
    schema = optional([pattern("^[a-z]{900}$", maxLength=5)] * 20)
    assert said(client().post(CHAT, json=asking_for(schema))) == "{}"


def test_a_large_pattern_is_not_kept(client):
    def ask(length):
        schema = optional([pattern(f"^[a-z]{{{length}}}$", maxLength=1)])
        assert said(mock.post(CHAT, json=asking_for(schema))) == "{}"

    mock = client()
    ask(2)
    tracemalloc.start()
    try:
        for length in range(20_000, 20_003):
            ask(length)
        gc.collect()
        assert tracemalloc.get_traced_memory()[0] < 1_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("mark", "!?;")
def test_a_long_row_of_marks_is_summarised_quickly(client, mark):
    began = time.monotonic()
    assert said(post(client(fallback=generators.summary()), "openai", mark * 29_000 + "a"))
    assert time.monotonic() - began < 3


def test_work_that_moves_to_a_thread_gives_the_same_reply(client, monkeypatch):
    def reply():
        body = asking_for(array({"type": "integer"}, 20), n=3)
        return client(seed=7).post(CHAT, json=body).json()["choices"]

    on_the_loop = reply()
    monkeypatch.setattr(budget, "BRIEF_STEPS", 1500)
    assert reply() == on_the_loop


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"fallback": {"generator": "auto"}},
        {"fallback": generators.sequence([generators.auto()])},
    ],
    ids=["default", "named", "in a sequence"],
)
async def test_a_large_value_is_made_off_the_loop(monkeypatch, config):
    finished_in, sample = [], writer.sample

    def watched(*arguments):
        value = sample(*arguments)
        finished_in.append(threading.current_thread())
        return value

    monkeypatch.setattr(writer, "sample", watched)
    assert (await Caller(asking_for(array(PERSON, 1000)))(VidaiASGI(config))).status == 200
    assert len(finished_in) == 1 and finished_in != [threading.current_thread()]


async def test_long_work_stops_when_the_client_leaves(monkeypatch):
    monkeypatch.setattr(limits, "WORK_STEPS", 10**12)
    app, callers = VidaiASGI(), [Caller(asking_for(ENDLESS)) for _ in range(2)]
    tasks = [asyncio.create_task(caller(app)) for caller in callers]
    await asyncio.sleep(0.1)
    for caller in callers:
        caller.leave()
    await asyncio.gather(*tasks)
    all_free = threading.Barrier(limits.WORK_THREADS, timeout=3)
    for waiting in [working_threads().submit(all_free.wait) for _ in range(all_free.parties)]:
        waiting.result(3)
    assert [record.status for record in app.mock.records] == ["cancelled"] * len(callers)


async def test_long_work_takes_turns_and_does_not_queue(monkeypatch):
    monkeypatch.setattr(limits, "WORK_STEPS", 10**12)
    app = VidaiASGI()
    others = [asyncio.create_task(Caller(asking_for(ENDLESS))(app)) for _ in range(4)]
    await asyncio.sleep(0.1)
    try:
        large = await asyncio.wait_for(Caller(chat("a" * 3_000_000))(app), 9)
        assert large.status == 200
        assert not any(task.done() for task in others)
    finally:
        for task in others:
            task.cancel()


async def test_the_hosts_own_threads_are_left_alone():
    body = {"model": "m", "input": ["a"] * 100}
    assert (await Caller(body, "/v1/embeddings")(VidaiASGI())).status == 200
    assert asyncio.get_running_loop()._default_executor is None


def test_a_long_prompt_is_charged_once_for_all_its_choices(client, small_budget):
    prompt = "Context:\n" + "Ferry 7 leaves at noon.\n" * 300 + "\nQuestion: When is the ferry?"
    assert post(client(), "openai", prompt, n=16).status_code == 200
