"""Anthropic's Messages API, which Bedrock and Vertex also serve."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ...core.errors import bad_request, missing_field
from ...core.extras import NO_EXTRAS
from ...core.jsontext import Json
from ...core.parts import SUMMARY, Part, Reasoning, ToolCall
from ...core.reading import (
    Content,
    Model,
    Object,
    read_block,
    read_content,
    read_stop,
    shaped,
    system_message,
)
from ...core.request import Message, ModelRequest, ReasoningMode, Tool, ToolChoice
from .extras.anthropic import messages_extras
from .invoke import check_family
from .target import Target

# Anthropic documents this prompt as the way to get a redacted block for testing.
_REDACT = "ANTHROPIC_MAGIC_STRING_TRIGGER_REDACTED_THINKING"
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


class Choice(Struct):
    type: Literal["auto", "any", "tool", "none"] = "auto"
    name: str | None = None
    disable_parallel_tool_use: bool | None = None

    @property
    def mode(self) -> ToolChoice:
        return self.type if self.type in ("auto", "none") else "required"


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
    tool_choice: Choice | None = None
    thinking: Thinking | None = None
    output_config: _Output | None = None
    output_format: _Format | None = None
    thread: _Thread | None = None
    mcp_servers: Json = None
    context_management: Json = None


class _Use(Struct):
    id: str
    name: str
    input: Json = None


class _Result(Struct):
    tool_use_id: str
    content: Content = None


def read_messages(body: Json, target: Target) -> ModelRequest:
    request = read_count(body, target)
    check_family(body, target)
    if request.max_tokens is None and target.validate:
        raise missing_field("max_tokens")
    return request


def read_count(body: Json, target: Target) -> ModelRequest:
    sent = shaped(body, _Body)
    if not (sent.model or target.model):
        raise missing_field("model")
    messages = [system_message(read_content(sent.system))] if sent.system else []
    is_plain = not (sent.mcp_servers or sent.context_management)
    for at, message in enumerate(sent.messages):
        if isinstance(message.content, str):
            messages.append(Message(message.role, message.content))
        else:
            for read in _read_blocks(message, message.content, f"messages.{at}.content", target):
                messages.append(read)
                is_plain = is_plain and not read.attachments
    if sent.tools and any(tool.type for tool in sent.tools):
        is_plain = False
    choice = sent.tool_choice or Choice()
    wanted = (sent.output_config and sent.output_config.format) or sent.output_format
    return target.request(
        body,
        target.model or sent.model or "",
        messages,
        sent.stream,
        tools=_read_tools(sent.tools, choice) if sent.tools else (),
        tool_choice=choice.mode,
        allowed_tools=(choice.name,) if choice.name else None,
        parallel_tool_calls=not choice.disable_parallel_tool_use,
        output_schema=wanted.schema or {} if wanted else None,
        reasoning=read_thinking(sent.thinking, messages),
        max_tokens=sent.max_tokens,
        stop=read_stop(sent.stop_sequences),
        previous_id=sent.thread.previous_message_id if sent.thread else None,
        keep="thread" if sent.thread else "nothing",
        extras=NO_EXTRAS if is_plain else messages_extras(body),
    )


def _read_tools(offered: list[_Tool], choice: Choice) -> tuple[Tool, ...]:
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
    message: _Message, blocks: list[Object], at: str, target: Target
) -> Iterator[Message]:
    """Each tool result is a message of its own, before the rest."""
    parts: list[Part] = []
    answered = False
    for number, block in enumerate(blocks):
        place = f"{at}.{number}"
        match block.get("type"):
            case "tool_use":
                use = shaped(block, _Use, place)
                parts.append(ToolCall(use.name, use.input or {}, use.id))
            case "tool_result":
                result, answered = shaped(block, _Result, place), True
                yield Message.of("tool", read_content(result.content), result.tool_use_id)
            case "thinking":
                if target.validate:
                    _check_signature(block, place)
                parts.append(Reasoning(str(block.get("thinking") or "")))
            case "redacted_thinking":
                parts.append(Reasoning("", hidden=True))
            case "compaction" if block.get("content"):
                parts.append(SUMMARY)
            case _:
                parts.append(read_block(block))
    rest = Message.of(message.role, parts)
    if not (answered and rest.is_blank):
        yield rest


def _check_signature(block: Object, place: str) -> None:
    if "signature" not in block:
        raise missing_field(f"{place}.thinking.signature")
    if not block["signature"]:
        raise bad_request(f"{place}: Invalid `signature` in `thinking` block")


def read_thinking(thinking: Thinking | None, messages: list[Message]) -> ReasoningMode:
    if thinking is None or thinking.type == "disabled":
        return "off"
    if messages and _REDACT in messages[-1].content:
        return "redacted"
    return "hidden" if thinking.display == "omitted" else "shown"
