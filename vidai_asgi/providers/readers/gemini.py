"""Gemini and Vertex AI."""

from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from ...core.digging import text_at
from ...core.errors import missing_field
from ...core.extras import NO_EXTRAS, Extras
from ...core.jsontext import Json, dumps
from ...core.parts import Part, Reasoning, Text, ToolCall
from ...core.reading import Choices, Object, TokenLimit, attachment, read_seed, read_stop
from ...core.request import Message, ModelRequest, ReasoningMode, Tool, ToolChoice
from .extras.gemini import generate_extras
from .gemini_schema import as_json_schema
from .proto_json import enum_name, listed, read, with_integers
from .target import Target

Objects = list[Object] | Object | None

# The Gemini API numbers VALIDATED 4, and Vertex AI numbers it 5.
_MODES = ("MODE_UNSPECIFIED", "AUTO", "ANY", "NONE", "VALIDATED", "VALIDATED")
_CHOICES: dict[str, ToolChoice] = {"ANY": "required", "NONE": "none"}
_LEVELS = ("THINKING_LEVEL_UNSPECIFIED", "LOW", "MEDIUM", "HIGH", "MINIMAL")


class _Shape(Struct, rename="camel"):
    pass


class _Body(_Shape):
    contents: Objects = None
    system_instruction: Object | str | None = None
    tools: Objects = None
    tool_config: Object | None = None
    generation_config: Object | None = None
    generate_content_request: Object | None = None
    cached_content: str | None = None


class _Content(_Shape):
    role: str | None = None
    parts: Objects = None


class _Part(_Shape):
    text: str | None = None
    thought: bool | None = None
    function_call: Object | None = None
    function_response: Object | None = None
    file_data: Json = None


class _Function(_Shape):
    name: str = ""
    description: str | None = None
    parameters: Object | None = None
    parameters_json_schema: Object | None = None
    args: Json = None
    response: Json = None


class _Tool(_Shape):
    function_declarations: Objects = None


class _ToolConfig(_Shape):
    function_calling_config: Object | None = None


class _Calling(_Shape):
    mode: str | int | None = None
    allowed_function_names: list[str] | str | None = None


class _Generation(_Shape):
    max_output_tokens: TokenLimit | None = None
    stop_sequences: list[str] | str | None = None
    seed: Json = None
    candidate_count: Choices | None = None
    response_mime_type: str | None = None
    response_schema: Object | None = None
    response_json_schema: Object | None = None
    # Generated clients have these names for the same thing.
    response_json_schema_ordered: Object | None = None
    unordered_json_schema: Object | None = field(default=None, name="_responseJsonSchema")
    thinking_config: Object | None = None
    response_modalities: Json = None
    response_logprobs: Json = None


class _Thinking(_Shape):
    include_thoughts: bool | None = None
    thinking_budget: int | None = None
    thinking_level: str | int | None = None


def read_generate(body: Json, target: Target) -> ModelRequest:
    sent = read(body, _Body, "")
    if sent.generate_content_request:  # countTokens may wrap a whole request
        sent = read(sent.generate_content_request, _Body, "generateContentRequest")
    if not sent.contents:
        raise missing_field("contents")
    messages = []
    if isinstance(system := sent.system_instruction, dict):
        system = "\n".join(m.content for m in _read_content(system, "systemInstruction", 0, 0))
    if system:
        messages.append(Message("system", system))
    calls = results = 0
    for at, content in enumerate(listed(sent.contents)):
        for message in _read_content(content, f"contents[{at}]", calls, results):
            calls = calls + len(message.tool_calls) if message.role == "assistant" else 0
            results = results + 1 if message.role == "tool" else 0
            messages.append(message)
    config = read(sent.generation_config, _Generation, "generationConfig")
    tool_config = read(sent.tool_config, _ToolConfig, "toolConfig")
    calling = read(tool_config.function_calling_config, _Calling, "functionCallingConfig")
    mode = enum_name(calling.mode or 0, _MODES, "functionCallingConfig.mode")
    return target.request(
        body,
        target.model or target.endpoint,
        messages,
        tools=tuple(_read_tools(sent.tools)),
        tool_choice=_CHOICES.get(mode, "auto"),
        allowed_tools=tuple(listed(calling.allowed_function_names)) or None,
        output_schema=_read_format(config),
        reasoning=_read_thinking(read(config.thinking_config, _Thinking, "thinkingConfig")),
        max_tokens=config.max_output_tokens,
        stop=read_stop(config.stop_sequences),
        seed=read_seed(config.seed),
        n=config.candidate_count or 1,
        extras=_read_extras(sent, config, target.model),
    )


def _read_extras(sent: _Body, config: _Generation, model: str) -> Extras:
    extras = NO_EXTRAS
    if sent.tools or config.response_modalities or config.response_logprobs or "-image" in model:
        extras = generate_extras(listed(sent.tools), sent.generation_config, model)
    return replace(extras, cache=sent.cached_content) if sent.cached_content else extras


def _read_content(content: Object, at: str, called: int, results: int) -> Iterator[Message]:
    """Calls and results need no ids here, so they pair by position, across streamed chunks."""
    turn = read(content, _Content, at)
    parts: list[Part] = []
    answered = False
    for item in listed(turn.parts):
        part = read(item, _Part, f"{at}.parts")
        if part.function_call is not None:
            call = read(part.function_call, _Function, f"{at}.functionCall")
            parts.append(ToolCall(call.name, call.args or {}, str(called)))
            called += 1
        elif part.function_response is not None:
            result = read(part.function_response, _Function, f"{at}.functionResponse")
            yield Message("tool", dumps(result.response), (), str(results))
            results, answered = results + 1, True
        elif part.text is None:
            uri = text_at(part.file_data, "fileUri") or text_at(part.file_data, "file_uri")
            parts.append(attachment({"uri": uri}))
        elif part.text:
            parts.append(Reasoning(part.text) if part.thought else Text(part.text))
    calls = any(isinstance(part, ToolCall) for part in parts)
    rest = Message.of("assistant" if turn.role == "model" or calls else "user", parts)
    if rest.content or calls or not answered:
        yield rest


def _read_tools(tools: Objects) -> Iterator[Tool]:
    for tool in listed(tools):
        for declaration in listed(read(tool, _Tool, "tools").function_declarations):
            function = read(declaration, _Function, "tools.functionDeclarations")
            schema = function.parameters_json_schema or as_json_schema(function.parameters)
            yield Tool(function.name, function.description or "", with_integers(schema))


def _read_format(config: _Generation) -> Json:
    schema = with_integers(
        config.response_json_schema
        or config.response_json_schema_ordered
        or config.unordered_json_schema
        or as_json_schema(config.response_schema)
    )
    if config.response_mime_type == "text/x.enum" and schema:
        return schema | {"contentMediaType": "text/plain"}
    return schema or ({} if config.response_mime_type == "application/json" else None)


def _read_thinking(thinking: _Thinking) -> ReasoningMode:
    if thinking.thinking_budget == 0:
        return "off"
    if thinking.include_thoughts:
        return "shown"
    level = enum_name(thinking.thinking_level or 0, _LEVELS, "thinkingConfig.thinkingLevel")
    return "hidden" if thinking.thinking_budget or level != _LEVELS[0] else "off"
