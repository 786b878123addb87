"""What a client asked for, whichever provider's words it used."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from .extras import NO_EXTRAS, Document, Extras
from .jsontext import Json, copied, encode
from .parts import SUMMARY, Attachment, Part, Text, ToolCall
from .tokens import estimate_tokens
from .tool_names import looks_final

Role = Literal["system", "user", "assistant", "tool"]
ToolChoice = Literal["auto", "none", "required"]
ReasoningMode = Literal["off", "hidden", "shown", "redacted"]
ToolForm = Literal["function", "custom", "legacy"]
"""OpenAI's custom tools take free text. Legacy ones are its deprecated `functions`."""

CHAT = "chat"
HANDSHAKE = "handshake"
TRANSCRIPTION = "transcription"

TOKENS_PER_MESSAGE = 4
TOKENS_PER_TOOL = 9
TOKENS_PER_ATTACHMENT = 85
TOKENS_PER_PDF = 2500
_ATTACHMENT = (Attachment(),)


class Message(Struct, frozen=True, gc=False):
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
        attachments = list(map(type, parts)).count(Attachment)
        return cls(role, content, calls, tool_call_id, attachments, tuple(parts))

    @property
    def is_blank(self) -> bool:
        return not (self.content or self.tool_calls or self.attachments)


class Tool(Struct, frozen=True, gc=False):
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
    keep: Literal["nothing", "response", "thread", "socket"] = "nothing"
    """What to store. A thread also carries its system prompt and tools over.

    With `socket`, the response is remembered only by the socket on which it was asked for.
    """
    dimensions: int | None = None
    batch: bool = False
    """Whether each message is a prompt by itself. They share the `n` choices equally."""
    token_count: int | None = None
    """Of the input, where it is not to be estimated from the messages."""
    seed: int | None = None
    extras: Extras = NO_EXTRAS
    task: str = CHAT
    """What its spec is for, as a rule's `endpoint` names it."""

    @property
    def prompt(self) -> str:
        """The text of the user's last turn."""
        for message in reversed(self.messages):
            if message.role == "user":
                if _is_plain_text(message):  # as it nearly always is, so the rest need not be read
                    return message.content
                break
        turns = user_turns(self.messages)
        return self.messages[turns[-1]].content if turns else ""

    @property
    def system(self) -> str:
        return "\n".join(m.content for m in self.messages if m.role == "system")

    @property
    def turn(self) -> int:
        """How many times the user has spoken, from 1. Tool results and notes do not count."""
        return len(user_turns(self.messages))

    @property
    def tool_result(self) -> str | None:
        """The last tool result, unless the model has answered and the user has spoken since."""
        messages = self.messages
        at = _last_of("tool", messages)
        if at < 0:
            return None
        spoke_since = at < len(messages) - 1 and max(user_turns(messages), default=-1) > at
        if spoke_since:
            said = _last_of("assistant", messages)
            if not (0 <= said < at and is_working(messages[said])):
                return None
        return messages[at].content


def user_turns(messages: Sequence[Message]) -> list[int]:
    """The index of each message in which the user speaks.

    Frameworks also use the user's role for attachments, and for notes on a tool's result.
    """
    turns: list[int] = []
    previous: Role | None = None
    said: Message | None = None
    for at, message in enumerate(messages):
        role = message.role
        if role == "user":
            if previous == "tool" and _is_note(message, said):
                continue
            if previous == "user" and not _has_text(message):
                continue
            if previous == "user" and not _has_text(messages[turns[-1]]):
                turns.pop()
            turns.append(at)
        elif role == "assistant":
            if previous == "tool" and _leads_to_a_note(at, messages, said):
                continue
            said = message
        if role != "system":
            previous = role
    return turns


def _is_note(message: Message, said: Message | None) -> bool:
    """After a tool's result: a reminder in tags, or a file that the tool gave.

    `said` is the model's last message.
    """
    text = message.content.strip()
    if text.startswith("<") and text.endswith(">"):
        return True
    if message.attachments:
        return said is not None and is_working(said)
    return not text


