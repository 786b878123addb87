import subprocess
import sys

import msgspec
import pytest

from vidai_asgi import Fault, GenerationContext, Message, MockGPT, MockGPTError, Rule, Vidai, faults
from vidai_asgi.core.chat import read_chat
from vidai_asgi.core.output import ModelOutput, text, tool_calls
from vidai_asgi.core.parts import Attachment, Reasoning, Text, ToolCall
from vidai_asgi.core.request import ModelRequest, detached, input_tokens

from ..support import chat

CALL = ToolCall("f", {"a": 1}, "1")
PARTS = (Text("a"), CALL, Reasoning("hm"), Attachment(), Text("b"))


def test_a_messages_fields_are_views_of_its_parts():
    message = Message.of("assistant", PARTS)
    assert (message.content, message.tool_calls, message.attachments) == ("a\nb", (CALL,), 1)


def test_a_message_that_is_given_only_its_views_has_parts():
    message = Message("user", "a", (CALL,), attachments=2)
    assert message.parts == (Text("a"), Attachment(), Attachment(), CALL)


def test_a_message_keeps_its_order_through_json():
    message = Message.of("assistant", PARTS)
    assert msgspec.json.decode(msgspec.json.encode(message), type=Message) == message


def test_a_detached_request_shares_no_data():
    request = ModelRequest(
        "m", (Message.of("assistant", [ToolCall("f", {"a": 1})]),), body={"b": [1]}
    )
    copy = detached(request)
    copy.body["b"].clear()
    copy.messages[0].parts[0].arguments.clear()
    assert (request.body, request.messages[0].tool_calls[0].arguments) == ({"b": [1]}, {"a": 1})


def test_earlier_reasoning_is_not_paid_for_again():
    def tokens(*parts):
        return input_tokens(ModelRequest("m", (Message.of("assistant", parts),)))

    assert tokens() < tokens(Text("word")) == tokens(Reasoning("word " * 50), Text("word"))


def test_chat_content_blocks_become_parts_in_order():
    blocks = [{"type": "image_url"}, {"type": "text", "text": "a"}]
    assert read_chat(chat(blocks)).messages[0].parts == (Attachment(), Text("a"))


def test_an_outputs_views_join_its_parts():
    output = ModelOutput((Text("a"), CALL, Reasoning("hm"), Text("b")))
    assert (output.content, output.reasoning, output.tool_calls) == ("ab", "hm", (CALL,))


def test_a_scripted_reply_reasons_then_speaks_then_calls():
    said = tool_calls([{"name": "f"}], "a", reasoning="hm").value.parts
    assert [part.kind for part in said] == ["reasoning", "text", "tool"]


def test_an_outputs_size_counts_every_part():
    assert text("abc", reasoning="de").value.size == 5
    assert tool_calls([{"name": "fn", "arguments": {}}]).value.size == 4


def test_a_generator_gets_the_exported_types():
    def types(context):
        return [type(context) is GenerationContext, type(context.request.messages[0]) is Message]

    assert MockGPT(fallback=types).generate_sync(chat()) == [True, True]


@pytest.mark.parametrize("name", faults.__all__)
def test_every_fault_is_a_fault_with_its_name(name):
    fault = getattr(faults, name)()
    assert isinstance(fault, Fault) and fault.name == name


def test_a_fault_with_no_behaviour_is_refused():
    with pytest.raises(MockGPTError, match="`fault`"):
        Rule(fault=Fault())


def test_the_fixture_is_of_the_exported_class(vidai):
    assert type(vidai) is Vidai


def test_every_name_imports_without_pytest():
    program = (
        "import sys; sys.modules['pytest'] = None; from vidai_asgi import *; print(Vidai.__name__)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "Vidai\n", result.stderr
