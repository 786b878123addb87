"""OpenAI's three ways to ask for text: Chat Completions, legacy completions and Responses."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from ...core.chat import ROLES, Custom, Function, StreamOptions, read_chat, read_tool_choice
from ...core.digging import dig, list_at, text_at
from ...core.errors import missing_field
from ...core.extras import NO_EXTRAS, Extras
from ...core.hosted import APPROVED, DENIED
from ...core.jsontext import Json, dumps
from ...core.parts import SUMMARY, Attachment, Text, ToolCall
from ...core.reading import (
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
    system_message,
)
from ...core.request import Message, ModelRequest, ReasoningMode, Tool, input_tokens
from .extras.openai import CHAT_KEYS, always_searches, chat_extras, response_extras, top_logprobs
from .target import Target

_CLIENT_RUN = ("shell_call", "local_shell_call", "apply_patch_call", "computer_call")
_BUILT_IN_CALLS = (*_CLIENT_RUN, "mcp_approval_request")
_BUILT_IN_RESULTS = (*(f"{kind}_output" for kind in _CLIENT_RUN), "mcp_approval_response")


def _with_model(body: Json, target: Target) -> Json:
    """Azure names the deployment in the path, and needs no model in the body."""
    if target.model and isinstance(body, dict) and not body.get("model"):
        return body | {"model": target.model}
    return body


def read_chat_completion(body: Json, target: Target) -> ModelRequest:
    request = read_chat(_with_model(body, target), target.provider, target.endpoint)
    has_own_tools = len(body.get("tools") or ()) > len(request.tools)
    if has_own_tools or not CHAT_KEYS.isdisjoint(body) or always_searches(request.model):
        request = structs.replace(request, extras=chat_extras(body, request.model))
    return structs.replace(request, stream=True) if target.stream else request


class _Completion(Struct):
    model: Model
    prompt: str | list[Json] | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: Annotated[int, Meta(ge=0)] | None = 16
    stop: str | list[str] | None = None
    seed: Json = None
    n: Choices | None = None


def read_completion(body: Json, target: Target) -> ModelRequest:
    sent = shaped(_with_model(body, target), _Completion)
    prompts = _prompts(sent.prompt)
    choices = shaped(len(prompts) * (sent.n or 1), Choices, "n")
    messages = [Message("user", one if isinstance(one, str) else dumps(one)) for one in prompts]
    return target.request(
        body,
        sent.model,
        messages,
        sent.stream,
        max_tokens=sent.max_tokens,
        stop=read_stop(sent.stop),
        seed=read_seed(sent.seed),
        n=choices,
        batch=len(prompts) > 1,
        extras=_completion_extras(body),
        token_count=sum(map(_prompt_tokens, prompts, messages)),
        include_usage=bool(sent.stream_options and sent.stream_options.include_usage),
    )


def _completion_extras(body: Object) -> Extras:
    """Here `logprobs` is a number, and even 0 asks for those of the chosen tokens."""
    if type(body.get("logprobs")) is not int:
        return NO_EXTRAS
    return Extras(top_logprobs=top_logprobs(body, "logprobs"))


def _prompts(sent: str | list[Json] | None) -> list[Json]:
    """One prompt is text or a list of token ids, and there may be a list of either."""
    if not sent or isinstance(sent, str):
        return [sent or ""]
    return sent if isinstance(sent[0], str | list) else [sent]


def _prompt_tokens(prompt: Json, message: Message) -> int:
    return len(prompt) if isinstance(prompt, list) else input_tokens(ModelRequest("", (message,)))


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
    context_management: Json = None
    background: bool | None = None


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


def read_response(body: Json, target: Target) -> ModelRequest:
    sent = shaped(body, _Response)
    if not (sent.model or sent.prompt):
        raise missing_field("model")
    if sent.input is None and not (sent.previous_response_id or sent.prompt or sent.conversation):
        raise missing_field("input")
    messages = [system_message(read_content(sent.instructions))] if sent.instructions else []
    if isinstance(sent.input, str):
        messages.append(Message("user", sent.input))
    elif sent.input:
        messages += read_items(sent.input, partial=bool(sent.conversation))
    mode, allowed = read_tool_choice(sent.tool_choice)
    wanted = sent.text and sent.text.format
    tools = tuple(_read_tools(sent.tools, "tools")) if sent.tools else ()
    asks_for_more = sent.include or sent.context_management or sent.conversation or sent.background
    is_plain = not asks_for_more and all(
        entry.get("type") == "function" for entry in sent.tools or ()
    )
    if not is_plain and isinstance(sent.input, list):
        tools = _with_loaded_tools(tools, sent.input)
    return target.request(
        body,
        sent.model or "gpt-4o",  # a stored prompt brings its own model
        messages,
        sent.stream,
        tools=tools,
        tool_choice=mode,
        allowed_tools=allowed,
        parallel_tool_calls=sent.parallel_tool_calls is not False,
        output_schema=wanted.schema or {} if wanted and wanted.type.startswith("json") else None,
        reasoning=_read_reasoning(sent.reasoning),
        max_tokens=sent.max_output_tokens,
        previous_id=sent.previous_response_id,
        keep="nothing" if sent.store is False and not sent.background else "response",
        extras=NO_EXTRAS if is_plain else response_extras(body),
    )


def read_items(items: list[Object], partial: bool, within: str = "input") -> list[Message]:
    """Where part of the history is held elsewhere, results get no id, so none is paired."""
    kinds = [
        item.get("type") or ("message" if "id" not in item or "role" in item else "item_reference")
        for item in items
    ]
    partial = partial or "item_reference" in kinds
    # A search for tools is not read as a call, yet a function's output may answer it.
    searches = {str(i.get("call_id")) for i in items if i.get("type") == "tool_search_call"}
    messages: list[Message] = []
    for at, (kind, item) in enumerate(zip(kinds, items, strict=True)):
        place = f"{within}[{at}]"
        if kind == "message":
            said = shaped(item, _Said, place)
            messages.append(Message.of(ROLES[said.role], read_content(said.content)))
        elif kind in ("function_call", "custom_tool_call"):
            called = shaped(item, _Called, place)
            arguments = called.input or read_arguments(called.arguments)
            _add_call(
                ToolCall(called.name, arguments, None if partial else called.call_id), messages
            )
        elif kind in ("function_call_output", "custom_tool_call_output"):
            returned = shaped(item, _Returned, place)
            call_id = None if partial or returned.call_id in searches else returned.call_id
            messages.append(Message.of("tool", read_content(returned.output), call_id))
        elif kind in _BUILT_IN_CALLS:
            _add_call(_built_in_call(kind, item), messages)
        elif kind in _BUILT_IN_RESULTS:
            messages.append(_built_in_result(kind, item))
        elif kind == "compaction":
            messages.append(Message.of("assistant", [SUMMARY]))
    return messages


def _add_call(call: ToolCall, messages: list[Message]) -> None:
    joins = messages and messages[-1].role == "assistant" and len(messages[-1].tool_calls) < 128
    earlier = messages.pop().parts if joins else ()
    messages.append(Message.of("assistant", (*earlier, call)))


def _built_in_call(kind: str, item: Object) -> ToolCall:
    """It gets no id, since the errors for a function's unpaired call are not those for these."""
    if kind == "mcp_approval_request":
        return ToolCall(text_at(item, "name"), read_arguments(item.get("arguments")))
    arguments = item.get("operation") or item.get("action") or {}
    if kind == "computer_call":
        arguments = {"actions": item.get("actions") or [arguments]}
    return ToolCall(kind.removesuffix("_call"), arguments)


