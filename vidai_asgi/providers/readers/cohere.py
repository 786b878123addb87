"""Cohere's v1 chat. Its v2 chat has OpenAI's shape."""

from typing import Any

from msgspec import Struct

from ...core.errors import missing_field
from ...core.extras import Extras, settled
from ...core.jsontext import Json, dumps
from ...core.parts import ToolCall
from ...core.reading import Model, Object, TokenLimit, read_seed, read_stop, shaped
from ...core.request import Message, ModelRequest, Role, Tool
from .extras.documents import cohere_documents
from .target import Target

_ROLES: dict[str, Role] = {"CHATBOT": "assistant", "SYSTEM": "system"}
_TYPES = {"int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}


class _Call(Struct):
    name: str
    parameters: Json = None


class _Result(Struct):
    outputs: Json = None


class _Turn(Struct):
    role: str = "USER"
    message: str | None = None
    tool_calls: list[_Call] | None = None
    tool_results: list[_Result] | None = None


class _Parameter(Struct):
    type: str = "str"
    required: bool | None = None


class _Tool(Struct):
    name: str
    description: str = ""
    parameter_definitions: dict[str, _Parameter] | None = None


class _Format(Struct):
    type: str = "text"
    schema: Object | None = None


class _Body(_Turn):
    model: Model | None = None
    preamble: str | None = None
    chat_history: list[_Turn] | None = None
    stream: bool | None = None
    tools: list[_Tool] | None = None
    response_format: _Format | None = None
    max_tokens: TokenLimit | None = None
    stop_sequences: list[str] | None = None
    seed: Json = None


def read_chat_v1(body: Json, target: Target) -> ModelRequest:
    sent = shaped(body, _Body)
    if not (sent.message or sent.tool_results):
        raise missing_field("message")
    messages = [Message("system", sent.preamble)] if sent.preamble else []
    for turn in [*(sent.chat_history or ()), sent]:
        calls = tuple(ToolCall(call.name, call.parameters or {}) for call in turn.tool_calls or ())
        if turn.message or calls:
            messages.append(
                Message(_ROLES.get(turn.role.upper(), "user"), turn.message or "", calls)
            )
        messages += [Message("tool", dumps(result.outputs)) for result in turn.tool_results or ()]
    wanted = sent.response_format
    return target.request(
        body,
        sent.model or "command-a-03-2025",
        messages,
        sent.stream,
        tools=tuple(Tool(t.name, t.description, _schema(t)) for t in sent.tools or ()),
        output_schema=wanted.schema or {} if wanted and wanted.type == "json_object" else None,
        max_tokens=sent.max_tokens,
        stop=read_stop(sent.stop_sequences),
        seed=read_seed(sent.seed),
        extras=settled(Extras(documents=cohere_documents(body, "doc_"))),
    )


def _schema(tool: _Tool) -> dict[str, Any]:
    """Parameters are given as Python type names, such as `List[str]`."""
    parameters = tool.parameter_definitions or {}
    kinds = {name: p.type.lower().partition("[")[0] for name, p in parameters.items()}
    return {
        "type": "object",
        "properties": {name: {"type": _TYPES.get(kind, "string")} for name, kind in kinds.items()},
        "required": [name for name, parameter in parameters.items() if parameter.required],
    }
