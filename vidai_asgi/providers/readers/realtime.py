"""What a client of OpenAI's Realtime API may send, and the session's settings that come of it."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from ...core.budget import spend
from ...core.chat import read_tool_choice
from ...core.credentials import masked
from ...core.errors import ProviderError, missing_field
from ...core.jsontext import Json
from ...core.options import SAFE_INTEGER
from ...core.reading import Object, refusal_for

T = TypeVar("T")

Milliseconds = Annotated[int, Meta(ge=0, le=SAFE_INTEGER)]
Id = Annotated[str, Meta(min_length=1, max_length=512)]
SessionType = Literal["realtime", "transcription"]

_WRONG_TYPE = re.compile(r"Expected `[^`]*`, got")
_OUT_OF_RANGE = {"`int` >=": "integer_below_min_value", "`int` <=": "integer_above_max_value"}


def checked(value: Json, shape: type[T], at: str = "") -> T:
    """`value` as `shape`, or an error with the code that OpenAI gives for what is wrong."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        refusal, problem = refusal_for(error, at), str(error)
    if refusal.kind != "missing_field":
        usual = "invalid_type" if _WRONG_TYPE.match(problem) else "invalid_value"
        usual = "empty_array" if problem.startswith("Expected `array` of length >=") else usual
        code = next((code for sign, code in _OUT_OF_RANGE.items() if sign in problem), usual)
        refusal.words = {"code": code}
    raise refusal


def invalid_value(message: str, param: str | None) -> ProviderError:
    return ProviderError("invalid_value", message, param=param)


# Settings. A member that is left out keeps its value, and null takes one away.


class _Format(Struct):
    type: Literal["audio/pcm", "audio/pcmu", "audio/pcma"] = "audio/pcm"
    rate: int | None = None


class _Detection(Struct):
    type: Literal["server_vad", "semantic_vad"]
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None
    prefix_padding_ms: Milliseconds | None = None
    silence_duration_ms: Milliseconds | None = None
    idle_timeout_ms: Annotated[int, Meta(ge=5000, le=30_000)] | None = None
    eagerness: Literal["low", "medium", "high", "auto"] | None = None
    create_response: bool | None = None
    interrupt_response: bool | None = None


class _Transcription(Struct):
    model: Id | None = None
    language: str | None = None
    prompt: str | None = None


class _Input(Struct):
    format: _Format | None = None
    transcription: _Transcription | None = None
    noise_reduction: Object | None = None
    turn_detection: _Detection | None = None


class _Output(Struct):
    format: _Format | None = None
    voice: Id | Object | None = None
    speed: Annotated[float, Meta(ge=0.25, le=1.5)] | None = None


class _Audio(Struct):
    input: _Input | None = None
    output: _Output | None = None


class _Tool(Struct):
    type: Literal["function", "mcp"] = "function"
    name: Id | None = None
    description: str | None = None
    parameters: Object | None = None


class _Shared(Struct):
    """What a response may have for itself, in place of its session's."""

    instructions: str | None = None
    output_modalities: Annotated[list[Literal["text", "audio"]], Meta(min_length=1)] | None = None
    tools: list[_Tool] | None = None
    tool_choice: str | Object | None = None
    parallel_tool_calls: bool | None = None
    max_output_tokens: Annotated[int, Meta(ge=1, le=SAFE_INTEGER)] | Literal["inf"] | None = None
    audio: _Audio | None = None
    prompt: Object | None = None
    reasoning: Object | None = None


class _Session(_Shared):
    type: SessionType | None = None
    model: Id | None = None
    include: list[str] | None = None
    tracing: str | Object | None = None
    truncation: str | Object | None = None


class NewResponse(_Shared):
    conversation: Literal["auto", "none"] | None = None
    input: list[Object] | None = None
    metadata: dict[str, str] | None = None


_CAN_BE_NULL = (
    "prompt",
    "tracing",
    "include",
    "transcription",
    "noise_reduction",
    "turn_detection",
)
_NOT_SETTINGS = ("type", "model", "audio", "conversation", "input", "metadata")


def new_session(usual: Mapping[str, Json], sent: Json) -> Object:
    """The settings of a client secret. `usual` is the spec's table of defaults."""
    given = checked(sent, _Session, "session")
    session = updated(usual["sessions"][given.type or "realtime"], sent, usual)
    return session | {"model": given.model} if given.model and "model" in session else session


def updated(session: Object, sent: Json, usual: Mapping[str, Json]) -> Object:
    """A session's settings after an update. Its type and its model stay."""
    given = checked(sent, _Session, "session")
    if given.type not in (None, session["type"]):
        message = f"A {session['type']} session cannot take the settings of a {given.type} one."
        raise ProviderError("wrong_session_type", message)
    return _merged(session, sent, given, usual, "session")


def for_a_response(
    session: Object, sent: Json, usual: Mapping[str, Json]
) -> tuple[Object, NewResponse]:
    """The settings that hold for one response, and what else it asks for."""
    given = checked(sent, NewResponse, "response")
    return _merged(session, sent, given, usual, "response"), given


