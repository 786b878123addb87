"""The default model uses a provider's own tool when it is forced, or asked for what it does."""

import base64
import io
import json
import re
import wave

import pytest
from PIL import Image

from ..support import post
from .scripts import app_saying, gemini_on, openai_on

MCP = {"type": "mcp", "server_label": "wiki", "server_url": "https://example.com/mcp"}
TOOLS = {
    "web_search_call": ({"type": "web_search"}, "What is the latest news on ferries?"),
    "code_interpreter_call": (
        {"type": "code_interpreter", "container": {"type": "auto"}},
        "What is 17 * 23?",
    ),
    "file_search_call": (
        {"type": "file_search", "vector_store_ids": ["vs_1"]},
        "Find our refund policy",
    ),
    "image_generation_call": ({"type": "image_generation"}, "Generate an image of a ferry"),
    "mcp_call": (MCP | {"require_approval": "never"}, "Ask the wiki about ferries"),
    "mcp_approval_request": (MCP, "Ask the wiki about ferries"),
    "shell_call": ({"type": "shell"}, "Run the tests"),
    "local_shell_call": ({"type": "local_shell"}, "Run the tests"),
    "apply_patch_call": ({"type": "apply_patch"}, "Rename the function"),
    "computer_call": ({"type": "computer"}, "Click the blue button"),
}
UNRELATED = "Tell me a story about a fox"
SEARCH = {"type": "web_search_20250305", "name": "web_search"}
WEATHER = {"type": "function", "name": "get_weather", "parameters": {}, "strict": False}


def respond(prompt, *tools, sdk=None, **more):
    sdk = sdk or openai_on(app_saying(validate="full", skip_checks=["openai.unknown_vector_store"]))
    return sdk.responses.create(model="gpt-5", input=prompt, tools=list(tools), **more)


def kinds(response):
    return [item.type for item in response.output]


@pytest.mark.parametrize("kind", TOOLS)
def test_a_tool_is_used_when_the_prompt_asks_for_what_it_does(kind):
    tool, prompt = TOOLS[kind]
    assert kind in kinds(respond(prompt, tool))


@pytest.mark.parametrize("kind", TOOLS)
def test_a_tool_is_left_alone_otherwise(kind):
    assert kinds(respond(UNRELATED, TOOLS[kind][0])) == ["message"]


@pytest.mark.parametrize("kind", TOOLS)
def test_a_required_tool_is_used(kind):
    assert kind in kinds(respond(UNRELATED, TOOLS[kind][0], tool_choice="required"))


def test_a_tool_that_is_named_is_the_only_one_used():
    tools = TOOLS["web_search_call"][0], TOOLS["file_search_call"][0], WEATHER
    response = respond("Search for the weather", *tools, tool_choice={"type": "file_search"})
    assert kinds(response) == ["file_search_call", "message"]


def test_no_tool_is_used_when_none_may_be():
    tool, prompt = TOOLS["web_search_call"]
    assert kinds(respond(prompt, tool, tool_choice="none")) == ["message"]


def test_describing_an_image_draws_none():
    assert kinds(respond("Describe this image", {"type": "image_generation"})) == ["message"]


def test_instructions_can_ask_for_a_search():
    response = respond(UNRELATED, {"type": "web_search"}, instructions="Always use web search.")
    assert kinds(response) == ["web_search_call", "message"]


def test_its_urls_are_on_example_com(client):
    reply = post(client(), "anthropic", "Search for 渡轮 <b>news</b>", tools=[SEARCH])
    assert set(re.findall(r"https?://([^/]+)", reply.text)) == {"example.com"}
    assert reply.json()["usage"]["server_tool_use"]["web_search_requests"] == 1


def test_it_cites_a_page_that_it_found(client):
    blocks = post(client(), "anthropic", "Search for ferries", tools=[SEARCH]).json()["content"]
    assert blocks[2]["citations"][0]["url"] == blocks[1]["content"][0]["url"]


def test_structured_output_stays_whole_after_a_search():
    schema = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}
    wanted = {"type": "json_schema", "name": "x", "schema": schema, "strict": False}
    response = respond("Search for ferries", {"type": "web_search"}, text={"format": wanted})
    assert kinds(response)[0] == "web_search_call"
    assert list(json.loads(response.output_text)) == ["a"]


