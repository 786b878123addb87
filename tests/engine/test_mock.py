"""The engine alone: rules, records and limits."""

import asyncio
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from vidai_asgi import (
    MockGPT,
    MockGPTError,
    ResponseDescription,
    Rule,
    VidaiASGI,
    encode_response,
    generators,
    responses,
    routes,
)

from ..support import CHAT, chat, deltas, post, said


def code_of(function, *args, **kwargs):
    with pytest.raises(MockGPTError) as caught:
        function(*args, **kwargs)
    return caught.value.code


def answer(generator, prompt="hi", **options):
    return MockGPT([Rule(generator=generator)], **options).generate_sync(chat(prompt))


async def test_a_fixed_reply():
    mock = MockGPT(rules=[Rule(id="greeting", prompt="你好", generator="你好,有什么可以帮你?")])
    assert await mock.generate(chat("你好")) == "你好,有什么可以帮你?"
    [record] = mock.records
    assert (record.index, record.model, record.rule_id) == (1, "gpt-4o", "greeting")
    assert (record.status, record.fallback, record.request) == ("completed", False, None)
    assert mock.counts == {"greeting": 1}


def test_fields_that_depend_on_the_input():
    age = generators.integer(18, 60)
    mock = MockGPT(
        seed=42,
        rules=[
            Rule(prompt=re.compile("总结"), generator=generators.summary(max_chars=120)),
            Rule(prompt="用户资料", generator=lambda context: {"age": age(context)}),
        ],
    )
    assert 18 <= mock.generate_sync(chat("用户资料"))["age"] <= 60
    assert "天气很好" in mock.generate_sync(chat("总结：今天天气很好。"))


@pytest.fixture
def explicit():
    return MockGPT(
        [
            Rule(
                prompt="限流",
                generator=responses.http_error(429, {"error": {"message": "limited"}}),
            ),
            Rule(
                prompt="中断", generator=responses.text("逐步输出", chunk_size=1, interrupt_after=2)
            ),
            Rule(generator=responses.tool_calls([{"name": "lookup", "arguments": {"id": "demo"}}])),
        ]
    )


@pytest.mark.parametrize(("prompt", "kind"), [("限流", "http"), ("中断", "model"), ("x", "model")])
def test_an_explicit_response_is_returned_as_its_description(explicit, prompt, kind):
    assert explicit.generate_sync(chat(prompt)).kind == kind


def test_an_explicit_error_is_sent_as_it_was_written(client, explicit):
    limited = client(VidaiASGI(mock=explicit)).post(CHAT, json=chat("限流"))
    assert (limited.status_code, limited.json()) == (429, {"error": {"message": "limited"}})
    assert explicit.records[-1].error_code == "MOCK_HTTP"


def test_the_first_rule_that_applies_and_has_hits_left_wins():
    mock = MockGPT(
        [
            Rule(model="other", generator="model"),
            Rule(prompt="hi", times=1, generator="once"),
            Rule(when=lambda request: request.body.get("x"), generator="when"),
            Rule(prompt=re.compile("h(.)"), generator=lambda context: context.match[1]),
            Rule(prompt="hi", generator="never"),
        ],
        fallback="fallback",
    )
    asked = [chat(), chat(x=1), chat(), chat(model="other"), chat("no")]
    assert list(map(mock.generate_sync, asked)) == ["once", "when", "i", "model", "fallback"]
    assert mock.counts == {"rule-1": 1, "rule-2": 1, "rule-3": 1, "rule-4": 1}
    assert mock.records[-1].fallback


def test_conditions_are_read_from_the_request_itself():
    mock = MockGPT(
        [
            Rule(tool_result="sunny", generator="result"),
            Rule(turn=2, generator="turn"),
            Rule(tool="lookup", generator="tool"),
            Rule(system=re.compile("pirate"), generator="system"),
        ],
        fallback="none",
    )
    user, assistant = {"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}
    tool = {"role": "tool", "tool_call_id": "1", "content": "It is sunny"}
    asked = {
        "result": chat(messages=[user, assistant, tool]),
        "turn": chat(messages=[user, assistant, tool, user]),
        "tool": chat(tools=[{"type": "function", "function": {"name": "lookup"}}]),
        "system": chat(messages=[{"role": "developer", "content": "A pirate"}, user]),
        "none": chat(),
    }
    assert [mock.generate_sync(request) for request in asked.values()] == list(asked)


def test_the_prompt_is_the_last_users_text_blocks():
    blocks = [{"type": "text", "text": "a"}, {"type": "image_url"}, {"type": "text", "text": "b"}]
    assert answer(lambda context: context.prompt, blocks) == "a\nb"


def test_the_prompt_can_be_selected():
    assert answer(lambda c: c.prompt, select_prompt=lambda request: request.model) == "gpt-4o"


def test_the_context():
    def generator(context):
        context.report({"seen": [1]})
        facts = context.call_index, context.rule_index, context.clock(), context.signal.is_set()
        return [*facts, 0 <= context.random() < 1, context.request.messages[0].content]

    mock = MockGPT([Rule(prompt="hi", generator=generator)], fallback="", clock=lambda: 5)
    mock.generate_sync(chat("other"))
    assert mock.generate_sync(chat()) == [2, 1, 5, False, True, "hi"]
    assert mock.records[1].metadata == {"seen": [1]}


def test_a_miss_names_the_nearest_rules(client):
    mock = MockGPT(
        [
            Rule(id="far", prompt="x", model="y", generator=""),
            Rule(id="near", model="z", generator=""),
        ]
    )
    response = client(VidaiASGI(mock=mock)).post(CHAT, json=chat())
    error = response.json()["error"]
    assert (response.status_code, error["code"], error["type"]) == (
        500,
        "MOCK_RULE_NOT_FOUND",
        "mock_error",
    )
    assert error["details"]["nearest"][0] == {"rule": "near", "failed": ["model"]}
    assert response.headers["x-should-retry"] == "false"
    assert "wants 'z', got 'gpt-4o'" in mock.records[0].error


def test_hits_are_exact_under_threads():
    mock = MockGPT([Rule(times=100, generator="hit")], fallback="miss", record_limit=0)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(mock.generate_sync, [chat()] * 400))
    assert results.count("hit") == mock.counts["rule-1"] == 100


