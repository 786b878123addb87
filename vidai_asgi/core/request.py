"""What a client asked for, whichever provider's words it used."""

from typing import Literal

from msgspec import Struct, convert, to_builtins

from .jsontext import Json, dumps, encode
from .tokens import estimate_tokens

Role = Literal["system", "user", "assistant", "tool"]
ToolChoice = Literal["auto", "none", "required"]
Reasoning = Literal["off", "hidden", "shown", "redacted"]
ToolForm = Literal["function", "custom", "legacy"]
"""OpenAI's custom tools take free text. Legacy ones are its deprecated `functions`."""

_TOKENS_PER_MESSAGE = 4
_TOKENS_PER_TOOL = 9
_TOKENS_PER_ATTACHMENT = 85


class ToolCall(Struct, frozen=True):
    """`arguments` is JSON data; a string stands for argument text that is already encoded."""

    name: str
    arguments: Json
    id: str | None = None

    @property
    def arguments_text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else dumps(self.arguments)


class Message(Struct, frozen=True):
    """One turn. `content` is its text blocks, joined by newlines."""

    role: Role
    content: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    attachments: int = 0
    """How many images, files and other blocks without text it holds."""


class Tool(Struct, frozen=True):
    """A tool that the client runs. Provider-side tools are never among them."""

    name: str
    description: str = ""
    parameters: Json = None
    form: ToolForm = "function"
    namespace: str = ""


class ModelRequest(Struct, frozen=True):
    model: str
    messages: tuple[Message, ...] = ()
    stream: bool = False
    body: Json = None
    """The request's own JSON, with every field that is not read into another attribute."""
    provider: str = "openai"
    endpoint: str = "openai"
    """The name of the spec that serves the request."""
    tools: tuple[Tool, ...] = ()
    tool_choice: ToolChoice = "auto"
    allowed_tools: tuple[str, ...] | None = None
    """A named choice is `required`, with one allowed tool."""
    parallel_tool_calls: bool = True
    output_schema: Json = None
    """The JSON Schema that the reply must meet; `{}` in plain JSON mode."""
    reasoning: Reasoning = "off"
    max_tokens: int | None = None
    stop: tuple[str, ...] = ()
    n: int = 1
    include_usage: bool = False
    previous_id: str | None = None
    """The stored response that this request continues."""
    keep: Literal["nothing", "response", "thread"] = "nothing"
    """What to store. A thread also carries its system prompt and tools over."""
    dimensions: int | None = None

    @property
    def prompt(self) -> str:
        """The text of the last user message."""
        for message in reversed(self.messages):
            if message.role == "user":
                return message.content
        return ""

    @property
    def system(self) -> str:
        return "\n".join(m.content for m in self.messages if m.role == "system")

    @property
    def turn(self) -> int:
        """How many times the user has spoken, from 1. Tool results do not count."""
        return sum(message.role == "user" for message in self.messages)

    @property
    def tool_result(self) -> str | None:
        """The last tool result, unless the user has spoken since."""
        for message in reversed(self.messages):
            if message.role in ("user", "tool"):
                return message.content if message.role == "tool" else None
        return None


def detached(request: ModelRequest) -> ModelRequest:
    """A copy whose JSON can be changed with no effect on the call."""
    return convert(to_builtins(request), ModelRequest)


def input_tokens(request: ModelRequest) -> int:
    total = 3
    for message in request.messages:
        total += _TOKENS_PER_MESSAGE + estimate_tokens(message.content)
        total += _TOKENS_PER_ATTACHMENT * message.attachments
        for call in message.tool_calls:
            total += estimate_tokens(call.name + call.arguments_text)
    for tool in request.tools:
        total += _TOKENS_PER_TOOL + len(encode((tool.name, tool.description, tool.parameters))) // 4
    return total
