"""A record as a conversation: each message and the reply, as blocks of text to show."""

from collections.abc import Sequence

from msgspec import Struct, structs

from ....core.budget import spend
from ....core.hosted import HostedPart
from ....core.jsontext import Json, parse_or
from ....core.kinds import ReplyPart
from ....core.parts import Attachment, Citation, Part, Reasoning, Refusal, Text, ToolCall
from ....core.request import CHAT, Message, ModelRequest
from ....engine.records import CallRecord
from .frames import Received
from .wording import indented, inline_text

_STEPS_PER_BLOCK = 10
_NOT_OPTIONS = (
    *("model", "input", "prompt", "message"),
    *("system", "instructions", "systemInstruction", "system_instruction"),
)
_LONGEST_OPTION = 80
_WITHHELD = "not sent to the client"

Fields = list[tuple[str, str]]


class Block(Struct, omit_defaults=True):
    kind: str
    title: str = ""
    text: str = ""
    code: str = ""
    fields: Fields = []


class Turn(Struct, omit_defaults=True):
    role: str
    blocks: list[Block]
    note: str = ""


_NOTHING = Turn("reply", [])


class Asked(Struct):
    turns: list[Turn]
    tools: list[Block] = []
    options: Fields = []


class Replied(Struct):
    choices: list[Turn]
    whole: list[Block] = []
    """The reply as it was made, if the client has not had all of it."""


def asked(record: CallRecord) -> Asked:
    """A request that is not chat, or could not be read, is shown as it came."""
    request = record.request
    if request and request.messages and request.task == CHAT:
        return Asked(list(map(_turn, request.messages)), _offered(request), _options(request.body))
    turns = []
    if record.prompt and record.request_text:
        turns.append(Turn("user", [Block("text", text=record.prompt)], "the start of the prompt"))
    if record.request_text:
        turns.append(Turn("body", [Block("data", code=record.request_text)], "as text"))
    elif request and request.body is not None:
        turns.append(Turn("body", [Block("data", code=indented(request.body))]))
    return Asked(turns)


def _turn(message: Message) -> Turn:
    spend("its messages", _STEPS_PER_BLOCK)
    return Turn(message.role, _blocks(message.parts), message.tool_call_id or "")


def _offered(request: ModelRequest) -> list[Block]:
    blocks = [
        Block("tool", tool.name, tool.description, indented(tool.parameters or {}))
        for tool in request.tools
    ]
    for hosted in request.extras.hosted_tools:
        blocks.append(Block("tool", hosted.name or hosted.kind, "The provider's own tool."))
    for document in request.extras.documents:
        blocks.append(Block("document", document.title, "\n\n".join(document.blocks)))
    if request.output_schema is not None:
        blocks.append(Block("output schema", code=indented(request.output_schema)))
    return blocks


def _options(body: Json) -> Fields:
    """The short settings at the top of a body, such as its temperature."""
    members = body.items() if isinstance(body, dict) else ()
    plain = [
        (key, inline_text(value))
        for key, value in members
        if key not in _NOT_OPTIONS and not isinstance(value, list)
    ]
    return [(key, text) for key, text in plain if len(key + text) <= _LONGEST_OPTION]


def replied(record: CallRecord, received: Received) -> Replied:
    """The record's parts are exact, but only the frames tell how much of them was sent."""
    transcript = received.transcript
    outputs = transcript.outputs() if transcript else []
    choices = [Turn("reply", _blocks(one.parts), one.finish_reason or "") for one in outputs]
    if record.reply is None:
        return Replied(choices or _plain_response(received))
    whole = _blocks(record.reply)
    if transcript is None:
        return Replied([Turn("reply", whole, _doubts(record))])
    if record.status != "completed":
        note = _how_far(record, received)
        return Replied([Turn("reply", one.blocks, note) for one in choices or [_NOTHING]], whole)
    if not any(output.reasoning for output in outputs):  # some providers only count it
        whole = [structs.replace(b, title=_WITHHELD) if b.kind == "reasoning" else b for b in whole]
    return Replied([Turn("reply", whole, choices[0].note if choices else ""), *choices[1:]])


def _how_far(record: CallRecord, received: Received) -> str:
    for position, frame in enumerate(received.frames, 1):
        if frame.is_unreadable:
            return f"frame {position} is not JSON, and a client may stop there"
    return "so far" if record.status == "pending" else "as far as it was sent"


def _doubts(record: CallRecord) -> str:
    """For a reply whose frames are cut, or were written in pieces."""
    doubts = []
    if record.request and record.request.n > 1:
        doubts.append(f"only the first of {record.request.n} choices is kept")
    if record.status != "completed":
        doubts.append("as it was made; the client may have had less")
    return "; ".join(doubts)


def _plain_response(received: Received) -> list[Turn]:
    """For an error, or for a result that is not a model's reply."""
    frames = received.frames
    text = "".join(frame.text or "" for frame in frames)
    if "\0" in text or "\ufffd" in text[:100]:
        size = sum(frame.size for frame in frames)
        return [Turn("response", [Block("text", text=f"{size:,} bytes that are not text.")])]
    code = frames[0].data if len(frames) == 1 and frames[0].data else text
    note = "its start" if received.left_out else ""
    return [Turn("response", [Block("data", code=code)], note)] if text else []


def _blocks(parts: Sequence[Part | ReplyPart]) -> list[Block]:
    spend("its messages", _STEPS_PER_BLOCK * len(parts))
    return list(map(_block, parts))


def _block(part: Part | ReplyPart) -> Block:
    match part:
        case Text():
            return Block("text", text=part.text, fields=list(map(_cited, part.citations)))
        case Reasoning():
            return Block("reasoning", _WITHHELD if part.hidden else "", part.text)
        case Refusal():
            return Block("refusal", text=part.text)
        case ToolCall():
            data = parse_or(part.text, None)
            code = part.text if data is None else indented(data)
            return Block(
                "tool call", f"{part.name} · {part.id}" if part.id else part.name, code=code
            )
        case Attachment():
            return Block("attachment", text="An image, a file or the like.")
        case HostedPart():
            members = structs.asdict(part).items()
            fields = [(key, _as_text(value)) for key, value in members if value]
            return Block(part.kind.replace("_", " "), fields=fields)


def _cited(citation: Citation) -> tuple[str, str]:
    source = citation.url or citation.file_id or f"document {citation.document}"
    return "cites", f"{citation.title} ({source})" if citation.title else source


def _as_text(value: object) -> str:
    if isinstance(value, bytes):
        return f"{len(value):,} bytes"
    return value if isinstance(value, str) else indented(value)
