import base64
import json
import math
import struct

import anthropic
import jsonschema
import openai
import pytest

from ..sdks import SCHEMA, SDKS
from ..support import CHAT, chat, dig, payloads, post, said, text_of

FOUR = ["openai", "openai_responses", "anthropic", "gemini"]


def tools(*names):
    return [
        {"type": "function", "function": {"name": name, "parameters": SCHEMA}} for name in names
    ]


def called(mock, prompt, **fields):
    message = mock.post(CHAT, json=chat(prompt, **fields)).json()["choices"][0]["message"]
    return [call["function"]["name"] for call in message.get("tool_calls", [])]


@pytest.mark.parametrize("api", FOUR)
def test_text_reflects_the_prompt_and_repeats(client, api):
    first, second = (text_of(api, post(client(), api, "Why is the sky blue?")) for _ in range(2))
    assert first == second and "sky" in first and first.count(".") >= 2


@pytest.mark.parametrize("name", SDKS)
def test_the_tool_that_fits_is_called(serve, name):
    sdk = SDKS[name](serve().url)
    calls = sdk.ask(
        "What is the weather in Paris?", tools=["send_email", "get_weather", "book"]
    ).parsed_calls
    assert calls == [("get_weather", {"city": "Paris"})]


def test_tool_choice(client):
    mock, offered = client(), tools("get_weather", "get_time")
    both = "What is the weather and the time?"
    named = {"type": "function", "function": {"name": "get_time"}}
    allowed = {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [named]}}
    assert called(mock, both, tools=offered) == ["get_weather", "get_time"]
    assert called(mock, both, tools=offered, parallel_tool_calls=False) == ["get_weather"]
    assert called(mock, both, tools=offered, tool_choice="none") == []
    assert called(mock, "weather", tools=offered, tool_choice=named) == ["get_time"]
    assert called(mock, "weather", tools=offered, tool_choice=allowed) == ["get_time"]


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        ("openai_responses", {"tools": [{"type": "web_search"}]}),
        ("anthropic", {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
        ("gemini", {"tools": [{"googleSearch": {}}]}),
    ],
)
def test_a_providers_own_tool_is_never_called(client, api, fields):
    assert text_of(api, post(client(), api, "Search the web", **fields))


def test_a_loop_ends_and_a_new_turn_may_call_again(client):
    mock, history = client(), chat("weather in Oslo")["messages"]

    def step(**fields):
        reply = mock.post(CHAT, json=chat(messages=history, tools=tools("get_weather"), **fields))
        history.append(message := reply.json()["choices"][0]["message"])
        history.extend(
            {"role": "tool", "tool_call_id": c["id"], "content": "snow"}
            for c in message.get("tool_calls", [])
        )
        return message

    assert step()["tool_calls"] and "snow" in step()["content"]
    history.append({"role": "user", "content": "And the weather in Rome?"})
    assert "Rome" in step()["tool_calls"][0]["function"]["arguments"]
    assert json.loads(step(response_format={"type": "json_object"})["content"])


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        (
            "openai",
            {
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "a", "schema": SCHEMA},
                }
            },
        ),
        (
            "openai_responses",
            {"text": {"format": {"type": "json_schema", "name": "a", "schema": SCHEMA}}},
        ),
        ("anthropic", {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}}),
        ("anthropic", {"output_format": {"type": "json_schema", "schema": SCHEMA}}),
        ("gemini", {"generationConfig": {"responseJsonSchema": SCHEMA}}),
        (
            "gemini",
            {
                "generationConfig": {
                    "responseSchema": {
                        "type": "OBJECT",
                        "properties": {"city": {"type": "STRING", "nullable": True}},
                        "required": ["city"],
                    }
                }
            },
        ),
        ("ollama", {"format": SCHEMA}),
    ],
)
def test_every_spelling_of_structured_output(client, api, fields):
    jsonschema.validate(json.loads(text_of(api, post(client(), api, **fields))), SCHEMA)


@pytest.mark.parametrize(
    ("api", "fields", "reason"),
    [
        ("openai", {"max_completion_tokens": 3}, "length"),
        ("openai_responses", {"max_output_tokens": 3}, "max_output_tokens"),
        ("anthropic", {"max_tokens": 3}, "max_tokens"),
        ("gemini", {"generationConfig": {"maxOutputTokens": 3}}, "MAX_TOKENS"),
    ],
)
def test_a_token_limit_truncates(client, api, fields, reason):
    response = post(client(), api, **fields)
    assert text_of(api, response) == "You wrote:" and f'"{reason}"' in response.text


