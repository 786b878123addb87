"""Bedrock's Converse API, Nova's body for InvokeModel, which is nearly the same, and counts."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field

from ...core.digging import list_at, text_at
from ...core.errors import bad_request, missing_field
from ...core.extras import NO_EXTRAS, Extras, HostedTool, settled
from ...core.jsontext import Json, dumps, parse_body
from ...core.parts import Attachment, Part, Reasoning, Text, ToolCall
from ...core.reading import Object, TokenLimit, read_stop, shaped, system_message
from ...core.request import Message, ModelRequest, Tool
from . import anthropic
from .extras.documents import converse_documents
from .invoke import NOVA_TEXT, check_family
from .target import Target

_EXTRA = "additionalModelRequestFields"
_OWN_SCHEMA = "textFormat.structure.jsonSchema.schema"
_MAKERS_SCHEMAS = (
    *("output_config.format.schema", "output_format.schema"),  # Anthropic
    "response_format.json_schema.schema",  # OpenAI
)


class _Shape(Struct, rename="camel"):
    pass


class _Use(_Shape):
    tool_use_id: str
    name: str
    input: Json = None
    type: str | None = None


class _Result(_Shape):
    tool_use_id: str
    content: "list[_Block]" = []


class _Thought(_Shape):
    reasoning_text: Object | None = None


class _Block(_Shape):
    text: str | None = None
    json: Json = None
    tool_use: _Use | None = None
    tool_result: _Result | None = None
    reasoning_content: _Thought | None = None
    cache_point: Json = None
    citations_content: Json = None


class _Message(_Shape):
    role: Literal["user", "assistant", "system"]
    content: list[_Block]


class _Inference(_Shape):
    max_tokens: TokenLimit | None = None
    stop_sequences: list[str] | None = None
    # Only Nova's InvokeModel body has these.
    max_new_tokens: TokenLimit | None = field(default=None, name="max_new_tokens")
    reasoning_config: Object | None = None


class _Input(_Shape):
    json: Object | None = None


class _Function(_Shape):
    name: str
    description: str | None = None
    input_schema: _Input | None = None


class _Tool(_Shape):
    tool_spec: _Function | None = None
    system_tool: _Function | None = None


class _Choice(_Shape):
    any: Object | None = None
    tool: _Function | None = None


class _Tools(_Shape):
    tools: list[_Tool] = []
    tool_choice: _Choice | None = None


class _Converse(_Shape):
    messages: list[_Message] = []
    system: list[_Block] = []
    inference_config: _Inference | None = None
    tool_config: _Tools | None = None
    output_config: Object | None = None
    additional_model_request_fields: Object | None = None
    prompt_variables: Json = None
    reasoning_config: Object | None = None  # only in Nova's InvokeModel body


class _Invocation(_Shape):
    body: bytes


class _Counted(_Shape):
    converse: Object | None = None
    invoke_model: _Invocation | None = None


class _Count(_Shape):
    input: _Counted


def read_converse(body: Json, target: Target) -> ModelRequest:
    sent = shaped(body, _Converse)
    if target.endpoint == "bedrock_nova":  # Converse itself takes one body for every family
        check_family(body, target)
    if not sent.messages and ":prompt/" not in target.model:
        raise bad_request("A conversation must start with a user message.", "messages")
    messages = [system_message(_content(sent.system))] if sent.system else []
    for at, message in enumerate(sent.messages):
        messages += _read_message(message, at, target)
    limits, tools = sent.inference_config or _Inference(), sent.tool_config or _Tools()
    extra = sent.additional_model_request_fields or {}
    choice = _read_choice(tools.tool_choice, extra)
    thinking = (
        extra.get("thinking")
        or extra.get("reasoningConfig")
        or extra.get("reasoning_config")
        or sent.reasoning_config
        or limits.reasoning_config
    )
    thinks = shaped(thinking, anthropic.Thinking) if isinstance(thinking, dict) else None
    return target.request(
        body,
        target.model or target.endpoint,
        messages,
        tools=tuple(
            Tool(f.name, f.description or "", f.input_schema and f.input_schema.json)
            for tool in tools.tools
            if (f := tool.tool_spec)
        ),
        tool_choice=choice.mode,
        allowed_tools=(choice.name,) if choice.name else None,
        parallel_tool_calls=not choice.disable_parallel_tool_use,
        output_schema=_read_format(sent.output_config, extra),
        reasoning=anthropic.read_thinking(thinks, messages),
        max_tokens=limits.max_tokens or limits.max_new_tokens,
        stop=read_stop(limits.stop_sequences),
        extras=_read_extras(body, messages, tools),
    )


def _read_extras(body: Json, messages: list[Message], tools: _Tools) -> Extras:
    hosted = [
        HostedTool("", tool.system_tool.name[:80]) for tool in tools.tools if tool.system_tool
    ]
    if not (hosted or any(message.attachments for message in messages)):
        return NO_EXTRAS
    return settled(Extras(tuple(hosted), tuple(converse_documents(body))))


def read_count(body: Json, target: Target) -> ModelRequest:
    counted = shaped(body, _Count).input
    if counted.invoke_model:
        read = read_converse if NOVA_TEXT.search(target.model) else anthropic.read_count
        return read(parse_body(counted.invoke_model.body), target)
    if counted.converse is None:
        raise missing_field("input.converse")
    return read_converse(counted.converse, target)


def _read_message(message: _Message, at: int, target: Target) -> Iterator[Message]:
    """Each tool result is a message of its own, before the rest."""
    parts: list[Part] = []
    answered = False
    for number, block in enumerate(message.content):
        if use := block.tool_use:
            if use.type != "server_tool_use":
                parts.append(ToolCall(use.name, use.input or {}, use.tool_use_id))
        elif (result := block.tool_result) and message.role == "user":
            yield Message.of("tool", _content(result.content), result.tool_use_id)
            answered = True
        elif block.reasoning_content:
            thought = block.reasoning_content.reasoning_text or {}
            unsigned = thought and not thought.get("signature")
            if unsigned and target.validate and "anthropic." in target.model:
                raise missing_field(f"messages.{at}.content.{number}.thinking.signature")
            parts.append(Reasoning(str(thought.get("text") or ""), hidden=not thought))
        else:
            parts += _content([block])
    rest = Message.of(message.role, parts)
    if not (answered and rest.is_blank):
        yield rest


def _content(blocks: list[_Block]) -> list[Part]:
    """In Nova's InvokeModel body, a cache point may share a block with text."""
    return [_part(block) for block in blocks if block.cache_point is None or block.text]


