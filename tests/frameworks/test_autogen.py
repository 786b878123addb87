import pytest
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import MaxMessageTermination, TextMentionTermination
from autogen_agentchat.teams import (
    MagenticOneGroupChat,
    RoundRobinGroupChat,
    SelectorGroupChat,
    Swarm,
)
from autogen_ext.models.openai import OpenAIChatCompletionClient

WEATHER = "What is the weather in Oslo?"
ENDING = "Reply with TERMINATE when the task is done."


def get_weather(city: str) -> str:
    """The weather in a city."""
    return f"Sleet in {city}"


@pytest.fixture
async def model(vidai):
    client = OpenAIChatCompletionClient(model="gpt-4o", base_url=f"{vidai.url}/v1")
    yield client
    await client.close()


def until(word):
    return TextMentionTermination(word) | MaxMessageTermination(12)


def said(result):
    return "\n".join(message.to_text() for message in result.messages)


@pytest.mark.parametrize("stream", [False, True])
async def test_an_agent_answers_from_its_tool(model, stream):
    agent = AssistantAgent(
        "a", model, tools=[get_weather], reflect_on_tool_use=True, model_client_stream=stream
    )
    assert "Sleet in Oslo" in (await agent.run(task=WEATHER)).messages[-1].content


async def test_a_critic_approves_after_a_round(model):
    writer = AssistantAgent("writer", model, system_message="You are a helpful AI assistant.")
    feedback = "Provide constructive feedback. Respond with 'APPROVE' when it is addressed."
    critic = AssistantAgent("critic", model, system_message=feedback)
    team = RoundRobinGroupChat([writer, critic], termination_condition=until("APPROVE"))
    result = await team.run(task="Write a short poem about the fall season.")
    assert "APPROVE" in result.stop_reason and len(result.messages) == 5


async def test_an_agent_ends_its_own_team(model):
    agent = AssistantAgent("a", model, tools=[get_weather])
    team = RoundRobinGroupChat([agent], termination_condition=until("TERMINATE"))
    result = await team.run(task=WEATHER)
    assert "TERMINATE" in result.stop_reason and "Sleet in Oslo" in result.messages[-1].content


def specialists(model):
    return [
        AssistantAgent("accounts", model, description="Handles invoices.", system_message=ENDING),
        AssistantAgent(
            "sky", model, description="Knows weather.", tools=[get_weather], system_message=ENDING
        ),
    ]


@pytest.mark.parametrize("repeat", [False, True])
async def test_a_selector_picks_the_fitting_speaker(model, repeat, caplog):
    team = SelectorGroupChat(
        specialists(model),
        model,
        termination_condition=until("TERMINATE"),
        allow_repeated_speaker=repeat,
    )
    result = await team.run(task=WEATHER)
    assert result.messages[1].source == "sky" and "TERMINATE" in result.stop_reason
    assert "failed to select" not in caplog.text


async def test_a_swarm_hands_off_and_ends(model):
    desk = AssistantAgent("desk", model, handoffs=["refunds", "weather"], system_message=ENDING)
    refunds = AssistantAgent("refunds", model, handoffs=["desk"], system_message=ENDING)
    weather = AssistantAgent(
        "weather", model, handoffs=["desk"], tools=[get_weather], system_message=ENDING
    )
    team = Swarm([desk, refunds, weather], termination_condition=until("TERMINATE"))
    result = await team.run(task=WEATHER)
    assert "TERMINATE" in result.stop_reason and "Sleet in Oslo" in said(result)


async def test_an_orchestrator_finishes(model):
    result = await MagenticOneGroupChat(specialists(model), model, max_turns=8).run(task=WEATHER)
    assert "Max" not in result.stop_reason