def test_limits_stops_and_n(client):
    mock = client()
    cut = post(mock, "openai", tools=tools("a"), max_tokens=2).json()["choices"][0]
    assert (cut["finish_reason"], cut["message"]["tool_calls"][0]["function"]["arguments"]) == (
        "length",
        '{"',
    )
    stopped = post(mock, "anthropic", stop_sequences=[":"]).json()
    assert (stopped["content"][0]["text"], stopped["stop_reason"], stopped["stop_sequence"]) == (
        "You wrote",
        "stop_sequence",
        ":",
    )
    nothing = post(mock, "anthropic", max_tokens=0, thinking={"type": "adaptive"}).json()
    assert (nothing["content"], nothing["stop_reason"]) == ([], "max_tokens")
    assert post(mock, "bedrock", inputText="a", embeddingTypes=1).status_code == 400
    assert [c["index"] for c in post(mock, "openai", n=3).json()["choices"]] == [0, 1, 2]
    ends = [p["choices"][0] for p in payloads(post(mock, "openai", stream=True, n=2))]
    assert [c["index"] for c in ends if c["finish_reason"]] == [0, 1]
    assert (
        len(post(mock, "gemini", generationConfig={"candidateCount": 2}).json()["candidates"]) == 2
    )


@pytest.mark.parametrize(
    ("api", "fields", "paths"),
    [
        (
            "anthropic",
            {"thinking": {"type": "enabled", "budget_tokens": 512}},
            ["content.0.thinking", "content.0.signature"],
        ),
        (
            "openai",
            {"reasoning_effort": "low"},
            ["usage.completion_tokens_details.reasoning_tokens"],
        ),
        (
            "openai_responses",
            {"reasoning": {"summary": "auto"}, "include": ["reasoning.encrypted_content"]},
            ["output.0.summary.0.text", "output.0.encrypted_content"],
        ),
        (
            "gemini",
            {"generationConfig": {"thinkingConfig": {"includeThoughts": True}}},
            [
                "candidates.0.content.parts.0.thought",
                "candidates.0.content.parts.1.thoughtSignature",
            ],
        ),
    ],
)
def test_reasoning_appears_when_asked_for(client, api, fields, paths):
    assert all(dig(post(client(), api, **fields).json(), path) for path in paths)
    assert not any(dig(post(client(), api).json(), path) for path in paths)


def test_token_counts_agree_with_usage(client):
    mock, long = client(), "word " * 200
    for api, path in (
        ("anthropic", "/v1/messages/count_tokens"),
        ("openai_responses", "/v1/responses/input_tokens"),
    ):
        reply = post(mock, api, long)
        counted = mock.post(path, content=reply.request.content).json()["input_tokens"]
        assert (
            counted
            == reply.json()["usage"]["input_tokens"]
            > post(mock, api).json()["usage"]["input_tokens"]
            > 0
        )


def test_usage_and_size_by_header(client):
    mock, given = client(), {"x-vidai-usage": "input=10,output=4,cached=30,reasoning=6"}
    usage = post(mock, "openai", headers=given).json()["usage"]
    assert (usage["prompt_tokens"], usage["completion_tokens"], usage["total_tokens"]) == (
        30,
        6,
        36,
    )
    usage = post(mock, "anthropic", headers=given).json()["usage"]
    assert (usage["input_tokens"], usage["cache_read_input_tokens"]) == (10, 30)
    assert post(mock, "gemini", headers=given).json()["usageMetadata"]["totalTokenCount"] == 40
    for asked, words in (("25", 25), ("max", 7), ("999999", 100_000)):
        sized = post(mock, "openai", max_tokens=7, headers={"x-vidai-output-tokens": asked})
        assert len(said(sized).split()) == sized.json()["usage"]["completion_tokens"] == words