def _part(block: _Block) -> Part:
    if block.text is not None:
        return Text(block.text)
    if block.citations_content:
        cited = list_at(block.citations_content, "content")
        return Text("".join(text_at(piece, "text") for piece in cited))
    return Attachment() if block.json is None else Text(dumps(block.json))


def _read_choice(choice: _Choice | None, extra: Object) -> anthropic.Choice:
    """Converse's own choice, or else one in Anthropic's words, which can say more."""
    if choice and choice.tool:
        return anthropic.Choice("tool", choice.tool.name)
    if choice and choice.any is not None:
        return anthropic.Choice("any")
    if _dig(extra, "tool_choice.type") in ("auto", "any", "tool", "none"):
        return shaped(extra["tool_choice"], anthropic.Choice, f"{_EXTRA}.tool_choice")
    return anthropic.Choice()


def _read_format(config: Json, extra: Object) -> Json:
    """Converse's own schema, which is JSON text, or else one in the words of the model's maker."""
    if (text := _dig(config, _OWN_SCHEMA)) is not None:
        at = f"outputConfig.{_OWN_SCHEMA}"
        return shaped(parse_body(shaped(text, str, at).encode()), Object, at)
    for path in _MAKERS_SCHEMAS if extra else ():
        if (schema := _dig(extra, path)) is not None:
            return shaped(schema, Object, f"{_EXTRA}.{path}")
    return None


def _dig(value: Json, path: str) -> Json:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value
