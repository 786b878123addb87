"""The faults that users can name, and their options. docs/faults.md shows each one's effect."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, ParamSpec

from msgspec import Meta, structs

from ...core import limits
from ...core.errors import bad_config, unknown, within
from ...core.fault import Fault
from ...core.jsontext import Json, parse_or
from ...core.options import ChunkSize, ErrorStatus, checked
from ...wire import faults as wire
from . import model, request, stream

P = ParamSpec("P")
After = Annotated[int, Meta(ge=0, le=1_000_000)]
Seconds = Annotated[float, Meta(ge=0, le=86_400)]

_CLOSE_CODES = (range(1000, 1004), range(1007, 1015), range(3000, 5000))

FAULTS: dict[str, Callable[..., Fault]] = {}


def _fault(function: Callable[P, Fault]) -> Callable[P, Fault]:
    FAULTS[function.__name__] = wrapped = checked(function)
    return wrapped


@_fault
def rate_limit(retry_after: Seconds = 1) -> Fault:
    """429, with the provider's retry hint and rate-limit headers."""
    return request.RateLimit(retry_after)


@_fault
def quota_exhausted() -> Fault:
    """The account is out of credit, so no retry can succeed."""
    return request.QuotaExhausted()


@_fault
def overloaded() -> Fault:
    """The provider has no capacity just now."""
    return request.Overloaded()


@_fault
def invalid_key() -> Fault:
    """The API key is refused."""
    return request.InvalidKey()


@_fault
def model_not_found() -> Fault:
    """The model is unknown."""
    return request.ModelNotFound()


@_fault
def context_length() -> Fault:
    """The prompt does not fit the context window."""
    return request.ContextLength()


@_fault
def gateway(status: ErrorStatus = 502) -> Fault:
    """A proxy's HTML page, with no provider envelope."""
    return request.Gateway(status)


@_fault
def network() -> Fault:
    """The connection drops before any response."""
    return request.Network()


@_fault
def hang() -> Fault:
    """No answer until the client gives up."""
    return request.Hang()


@_fault
def stream_error(after: After = 1, kind: stream.ErrorKind | None = None) -> Fault:
    """200, `after` deltas, then the provider's in-stream error and no normal ending."""
    return stream.ChosenStreamError(after, kind) if kind else wire.StreamError(after)


@_fault
def disconnect(after: After = 1) -> Fault:
    """The connection is cut after `after` deltas: a read error."""
    return wire.Disconnect(after)


@_fault
def truncate(after: After = 1) -> Fault:
    """The response ends cleanly after `after` deltas, with no finish reason."""
    return wire.Truncate(after)


@_fault
def stall(after: After = 1, seconds: Seconds | None = None, pings: bool = False) -> Fault:
    """Silence, or keep-alives only, for `seconds` or for ever."""
    return wire.Stall(after, seconds, pings)


@_fault
def malformed_frame(after: After = 1) -> Fault:
    """One frame that is not JSON."""
    return wire.MalformedFrame(after)


@_fault
def split_bytes(size: ChunkSize = 2) -> Fault:
    """Writes of `size` bytes, which cut frames and UTF-8 characters apart."""
    return wire.SplitBytes(size)


@_fault
def keepalive_comments() -> Fault:
    """An SSE comment before each frame."""
    return wire.KeepaliveComments()


@_fault
def interleaved_tools() -> Fault:
    """The argument fragments of parallel tool calls take turns."""
    return wire.InterleavedTools()


@_fault
def refusal() -> Fault:
    """The model declines to answer."""
    return model.Refusal()


@_fault
def content_filter() -> Fault:
    """A filter stops the reply half way."""
    return model.ContentFilter()


@_fault
def empty_reply() -> Fault:
    """A normal ending, with nothing before it."""
    return model.EmptyReply()


@_fault
def bad_tool_json() -> Fault:
    """A tool call whose arguments are not valid JSON."""
    return model.BadToolJson()


@_fault
def unknown_tool() -> Fault:
    """A call to a tool that the request does not offer."""
    return model.UnknownTool()


COMMON_FAULTS = tuple(FAULTS)
"""`vidai_faults` runs these when it is given no names. Only some providers have those below."""


@_fault
def error_in_200() -> Fault:
    """OpenRouter's 200 that holds an error, and no choices."""
    return request.ErrorIn200()


@_fault
def prompt_filtered() -> Fault:
    """A filter stops the prompt: Azure's 400, or Gemini's 200 with no candidates."""
    return request.PromptFiltered()


@_fault
def tool_use_failed() -> Fault:
    """Groq's error for a call that the model got wrong."""
    return request.ToolUseFailed()


@_fault
def no_finish_reason() -> Fault:
    """All of the reply and then `[DONE]`, with no finish reason."""
    return wire.NoFinishReason()


@_fault
def empty_data(after: After = 1) -> Fault:
    """An event whose `data:` line is empty, after `after` deltas."""
    return wire.EmptyData(after)


@_fault
def crlf() -> Fault:
    """The lines of a stream end in CRLF."""
    return wire.Crlf()


@_fault
def late_choice() -> Fault:
    """After the finish reason, one more choice, which has no `delta`."""
    return wire.LateChoice()


@_fault
def same_tool_index() -> Fault:
    """Parallel tool calls all have the index 0."""
    return wire.SameToolIndex()


@_fault
def close(code: int = 1011, after: After = 1, reason: str = "") -> Fault:
    """A WebSocket is closed with this code, after `after` deltas."""
    if not any(code in codes for codes in _CLOSE_CODES):
        raise bad_config("`code`: a server may send 1000 to 1003, 1007 to 1014, or 3000 to 4999")
    if len(reason.encode(errors="replace")) > limits.CLOSE_REASON_BYTES:
        raise bad_config(f"`reason`: it may have {limits.CLOSE_REASON_BYTES} bytes at most")
    return wire.Close(after, code, reason)


def parse_fault(value: Any) -> Fault:
    """A fault in any spelling: `name; key=value`, `{name: {key: value}}`, or the Python one."""
    if isinstance(value, request.RequestFault | model.ModelFault | wire.WireFault):
        return value
    options: Any = None
    if isinstance(value, str):
        name, *pairs = (piece.strip() for piece in value.split(";"))
        split = (pair.partition("=") for pair in pairs if pair)
        options = {key.strip(): parse_or(text, text.strip()) for key, _, text in split}
    elif isinstance(value, Mapping) and len(value) == 1:
        [(name, options)] = value.items()
    elif value in FAULTS.values():
        name = value.__name__
    else:
        raise bad_config("expected a fault's name, or `{name: {option: value}}`")
    if name not in FAULTS:
        raise bad_config(unknown("fault", name, FAULTS))
    with within(name):
        if not isinstance(options or {}, Mapping):
            raise bad_config("expected its options as `{option: value}`")
        return FAULTS[name](**{str(key): item for key, item in (options or {}).items()})


def fault_data(fault: Fault) -> Json:
    """The fault as a file would have it."""
    options = structs.asdict(fault)
    return {fault.name: options} if options else fault.name