def test_stored_responses(serve):
    api = openai.OpenAI(base_url=f"{serve().url}/v1", api_key="k").responses
    offered = [{"type": "function", "name": "get_weather", "parameters": SCHEMA}]
    with api.stream(model="m", input="weather in Rome", tools=offered) as stream:
        first = stream.get_final_response()
    result = {"type": "function_call_output", "call_id": first.output[0].call_id, "output": "warm"}
    second = api.create(model="m", input=[result], previous_response_id=first.id, tools=offered)
    assert "warm" in second.output_text and second.usage.input_tokens > first.usage.input_tokens
    assert api.retrieve(second.id).output_text == second.output_text
    assert api.input_items.list(first.id).data[0].content[0].text == "weather in Rome"
    many = api.create(model="m", input=[{"role": "user", "content": str(n)} for n in range(5)])
    assert [
        item.content[0].text for item in api.input_items.list(many.id, limit=2, order="asc")
    ] == list("01234")
    api.delete(first.id)
    with pytest.raises(openai.NotFoundError):
        api.retrieve(first.id)
    with pytest.raises(openai.BadRequestError, match="Previous response with id"):
        api.create(
            model="m",
            input="a",
            previous_response_id=api.create(model="m", input="a", store=False).id,
        )


def test_embeddings(client):
    def embed(texts, model="text-embedding-3-small", **fields):
        body = {"model": model, "input": texts, **fields}
        return [
            item["embedding"] for item in client().post("/v1/embeddings", json=body).json()["data"]
        ]

    def closeness(a, b):
        return sum(x * y for x, y in zip(a, b, strict=True))

    query, near, far, same = embed(
        ["red apple pie", "an apple pie recipe", "tax law", "red apple pie"]
    )
    assert query == same and len(query) == 1536 and math.hypot(*query) == pytest.approx(1)
    assert closeness(query, near) > closeness(query, far) + 0.3
    query, near, far = embed(["机器学习很有趣", "我在学习机器", "今天下雨"])
    assert closeness(query, near) > closeness(query, far) + 0.3
    [packed] = embed("red apple pie", encoding_format="base64")
    assert list(struct.unpack("<1536f", base64.b64decode(packed))) == same
    assert [
        len(embed("a", "text-embedding-3-large")[0]),
        len(embed([[1, 2], [3]], dimensions=8)[1]),
    ] == [3072, 8]
    single = client().post(
        "/v1beta/models/gemini-embedding-001:embedContent",
        json={"content": {"parts": [{"text": "a"}]}},
    )
    assert len(single.json()["embedding"]["values"]) == 3072


USER = {"role": "user", "content": "a"}
CALL = {
    "role": "assistant",
    "tool_calls": [{"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}],
}
USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {}}]}


@pytest.mark.parametrize(
    ("api", "fields", "words"),
    [
        (
            "openai",
            {"messages": [USER, {"role": "tool", "tool_call_id": "c", "content": ""}]},
            "must be a response",
        ),
        ("openai", {"messages": [USER, CALL, USER]}, "must be followed by tool messages"),
        (
            "openai_responses",
            {"input": [{"type": "function_call_output", "call_id": "c", "output": ""}]},
            "No tool call found",
        ),
        ("anthropic", {"messages": [USER, USE, USER]}, "without `tool_result`"),
        (
            "anthropic",
            {
                "messages": [
                    USER,
                    {"role": "assistant", "content": [{"type": "thinking", "thinking": "a"}]},
                    USER,
                ]
            },
            "signature",
        ),
        (
            "gemini",
            {
                "contents": [
                    {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {}}}]}
                ]
            },
            "function response turn",
        ),
        (
            "openai",
            {"messages": [{"role": "user", "content": "word " * 999}]},
            "context_length_exceeded",
        ),
        ("anthropic", {"max_tokens": None}, "max_tokens"),
    ],
)
def test_what_providers_refuse_is_refused_unless_checks_are_off(client, api, fields, words):
    response = post(client(context_window=500), api, **fields)
    assert response.status_code == 400 and words in response.text
    assert post(client(context_window=500, validate=False), api, **fields).status_code == 200


def test_what_providers_accept_is_accepted(serve):
    blocks = [
        {"type": "text", "text": "a", "cache_control": {"type": "ephemeral"}},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}},
        {"type": "not_invented_yet"},
    ]
    thought = {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "a", "signature": "foreign"}],
    }
    message = anthropic.Anthropic(base_url=serve().url, api_key="k").messages.create(
        model="m",
        max_tokens=99,
        messages=[USER, thought, {"role": "user", "content": blocks}],
        extra_body={"new": 1},
    )
    assert message.stop_reason == "end_turn"
