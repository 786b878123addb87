import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vidai_asgi import Rule, responses

from ..support import APIS, CHAT, chat, deltas, dig, payloads, post, text_of

PINNED = Path(__file__).with_name("pinned")
FIXED = {"seed": 7, "clock": lambda: 1_750_000_000_000}
CALLS = [{"name": "weather", "arguments": {"city": "海"}}, {"name": "time", "arguments": {}}]
REPLIES = {
    "text": responses.text("Hi there, 海!"),
    "call": responses.tool_calls(CALLS[:1]),
    "mixed": responses.tool_calls(CALLS, "On it.", reasoning="Think hard."),
}
AWKWARD = [
    '"',
    "\\",
    "\n",
    "\r\n",
    "\n\n",
    "data: ",
    "{{ 1 }}",
    "{% x %}",
    "海",
    "🌊",
    "%s",
    "\u2028",
    " ",
]
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=12).map("".join)


def echoing(client, **config):
    return client(fallback={"generator": lambda context: context.prompt}, **config)


@pytest.mark.parametrize("api", ["openai", "openai_responses", "anthropic", "gemini"])
@pytest.mark.parametrize("reply", REPLIES)
@pytest.mark.parametrize("wire", ["real", "classic"])
def test_bytes_are_pinned(client, api, reply, wire):
    sent = post(
        client(rules=[Rule(generator=REPLIES[reply])], wire=wire, **FIXED), api, stream=True
    )
    path = PINNED / f"{api}-{reply}-{wire}.sse"
    if os.environ.get("UPDATE_EXPECTED"):
        path.write_bytes(sent.content)
    assert sent.content == path.read_bytes()


@pytest.mark.parametrize("api", APIS)
@settings(max_examples=25)
@given(text=TEXTS, size=st.none() | st.integers(1, 4))
@example(text="".join(AWKWARD), size=None)
@pytest.mark.usefixtures("unmeasured")
def test_deltas_join_to_the_whole_reply_on_both_paths(client, api, text, size):
    def ask(stream):
        rules = [Rule(generator=responses.text(text, chunk_size=size))]
        return post(client(rules=rules, **FIXED), api, stream=stream)

    fast = ask(True)
    assert "".join(deltas(api, fast)) == text_of(api, ask(False)) == text


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("stream", [False, True])
def test_each_api_reaches_its_own_spec(client, api, stream):
    mock = client(record_bodies=True)
    assert post(mock, api, stream=stream).status_code == 200
    assert mock.llm.mock.records[0].request.endpoint == api


# These take the model from the path, or leave it out of their replies.
NO_ECHO = ("gemini", "vertex", "bedrock", "bedrock_converse", "cohere", "cohere_v2")


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("stream", [False, True])
def test_the_model_is_kept_as_text(client, api, stream):
    model = "mistral-" * (api == "mistral") + 'a"\n{{ 1 }}'
    mock = client(record_bodies=True)
    response = post(mock, api, stream=stream, model=model)
    data = payloads(response) if stream else response.json()
    assert response.status_code == 200 and data
    assert mock.llm.mock.records[0].request.endpoint == api
    assert (json.dumps(model) in json.dumps(data)) == (api not in NO_ECHO)


@pytest.mark.parametrize("api", sorted(set(APIS) - {"openai_completions", "ollama_generate"}))
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("wire", ["real", "classic"])
def test_a_reply_of_every_part_is_valid_json(client, api, stream, wire):
    response = post(client(rules=[Rule(generator=REPLIES["mixed"])], wire=wire), api, stream=stream)
    text = json.dumps(payloads(response) if stream else response.json(), ensure_ascii=False)
    assert all(word in text for word in ('"weather"', '"time"', "海", " it"))


def test_openai_ends_with_finish_usage_and_done(client):
    asked = chat(stream=True, stream_options={"include_usage": True})
    response = echoing(client).post(CHAT, json=asked)
    *_, finish, usage = payloads(response)
    assert finish["choices"][0]["finish_reason"] == "stop" and finish["usage"] is None
    assert usage["choices"] == [] and usage["usage"]["completion_tokens"] == 1
    assert response.text.endswith("}\n\ndata: [DONE]\n\n")


