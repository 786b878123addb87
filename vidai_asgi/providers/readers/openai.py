"""OpenAI's three ways to ask for text: Chat Completions, legacy completions and Responses."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from ...core.chat import ROLES, Custom, Function, StreamOptions, read_chat, read_tool_choice
from ...core.errors import missing_field
from ...core.jsontext import Json, dumps
from ...core.reading import (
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
from ...core.request import Message, ModelRequest, Reasoning, Tool, ToolCall
from .given import Given


def _with_model(body: Json, given: Given) -> Json:
    """Azure names the deployment in the path, and needs no model in the body."""
    if given.model and isinstance(body, dict) and not body.get("model"):
        return body | {"model": given.model}
    return body


def read_chat_completion(body: Json, given: Given) -> ModelRequest:
    request = read_chat(_with_model(body, given), given.provider, given.endpoint)
    return structs.replace(request, stream=True) if given.stream else request


class _Completion(Struct):
    model: Model
    prompt: str | list[Json] | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: Annotated[int, Meta(ge=0)] | None = 16
    stop: str | list[str] | None = None
    n: Choices | None = None


def read_completion(body: Json, given: Given) -> ModelRequest:
    asked = shaped(_with_model(body, given), _Completion)
    prompts = asked.prompt if isinstance(asked.prompt, list) else [asked.prompt or ""]
    batch = sum(isinstance(prompt, str | list) for prompt in prompts) or 1
    text = "\n".join(prompt if isinstance(prompt, str) else dumps(prompt) for prompt in prompts)
    return given.request(
        body,
        asked.model,
        [Message("user", text)],
        asked.stream,
        max_tokens=asked.max_tokens,
        stop=read_stop(asked.stop),
        n=shaped(batch * (asked.n or 1), Choices, "n"),
        include_usage=bool(asked.stream_options and asked.stream_options.include_usage),
    )


class _Format(Struct):
    type: str = "text"
    schema: Object | None = None


class _Text(Struct):
    format: _Format | None = None


class _Reasoning(Struct):
    effort: str | None = None
    summary: str | None = None


class _Response(Struct):
    model: Model | None = None
    input: str | list[Object] | None = None
    instructions: Content = None
    stream: bool | None = None
    tools: list[Object] | None = None
    tool_choice: str | Object | None = None
    parallel_tool_calls: bool | None = None
    text: _Text | None = None
    reasoning: _Reasoning | None = None
    max_output_tokens: TokenLimit | None = None
    temperature: Annotated[float, Meta(ge=0)] | None = None
    previous_response_id: str | None = None
    store: bool | None = None
    include: list[str] | None = None
    prompt: Json = None
    conversation: Json = None


class _Namespace(Struct):
    name: str
    tools: list[Object] = []


class _Said(Struct):
    role: Literal["system", "developer", "user", "assistant"]
    content: Content = None


class _Called(Struct):
    call_id: str
    name: str
    arguments: Json = None
    input: str | None = None


class _Returned(Struct):
    call_id: str
    output: Content = None


def read_response(body: Json, given: Given) -> ModelRequest:
    asked = shaped(body, _Response)
    if not (asked.model or asked.prompt):
        raise missing_field("model")
    if asked.input is None and not (
        asked.previous_response_id or asked.prompt or asked.conversation
    ):
        raise missing_field("input")
    messages = (
        [Message("system", *read_content(asked.instructions)[:1])] if asked.instructions else []
    )
    if isinstance(asked.input, str):
        messages.append(Message("user", asked.input))
    elif asked.input:
        messages += _read_items(asked.input, partial=bool(asked.conversation))
    mode, allowed = read_tool_choice(asked.tool_choice)
    wanted = asked.text and asked.text.format
    return given.request(
        body,
        asked.model or "gpt-4o",  # a stored prompt brings its own model
        messages,
        asked.stream,
        tools=tuple(_read_tools(asked.tools, "tools")) if asked.tools else (),
        tool_choice=mode,
        allowed_tools=allowed,
        parallel_tool_calls=asked.parallel_tool_calls is not False,
        output_schema=wanted.schema or {} if wanted and wanted.type.startswith("json") else None,
        reasoning=_read_reasoning(asked.reasoning),
        max_tokens=asked.max_output_tokens,
        previous_id=asked.previous_response_id,
        keep="nothing" if asked.store is False else "response",
    )


def _read_items(items: list[Object], partial: bool) -> list[Message]:
    """Where part of the history is held elsewhere, results get no id, so none is paired."""
    kinds = [
        item.get("type") or ("message" if "id" not in item or "role" in item else "item_reference")
        for item in items
    ]
    partial = partial or "item_reference" in kinds
    messages: list[Message] = []
    for at, (kind, item) in enumerate(zip(kinds, items, strict=True)):
        place = f"input[{at}]"
        if kind == "message":
            said = shaped(item, _Said, place)
            text, attachments = read_content(said.content)
            messages.append(Message(ROLES[said.role], text, attachments=attachments))
        elif kind in ("function_call", "custom_tool_call"):
            called = shaped(item, _Called, place)
            arguments = called.input or read_arguments(called.arguments)
            call = ToolCall(called.name, arguments, None if partial else called.call_id)
            joins = (
                messages and messages[-1].role == "assistant" and len(messages[-1].tool_calls) < 128
            )
            turn = messages.pop() if joins else Message("assistant")
            messages.append(structs.replace(turn, tool_calls=(*turn.tool_calls, call)))
        elif kind in ("function_call_output", "custom_tool_call_output"):
            returned = shaped(item, _Returned, place)
            text, attachments = read_content(returned.output)
            messages.append(
                Message("tool", text, (), None if partial else returned.call_id, attachments)
            )
    return messages


def _read_tools(entries: list[Object], within: str, namespace: str = "") -> Iterator[Tool]:
    for at, entry in enumerate(entries):
        place = f"{within}[{at}]"
        match entry.get("type"):
            case "function":
                yield shaped(entry, Function, place).as_tool(namespace)
            case "custom":
                yield shaped(entry, Custom, place).as_tool(namespace)
            case "namespace":
                group = shaped(entry, _Namespace, place)
                yield from _read_tools(group.tools, f"{place}.tools", group.name)


def _read_reasoning(asked: _Reasoning | None) -> Reasoning:
    if asked is None or asked.effort == "none" or not (asked.effort or asked.summary):
        return "off"
    return "shown" if asked.summary else "hidden"