async def test_cancelling_keeps_the_hit_and_sets_the_signal():
    contexts = asyncio.Queue()

    async def slow(context):
        contexts.put_nowait(context)
        await asyncio.Event().wait()

    mock = MockGPT([Rule(generator=slow)])
    task = asyncio.create_task(mock.generate(chat()))
    context = await contexts.get()
    assert (mock.active_requests, mock.records[0].status, code_of(mock.reset)) == (
        1,
        "pending",
        "MOCK_ACTIVE",
    )
    task.cancel("why")
    with pytest.raises(asyncio.CancelledError, match="why"):
        await task
    assert context.signal.is_set() and mock.counts["rule-1"] == 1
    assert (mock.active_requests, mock.records[0].status) == (0, "cancelled")


def numbers(mock):
    return [mock.generate_sync(chat()) for _ in range(3)]


def test_reset_forgets_calls_and_starts_the_seed_again():
    first = numbers(mock := MockGPT([Rule(generator=generators.float())]))
    mock.reset()
    assert (mock.records, mock.counts) == ([], {})
    assert numbers(mock) == first


def test_the_seed_decides_the_values_and_is_1_by_default():
    rules = [Rule(generator=generators.float())]
    usual = numbers(MockGPT(rules))
    assert usual == numbers(MockGPT(rules, seed=1)) != numbers(MockGPT(rules, seed=2))


def test_data_is_detached_from_what_was_given_and_returned():
    data = {"kind": "http", "value": {"status": 500}}
    mock = MockGPT([Rule(generator=data)])
    data["kind"] = "changed"
    mock.generate_sync(chat())["value"].clear()
    assert mock.generate_sync(chat()) == {"kind": "http", "value": {"status": 500}}


def test_records_are_copies():
    mock = MockGPT([Rule(generator="a")])
    mock.generate_sync(chat())
    mock.records[0].metadata["x"] = 1
    assert mock.records[0].metadata == {}


def test_data_that_looks_like_a_description_is_sent_as_data(client):
    data = {"kind": "http", "value": {"status": 500}, "__proto__": []}
    mock = MockGPT([Rule(generator=data)])
    data["kind"] = "changed"
    sent = said(client(VidaiASGI(mock=mock)).post(CHAT, json=chat()))
    assert sent == '{"kind":"http","value":{"status":500},"__proto__":[]}'


@pytest.fixture
def bare(client):
    return client(VidaiASGI(mock=MockGPT([Rule(generator="x" * 50)])))


def test_a_bare_engine_streams_24_characters_at_a_time(bare):
    assert list(map(len, deltas("openai", post(bare, "openai", stream=True)))) == [24, 24, 2]


def test_a_bare_engine_refuses_a_body_over_a_mebibyte(bare):
    too_big = post(bare, "openai", "x" * 1_048_576)
    assert (too_big.status_code, too_big.json()["error"]["code"]) == (413, "MOCK_BODY_LIMIT")


def test_a_body_that_is_too_big_leaves_no_record(bare):
    post(bare, "openai", "x" * 1_048_576)
    post(bare, "openai")
    assert [record.index for record in bare.llm.mock.records] == [1]


def test_a_bare_engine_keeps_the_last_100_records(bare):
    post(bare, "openai", stream=True)
    for _ in range(101):
        bare.llm.mock.generate_sync(chat())
    assert [record.index for record in bare.llm.mock.records] == list(range(3, 103))


def nested(depth):
    return [nested(depth - 1)] if depth else 0


async def awaits_something_cancelled(context):
    (future := asyncio.Future()).cancel()
    await future


def circular():
    (value := []).append(value)
    return value