def test_openai_streams_no_usage_unless_asked(client):
    text = echoing(client).post(CHAT, json=chat(stream=True)).text
    assert text.endswith("data: [DONE]\n\n") and "usage" not in text


def test_anthropic_has_seven_events(client):
    events = re.findall("event: (.*)", post(echoing(client), "anthropic", stream=True).text)
    assert " ".join(events) == (
        "message_start content_block_start ping content_block_delta content_block_stop "
        "message_delta message_stop"
    )


def test_gemini_without_alt_sse_is_an_array(client):
    body = {"contents": [{"parts": [{"text": "a b c d"}]}]}
    response = echoing(client).post("/v1/models/g:streamGenerateContent", json=body)
    assert [dig(item, APIS["gemini"][2]) for item in response.json()] == ["a", " b", " c", " d"]
    assert response.text.count("}\n,\r\n{") == 3


def test_classic_gemini_has_usage_on_the_last_frame_only(client):
    response = post(echoing(client, wire="classic"), "gemini", "a b", stream=True)
    *earlier, last = payloads(response)
    assert "\r" not in response.text and len(earlier) == 2
    assert all(
        p["candidates"][0]["finishReason"] is None and "usageMetadata" not in p for p in earlier
    )
    assert last["candidates"][0]["finishReason"] == "STOP" and last["usageMetadata"]


@pytest.mark.parametrize(
    ("config", "frames"),
    [({}, 2), ({"wire": "classic"}, 1), ({"stream": {"chunk_size": 4}}, 4)],
)
def test_arguments_are_cut_up_only_when_asked(client, config, frames):
    response = post(
        client(rules=[Rule(generator=REPLIES["call"])], **config), "openai", stream=True
    )
    found = [dig(p, "choices.0.delta.tool_calls.0.function.arguments") for p in payloads(response)]
    assert found[frames:] == [None] and "".join(found[:frames]) == '{"city":"海"}'


def test_ids_repeat_only_with_a_seed(client):
    def ids(**config):
        mock = client(**config)
        return [post(mock, "openai").json()["id"] for _ in range(2)]

    assert ids(seed=1) == ids(seed=1) != ids(seed=2)
    assert len({*ids(), *ids()}) == 4


def test_an_id_has_the_providers_shape(client):
    assert re.fullmatch("chatcmpl-[0-9A-Za-z]{29}", post(client(), "openai").json()["id"])


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("status", [400, 401, 404, 429, 500, 529])
def test_a_forced_status_is_plain_json_even_for_a_stream(client, api, status):
    response = post(client(), api, stream=True, headers={"X-Mock-Status": str(status)})
    assert response.status_code == status
    assert re.search(r'"(message|error)": ?"\w', json.dumps(response.json()))


@pytest.mark.parametrize(
    ("path", "headers", "provider"),
    [
        ("/openai/v1/chat/completions", {"api-key": "k"}, "azure"),
        ("/openai/v1/chat/completions?api-version=preview", {}, "azure"),
        ("/openai/v1/chat/completions", {}, "groq"),
        ("/openai/chat/completions", {}, "openai"),
        ("/mistral/v1/chat/completions", {}, "mistral"),
        ("/v1/mistral/chat/completions", {}, "mistral"),
        ("/groq/v1/chat/completions", {}, "groq"),
        ("/openrouter/v1/chat/completions", {}, "openrouter"),
        ("/anthropic/v1/messages", {}, "anthropic"),
        ("/ollama/api/chat", {}, "ollama"),
        ("/chat/completions/", {}, "openai"),
    ],
)
def test_shared_and_prefixed_paths(client, path, headers, provider):
    mock = client()
    assert mock.post(path, json=chat(max_tokens=9), headers=headers).status_code == 200
    assert mock.llm.mock.records[0].provider == provider
