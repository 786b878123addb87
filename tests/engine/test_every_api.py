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


@pytest.mark.parametrize("stream", [False, True])
def test_replies(sdk, stream):
    assert sdk.ask("text", stream).text == 'Line "one"\n海 🌊'
    assert sdk.ask("data", stream).text == '{"age":41}'
    assert sdk.ask("bytes", stream).text == "海 🌊"
    assert sdk.ask("x", stream, tools=["sail"], system="You are a pirate").text == "Arr"
    mixed = sdk.ask("mixed", stream)
    assert (mixed.text, mixed.parsed_calls) == ("Sure.", [("a", {"city": "海"}), ("b", {})])
    assert mixed.reasoning == ("" if type(sdk).__name__ == "Chat" else "Hm.")
    limited = sdk.ask("usage", stream)
    assert limited.usage == (70, 9)
    assert limited.finish in ("length", "max_output_tokens", "max_tokens", "MAX_TOKENS")


def test_estimated_usage_is_the_same_streamed(sdk):
    assert sdk.ask("text").usage == sdk.ask("text", True).usage > (0, 0)


def test_failures(sdk, server):
    with pytest.raises(Exception, match="Not for you"):
        sdk.ask("error")
    with pytest.raises(Exception, match="MOCK_RULE_NOT_FOUND"):
        sdk.ask("unknown")
    for prompt, text in (("reject", ""), ("cut", "逐步")):
        with pytest.raises(Exception, match=r"(?i)connection|disconnected|prematurely") as caught:
            sdk.ask(prompt, True)
        assert sdk.said.text == text and not isinstance(caught.value, httpx2.TimeoutException)
        assert server.mock.records[-1].error_code == "MOCK_NETWORK"