@pytest.mark.parametrize(
    ("generator", "code"),
    [
        (lambda _: 1 / 0, "MOCK_INTERNAL"),
        (lambda _: pytest.fail("must not be called"), "MOCK_INTERNAL"),
        (lambda _: sys.exit(), "MOCK_INTERNAL"),
        (awaits_something_cancelled, "MOCK_INTERNAL"),
        (lambda _: {"a": generators.integer()}, "MOCK_GENERATION"),
        (lambda _: float("nan"), "MOCK_GENERATION"),
        (lambda _: "\ud800", "MOCK_GENERATION"),
        (lambda _: circular(), "MOCK_GENERATION"),
        (lambda _: nested(65), "MOCK_GENERATION"),
        (lambda _: [0] * 100_000, "MOCK_GENERATION"),
        (lambda _: "x" * 1_000_001, "MOCK_OUTPUT_LIMIT"),
        (lambda context: context.report({"a": "x" * 8192}), "MOCK_METADATA_LIMIT"),
        (generators.summary(source=lambda _: 1), "MOCK_SOURCE"),
    ],
)
def test_a_failing_generator_is_recorded(generator, code):
    mock = MockGPT([Rule(generator=generator)])
    assert code_of(mock.generate_sync, chat()) == code
    assert (mock.records[0].status, mock.records[0].error_code) == ("error", code)


def test_values_at_the_limits_pass():
    assert answer(lambda _: nested(64)) == nested(64)
    assert len(answer("x" * 1_000_000)) == 1_000_000


@pytest.mark.parametrize(
    "request_",
    [
        chat(model=""),
        chat(messages=[]),
        chat(messages=[{"role": "king"}]),
        chat(n=2),
        chat(x=nested(64)),
        chat(x={1}),
        None,
    ],
)
def test_a_bad_request(request_):
    assert code_of(MockGPT(fallback="").generate_sync, request_) == "MOCK_REQUEST"


@pytest.mark.parametrize(
    "build",
    [
        lambda: MockGPT(seed=-1),
        lambda: MockGPT(seed=2**32),
        lambda: MockGPT(record_limit=10_001),
        lambda: MockGPT(max_body_bytes=0),
        lambda: MockGPT(max_output_chars=0),
        lambda: MockGPT(stream={"chunk_size": 0}),
        lambda: MockGPT([Rule(id="a", generator=1), Rule(id="a", generator=2)]),
        lambda: Rule(),
        lambda: Rule(times=0, generator=1),
        lambda: Rule(generator=generators.summary),
        lambda: Rule(generator=threading.Lock()),
        lambda: responses.http_error(399),
        lambda: responses.http_error(600),
        lambda: responses.text("", chunk_size=1_000_001),
        lambda: responses.text("", wire_chunk_size=0),
        lambda: responses.text("", delay_ms=60_001),
        lambda: responses.text("", interval_ms=-1),
        lambda: responses.text("", interrupt_after=60_001),
        lambda: responses.text("", finish_reason="done"),
        lambda: responses.text(
            "", usage={"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 3}
        ),
        lambda: responses.tool_calls([]),
        lambda: generators.summary(max_chars=30_001),
        lambda: generators.bullets(count=101),
        lambda: generators.integer(2, 1),
        lambda: generators.pick([]),
        lambda: generators.sequence([]),
        lambda: generators.image_url(width=4097),
        lambda: VidaiASGI({"seed": 1}, mock=MockGPT()),
    ],
)
def test_bad_options(build):
    assert code_of(build) == "MOCK_CONFIG"


INTERRUPTED = responses.text("abc", chunk_size=1, interrupt_after=2)


def test_routes_are_listed_for_another_adapter():
    assert {("POST", CHAT), ("POST", "/chat/completions")} < set(routes)


def test_an_explicit_response_is_a_description():
    assert isinstance(INTERRUPTED, ResponseDescription)


def test_an_encoded_reply_takes_its_id_and_time():
    whole = encode_response(chat(), INTERRUPTED, "chatcmpl-own", 12)
    body = b"".join(whole.body)
    assert whole.status == 200 and b'"chatcmpl-own"' in body and b'"created": 12' in body


def test_an_encoded_stream_raises_where_it_is_interrupted():
    stream = encode_response(chat(stream=True, max_tokens=5), INTERRUPTED, provider="anthropic")
    assert stream.headers["content-type"].startswith("text/event-stream")
    assert code_of(list, stream.body) == "MOCK_NETWORK"


def test_an_encoded_error_has_its_status():
    assert encode_response(chat(), responses.http_error(503)).status == 503


def test_functions_cannot_change_the_request(client):
    rules = [
        Rule(when=lambda request: request.body.clear(), generator=""),
        Rule(generator=lambda context: str(context.request.body.pop("temperature"))),
    ]
    body = post(client(rules=rules), "openai_responses", temperature=0.1).json()
    assert (body["temperature"], body["output"][0]["content"][0]["text"]) == (0.1, "0.1")


def test_arguments_that_a_provider_cannot_carry(client):
    mock = client(rules=[Rule(generator=responses.tool_calls([{"name": "f", "arguments": [1]}]))])
    assert [post(mock, api).headers.get("x-vidai-error") for api in ("openai", "gemini")] == [
        None,
        "MOCK_FAULT",
    ]
