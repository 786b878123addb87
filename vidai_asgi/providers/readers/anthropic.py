"""Anthropic's Messages API, which Bedrock and Vertex also serve."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ...core.errors import bad_request, missing_field
from ...core.jsontext import Json
from ...core.reading import Content, Model, Object, read_content, read_stop, shaped
from ...core.request import Message, ModelRequest, Reasoning, Tool, ToolCall
from .given import Given

# Anthropic documents this prompt as the way to get a redacted block for testing.
_REDACT = "ANTHROPIC_MAGIC_STRING_TRIGGER_REDACTED_THINKING"
_NOT_ATTACHMENTS = ("tool_use", "tool_result", "thinking", "redacted_thinking")
# Anthropic defines these tools, but the client runs them, so their input must do no harm.
_HARMLESS = {
    "bash": {"command": "pwd"},
    "computer": {"action": "screenshot"},
    "memory": {"command": "view", "path": "/memories"},
    "text_editor": {"command": "view", "path": "."},
}


class _Message(Struct):
    role: Literal["user", "assistant", "system"]
    content: str | list[Object]


class _Tool(Struct):
    name: str = ""
    type: str | None = None
    description: str | None = None
    input_schema: Object | None = None


class _Choice(Struct):
    type: Literal["auto", "any", "tool", "none"] = "auto"
    name: str | None = None
    disable_parallel_tool_use: bool | None = None


class Thinking(Struct):
    type: str = "disabled"
    display: str | None = None


class _Format(Struct):
    schema: Object | None = None


class _Output(Struct):
    format: _Format | None = None


class _Thread(Struct):
    previous_message_id: str | None = None


class _Body(Struct):
    messages: Annotated[list[_Message], Meta(min_length=1)]
    model: Model | None = None
    system: Content = None
    max_tokens: Annotated[int, Meta(ge=0)] | None = None
    stream: bool | None = None
    stop_sequences: list[str] | None = None
    temperature: Annotated[float, Meta(ge=0)] | None = None
    tools: list[_Tool] | None = None
    tool_choice: _Choice | None = None
    thinking: Thinking | None = None
    output_config: _Output | None = None
    output_format: _Format | None = None
    thread: _Thread | None = None


class _Use(Struct):
    id: str
    name: str
    input: Json = None


class _Result(Struct):
    tool_use_id: str
    content: Content = None


def read_messages(body: Json, given: Given) -> ModelRequest:
    request = read_count(body, given)
    if request.max_tokens is None and given.validate:
        raise missing_field("max_tokens")
    return request


def read_count(body: Json, given: Given) -> ModelRequest:
    asked = shaped(body, _Body)
    if not (asked.model or given.model):
        raise missing_field("model")
    messages = [Message("system", read_content(asked.system)[0])] if asked.system else []
    for at, message in enumerate(asked.messages):
        if isinstance(message.content, str):
            messages.append(Message(message.role, message.content))
        else:
            messages += _read_blocks(message, message.content, f"messages.{at}.content", given)
    choice = asked.tool_choice or _Choice()
    wanted = (asked.output_config and asked.output_config.format) or asked.output_format
    return given.request(
        body,
        given.model or asked.model or "",
        messages,
        asked.stream,
        tools=_read_tools(asked.tools, choice) if asked.tools else (),
        tool_choice=choice.type if choice.type in ("auto", "none") else "required",
        allowed_tools=(choice.name,) if choice.name else None,
        parallel_tool_calls=not choice.disable_parallel_tool_use,
        output_schema=wanted.schema or {} if wanted else None,
        reasoning=read_thinking(asked.thinking, messages),
        max_tokens=asked.max_tokens,
        stop=read_stop(asked.stop_sequences),
        previous_id=asked.thread.previous_message_id if asked.thread else None,
        keep="thread" if asked.thread else "nothing",
    )


def _read_tools(offered: list[_Tool], choice: _Choice) -> tuple[Tool, ...]:
    """A tool that Anthropic defines counts only where no other could obey `choice`."""
    tools = [
        Tool(tool.name, tool.description or "", tool.input_schema)
        for tool in offered
        if tool.type in (None, "custom")
    ]
    any_will_do = choice.type == "any" and not tools
    for tool in offered:
        harmless = _HARMLESS.get((tool.type or "").rpartition("_")[0])
        if harmless and (any_will_do or tool.name == choice.name):
            tools.append(Tool(tool.name, parameters={"const": harmless}))
    return tuple(tools)


def _read_blocks(
    message: _Message, blocks: list[Object], at: str, given: Given
) -> Iterator[Message]:
    calls, results = [], 0
    for number, block in enumerate(blocks):
        kind, place = block.get("type"), f"{at}.{number}"
        if kind == "tool_use":
            use = shaped(block, _Use, place)
            calls.append(ToolCall(use.name, use.input or {}, use.id))
        elif kind == "tool_result":
            result, results = shaped(block, _Result, place), results + 1
            text, attachments = read_content(result.content)
            yield Message("tool", text, (), result.tool_use_id, attachments)
        elif kind == "thinking" and given.validate and not block.get("signature"):
            if "signature" not in block:
                raise missing_field(f"{place}.thinking.signature")
            raise bad_request(f"{place}: Invalid `signature` in `thinking` block")
    text, attachments = read_content([b for b in blocks if b.get("type") not in _NOT_ATTACHMENTS])
    if text or attachments or calls or not results:
        yield Message(message.role, text, tuple(calls), None, attachments)


def read_thinking(thinking: Thinking | None, messages: list[Message]) -> Reasoning:
    if thinking is None or thinking.type == "disabled":
        return "off"
    if messages and _REDACT in messages[-1].content:
        return "redacted"
    return "hidden" if thinking.display == "omitted" else "shown"
