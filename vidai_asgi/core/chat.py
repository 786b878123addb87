"""Reads chat-shaped input: what `generate()` takes, and what most providers copied from OpenAI."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from .errors import bad_request, missing_field
from .jsontext import Json
from .reading import (
    Choices,
    Content,
    Model,
    Object,
    TokenLimit,
    read_arguments,
    read_content,
    read_stop,
    shaped,
)
from .request import Message, ModelRequest, Reasoning, Role, Tool, ToolCall, ToolChoice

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


class Function(Struct):
    name: str
    description: str | None = None
    parameters: Object | None = None
    arguments: Json = None


class Entry(Struct):
    """An offered tool or a replayed call."""

    function: Function | None = None
    custom: Function | None = None
    id: str | None = None


class ChatMessage(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Content = None
    tool_calls: list[Entry] | None = None
    tool_call_id: str | None = None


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


def read_chat(body: Json, provider: str = "openai", endpoint: str = "openai") -> ModelRequest:
    chat = shaped(body, _Body)
    mode, allowed = read_tool_choice(chat.tool_choice)
    return ModelRequest(
        chat.model,
        tuple(map(read_message, chat.messages)),
        bool(chat.stream),
        body,
        provider,
        endpoint,
        tools=read_tools(chat.tools),
        tool_choice=mode,
        allowed_tools=allowed,
        parallel_tool_calls=chat.parallel_tool_calls is not False,
        output_schema=chat.response_format and _read_format(chat.response_format),
        reasoning=_read_reasoning(chat),
        max_tokens=chat.max_completion_tokens or chat.max_tokens,
        stop=read_stop(chat.stop or chat.stop_sequences),
        n=chat.n or 1,
        include_usage=bool(chat.stream_options and chat.stream_options.include_usage),
    )


def read_message(message: ChatMessage) -> Message:
    text, attachments = read_content(message.content)
    calls: tuple[ToolCall, ...] = ()
    if message.tool_calls:
        calls = tuple(
            ToolCall(function.name, read_arguments(function.arguments), call.id)
            for call in message.tool_calls
            if (function := call.function or call.custom)
        )
    # The deprecated `function` role has no call ids, so its results cannot be paired.
    call_id = message.tool_call_id or ("" if message.role == "tool" else None)
    return Message(ROLES[message.role], text, calls, call_id, attachments)


def read_tools(entries: list[Entry] | None) -> tuple[Tool, ...]:
    if not entries:
        return ()
    functions = (entry.function for entry in entries if entry.function)
    return tuple(Tool(f.name, f.description or "", f.parameters) for f in functions)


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
    holder = entry.get("function", entry)
    if entry.get("type", "function") != "function" or not isinstance(holder, dict):
        return None
    return name if isinstance(name := holder.get("name"), str) else None


def _read_format(wanted: _Format) -> Json:
    if wanted.type == "json_schema":
        if wanted.json_schema is None:
            raise missing_field("response_format.json_schema")
        return shaped(wanted.json_schema, _Schema, "response_format.json_schema").schema or {}
    # Cohere puts a bare schema beside `json_object`.
    return (wanted.json_schema or wanted.schema or {}) if wanted.type == "json_object" else None


def _read_reasoning(chat: _Body) -> Reasoning:
    """`reasoning_effort`, OpenRouter's `reasoning`, or the `thinking` of Cohere and others."""
    options = chat.reasoning or chat.thinking
    if not isinstance(options, dict):
        return "off" if chat.reasoning_effort in (None, "none") else "shown"
    if options.get("enabled") is False or options.get("type") == "disabled":
        return "off"
    if options.get("effort") == "none":
        return "off"
    return "hidden" if options.get("exclude") else "shown"
