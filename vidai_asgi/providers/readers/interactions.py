"""Google's Interactions API, whose conversation is a flat list of steps."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from msgspec import Struct

from ...core.errors import missing_field
from ...core.extras import NO_EXTRAS, Extras
from ...core.jsontext import Json, dumps
from ...core.parts import Part, Reasoning, Text, ToolCall
from ...core.reading import (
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
from ...core.request import Message, ModelRequest, ReasoningMode, Tool, ToolChoice
from .extras.interactions import interaction_extras
from .target import Target

Input = str | Object | list[Object] | None

_CONTENT_TYPES = ("text", "image", "audio", "video", "document")
_MODELS_STEPS = ("model_output", "thought", "function_call")
_FORMAT_TYPES = ("text", "image", "audio", "video")
_CHOICES: dict[str, ToolChoice] = {"any": "required", "none": "none"}

_Mode = Literal["auto", "any", "none", "validated"]


class _Allowed(Struct):
    mode: _Mode | None = None
    tools: list[str] | None = None


class _Choice(Struct):
    allowed_tools: _Allowed | None = None


class _Generation(Struct):
    max_output_tokens: TokenLimit | None = None
    stop_sequences: list[str] | None = None
    seed: Json = None
    thinking_level: str | None = None
    thinking_summaries: str | None = None
    tool_choice: _Mode | _Choice | None = None


class _Agent(Struct):
    thinking_summaries: str | None = None


class _Body(Struct):
    model: Model | None = None
    agent: Model | None = None
    input: Input = None
    system_instruction: str | None = None
    tools: list[Object] | None = None
    generation_config: _Generation | None = None
    agent_config: _Agent | None = None
    response_format: Object | list[Object] | None = None
    response_modalities: Json = None
    response_mime_type: str | None = None
    previous_interaction_id: str | None = None
    service_tier: str | None = None
    store: bool | None = None
    stream: bool | None = None


class _Said(Struct):
    content: Content = None


class _Thought(Struct):
    summary: Content = None


class _Called(Struct):
    id: str
    name: str
    arguments: Json = None


class _Returned(Struct):
    call_id: str
    result: Json = None


class _Function(Struct):
    name: str
    description: str | None = None
    parameters: Json = None


class _TextFormat(Struct):
    mime_type: str | None = None
    schema: Object | None = None


def read_interaction(body: Json, target: Target) -> ModelRequest:
    sent = shaped(body, _Body)
    if not (model := sent.agent or sent.model):
        raise missing_field("model")
    if sent.input is None and not sent.previous_interaction_id:
        raise missing_field("input")
    messages = [Message("system", sent.system_instruction)] if sent.system_instruction else []
    messages += _read_steps(sent.input)
    config = sent.generation_config or _Generation()
    choice = config.tool_choice
    allowed = choice.allowed_tools if isinstance(choice, _Choice) else _Allowed(choice)
    allowed = allowed or _Allowed()
    return target.request(
        body,
        model,
        messages,
        sent.stream,
        tools=tuple(_read_tools(sent.tools or [])),
        tool_choice=_CHOICES.get(allowed.mode or "auto", "auto"),
        allowed_tools=tuple(allowed.tools or ()) or None,
        output_schema=_read_format(sent),
        reasoning=_read_thinking(config, sent.agent_config or _Agent()),
        max_tokens=config.max_output_tokens,
        stop=read_stop(config.stop_sequences),
        seed=read_seed(config.seed),
        previous_id=sent.previous_interaction_id or None,
        keep="nothing" if sent.store is False else "response",
        extras=_read_extras(sent, body, model),
    )


def _read_extras(sent: _Body, body: Json, model: str) -> Extras:
    if sent.tools or sent.response_format or sent.response_modalities or "-image" in model:
        return interaction_extras(body, model)
    return NO_EXTRAS


def steps_of(given: Input) -> Iterator[tuple[int, Object]]:
    """Any form of `input` as steps, each with the index of the item in which it begins."""
    if isinstance(given, str):
        given = {"type": "text", "text": given}
    items = [given] if isinstance(given, dict) else given or []
    for is_content, run in groupby(enumerate(items), lambda entry: _is_content(entry[1])):
        if is_content:
            places, blocks = zip(*run, strict=True)
            yield places[0], {"content": list(blocks), "type": "user_input"}
        else:
            yield from ((at, step) for at, item in run for step in _unpacked(item, at))


def _is_content(item: Object) -> bool:
    return item.get("type") in _CONTENT_TYPES


def _unpacked(item: Object, at: int) -> Iterator[Object]:
    """The API's first revision had turns with a role, whose content held what are now steps."""
    if "type" in item:
        yield item
        return
    if "content" not in item:
        raise missing_field(f"input[{at}].type")
    kind = "model_output" if item.get("role") == "model" else "user_input"
    content = shaped(item, _Said, f"input[{at}]").content or []
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    for is_content, run in groupby(blocks, _is_content):
        found = list(run)
        yield from [{"content": found, "type": kind}] if is_content else found


def _read_steps(given: Input) -> Iterator[Message]:
    """The model's steps in a row are one message. Those of Google's own tools are passed over."""
    said: list[Part] = []
    for at, step in steps_of(given):
        kind, place = step.get("type"), f"input[{at}]"
        if kind in _MODELS_STEPS:
            said += _read_models_step(step, place)
        elif (message := _read_clients_step(step, place)) is not None:
            if said:
                yield Message.of("assistant", said)
                said = []
            yield message
    if said:
        yield Message.of("assistant", said)


def _read_models_step(step: Object, place: str) -> list[Part]:
    if step["type"] == "function_call":
        called = shaped(step, _Called, place)
        return [ToolCall(called.name, read_arguments(called.arguments), called.id)]
    if step["type"] == "thought":
        summary = read_content(shaped(step, _Thought, place).summary)
        return [Reasoning(part.text) for part in summary if isinstance(part, Text)]
    return read_content(shaped(step, _Said, place).content)


def _read_clients_step(step: Object, place: str) -> Message | None:
    match step.get("type"):
        case "user_input":
            return Message.of("user", read_content(shaped(step, _Said, place).content))
        case "system_input":
            return system_message(read_content(shaped(step, _Said, place).content))
        case "function_result":
            returned = shaped(step, _Returned, place)
            return Message.of("tool", _read_result(returned.result), returned.call_id)
    return None


def _read_result(result: Json) -> list[Part]:
    """It is text, a list of content, or any other JSON."""
    if isinstance(result, list) and all(isinstance(b, dict) and _is_content(b) for b in result):
        return read_content(result)
    return read_content(result if result is None or isinstance(result, str) else dumps(result))


def _read_tools(entries: list[Object]) -> Iterator[Tool]:
    for at, entry in enumerate(entries):
        if entry.get("type") == "function":
            function = shaped(entry, _Function, f"tools[{at}]")
            yield Tool(function.name, function.description or "", function.parameters)


def _read_format(sent: _Body) -> Json:
    """There is a format for each modality. In the first revision, there was a bare schema."""
    given = sent.response_format or []
    for entry in given if isinstance(given, list) else [given]:
        if entry.get("type") not in _FORMAT_TYPES:
            return entry
        if entry["type"] == "text":
            text = shaped(entry, _TextFormat, "response_format")
            if text.schema or text.mime_type == "application/json":
                return text.schema or {}
    return {} if sent.response_mime_type == "application/json" else None


def _read_thinking(config: _Generation, agent: _Agent) -> ReasoningMode:
    if "auto" in (config.thinking_summaries, agent.thinking_summaries):
        return "shown"
    return "hidden" if config.thinking_level else "off"