def test_it_fetches_the_url_in_the_prompt(client):
    prompt = "Summarise https://example.org/a?b=1, please."
    [candidate] = post(client(), "gemini", prompt, tools=[{"url_context": {}}]).json()["candidates"]
    assert (
        candidate["urlContextMetadata"]["urlMetadata"][0]["retrievedUrl"]
        == "https://example.org/a?b=1"
    )


@pytest.mark.parametrize(
    ("version", "name"), [("20250522", "code_execution"), ("20250825", "bash_code_execution")]
)
def test_code_takes_the_form_of_the_tools_version(client, version, name):
    tool = {"type": f"code_execution_{version}", "name": "code_execution"}
    choice = {"type": "tool", "name": "code_execution"}
    blocks = post(client(), "anthropic", UNRELATED, tools=[tool], tool_choice=choice).json()[
        "content"
    ]
    assert (blocks[0]["name"], blocks[1]["type"]) == (name, f"{name}_tool_result")


@pytest.mark.parametrize("approve", [True, False])
def test_a_call_waits_for_its_approval(approve):
    sdk, server = openai_on(app_saying()), MCP | {"allowed_tools": ["list_pages", "ask_question"]}
    first = respond("Ask the wiki a question", server, sdk=sdk)
    assert kinds(first) == ["mcp_list_tools", "mcp_approval_request"]
    asked = first.output[1]
    answer = {"type": "mcp_approval_response", "approval_request_id": asked.id, "approve": approve}
    second = respond([answer], server, sdk=sdk, previous_response_id=first.id)
    calls = [(item.name, item.approval_request_id) for item in second.output[:-1]]
    assert calls == [("ask_question", asked.id)] * approve


def test_it_answers_from_a_shells_output():
    sdk = openai_on(app_saying())
    first = respond("Run pwd", {"type": "shell"}, sdk=sdk)
    output = [{"stdout": "/srv/ferries", "stderr": "", "outcome": {"type": "exit", "exit_code": 0}}]
    result = {"type": "shell_call_output", "call_id": first.output[0].call_id, "output": output}
    second = respond([result], {"type": "shell"}, sdk=sdk, previous_response_id=first.id)
    assert "/srv/ferries" in second.output_text


def test_a_deferred_tool_is_found_before_it_is_called():
    response = respond(
        "Get the weather", {"type": "tool_search"}, WEATHER | {"defer_loading": True}
    )
    assert kinds(response) == ["tool_search_call", "tool_search_output", "function_call"]
    assert [tool.name for tool in response.output[1].tools] == ["get_weather"]


def test_a_deferred_tool_is_a_namespace_of_its_own():
    deferred = WEATHER | {"defer_loading": True}
    call = respond("Get the weather", {"type": "tool_search"}, deferred).output[-1]
    assert call.namespace == "get_weather"


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize("is_stored", [True, False])
def test_the_clients_own_search_loads_a_tool_that_is_then_called(is_listed, is_stored):
    schema = {"type": "object", "properties": {"goal": {"type": "string"}}, "required": ["goal"]}
    deferred, sdk = WEATHER | {"defer_loading": True}, openai_on(app_saying(validate="full"))
    search = {
        "type": "tool_search",
        "execution": "client",
        "description": "d",
        "parameters": schema,
    }
    tools, said = (
        [search, *[deferred] * is_listed],
        [{"role": "user", "content": "Get the weather"}],
    )
    first = respond(said, *tools, sdk=sdk)
    [call] = first.output
    assert (call.execution, list(call.arguments)) == ("client", ["goal"])
    found = {"type": "tool_search_output", "execution": "client", "call_id": call.call_id}
    found["tools"] = [deferred]
    if is_stored:
        second = respond([found], *tools, sdk=sdk, previous_response_id=first.id)
    else:
        second = respond([*said, call, found], *tools, sdk=sdk)
    assert [item.name for item in second.output] == ["get_weather"]


def test_a_scripted_search_is_left_to_a_client_that_runs_its_own():
    sdk = openai_on(app_saying({"tool_search": {"query": "weather"}}))
    events = list(
        respond("Hi", {"type": "tool_search", "execution": "client"}, sdk=sdk, stream=True)
    )
    [call] = events[-1].response.output
    assert (call.arguments, call.call_id[:5]) == ({"query": "weather"}, "call_")


