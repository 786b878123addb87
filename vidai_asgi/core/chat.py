"""Reads chat-shaped input: what `generate()` takes, and what most providers copied from OpenAI."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from .errors import bad_request, missing_field
from .jsontext import Json
from .parts import Text, ToolCall
from .reading import (
    Choices,
    Content,
    Model,
    Object,
    TokenLimit,
    read_arguments,
    read_content,
    read_seed,
    read_stop,
    shaped,
)
from .request import Message, ModelRequest, ReasoningMode, Role, Tool, ToolChoice, ToolForm

ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}
_MODES: dict[str, ToolChoice] = {
    "auto": "auto",
    "none": "none",
    "required": "required",
    "any": "required",
}


class Function(Struct, gc=False):
    name: str
    description: str | None = None
    parameters: Object | None = None
    arguments: Json = None

    def as_tool(self, namespace: str = "", form: ToolForm = "function") -> Tool:
        return Tool(self.name, self.description or "", self.parameters, form, namespace)

    def as_call(self, call_id: str | None) -> ToolCall:
        return ToolCall(self.name, read_arguments(self.arguments), call_id)


class Custom(Struct):
    """A tool that takes free text, or a replayed call to one."""

    name: str
    description: str | None = None
    format: Object | None = None
    input: str = ""

    def as_tool(self, namespace: str = "") -> Tool:
        """A regex grammar becomes the schema of the text."""
        grammar, schema = (self.format or {}).get("grammar", self.format), None
        if isinstance(grammar, dict) and grammar.get("syntax") == "regex":
            schema = {"type": "string", "pattern": f"^(?:{grammar.get('definition')})$"}
        return Tool(self.name, self.description or "", schema, "custom", namespace)

    def as_call(self, call_id: str | None) -> ToolCall:
        return ToolCall(self.name, self.input, call_id)


class Entry(Struct, gc=False):
    """An offered tool or a replayed call."""

    function: Function | None = None
    custom: Custom | None = None
    id: str | None = None


class ChatMessage(Struct, gc=False):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Content = None
    tool_calls: list[Entry] | None = None
    tool_call_id: str | None = None
    function_call: Function | None = None


class _Schema(Struct):
    schema: Object | None = None


class _Format(Struct):
    type: str = "text"
    json_schema: Object | None = None
    schema: Object | None = None


class StreamOptions(Struct):
    include_usage: bool | None = None


class _Body(Struct):
    model: Model
    messages: Annotated[list[ChatMessage], Meta(min_length=1)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    tools: list[Entry] | None = None
    tool_choice: str | Object | None = None
    parallel_tool_calls: bool | None = None
    functions: list[Function] | None = None
    function_call: str | Object | None = None
    response_format: _Format | None = None
    max_tokens: TokenLimit | None = None
    max_completion_tokens: TokenLimit | None = None
    stop: str | list[str] | None = None
    stop_sequences: list[str] | None = None
    n: Choices | None = None
    temperature: Annotated[float, Meta(ge=0)] | None = None
    reasoning_effort: str | None = None
    reasoning: Json = None
    thinking: Json = None
    seed: Json = None
    random_seed: Json = None


def read_chat(body: Json, provider: str = "openai", endpoint: str = "openai") -> ModelRequest:
    chat = shaped(body, _Body)
    tools = read_tools(chat.tools) if chat.tools else ()
    choice, parallel = chat.tool_choice, chat.parallel_tool_calls
    if chat.functions and not tools:
        tools = tuple(function.as_tool(form="legacy") for function in chat.functions)
        choice, parallel = chat.function_call, False
    mode, allowed = ("auto", None) if choice is None else read_tool_choice(choice)
    stop = chat.stop or chat.stop_sequences
    reasons = chat.reasoning or chat.thinking or chat.reasoning_effort is not None
    seed = chat.random_seed if chat.seed is None else chat.seed
    return ModelRequest(
        chat.model,
        tuple(map(read_message, chat.messages)),
        bool(chat.stream),
        body,
        provider,
        endpoint,
        tools,
        tool_choice=mode,
        allowed_tools=allowed,
        parallel_tool_calls=parallel is not False,
        output_schema=chat.response_format and _read_format(chat.response_format),
        reasoning=_read_reasoning(chat) if reasons else "off",
        max_tokens=chat.max_completion_tokens or chat.max_tokens,
        stop=read_stop(stop) if stop else (),
        n=chat.n or 1,
        include_usage=bool(chat.stream_options and chat.stream_options.include_usage),
        seed=None if seed is None else read_seed(seed),
    )


def read_message(message: ChatMessage) -> Message:
    role, content = ROLES[message.role], message.content
    calls = _read_calls(message) if message.tool_calls or message.function_call else ()
    # The deprecated `function` role has no call ids, so its results cannot be paired.
    call_id = message.tool_call_id or ("" if message.role == "tool" else None)
    if not content:
        return Message(role, "", calls, call_id, 0, calls)
    if isinstance(content, str):
        return Message(role, content, calls, call_id, 0, (Text(content), *calls))
    return Message.of(role, [*read_content(content), *calls], call_id)


def _read_calls(message: ChatMessage) -> tuple[ToolCall, ...]:
    if message.function_call and not message.tool_calls:
        return (message.function_call.as_call(None),)
    calls = []
    for entry in message.tool_calls or ():
        if called := entry.function or entry.custom:
            calls.append(called.as_call(entry.id))
    return tuple(calls)


def read_tools(entries: list[Entry] | None) -> tuple[Tool, ...]:
    offered = [entry.function or entry.custom for entry in entries or ()]
    return tuple([tool.as_tool() for tool in offered if tool])


def read_tool_choice(choice: str | Object | None) -> tuple[ToolChoice, tuple[str, ...] | None]:
    """The mode and the allowed names, as Chat Completions or Responses spells them."""
    if choice is None:
        return "auto", None
    if isinstance(choice, str):
        if choice.lower() not in _MODES:
            message = f"Invalid value: {choice!r:.80}. Supported values are: {', '.join(_MODES)}."
            raise bad_request(message, "tool_choice")
        return _MODES[choice.lower()], None
    if choice.get("type") == "allowed_tools":
        listing = shaped(choice.get("allowed_tools", choice), _Allowed, "tool_choice")
        return listing.mode, tuple(filter(None, map(_function_name, listing.tools)))
    if name := _function_name(choice):
        return "required", (name,)
    if choice.get("type", "function") == "function":
        raise missing_field("tool_choice.function.name")
    return "none", None  # it names a provider-side tool


class _Allowed(Struct):
    tools: list[Object]
    mode: Literal["auto", "required"] = "auto"


def _function_name(entry: Object) -> str | None:
    kind = entry.get("type", "function")
    if kind not in ("function", "custom") or not isinstance(holder := entry.get(kind, entry), dict):
        return None
    return name if isinstance(name := holder.get("name"), str) else None


def _read_format(wanted: _Format) -> Json:
    if wanted.type == "json_schema":
        if wanted.json_schema is None:
            raise missing_field("response_format.json_schema")
        return shaped(wanted.json_schema, _Schema, "response_format.json_schema").schema or {}
    # Cohere puts a bare schema beside `json_object`.
    return (wanted.json_schema or wanted.schema or {}) if wanted.type == "json_object" else None


def _read_reasoning(chat: _Body) -> ReasoningMode:
    """`reasoning_effort`, OpenRouter's `reasoning`, or the `thinking` of Cohere and others."""
    options = chat.reasoning or chat.thinking
    if not isinstance(options, dict):
        return "off" if chat.reasoning_effort in (None, "none") else "shown"
    if options.get("enabled") is False or options.get("type") == "disabled":
        return "off"
    if options.get("effort") == "none":
        return "off"
    return "hidden" if options.get("exclude") else "shown"
