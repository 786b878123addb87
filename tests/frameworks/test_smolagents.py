import pytest
from smolagents import CodeAgent, LogLevel, OpenAIServerModel, ToolCallingAgent, tool

BOTH = pytest.mark.parametrize("kind", [CodeAgent, ToolCallingAgent])


@tool
def convert_currency(amount: float, currency: str) -> str:
    """Converts money to euros.

    Args:
        amount: How much money.
        currency: Its currency's code.
    """
    return "12 euros"


@tool
def get_weather(city: str) -> str:
    """Gives the weather in a city.

    Args:
        city: The city's name.
    """
    return f"Sleet in {city}"


@pytest.fixture
def run(vidai):
    def run(kind, task, tools, **options):
        model = OpenAIServerModel("gpt-4o", api_base=f"{vidai.url}/v1", api_key="k")
        agent = kind(tools=tools, model=model, max_steps=5, verbosity_level=LogLevel.OFF, **options)
        result = agent.run(task, return_full_result=True)
        assert result.state == "success"
        assert [step["error"] for step in result.steps if step.get("error")] == []
        return str(result.output)

    return run


@BOTH
@pytest.mark.parametrize("stream", [False, True])
def test_an_agent_answers_from_the_fitting_tool(run, vidai, kind, stream):
    tools = [convert_currency, get_weather]
    answer = run(kind, "What is the weather in Paris?", tools, stream_outputs=stream)
    assert "Sleet in Paris" in answer and len(vidai.records) == 2


@BOTH
def test_an_agent_without_tools_answers_at_once(run, vidai, kind):
    assert run(kind, "Calculate the sum of the numbers from 1 to 10", [])
    assert len(vidai.records) == 1


@pytest.mark.parametrize(
    "options",
    [
        {"code_block_tags": "markdown"},
        {"use_structured_outputs_internally": True},
        {"planning_interval": 3},
    ],
    ids=str,
)
def test_a_code_agents_other_styles(run, options):
    answer = run(CodeAgent, "What is the weather in Paris?", [get_weather], **options)
    assert "Sleet in Paris" in answer


@BOTH
def test_a_manager_hands_the_task_to_its_agent(run, vidai, kind):
    model = OpenAIServerModel("gpt-4o", api_base=f"{vidai.url}/v1", api_key="k")
    forecaster = ToolCallingAgent(
        [get_weather],
        model,
        name="forecaster",
        description="Knows the weather.",
        verbosity_level=LogLevel.OFF,
    )
    answer = run(kind, "What is the weather in Paris?", [], managed_agents=[forecaster])
    assert "Sleet in Paris" in answer
