"""The same rules have the same effect through each real SDK."""

import httpx2
import pytest

from vidai_asgi import MockServer, Rule, VidaiASGI, responses
from vidai_asgi.testing import Transport

from ..sdks import SDKS

CALLS = [{"name": "a", "arguments": {"city": "海"}}, {"name": "b", "arguments": {}}]
RULES = [
    Rule(prompt="text", generator='Line "one"\n海 🌊'),
    Rule(prompt="data", generator={"age": 41}),
    Rule(
        prompt="mixed",
        generator=responses.tool_calls(CALLS, "Sure.", reasoning="Hm.", chunk_size=3),
    ),
    Rule(
        prompt="usage",
        generator=responses.text(
            "a", finish_reason="length", usage={"prompt_tokens": 70, "completion_tokens": 9}
        ),
    ),
    Rule(prompt="bytes", generator=responses.text("海 🌊", wire_chunk_size=1)),
    Rule(
        prompt="cut",
        generator=responses.text("逐步输出", reasoning="Hm.", chunk_size=1, interrupt_after=3),
    ),
    Rule(prompt="error", generator=responses.http_error(403, "Not for you")),
    Rule(prompt="reject", generator=responses.reject()),
    Rule(system="pirate", tool="sail", turn=1, generator="Arr"),
]


@pytest.fixture(scope="module")
def server():
    with MockServer({"rules": RULES, "strict": True}, port=0) as running:
        yield running


@pytest.fixture(
    params=[(name, False) for name in SDKS] + [(name, True) for name in SDKS if name != "Bedrock"],
    ids=str,
)
def sdk(request, server):
    name, in_process = request.param
    if in_process:
        return SDKS[name]("https://mock.local", Transport(VidaiASGI(mock=server.mock)))
    return SDKS[name](server.url)


BOTH = pytest.mark.parametrize("stream", [False, True])


@BOTH
@pytest.mark.parametrize(
    ("prompt", "text"), [("text", 'Line "one"\n海 🌊'), ("data", '{"age":41}'), ("bytes", "海 🌊")]
)
def test_text_arrives_intact(sdk, stream, prompt, text):
    assert sdk.ask(prompt, stream).text == text


@BOTH
def test_a_rule_sees_the_system_prompt_tools_and_turn(sdk, stream):
    assert sdk.ask("x", stream, tools=["sail"], system="You are a pirate").text == "Arr"


@BOTH
def test_text_calls_and_reasoning_arrive_together(sdk, stream):
    mixed = sdk.ask("mixed", stream)
    assert (mixed.text, mixed.parsed_calls) == ("Sure.", [("a", {"city": "海"}), ("b", {})])
    assert mixed.reasoning == ("" if type(sdk).__name__ == "Chat" else "Hm.")


@BOTH
def test_a_scripted_usage_and_finish_reason_arrive(sdk, stream):
    limited = sdk.ask("usage", stream)
    assert limited.usage == (70, 9)
    assert limited.finish in ("length", "max_output_tokens", "max_tokens", "MAX_TOKENS")


def test_estimated_usage_is_the_same_streamed(sdk):
    usage = sdk.ask("text").usage
    assert usage == sdk.ask("text", True).usage and min(usage) > 0


def test_a_scripted_error_keeps_its_message(sdk):
    with pytest.raises(Exception, match="Not for you"):
        sdk.ask("error")


def test_a_miss_names_its_code(sdk):
    with pytest.raises(Exception, match="MOCK_RULE_NOT_FOUND"):
        sdk.ask("unknown")


@pytest.mark.parametrize(("prompt", "text"), [("reject", ""), ("cut", "逐步")])
def test_a_dropped_connection_is_a_connection_error(sdk, server, prompt, text):
    with pytest.raises(Exception, match=r"(?i)connection|disconnected|prematurely") as caught:
        sdk.ask(prompt, True)
    assert sdk.said.text == text and not isinstance(caught.value, httpx2.TimeoutException)
    assert server.mock.records[-1].error_code == "MOCK_NETWORK"
