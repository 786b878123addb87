import pydantic
import pytest
from google.adk.agents import Agent, LoopAgent
from google.adk.runners import InMemoryRunner
from google.adk.tools import AgentTool, exit_loop

MODEL = "gemini-2.5-flash"


def get_weather(city: str) -> dict:
    """Retrieves the weather report for a city."""
    return {"status": "success", "report": f"Sleet in {city}"}


def get_current_time(city: str) -> dict:
    """Returns the current time in a city."""
    return {"status": "success", "report": "It is noon"}


async def run(agent, *prompts):
    """Who spoke last, and what they said."""
    events = await InMemoryRunner(agent).run_debug(list(prompts), quiet=True)
    return events[-1].author, events[-1].content.parts[0].text


def team():
    billing = Agent(name="accounts", model=MODEL, description="Handles invoices and refunds.")
    sky = Agent(name="sky", model=MODEL, description="Knows the weather.", tools=[get_weather])
    return Agent(name="desk", model=MODEL, instruction="Route requests.", sub_agents=[billing, sky])


async def test_an_agent_answers_from_the_fitting_tool(vidai):
    agent = Agent(name="a", model=MODEL, tools=[get_current_time, get_weather])
    assert "Sleet in New York" in (await run(agent, "What is the weather in New York?"))[1]


@pytest.mark.parametrize(
    ("prompt", "author", "calls"),
    [("What is the weather in Oslo?", "sky", 3), ("I want a refund.", "accounts", 2)],
)
async def test_one_hand_off_reaches_the_fitting_agent(vidai, prompt, author, calls):
    assert (await run(team(), prompt))[0] == author and len(vidai.records) == calls


async def test_a_new_request_is_handed_on(vidai):
    author, said = await run(team(), "I want a refund.", "What is the weather in Oslo?")
    assert author == "sky" and "Sleet in Oslo" in said


async def test_an_agent_as_a_tool(vidai):
    sky = Agent(name="sky", model=MODEL, description="Knows the weather.", tools=[get_weather])
    desk = Agent(name="desk", model=MODEL, tools=[AgentTool(sky)])
    assert "Sleet in Oslo" in (await run(desk, "What is the weather in Oslo?"))[1]


async def test_a_typed_result(vidai):
    class Report(pydantic.BaseModel):
        city: str

    agent = Agent(name="a", model=MODEL, output_schema=Report)
    assert Report.model_validate_json((await run(agent, "Tell me about Oslo"))[1]).city == "Oslo"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_a_loop_of_writer_and_critic_ends(vidai):
    writer = Agent(name="writer", model=MODEL, instruction="Write a short story.")
    critic = Agent(name="critic", model=MODEL, instruction="Review it.", tools=[exit_loop])
    await run(LoopAgent(name="loop", sub_agents=[writer, critic], max_iterations=10), "A cat")
    assert len(vidai.records) <= 6
