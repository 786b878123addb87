"""Failures that a call can be given. docs/faults.md shows what each SDK makes of them."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, ParamSpec

from msgspec import Meta, Struct

from .errors import ProviderError, bad_config, unknown, within
from .jsontext import parse_or
from .options import ChunkSize, ErrorStatus, checked

P = ParamSpec("P")
After = Annotated[int, Meta(ge=0, le=1_000_000)]
Seconds = Annotated[float, Meta(ge=0, le=86_400)]


class Fault(Struct, frozen=True, omit_defaults=True):
    name: str
    stage: Literal["request", "model", "wire"]
    """It strikes in place of a reply, changes what the model says, or changes the bytes."""
    after: int = 0
    status: int = 0
    seconds: float | None = None
    pings: bool = False
    size: int = 0

    @property
    def error(self) -> ProviderError:
        """The error that a fault with a status stands for."""
        message = _MESSAGES.get(self.name, f"Simulated error with status {self.status}.")
        return ProviderError(
            self.name, message, self.status, code="MOCK_HTTP", retry_after=self.seconds
        )


_MESSAGES = {
    "rate_limit": "Rate limit exceeded. Please try again later.",
    "quota_exhausted": "You have exceeded your quota. Please check your plan and billing.",
    "overloaded": "The service is overloaded. Please try again later.",
    "stream_error": "The server had an error while processing your request.",
    "invalid_key": "Invalid API key.",
    "model_not_found": "The model does not exist.",
    "context_length": "The prompt is longer than the model's context window.",
}

FAULTS: dict[str, Callable[..., Fault]] = {}


def _fault(function: Callable[P, Fault]) -> Callable[P, Fault]:
    FAULTS[function.__name__] = wrapped = checked(function)
    return wrapped


@_fault
def rate_limit(retry_after: Seconds = 1) -> Fault:
    """429, with the provider's retry hint and rate-limit headers."""
    return Fault("rate_limit", "request", status=429, seconds=retry_after)


@_fault
def quota_exhausted() -> Fault:
    """The account is out of credit, so no retry can succeed."""
    return Fault("quota_exhausted", "request", status=429)


@_fault
def overloaded() -> Fault:
    """The provider has no capacity just now."""
    return Fault("overloaded", "request", status=503)


@_fault
def invalid_key() -> Fault:
    """The API key is refused."""
    return Fault("invalid_key", "request", status=401)


@_fault
def model_not_found() -> Fault:
    """The model is unknown."""
    return Fault("model_not_found", "request", status=404)


@_fault
def context_length() -> Fault:
    """The prompt does not fit the context window."""
    return Fault("context_length", "request", status=400)


@_fault
def gateway(status: ErrorStatus = 502) -> Fault:
    """A proxy's HTML page, with no provider envelope."""
    return Fault("gateway", "request", status=status)


@_fault
def network() -> Fault:
    """The connection drops before any response."""
    return Fault("network", "request")


@_fault
def hang() -> Fault:
    """No answer until the client gives up."""
    return Fault("hang", "request")


@_fault
def stream_error(after: After = 1) -> Fault:
    """200, `after` deltas, then the provider's in-stream error and no normal ending."""
    return Fault("stream_error", "wire", after=after, status=500)


@_fault
def disconnect(after: After = 1) -> Fault:
    """The connection is cut after `after` deltas: a read error."""
    return Fault("disconnect", "wire", after=after)


@_fault
def truncate(after: After = 1) -> Fault:
    """The response ends cleanly after `after` deltas, with no finish reason."""
    return Fault("truncate", "wire", after=after)


@_fault
def stall(after: After = 1, seconds: Seconds | None = None, pings: bool = False) -> Fault:
    """Silence, or keep-alives only, for `seconds` or for ever."""
    return Fault("stall", "wire", after=after, seconds=seconds, pings=pings)


@_fault
def malformed_frame(after: After = 1) -> Fault:
    """One frame that is not JSON."""
    return Fault("malformed_frame", "wire", after=after)


@_fault
def split_bytes(size: ChunkSize = 2) -> Fault:
    """Writes of `size` bytes, which cut frames and UTF-8 characters apart."""
    return Fault("split_bytes", "wire", size=size)


@_fault
def keepalive_comments() -> Fault:
    """An SSE comment before each frame."""
    return Fault("keepalive_comments", "wire")


@_fault
def interleaved_tools() -> Fault:
    """The argument fragments of parallel tool calls take turns."""
    return Fault("interleaved_tools", "wire")


@_fault
def refusal() -> Fault:
    """The model declines to answer."""
    return Fault("refusal", "model")


@_fault
def content_filter() -> Fault:
    """A filter stops the reply half way."""
    return Fault("content_filter", "model")


@_fault
def empty_reply() -> Fault:
    """A normal ending, with nothing before it."""
    return Fault("empty_reply", "model")


@_fault
def bad_tool_json() -> Fault:
    """A tool call whose arguments are not valid JSON."""
    return Fault("bad_tool_json", "model")


@_fault
def unknown_tool() -> Fault:
    """A call to a tool that the request does not offer."""
    return Fault("unknown_tool", "model")


def forced_status(status: int) -> Fault:
    """The provider's usual error for an HTTP status."""
    hint = 2 if status in (429, 503, 529) else None
    return Fault("status", "request", status=status, seconds=hint)


def parse_fault(value: Any) -> Fault:
    """A fault in any spelling: `name; key=value`, `{name: {key: value}}`, or the Python one."""
    if isinstance(value, Fault):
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
