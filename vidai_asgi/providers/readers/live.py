"""What a client of Google's Live API may send."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from ...core.errors import bad_request
from ...core.jsontext import Json
from ...core.reading import Model, Object
from .gemini import Objects, read_generate
from .proto_json import camel, enum_name, listed, read
from .target import Target

_MODALITIES = ("MODALITY_UNSPECIFIED", "TEXT", "IMAGE", "AUDIO")
_HANDLING = ("ACTIVITY_HANDLING_UNSPECIFIED", "START_OF_ACTIVITY_INTERRUPTS", "NO_INTERRUPTION")
_PCM = re.compile(r"(?i)audio/(?:pcm|l16)(?:;.*?\brate=(\d{1,6}))?(?:;.*)?")
_USUAL_RATE, _RATES = 16_000, range(1000, 192_001)
_NOWHERE = Target("", "", "live")

Milliseconds = Annotated[int, Meta(ge=0, le=2**31)]


class _Shape(Struct, rename="camel"):
    pass


class ClientMessage(_Shape, forbid_unknown_fields=True):
    setup: Object | None = None
    client_content: Object | None = None
    realtime_input: Object | None = None
    tool_response: Object | None = None


class _Setup(_Shape):
    model: Model
    generation_config: Object | None = None
    system_instruction: Object | str | None = None
    tools: Objects = None
    realtime_input_config: Object | None = None
    session_resumption: Object | None = None
    input_audio_transcription: Object | None = None
    output_audio_transcription: Object | None = None
    history_config: Object | None = None


class _InputConfig(_Shape):
    automatic_activity_detection: Object | None = None
    activity_handling: str | int | None = None


class ActivityDetection(_Shape):
    disabled: bool | None = None
    start_of_speech_sensitivity: str | int | None = None
    silence_duration_ms: Milliseconds | None = None


class _Resumption(_Shape):
    handle: str | None = None


class _History(_Shape):
    initial_history_in_client_content: bool | None = None


class Setup(Struct, frozen=True):
    model: str
    request: Object
    """What each turn has beside its contents, as generateContent takes it."""
    detection: ActivityDetection
    speech_interrupts: bool
    transcribes_input: bool
    transcribes_output: bool
    resumes: str | None
    """None if no handles are wanted, and empty for a new session."""
    starts_with_history: bool
    non_blocking: frozenset[str]
    """The functions whose calls outlast an interruption."""


def read_setup(sent: Object) -> Setup:
    setup = read(sent, _Setup, "setup")
    config = {camel(key[:64]): value for key, value in (setup.generation_config or {}).items()}
    at = "setup.generationConfig.responseModalities"
    wanted = {enum_name(one, _MODALITIES, at) for one in listed(config.get("responseModalities"))}
    config["responseModalities"] = ["TEXT" if wanted == {"TEXT"} else "AUDIO"]
    given = {"systemInstruction": setup.system_instruction, "tools": setup.tools}
    request = {key: value for key, value in given.items() if value} | {"generationConfig": config}
    read_generate(request | {"contents": [{}]}, _NOWHERE)  # so that a mistake shows now
    inputs = read(setup.realtime_input_config, _InputConfig, "setup.realtimeInputConfig")
    handling = enum_name(inputs.activity_handling or 0, _HANDLING, "activityHandling")
    resumption = read(setup.session_resumption, _Resumption, "setup.sessionResumption")
    history = read(setup.history_config, _History, "setup.historyConfig")
    return Setup(
        setup.model.rpartition("models/")[2] or setup.model,
        request,
        read(inputs.automatic_activity_detection, ActivityDetection, "automaticActivityDetection"),
        handling != "NO_INTERRUPTION",
        setup.input_audio_transcription is not None,
        setup.output_audio_transcription is not None,
        None if setup.session_resumption is None else resumption.handle or "",
        bool(history.initial_history_in_client_content),
        _non_blocking(listed(setup.tools)),
    )


def _non_blocking(tools: list[Object]) -> frozenset[str]:
    groups = (
        tool.get("functionDeclarations") or tool.get("function_declarations") for tool in tools
    )
    declared = (function for group in groups for function in listed(group))
    return frozenset(
        str(one.get("name")) for one in declared if one.get("behavior") == "NON_BLOCKING"
    )


class ClientContent(_Shape):
    turns: Objects = None
    turn_complete: bool | None = None


def read_contents(sent: Object) -> tuple[list[Object], bool, bool]:
    """Its contents, whether they ask for a reply, and whether they hold a tool's result."""
    content = read(sent, ClientContent, "clientContent")
    turns = listed(content.turns)
    messages = read_generate({"contents": turns}, _NOWHERE).messages if turns else ()
    return turns, bool(content.turn_complete), any(one.role == "tool" for one in messages)


class RealtimeInput(_Shape, forbid_unknown_fields=True):
    media_chunks: Objects = None
    audio: Object | None = None
    video: Object | None = None
    text: str | None = None
    audio_stream_end: bool | None = None
    activity_start: Object | None = None
    activity_end: Object | None = None


class Blob(_Shape):
    mime_type: str = ""
    data: str = ""

    @property
    def is_a_picture(self) -> bool:
        return self.mime_type.lower().startswith(("image/", "video/"))

    @property
    def rate(self) -> int:
        found = _PCM.fullmatch(self.mime_type[:200])
        rate = int(found[1] or _USUAL_RATE) if found else 0
        if rate not in _RATES:
            problem = (
                f"Mime type {self.mime_type!r:.50} is not supported; send audio/pcm;rate=16000."
            )
            raise bad_request(problem)
        return rate


def read_blobs(sent: RealtimeInput) -> list[Blob]:
    given = [*listed(sent.media_chunks), *listed(sent.audio), *listed(sent.video)]
    return [read(blob, Blob, "realtimeInput") for blob in given]


class _ToolResponse(_Shape):
    function_responses: Objects = None


class FunctionResponse(_Shape):
    id: str | None = None
    name: str | None = None
    response: Json = None
    will_continue: bool | None = None
    scheduling: str | int | None = None


def read_results(sent: Object) -> list[FunctionResponse]:
    given = listed(read(sent, _ToolResponse, "toolResponse").function_responses)
    return [read(one, FunctionResponse, "toolResponse.functionResponses") for one in given]