def _merged(
    session: Object, sent: Object, given: _Shared, usual: Mapping[str, Json], at: str
) -> Object:
    changes = _changes(sent, given, _NOT_SETTINGS)
    if given.tools:
        changes["tools"] = _tools(sent["tools"], given.tools, f"{at}.tools")
    if given.tool_choice is not None:
        read_tool_choice(given.tool_choice)
    if len(set(given.output_modalities or ())) > 1:
        message = "Invalid modalities: ['text', 'audio']. Supported combinations are: "
        raise invalid_value(message + "['text'] and ['audio'].", f"{at}.output_modalities")
    audio = dict(session["audio"])
    for side in audio if given.audio else ():
        if shaped_side := getattr(given.audio, side):
            own = _changes(sent["audio"][side], shaped_side)
            audio[side] = audio[side] | {key: _filled(key, own[key], usual) for key in own}
    return session | changes | {"audio": audio}


def _changes(sent: Object, given: Struct, left_out: tuple[str, ...] = ()) -> Object:
    known = (key for key in given.__struct_fields__ if key in sent and key not in left_out)
    return {key: sent[key] for key in known if sent[key] is not None or key in _CAN_BE_NULL}


def _filled(key: str, value: Json, usual: Mapping[str, Json]) -> Json:
    """These settings are replaced whole, so what is left out of one goes back to its default."""
    if value is None or key not in ("format", "turn_detection", "transcription"):
        return value
    if key == "format":
        return usual["formats"][value.get("type", "audio/pcm")]
    defaults = usual["detection"][value["type"]] if key == "turn_detection" else usual[key]
    return defaults | {name: own for name, own in value.items() if own is not None}


def _tools(sent: list[Object], given: list[_Tool], at: str) -> list[Object]:
    spend("its tools", 3 * len(sent))
    tools = []
    for number, (written, tool) in enumerate(zip(sent, given, strict=True)):
        if tool.type == "mcp":
            tools.append(masked(written))
        elif tool.name is None:
            raise missing_field(f"{at}[{number}].name")
        else:
            members = msgspec.structs.asdict(tool)
            tools.append({key: value for key, value in members.items() if value is not None})
    return tools


# Items


class _Block(Struct):
    type: str
    text: str | None = None
    audio: str | None = None
    transcript: str | None = None
    image_url: str | None = None


class _Message(Struct):
    role: Literal["system", "user", "assistant"]
    content: Annotated[list[_Block], Meta(min_length=1)]


class _Call(Struct):
    name: Id
    arguments: str
    call_id: Id | None = None


class _Result(Struct):
    call_id: Id
    output: str


class _Item(Struct):
    type: Literal["message", "function_call", "function_call_output"]
    id: Id | None = None


_BLOCKS = {
    "system": ("input_text",),
    "user": ("input_text", "input_audio", "input_image"),
    "assistant": ("output_text", "output_audio"),
}
_NEEDED = {"input_text": "text", "output_text": "text", "input_image": "image_url"}


def read_item(sent: Json, at: str) -> Object:
    """Check a client's item. The caller fills in missing ids, and takes out any audio."""
    item = checked(sent, _Item, at)
    start = {"id": item.id, "type": item.type}
    if item.type == "function_call_output":
        return start | msgspec.structs.asdict(checked(sent, _Result, at))
    if item.type == "function_call":
        return start | {"status": "completed"} | msgspec.structs.asdict(checked(sent, _Call, at))
    message = checked(sent, _Message, at)
    spend("its content", 3 * len(message.content))
    allowed = _BLOCKS[message.role]
    for number, block in enumerate(message.content):
        place = f"{at}.content[{number}]"
        if block.type not in allowed:
            raise unsupported(block.type, allowed, f"{place}.type")
        if (needed := _NEEDED.get(block.type)) and getattr(block, needed) is None:
            raise missing_field(f"{place}.{needed}")
    return start | {"status": "completed", "role": message.role, "content": sent["content"]}


def unsupported(value: str, allowed: tuple[str, ...], param: str) -> ProviderError:
    listed = ", ".join(map(repr, allowed))
    return invalid_value(f"Invalid value: {value!r:.80}. Supported values are: {listed}.", param)


# Events


class Event(Struct):
    type: str
    event_id: Id | None = None


class SessionUpdate(Struct):
    session: Object


class Append(Struct):
    audio: str


class ItemCreate(Struct):
    item: Object
    previous_item_id: Id | None = None


class AboutAnItem(Struct):
    item_id: Id


class Truncate(AboutAnItem):
    content_index: Annotated[int, Meta(ge=0)]
    audio_end_ms: Milliseconds


class ResponseCreate(Struct):
    response: Object | None = None


class ResponseCancel(Struct):
    response_id: Id | None = None


class _Expiry(Struct):
    anchor: Literal["created_at"] = "created_at"
    seconds: Annotated[int, Meta(ge=10, le=7200)] = 600


class NewSecret(Struct):
    expires_after: _Expiry | None = None
    session: Object | None = None

    @property
    def seconds(self) -> int:
        return (self.expires_after or _Expiry()).seconds
