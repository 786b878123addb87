import pydantic
import pytest
from llama_index.core import Document, Settings, SummaryIndex, VectorStoreIndex
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.evaluation import (
    AnswerRelevancyEvaluator,
    ContextRelevancyEvaluator,
    CorrectnessEvaluator,
    FaithfulnessEvaluator,
    GuidelineEvaluator,
    PairwiseComparisonEvaluator,
    RelevancyEvaluator,
)
from llama_index.core.postprocessor import LLMRerank, StructuredLLMRerank
from llama_index.core.postprocessor.rankGPT_rerank import RankGPTRerank
from llama_index.core.program import LLMTextCompletionProgram
from llama_index.core.query_engine import RouterQueryEngine, SubQuestionQueryEngine
from llama_index.core.question_gen import LLMQuestionGenerator
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.core.selectors import LLMMultiSelector, LLMSingleSelector, PydanticSingleSelector
from llama_index.core.tools import QueryEngineTool
from llama_index.embeddings.openai import OpenAIEmbedding
from llama_index.llms.openai import OpenAI

FACTS = [
    "Ferries to the island leave every hour. Tickets are sold on board.",
    "The lighthouse is painted red. It was built in 1902 by the harbour board.",
    "Puffins nest on the northern cliffs from April.",
]
QUESTION = "When do puffins nest?"


@pytest.fixture(autouse=True)
def configured(vidai):
    Settings.llm = OpenAI("gpt-4o-mini", api_base=f"{vidai.url}/v1")
    Settings.embed_model = OpenAIEmbedding(api_base=f"{vidai.url}/v1")


@pytest.fixture
def index():
    return VectorStoreIndex.from_documents([Document(text=fact) for fact in FACTS])


@pytest.fixture
def engines():
    def engine(fact, name, description):
        answering = SummaryIndex.from_documents([Document(text=fact)]).as_query_engine()
        return QueryEngineTool.from_defaults(answering, name, description)

    return [
        engine(FACTS[0], "travel", "Useful for questions about ferries and tickets."),
        engine(FACTS[2], "wildlife", "Useful for questions about puffins and seals."),
    ]


@pytest.mark.parametrize("mode", ["compact", "refine", "tree_summarize"])
def test_a_query_is_answered_from_the_documents(index, mode):
    assert "April" in str(index.as_query_engine(response_mode=mode).query(QUESTION))


@pytest.mark.parametrize("mode", ["context", "condense_question", "condense_plus_context"])
def test_a_chat_is_answered_from_the_documents(index, mode):
    engine = index.as_chat_engine(chat_mode=mode)
    assert "every hour" in str(engine.chat("How often do ferries leave?"))
    assert "April" in str(engine.chat(QUESTION))


@pytest.mark.parametrize("judge", [FaithfulnessEvaluator, RelevancyEvaluator])
@pytest.mark.parametrize(
    ("claim", "passing"), [("Puffins nest from April.", True), ("Whales sing in Peru.", False)]
)
def test_a_judge_passes_only_what_the_context_holds(judge, claim, passing):
    assert judge().evaluate(QUESTION, claim, FACTS).passing is passing


def test_a_score_for_correctness():
    result = CorrectnessEvaluator().evaluate(QUESTION, FACTS[2], reference=FACTS[2])
    assert result.passing and result.feedback


@pytest.mark.parametrize("judge", [AnswerRelevancyEvaluator, ContextRelevancyEvaluator])
def test_a_score_for_relevance(judge):
    result = judge(raise_error=True).evaluate(QUESTION, FACTS[2], FACTS)
    assert not result.invalid_result and 0 <= result.score <= 1


def test_guidelines():
    judge = GuidelineEvaluator(guidelines="The response should be specific.")
    assert judge.evaluate(QUESTION, FACTS[2]).feedback


def test_a_comparison():
    judge = PairwiseComparisonEvaluator()
    result = judge.evaluate(QUESTION, FACTS[2], second_response=FACTS[0], reference=FACTS[2])
    assert not result.invalid_result


@pytest.mark.parametrize("selector", [LLMSingleSelector, LLMMultiSelector, PydanticSingleSelector])
def test_a_router_picks_the_fitting_engine(engines, selector):
    assert "April" in str(RouterQueryEngine(selector.from_defaults(), engines).query(QUESTION))


def test_a_question_is_split(engines):
    splitter = LLMQuestionGenerator.from_defaults()
    engine = SubQuestionQueryEngine.from_defaults(engines, question_gen=splitter, use_async=False)
    assert "April" in str(engine.query(QUESTION))


@pytest.mark.parametrize("reranker", [LLMRerank, RankGPTRerank, StructuredLLMRerank])
def test_a_reranker_puts_the_fitting_passage_first(reranker):
    nodes = [NodeWithScore(node=TextNode(text=fact), score=1) for fact in FACTS]
    ranked = reranker(top_n=1, llm=Settings.llm).postprocess_nodes(nodes, query_str=QUESTION)
    assert [node.text for node in ranked] == [FACTS[2]]


def test_a_typed_completion():
    class Person(pydantic.BaseModel):
        name: str
        age: int

    program = LLMTextCompletionProgram.from_defaults(
        output_cls=Person, prompt_template_str="Extract the person: {text}"
    )
    assert program(text="Jason is 25 years old.") == Person(name="Jason", age=25)


def get_weather(city: str) -> str:
    """The weather in a city."""
    return f"Sleet in {city}"


def multiply(a: float, b: float) -> float:
    """Multiply two numbers."""
    return a * b


@pytest.mark.parametrize("kind", [FunctionAgent, ReActAgent])
@pytest.mark.parametrize(
    ("task", "answer"),
    [("What is the weather in Oslo?", "Sleet in Oslo"), ("Multiply 12 by 4", "48")],
)
async def test_an_agent_answers_from_the_fitting_tool(vidai, kind, task, answer):
    assert answer in str(await kind(tools=[multiply, get_weather]).run(task))
    assert len(vidai.records) == 2


async def test_a_hand_off_reaches_the_fitting_agent():
    desk = FunctionAgent(name="desk", description="Greets people.")
    sums = FunctionAgent(name="sums", description="Does arithmetic.", tools=[multiply])
    sky = FunctionAgent(name="sky", description="Knows the weather.", tools=[get_weather])
    team = AgentWorkflow([desk, sums, sky], root_agent="desk")
    assert "Sleet in Oslo" in str(await team.run("What is the weather in Oslo?"))