@pytest.mark.parametrize("approve", [True, False])
def test_an_approval_is_not_taken_for_what_the_tool_found(approve):
    sdk = openai_on(app_saying())
    first = respond("Ask the wiki a question", MCP, sdk=sdk)
    asked = first.output[-1]
    answer = {"type": "mcp_approval_response", "approval_request_id": asked.id, "approve": approve}
    said = respond([answer], MCP, sdk=sdk, previous_response_id=first.id).output_text
    assert said and not re.search("approved|denied", said)


def test_an_image_has_the_size_and_format_of_its_tool():
    tool = {
        "type": "image_generation",
        "size": "1536x1024",
        "output_format": "jpeg",
        "partial_images": 2,
    }
    events = list(respond("Draw a ferry", tool, stream=True))
    picture = Image.open(io.BytesIO(base64.b64decode(events[-1].response.output[0].result)))
    assert (picture.size, picture.format) == ((1536, 1024), "JPEG")
    assert sum(event.type.endswith("partial_image") for event in events) == 2


def test_geminis_image_has_the_ratio_that_was_asked_for():
    config = {"response_modalities": ["IMAGE"], "image_config": {"aspect_ratio": "16:9"}}
    sdk = gemini_on(app_saying())
    reply = sdk.models.generate_content(model="m", contents="A fox", config=config)
    assert Image.open(io.BytesIO(reply.parts[0].inline_data.data)).size == (1344, 768)


def test_gemini_speaks_when_asked_to():
    config = {"response_modalities": ["AUDIO"]}
    sdk = gemini_on(app_saying())
    reply = sdk.models.generate_content(model="m", contents="Say hi", config=config)
    assert [part.inline_data.mime_type for part in reply.parts] == [
        "audio/L16;codec=pcm;rate=24000"
    ]


@pytest.mark.parametrize("script", [(), ("A rule's own words",)])
def test_chat_speaks_its_words_when_asked_to(client, script):
    asked = {"modalities": ["text", "audio"], "audio": {"voice": "alloy", "format": "wav"}}
    mock = client(app_saying(*script))
    words = post(mock, "openai").json()["choices"][0]["message"]["content"]
    reply = post(mock, "openai", **asked).json()
    audio = reply["choices"][0]["message"]["audio"]
    with wave.open(io.BytesIO(base64.b64decode(audio["data"]))) as sound:
        assert sound.getnframes() >= sound.getframerate()
    assert audio["transcript"] == words
    assert reply["usage"]["completion_tokens_details"]["audio_tokens"] > 0


@pytest.mark.parametrize("format", ["audio/pcm", "audio/pcmu", "audio/pcma"])
def test_chat_refuses_an_audio_format_that_only_realtime_has(client, format):
    asked = {"modalities": ["text", "audio"], "audio": {"voice": "alloy", "format": format}}
    assert post(client(), "openai", **asked).status_code == 400


@pytest.mark.parametrize(
    ("api", "asked"),
    [
        ("openai", {"web_search_options": {}}),
        ("openai", {"model": "gpt-4o-search-preview"}),
        ("openrouter", {"model": "openai/gpt-4o:online"}),
        ("openrouter", {"plugins": [{"id": "web"}]}),
    ],
)
def test_chat_that_always_searches_has_annotations(client, api, asked):
    assert post(client(), api, UNRELATED, **asked).json()["choices"][0]["message"]["annotations"]


def test_a_forced_tool_with_no_part_is_warned_of(client):
    tool = {"type": "advisor_20260301", "name": "advisor"}
    reply = post(
        client(), "anthropic", tools=[tool], tool_choice={"type": "tool", "name": "advisor"}
    )
    assert "advisor" in reply.headers["x-vidai-warning"]


def test_compacting_keeps_what_the_user_said_and_can_be_continued():
    sdk = openai_on(app_saying(validate="full"))
    first = sdk.responses.create(model="gpt-5", input="One")
    compacted = sdk.responses.with_raw_response.compact(
        model="gpt-5", input="Two", previous_response_id=first.id
    )
    *kept, last = output = compacted.http_response.json()["output"]
    assert ([item["content"][0]["text"] for item in kept], last["type"]) == (
        ["One", "Two"],
        "compaction",
    )
    assert sdk.responses.create(
        model="gpt-5", input=[*output, {"role": "user", "content": "Three"}]
    ).output_text
