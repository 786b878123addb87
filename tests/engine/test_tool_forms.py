"""Tools that are not plain functions are called in their own form."""

import json
import re

import agents
import anthropic
import openai
import pytest

from vidai_asgi import Rule, responses

ASK = "What is the weather in Paris?"
USER = {"role": "user", "content": ASK}
WEATHER = {
    "name": "get_weather",
    "parameters": {"properties": {"city": {"type": "string"}}, "required": ["city"]},
}
DATE = {"syntax": "regex", "definition": r"\d{4}-\d\d|never"}
BOTH = pytest.mark.parametrize("stream", [False, True])


def chat(stream, messages=(USER,), **options):
    create = openai.OpenAI(max_retries=0).chat.completions.create
    reply = create(model="gpt-5", messages=messages, stream=stream, **options)
    return [chunk.choices[0] for chunk in reply] if stream else reply.choices[0]


def respond(stream, **options):
    api = openai.OpenAI().responses
    if not stream:
        return api.create(model="gpt-5", **options)
    with api.stream(model="gpt-5", **options) as events:
        return events.get_final_response()


def test_legacy_functions_are_called_and_the_loop_ends(vidai):
    first = chat(False, functions=[WEATHER])
    call = first.message.function_call
    assert first.finish_reason == "function_call" and first.message.tool_calls is None
    assert (call.name, json.loads(call.arguments)) == ("get_weather", {"city": "Paris"})
    result = {"role": "function", "name": call.name, "content": "Sunny"}
    last = chat(False, [USER, first.message, result], functions=[WEATHER])
    assert last.finish_reason == "stop" and "Sunny" in last.message.content


@pytest.mark.parametrize("size", [2, 1000])
def test_a_scripted_legacy_call_streams(vidai, size):
    call = {"name": "not_offered", "arguments": {"city": "Oslo"}}
    vidai.add(Rule(generator=responses.tool_calls([call], chunk_size=size)))
    *chunks, last = chat(True, functions=[WEATHER])
    pieces = [chunk.delta.function_call for chunk in chunks]
    assert (pieces[0].name, last.finish_reason) == ("not_offered", "function_call")
    assert json.loads("".join(piece.arguments for piece in pieces)) == {"city": "Oslo"}


def test_function_call_is_obeyed(vidai):
    functions = [WEATHER, {"name": "other"}]
    named = chat(False, functions=functions, function_call={"name": "other"})
    assert named.message.function_call.name == "other"
    assert chat(False, functions=functions, function_call="none").message.content


def test_legacy_functions_have_no_parallel_calls(vidai):
    vidai.add(Rule(generator=responses.tool_calls([{"name": "a"}, {"name": "b"}])))
    with pytest.raises(openai.APIStatusError, match="no form for parallel calls"):
        chat(False, functions=[WEATHER])


def test_chat_calls_a_custom_tool(vidai):
    when = {"name": "when", "format": {"type": "grammar", "grammar": DATE}}
    options = {
        "tools": [{"type": "function", "function": WEATHER}, {"type": "custom", "custom": when}],
        "tool_choice": {"type": "custom", "custom": {"name": "when"}},
    }
    [call] = chat(False, **options).message.tool_calls
    assert (call.type, call.custom.name) == ("custom", "when")
    assert re.fullmatch(DATE["definition"], call.custom.input)
    pieces = [chunk.delta.tool_calls[0].custom for chunk in chat(True, **options)[:-1]]
    assert pieces[0]["name"] == "when"
    assert re.fullmatch(DATE["definition"], "".join(piece["input"] for piece in pieces))


@BOTH
@pytest.mark.parametrize("stored", [False, True])
def test_responses_calls_a_custom_tool_and_the_loop_ends(vidai, stream, stored):
    tools = [{"type": "custom", "name": "ask"}]
    first = respond(stream, input=ASK, tools=tools, tool_choice=tools[0])
    [call] = first.output
    assert (call.type, call.input, call.id[:4]) == ("custom_tool_call", ASK, "ctc_")
    result = {"type": "custom_tool_call_output", "call_id": call.call_id, "output": "Sunny"}
    if stored:
        last = respond(stream, input=[result], tools=tools, previous_response_id=first.id)
    else:
        last = respond(stream, input=[USER, call, result], tools=tools)
    assert "Sunny" in last.output_text


def test_a_custom_tool_has_its_own_events(vidai):
    tools = [{"type": "custom", "name": "ask"}]
    events = openai.OpenAI().responses.create(model="gpt-5", input=ASK, tools=tools, stream=True)
    *deltas, done = (event for event in events if "custom_tool_call_input" in event.type)
    assert "".join(event.delta for event in deltas) == done.input == ASK


def get_weather(city: str) -> str:
    return f"Sunny in {city}"


AGENTS_TOOLS = {
    "in a namespace": agents.tool_namespace(
        name="sky", description="Weather", tools=[agents.function_tool(get_weather)]
    ),
    "deferred": [agents.ToolSearchTool(), agents.function_tool(get_weather, defer_loading=True)],
}


@BOTH
@pytest.mark.parametrize("tools", AGENTS_TOOLS.values(), ids=AGENTS_TOOLS)
async def test_an_agent_runs_a_tool(vidai, stream, tools):
    model = agents.OpenAIResponsesModel("gpt-5", openai.AsyncOpenAI())
    agent = agents.Agent("Forecaster", tools=tools, model=model)
    if stream:
        run = agents.Runner.run_streamed(agent, ASK)
        assert [event async for event in run.stream_events()]
    else:
        run = await agents.Runner.run(agent, ASK)
    assert "Sunny in Paris" in run.final_output


@pytest.mark.parametrize(
    ("choice", "inputs"),
    [
        ({"type": "auto"}, []),
        ({"type": "any"}, [{"command": "pwd"}]),
        ({"type": "tool", "name": "bash"}, [{"command": "pwd"}]),
    ],
)
def test_anthropics_own_tools_are_called_only_when_forced(vidai, choice, inputs):
    tools = [
        {"type": "web_search_20250305", "name": "web_search"},
        {"type": "bash_20250124", "name": "bash"},
    ]
    reply = anthropic.Anthropic().messages.create(
        model="claude", max_tokens=100, messages=[USER], tools=tools, tool_choice=choice
    )
    assert [block.input for block in reply.content if block.type == "tool_use"] == inputs


def test_a_functions_output_may_answer_a_search_for_tools(client):
    items = [
        {"role": "user", "content": "hi"},
        {"type": "tool_search_call", "call_id": "s", "execution": "client", "arguments": {}},
        {"type": "function_call_output", "call_id": "s", "output": "[]"},
    ]
    assert client().post("/v1/responses", json={"model": "m", "input": items}).status_code == 200