def _leads_to_a_note(at: int, messages: Sequence[Message], said: Message | None) -> bool:
    if not is_spacer(messages[at]) or at + 1 == len(messages):
        return False
    return messages[at + 1].role == "user" and _is_note(messages[at + 1], said)


def is_spacer(said: Message) -> bool:
    """Some providers take no user message right after a result, so frameworks put one between."""
    return not said.tool_calls and said.content in ("", ".", "OK")


def is_working(said: Message) -> bool:
    """Whether the model called a tool, other than one that takes its answer."""
    return bool(said.tool_calls) and not looks_final(said.tool_calls[-1].name)


def _is_plain_text(message: Message) -> bool:
    """Such a message of the user's is a turn, whatever comes before it."""
    end = message.content[-100:].rstrip()  # stripping the whole of a long one would copy it
    return not message.attachments and end[-1:] not in ("", ">")


def _has_text(message: Message) -> bool:
    return bool(message.content) and not message.content.isspace()


def _last_of(role: Role, messages: Sequence[Message]) -> int:
    """Its index, or -1."""
    return next((at for at in reversed(range(len(messages))) if messages[at].role == role), -1)


def file_ids(request: ModelRequest) -> list[str]:
    """Those of the uploaded files in its messages, each once."""
    parts = (part for message in request.messages if message.attachments for part in message.parts)
    ids = (part.file_id for part in parts if isinstance(part, Attachment))
    return list(dict.fromkeys(filter(None, ids)))


def names_resources(request: ModelRequest) -> bool:
    extras = request.extras
    searches = any(tool.search for tool in extras.hosted_tools)
    return bool(extras.conversation or extras.cache or searches or file_ids(request))


def each_prompt(request: ModelRequest) -> list[ModelRequest]:
    """The requests that a batch stands for."""
    n = request.n // len(request.messages)
    return [replace(request, messages=(one,), n=n, batch=False) for one in request.messages]


def detached(request: ModelRequest) -> ModelRequest:
    """A copy whose JSON can be changed with no effect on the call."""
    return replace(
        request,
        messages=tuple(map(_detached_message, request.messages)),
        body=copied(request.body),
        tools=tuple([replace(tool, parameters=copied(tool.parameters)) for tool in request.tools]),
        output_schema=copied(request.output_schema),
    )


def _detached_message(message: Message) -> Message:
    """Only the arguments of a call are not frozen."""
    if not message.tool_calls:
        return message
    parts = [
        replace(part, arguments=copied(part.arguments)) if isinstance(part, ToolCall) else part
        for part in message.parts
    ]
    return Message.of(message.role, parts, message.tool_call_id)


def input_tokens(request: ModelRequest) -> int:
    if request.token_count is not None:
        return request.token_count
    total = 3 + TOKENS_PER_MESSAGE * len(request.messages)
    for message in request.messages:
        if message.content:
            total += estimate_tokens(message.content)
        if message.attachments:
            if SUMMARY in message.parts:
                return input_tokens(_compacted(request))
            total += TOKENS_PER_ATTACHMENT * message.attachments
        for call in message.tool_calls:
            total += estimate_tokens(call.name + call.text)
    for tool in request.tools:
        total += TOKENS_PER_TOOL + len(encode((tool.name, tool.description, tool.parameters))) // 4
    for document in request.extras.documents:
        total += document_tokens(document)
    return total


def _compacted(request: ModelRequest) -> ModelRequest:
    """Its instructions and what follows its last summary, which is now a plain attachment."""
    messages = request.messages
    at = max(at for at, message in enumerate(messages) if SUMMARY in message.parts)
    instructions = [Message("system", one.content) for one in messages[:at] if one.role == "system"]
    summary = replace(messages[at], parts=_ATTACHMENT)
    return replace(request, messages=(*instructions, summary, *messages[at + 1 :]))


def document_tokens(document: Document) -> int:
    if document.form == "pages":
        return TOKENS_PER_PDF
    return sum(map(estimate_tokens, document.blocks)) + document.unread_tokens
