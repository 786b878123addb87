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


BOTH_TOOLS = "What is the weather and the time?"
NAMED = {"type": "function", "function": {"name": "get_time"}}
ALLOWED = {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [NAMED]}}


@pytest.mark.parametrize(
    ("prompt", "fields", "names"),
    [
        pytest.param(BOTH_TOOLS, {}, ["get_weather", "get_time"], id="auto"),
        pytest.param(BOTH_TOOLS, {"parallel_tool_calls": False}, ["get_weather"], id="serial"),
        pytest.param(BOTH_TOOLS, {"tool_choice": "none"}, [], id="none"),
        pytest.param("weather", {"tool_choice": NAMED}, ["get_time"], id="named"),
        pytest.param("weather", {"tool_choice": ALLOWED}, ["get_time"], id="allowed"),
    ],
)
def test_tool_choice_is_obeyed(client, prompt, fields, names):
    assert called(client(), prompt, tools=tools("get_weather", "get_time"), **fields) == names


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        ("openai_responses", {"tools": [{"type": "web_search"}]}),
        ("anthropic", {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
        ("gemini", {"tools": [{"googleSearch": {}}]}),
    ],
)
def test_a_providers_own_tool_is_not_called_unasked(client, api, fields):
    assert text_of(api, post(client(), api, "Tell me a story", **fields))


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
    whole = text_of(api, post(client(), api, "Why is the sky blue?"))
    response = post(client(), api, "Why is the sky blue?", **fields)
    assert text_of(api, response).split() == whole.split()[:3] and f'"{reason}"' in response.text


def test_a_token_limit_cuts_a_calls_arguments(client):
    cut = post(client(), "openai", "Go", tools=tools("a"), max_tokens=2).json()["choices"][0]
    assert cut["finish_reason"] == "length"
    assert cut["message"]["tool_calls"][0]["function"]["arguments"] == '{"'


def test_a_stop_sequence_ends_the_text(client):
    stopped = post(client(), "anthropic", stop_sequences=["!"]).json()
    assert stopped["content"][0]["text"] == "Hello"
    assert (stopped["stop_reason"], stopped["stop_sequence"]) == ("stop_sequence", "!")


def test_a_limit_of_no_tokens_leaves_no_content(client):
    nothing = post(client(), "anthropic", max_tokens=0, thinking={"type": "adaptive"}).json()
    assert (nothing["content"], nothing["stop_reason"]) == ([], "max_tokens")


def test_bedrock_refuses_embedding_types_that_are_not_a_list(client):
    assert post(client(), "bedrock", inputText="a", embeddingTypes=1).status_code == 400


def test_n_gives_that_many_choices(client):
    assert [c["index"] for c in post(client(), "openai", n=3).json()["choices"]] == [0, 1, 2]


def test_each_streamed_choice_has_its_own_ending(client):
    ends = [p["choices"][0] for p in payloads(post(client(), "openai", stream=True, n=2))]
    assert [c["index"] for c in ends if c["finish_reason"]] == [0, 1]


def test_a_candidate_count_gives_that_many_candidates(client):
    response = post(client(), "gemini", generationConfig={"candidateCount": 2})
    assert len(response.json()["candidates"]) == 2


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


@pytest.mark.parametrize(
    ("api", "expected"),
    [
        (
            "openai",
            {"usage.prompt_tokens": 30, "usage.completion_tokens": 6, "usage.total_tokens": 36},
        ),
        ("anthropic", {"usage.input_tokens": 10, "usage.cache_read_input_tokens": 30}),
        ("gemini", {"usageMetadata.totalTokenCount": 40}),
    ],
)
def test_a_header_sets_usage_as_each_provider_counts_it(client, api, expected):
    given = {"x-vidai-usage": "input=10,output=4,cached=30,reasoning=6"}
    body = post(client(), api, headers=given).json()
    assert {path: dig(body, path) for path in expected} == expected


@pytest.mark.parametrize(("asked", "words"), [("25", 25), ("max", 7), ("999999", 100_000)])
def test_a_header_sets_the_size_of_the_reply(client, asked, words):
    sized = post(client(), "openai", max_tokens=7, headers={"x-vidai-output-tokens": asked})
    assert len(said(sized).split()) == sized.json()["usage"]["completion_tokens"] == words


OFFERED = [{"type": "function", "name": "get_weather", "parameters": SCHEMA}]


@pytest.fixture
def stored(vidai):
    """The Responses API of a new mock."""
    return openai.OpenAI().responses


@pytest.fixture
def first(stored):
    """A stored response that was streamed, and that calls a tool."""
    with stored.stream(model="m", input="weather in Rome", tools=OFFERED) as stream:
        return stream.get_final_response()


@pytest.fixture
def second(stored, first):
    result = {"type": "function_call_output", "call_id": first.output[0].call_id, "output": "warm"}
    return stored.create(model="m", input=[result], previous_response_id=first.id, tools=OFFERED)


def test_a_response_continues_a_stored_one(first, second):
    assert "warm" in second.output_text and second.usage.input_tokens > first.usage.input_tokens


def test_a_stored_response_can_be_retrieved(stored, second):
    assert stored.retrieve(second.id).output_text == second.output_text != ""


def test_a_stored_response_lists_its_input(stored, first):
    assert stored.input_items.list(first.id).data[0].content[0].text == "weather in Rome"


def test_input_items_come_in_pages(stored):
    many = stored.create(model="m", input=[{"role": "user", "content": str(n)} for n in range(5)])
    items = stored.input_items.list(many.id, limit=2, order="asc")
    assert len(items.data) == 2
    assert [item.content[0].text for item in items] == list("01234")


def test_a_deleted_response_is_not_found(stored, first):
    stored.delete(first.id)
    with pytest.raises(openai.NotFoundError):
        stored.retrieve(first.id)


def test_a_response_that_was_not_stored_cannot_be_continued(stored):
    unstored = stored.create(model="m", input="a", store=False)
    with pytest.raises(openai.BadRequestError, match="Previous response with id"):
        stored.create(model="m", input="a", previous_response_id=unstored.id)


@pytest.fixture
def embed(client):
    def vectors(texts, model="text-embedding-3-small", **fields):
        body = {"model": model, "input": texts, **fields}
        data = client().post("/v1/embeddings", json=body).json()["data"]
        return [item["embedding"] for item in data]

    return vectors


def closeness(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def test_the_same_text_has_the_same_unit_vector(embed):
    query, _, same = embed(["red apple pie", "tax law", "red apple pie"])
    assert query == same and len(query) == 1536 and math.hypot(*query) == pytest.approx(1)


@pytest.mark.parametrize(
    "texts",
    [
        ["red apple pie", "an apple pie recipe", "tax law"],
        ["机器学习很有趣", "我在学习机器", "今天下雨"],
    ],
    ids=["English", "Chinese"],
)
def test_texts_that_share_words_are_closer(embed, texts):
    query, near, far = embed(texts)
    assert closeness(query, near) > closeness(query, far) + 0.3


def test_base64_packs_the_same_vector(embed):
    [packed] = embed("red apple pie", encoding_format="base64")
    _, same = embed(["tax law", "red apple pie"])
    assert list(struct.unpack("<1536f", base64.b64decode(packed))) == same


def test_the_model_sets_a_vectors_length(embed):
    assert len(embed("a", "text-embedding-3-large")[0]) == 3072


def test_token_lists_are_embedded_in_the_dimensions_asked_for(embed):
    assert len(embed([[1, 2], [3]], dimensions=8)[1]) == 8


def test_gemini_embeds_a_single_content(client):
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
