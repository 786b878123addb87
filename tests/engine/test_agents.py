"""Real agents, with a typed tool and a typed result, finish with no rules at all."""

from unittest.mock import ANY

import agents
import anthropic
import openai
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, Field

from ..sdks import gemini_client

ASK = "What is the weather in Paris?"
BOTH = pytest.mark.parametrize("stream", [False, True])


class Forecast(BaseModel):
    city: str
    celsius: float = Field(ge=-50, le=60)
    tips: list[str]


@pytest.fixture(autouse=True)
def no_false_warning(vidai):
    """So they would all run under `validate: full`, but for one request that Gemini does refuse."""
    yield
    warnings = [warning for record in vidai.records for warning in record.warnings]
    assert [w for w in warnings if not w.startswith("gemini.json_with_tools")] == []


@pytest.fixture
def tool():
    def get_weather(city: str, days: int) -> str:
        """The weather in a city."""
        get_weather.cities.append(city)
        return "Sunny, 21 degrees"

    get_weather.cities = []
    return get_weather


@BOTH
@pytest.mark.parametrize(
    "model",
    [
        "openai-chat:gpt-4o",
        "openai-responses:gpt-5",
        "anthropic:claude-sonnet-4-5",
        "google:gemini-2.5-flash",
    ],
)
@pytest.mark.usefixtures("unmeasured")
async def test_pydantic_ai(vidai, tool, model, stream):
    agent = pydantic_ai.Agent(model, tools=[tool], output_type=Forecast)
    if stream:
        async with agent.run_stream(ASK) as run:
            output = await run.get_output()
    else:
        output = (await agent.run(ASK)).output
    assert output.city == "Paris" and tool.cities == ["Paris"] and len(vidai.records) == 2


@BOTH
@pytest.mark.parametrize("model", [agents.OpenAIResponsesModel, agents.OpenAIChatCompletionsModel])
async def test_openai_agents(vidai, tool, model, stream):
    async with openai.AsyncOpenAI() as client:
        agent = agents.Agent(
            "a",
            model=model("gpt-4o", client),
            tools=[agents.function_tool(tool)],
            output_type=Forecast,
        )
        if stream:
            result = agents.Runner.run_streamed(agent, ASK)
            assert [event async for event in result.stream_events()]
        else:
            result = await agents.Runner.run(agent, ASK)
    assert result.final_output.city == "Paris" and tool.cities == ["Paris"]


@BOTH
@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
@pytest.mark.parametrize(
    "model",
    [
        lambda url: ChatOpenAI(model="gpt-4o"),
        lambda url: ChatOpenAI(model="gpt-4o", use_responses_api=True),
        lambda url: ChatAnthropic(model="claude-sonnet-4-5", base_url=url),
        lambda url: ChatGoogleGenerativeAI(model="gemini-2.5-flash", base_url=url),
    ],
    ids=["chat", "responses", "anthropic", "gemini"],
)
@pytest.mark.usefixtures("unmeasured")
def test_langgraph(vidai, tool, model, strategy, stream):
    graph = create_agent(model(vidai.url), [tool], response_format=strategy(Forecast))
    asked = {"messages": [("user", ASK)]}
    if stream:
        state = [
            s
            for mode, s in graph.stream(asked, stream_mode=["messages", "values"])
            if mode == "values"
        ][-1]
    else:
        state = graph.invoke(asked)
    assert state["structured_response"].city == "Paris" and tool.cities == ["Paris"]
    assert [record.stream for record in vidai.records] == [stream] * 2


MESSAGES = [{"role": "user", "content": ASK}]


def test_openai_chat_parses_a_typed_result(vidai):
    completions = openai.OpenAI().chat.completions
    reply = completions.parse(model="m", messages=MESSAGES, response_format=Forecast)
    assert reply.choices[0].message.parsed.city == "Paris"


def test_responses_parses_a_typed_result(vidai):
    reply = openai.OpenAI().responses.parse(model="m", input=ASK, text_format=Forecast)
    assert reply.output_parsed.city == "Paris"


def test_anthropic_parses_a_typed_result(vidai):
    messages = anthropic.Anthropic().messages
    reply = messages.parse(model="m", max_tokens=999, messages=MESSAGES, output_format=Forecast)
    assert reply.parsed_output.city == "Paris"


def test_gemini_parses_a_typed_result(vidai):
    client = gemini_client(vidai.url)
    config = {"response_mime_type": "application/json", "response_schema": Forecast}
    reply = client.models.generate_content(model="m", contents=ASK, config=config)
    assert reply.parsed.city == "Paris"


@BOTH
def test_anthropics_tool_runner_which_uses_threads(vidai, tool, stream):
    messages = anthropic.Anthropic().beta.messages
    usual = {"model": "m", "max_tokens": 999, "messages": [{"role": "user", "content": ASK}]}
    final = messages.tool_runner(
        tools=[anthropic.beta_tool(tool)], system="Be brief", stream=stream, **usual
    ).until_done()
    assert "Sunny" in final.content[0].text and tool.cities == ["Paris"]
    continued = vidai.records[1].request
    assert (continued.system, continued.tools[0].name, len(continued.body["messages"])) == (
        "Be brief",
        "get_weather",
        1,
    )


def test_an_unknown_thread_is_not_found(vidai):
    messages = anthropic.Anthropic().beta.messages
    thread = {"type": "continue", "previous_message_id": "msg_lost"}
    with pytest.raises(anthropic.NotFoundError) as caught:
        messages.create(model="m", max_tokens=999, messages=MESSAGES, thread=thread)
    assert caught.value.body["error"]["details"] == {"error_code": "thread_not_found"}


def test_a_streamed_gemini_chat_with_parallel_calls(vidai, tool):
    def get_time(city: str) -> str:
        return "noon"

    client = gemini_client(vidai.url)
    chat = client.chats.create(model="m", config={"tools": [tool, get_time]})
    chunks = chat.send_message_stream("The weather and the time in Paris?")
    parts = [part for chunk in chunks for part in chunk.candidates[0].content.parts]
    answer = "".join(part.text or "" for part in parts)
    assert "Sunny" in answer and "noon" in answer
    calls = [call for message in vidai.records[-1].request.messages for call in message.tool_calls]
    assert [(call.name, call.arguments) for call in calls] == [
        ("get_weather", {"city": "Paris", "days": ANY}),
        ("get_time", {"city": "Paris"}),
    ]
    assert [record.http_status for record in vidai.records] == [200, 200]


def test_bounds_that_the_sdk_moves_into_descriptions(vidai):
    class Bounded(BaseModel):
        n: int = Field(ge=500, le=505, description="Some: words.")
        code: str = Field(pattern=r"^[A-Z]{3},\d{1,2}$", max_length=8)
        items: list[int] = Field(min_length=4)

    asked = {"model": "m", "max_tokens": 999, "messages": [{"role": "user", "content": "Go"}]}
    assert (
        anthropic.Anthropic().messages.parse(output_format=Bounded, **asked).parsed_output.n >= 500
    )


@pytest.mark.parametrize("nested", [False, True])
async def test_hand_offs_do_not_bounce(vidai, nested):
    async with openai.AsyncOpenAI() as client:
        billing, sales = (
            agents.Agent(n, model=agents.OpenAIResponsesModel("m", client))
            for n in ("Billing", "Sales")
        )
        billing.handoffs, sales.handoffs = [sales], [billing]
        result = await agents.Runner.run(
            sales, "I need billing help", run_config=agents.RunConfig(nest_handoff_history=nested)
        )
    assert result.last_agent is billing
