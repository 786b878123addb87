"""Gemini and Vertex AI.

Google's JSON is forgiving: keys may be in snake_case, and one item may stand for a list.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import Struct

from ...core.errors import missing_field
from ...core.jsontext import Json, dumps
from ...core.parts import Attachment, Part, Reasoning, Text, ToolCall
from ...core.reading import Choices, Object, TokenLimit, read_stop, shaped
from ...core.request import Message, ModelRequest, ReasoningMode, Tool, ToolChoice
from .target import Target

T = TypeVar("T")
Objects = list[Object] | Object | None

_MODES: dict[str, ToolChoice] = {"ANY": "required", "NONE": "none"}
_COUNTS = {"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"}


class _Shape(Struct, rename="camel"):
    pass


class _Body(_Shape):
    contents: Objects = None
    system_instruction: Object | str | None = None
    tools: Objects = None
    tool_config: Object | None = None
    generation_config: Object | None = None
    generate_content_request: Object | None = None


class _Content(_Shape):
    role: str | None = None
    parts: Objects = None


class _Part(_Shape):
    text: str | None = None
    thought: bool | None = None
    function_call: Object | None = None
    function_response: Object | None = None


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
    mode: str | None = None
    allowed_function_names: list[str] | str | None = None


class _Generation(_Shape):
    max_output_tokens: TokenLimit | None = None
    stop_sequences: list[str] | str | None = None
    candidate_count: Choices | None = None
    response_mime_type: str | None = None
    response_schema: Object | None = None
    response_json_schema: Object | None = None
    thinking_config: Object | None = None


class _Thinking(_Shape):
    include_thoughts: bool | None = None
    thinking_budget: int | None = None
    thinking_level: str | None = None


def read_generate(body: Json, target: Target) -> ModelRequest:
    sent = _read(body, _Body, "")
    if sent.generate_content_request:  # countTokens may wrap a whole request
        sent = _read(sent.generate_content_request, _Body, "generateContentRequest")
    if not sent.contents:
        raise missing_field("contents")
    messages = []
    if isinstance(system := sent.system_instruction, dict):
        system = "\n".join(m.content for m in _read_content(system, "systemInstruction", 0, 0))
    if system:
        messages.append(Message("system", system))
    calls = results = 0
    for at, content in enumerate(_listed(sent.contents)):
        for message in _read_content(content, f"contents[{at}]", calls, results):
            calls = calls + len(message.tool_calls) if message.role == "assistant" else 0
            results = results + 1 if message.role == "tool" else 0
            messages.append(message)
    config = _read(sent.generation_config, _Generation, "generationConfig")
    tool_config = _read(sent.tool_config, _ToolConfig, "toolConfig")
    calling = _read(tool_config.function_calling_config, _Calling, "functionCallingConfig")
    return target.request(
        body,
        target.model or target.endpoint,
        messages,
        tools=tuple(_read_tools(sent.tools)),
        tool_choice=_MODES.get((calling.mode or "").upper(), "auto"),
        allowed_tools=tuple(_listed(calling.allowed_function_names)) or None,
        output_schema=_read_format(config),
        reasoning=_read_thinking(_read(config.thinking_config, _Thinking, "thinkingConfig")),
        max_tokens=config.max_output_tokens,
        stop=read_stop(config.stop_sequences),
        n=config.candidate_count or 1,
    )


@lru_cache(maxsize=512)
def _camel(key: str) -> str:
    return re.sub(r"_([a-z])", lambda found: found[1].upper(), key)


def _read(value: Json, shape: type[T], at: str) -> T:
    if value is None and at:
        return shape()
    if isinstance(value, dict) and "_" in "".join(value):
        value = {_camel(key[:64]): item for key, item in value.items()}
    return shaped(value, shape, at, strict=False)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _read_content(content: Object, at: str, called: int, results: int) -> Iterator[Message]:
    """Calls and results need no ids here, so they pair by position, across streamed chunks."""
    turn = _read(content, _Content, at)
    parts: list[Part] = []
    answered = False
    for item in _listed(turn.parts):
        part = _read(item, _Part, f"{at}.parts")
        if part.function_call is not None:
            call = _read(part.function_call, _Function, f"{at}.functionCall")
            parts.append(ToolCall(call.name, call.args or {}, str(called)))
            called += 1
        elif part.function_response is not None:
            result = _read(part.function_response, _Function, f"{at}.functionResponse")
            yield Message("tool", dumps(result.response), (), str(results))
            results, answered = results + 1, True
        elif part.text is None:
            parts.append(Attachment())
        elif part.text:
            parts.append(Reasoning(part.text) if part.thought else Text(part.text))
    calls = any(isinstance(part, ToolCall) for part in parts)
    rest = Message.of("assistant" if turn.role == "model" or calls else "user", parts)
    if rest.content or calls or not answered:
        yield rest


def _read_tools(tools: Objects) -> Iterator[Tool]:
    for tool in _listed(tools):
        for declaration in _listed(_read(tool, _Tool, "tools").function_declarations):
            function = _read(declaration, _Function, "tools.functionDeclarations")
            schema = function.parameters_json_schema or _as_json_schema(function.parameters)
            yield Tool(function.name, function.description or "", schema)


def _read_format(config: _Generation) -> Json:
    schema = config.response_json_schema or _as_json_schema(config.response_schema)
    if config.response_mime_type == "text/x.enum" and schema:
        return schema | {"contentMediaType": "text/plain"}
    return schema or ({} if config.response_mime_type == "application/json" else None)


def _as_json_schema(schema: Json) -> Json:
    """Google's own dialect has upper-case types, `nullable`, and numbers written as strings."""
    if not isinstance(schema, dict):
        return schema
    plain = {_camel(key[:64]): value for key, value in schema.items() if value is not None}
    for key, value in list(plain.items()):
        if key in ("properties", "defs", "$defs") and isinstance(value, dict):
            plain[key] = {name: _as_json_schema(inner) for name, inner in value.items()}
        elif key == "anyOf" and isinstance(value, list):
            plain[key] = list(map(_as_json_schema, value))
        elif key in ("items", "additionalProperties"):
            plain[key] = _as_json_schema(value)
        elif key in _COUNTS:
            plain[key] = shaped(value, int, key, strict=False)
    if "ref" in plain:
        plain["$ref"] = plain.pop("ref")
    if isinstance(kind := plain.get("type"), str):
        plain["type"] = kind = kind.lower()
        if kind == "type_unspecified":
            del plain["type"]
        elif kind in ("integer", "number") and "enum" in plain:
            plain["enum"] = shaped(plain["enum"], list[int | float], "enum", strict=False)
    return plain


def _read_thinking(thinking: _Thinking) -> ReasoningMode:
    if thinking.thinking_budget == 0:
        return "off"
    if thinking.include_thoughts:
        return "shown"
    return "hidden" if thinking.thinking_budget or thinking.thinking_level else "off"