def _built_in_result(kind: str, item: Object) -> Message:
    if kind == "mcp_approval_response":
        return Message("tool", APPROVED if item.get("approve") else DENIED)
    if kind == "computer_call_output":
        return Message.of("tool", [Attachment()])
    streams = [dig(one, key) for one in list_at(item, "output") for key in ("stdout", "stderr")]
    texts = [text for text in (*streams, item.get("output")) if text and isinstance(text, str)]
    return Message.of("tool", [Text(text) for text in texts or [text_at(item, "status")]])


def _read_tools(entries: list[Object], within: str, namespace: str = "") -> Iterator[Tool]:
    for at, entry in enumerate(entries):
        place = f"{within}[{at}]"
        match entry.get("type"):
            case "function":
                function = shaped(entry, Function, place)
                own = function.name if entry.get("defer_loading") else ""  # is its own namespace
                yield function.as_tool(namespace or own)
            case "custom":
                yield shaped(entry, Custom, place).as_tool(namespace)
            case "namespace":
                group = shaped(entry, _Namespace, place)
                yield from _read_tools(group.tools, f"{place}.tools", group.name)


def _with_loaded_tools(tools: tuple[Tool, ...], items: list[Object]) -> tuple[Tool, ...]:
    """A search that the client runs may bring tools that the request does not list."""
    known, loaded = {tool.name for tool in tools}, dict[str, Tool]()
    for at, item in enumerate(items):
        if item.get("type") == "tool_search_output":
            place = f"input[{at}].tools"
            entries = shaped(item.get("tools") or [], list[Object], place)
            loaded |= {t.name: t for t in _read_tools(entries, place) if t.name not in known}
    return (*tools, *loaded.values())


def _read_reasoning(sent: _Reasoning | None) -> ReasoningMode:
    if sent is None or sent.effort == "none" or not (sent.effort or sent.summary):
        return "off"
    return "shown" if sent.summary else "hidden"
