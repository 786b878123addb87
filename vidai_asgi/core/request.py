"""What a client asked for, whichever provider's words it used."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, convert, to_builtins
from msgspec.structs import force_setattr

from .jsontext import Json, encode
from .parts import Attachment, Part, Text, ToolCall
from .tokens import estimate_tokens

Role = Literal["system", "user", "assistant", "tool"]
ToolChoice = Literal["auto", "none", "required"]
ReasoningMode = Literal["off", "hidden", "shown", "redacted"]
ToolForm = Literal["function", "custom", "legacy"]
"""OpenAI's custom tools take free text. Legacy ones are its deprecated `functions`."""

_TOKENS_PER_MESSAGE = 4
_TOKENS_PER_TOOL = 9
_TOKENS_PER_ATTACHMENT = 85
_ATTACHMENT = (Attachment(),)


class Message(Struct, frozen=True):
    """One turn. `parts` is what it holds, in order; `Message.of` makes one from them.

    `content`, `tool_calls` and `attachments` are views of the parts. They are fields, and not
    properties, so that they stay in a message's JSON: in records, in Redis and in templates.
    """

    role: Role
    content: str = ""
    """Its text parts, joined by newlines."""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    """For a tool's result, the call that it answers."""
    attachments: int = 0
    parts: tuple[Part, ...] = ()

    def __post_init__(self) -> None:
        """A message that was given only its views has text, then attachments, then calls."""
        if not self.parts:
            text = (Text(self.content),) if self.content else ()
            force_setattr(self, "parts", text + _ATTACHMENT * self.attachments + self.tool_calls)

    @classmethod
    def of(cls, role: Role, parts: Sequence[Part], tool_call_id: str | None = None) -> "Message":
        content = "\n".join([part.text for part in parts if isinstance(part, Text)])
        calls = tuple([part for part in parts if isinstance(part, ToolCall)])
        return cls(role, content, calls, tool_call_id, parts.count(Attachment()), tuple(parts))

    @property
    def is_blank(self) -> bool:
        return not (self.content or self.tool_calls or self.attachments)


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
    reasoning: ReasoningMode = "off"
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
    total = 3 + _TOKENS_PER_MESSAGE * len(request.messages)
    for message in request.messages:
        if message.content:
            total += estimate_tokens(message.content)
        if message.attachments:
            total += _TOKENS_PER_ATTACHMENT * message.attachments
        for call in message.tool_calls:
            total += estimate_tokens(call.name + call.text)
    for tool in request.tools:
        total += _TOKENS_PER_TOOL + len(encode((tool.name, tool.description, tool.parameters))) // 4
    return total
