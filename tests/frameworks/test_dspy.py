from typing import Literal

import dspy
import pydantic
import pytest


@pytest.fixture(autouse=True, params=["chat", "json", "xml"])
def configured(vidai, request):
    adapters = {
        "chat": lambda: dspy.ChatAdapter(use_json_adapter_fallback=False),
        "json": dspy.JSONAdapter,
        "xml": lambda: dspy.XMLAdapter(use_json_adapter_fallback=False),
    }
    model = dspy.LM("openai/gpt-4o-mini", api_base=f"{vidai.url}/v1", api_key="k", cache=False)
    with dspy.context(lm=model, adapter=adapters[request.param]()):
        yield


def test_a_typed_chain_of_thought():
    program = dspy.ChainOfThought("question -> answer: float")
    answered = program(question="Two dice are tossed. How likely is a sum of two?")
    assert isinstance(answered.answer, float) and answered.reasoning


def test_a_question_is_answered_from_its_context():
    context = ["Mont Blanc is in the Alps.", "The Eiffel Tower was finished in 1889."]
    program = dspy.ChainOfThought("context, question -> response")
    assert "1889" in program(context=context, question="When was the tower finished?").response


def test_a_classifier():
    class Classify(dspy.Signature):
        """Classify the sentiment of a sentence."""

        sentence: str = dspy.InputField()
        sentiment: Literal["positive", "negative", "neutral"] = dspy.OutputField()
        confidence: float = dspy.OutputField()

    assert dspy.Predict(Classify)(sentence="I hate this book.").sentiment == "negative"


def test_an_extractor():
    class Person(pydantic.BaseModel):
        name: str
        age: int

    class Extract(dspy.Signature):
        """Extract structured information from text."""

        text: str = dspy.InputField()
        headings: list[str] = dspy.OutputField()
        entities: list[dict[str, str]] = dspy.OutputField(desc="entities and their metadata")
        person: Person = dspy.OutputField()

    assert dspy.Predict(Extract)(text="Jason is 25.").person == Person(name="Jason", age=25)


def test_a_judge():
    class Faithful(dspy.Signature):
        """Verify that the text is based on the context."""

        context: str = dspy.InputField(desc="facts here are assumed to be true")
        text: str = dspy.InputField()
        faithfulness: bool = dspy.OutputField()
        evidence: dict[str, list[str]] = dspy.OutputField(desc="Supporting evidence for claims")

    judge, context = dspy.Predict(Faithful), "Lee scored two goals for Colchester."
    assert judge(context=context, text="Lee scored two goals.").faithfulness is True
    assert judge(context=context, text="Bananas grow on Mars.").faithfulness is False


def test_examples_do_not_become_the_answer():
    program = dspy.Predict("sentence -> sentiment: Literal['positive', 'negative']")
    program.demos = [dspy.Example(sentence="I love it.", sentiment="positive")]
    assert program(sentence="This is awful.").sentiment == "negative"


def test_react_calls_the_fitting_tool_once():
    calls = []

    def evaluate_math(expression: str) -> str:
        """Work out an arithmetic expression."""
        calls.append(expression)
        return "0"

    def get_weather(city: str) -> str:
        """The weather in a city."""
        calls.append(city)
        return "Sleet and 3 degrees"

    agent = dspy.ReAct("question -> answer", tools=[evaluate_math, get_weather])
    assert "Sleet" in agent(question="What is the weather in Oslo?").answer
    assert calls == ["Oslo"]
