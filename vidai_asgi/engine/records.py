"""What is kept about each call."""

from operator import add
from typing import Any, Literal

from msgspec import Struct

from ..core.kinds import ReplyPart
from ..core.outcome import Usage
from ..core.request import ModelRequest

Status = Literal["pending", "completed", "error", "cancelled"]


class Burst(Struct, gc=False):
    """Frames that were written together, `at_ms` after the call began."""

    at_ms: float
    sizes: tuple[int, ...]
    frames: tuple[str, ...] | None = None
    """The start of each one's text, where bodies are recorded."""
    rests: tuple[str, ...] | None = None
    """What follows each start, if any frame is longer."""

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(map(add, self.frames or (), self.rests)) if self.rests else self.frames or ()


class CallRecord(Struct):
    """A copy of what is known about one call. Changing it changes nothing in the mock."""

    id: str
    index: int
    model: str
    provider: str
    started_at: float
    """Milliseconds by the mock's clock."""
    path: str | None = None
    stream: bool = False
    rule_id: str | None = None
    fallback: bool = False
    status: Status = "pending"
    error_code: str | None = None
    error: str | None = None
    """What went wrong; after a miss, the nearest rules and the condition that each failed."""
    metadata: dict[str, Any] = {}
    fault: str | None = None
    http_status: int | None = None
    retry_after: float | None = None
    """The wait, in seconds, that an error asked for."""
    retryable: bool | None = None
    """For an error, whether sending the same request again could succeed."""
    fingerprint: str | None = None
    """With `record_bodies`, a checksum that is the same for a request and its retries."""
    retry_count: int | None = None
    """With `record_bodies`, how many times the SDK says that it has retried."""
    usage: Usage | None = None
    ttft_ms: float | None = None
    duration_ms: float | None = None
    timeline: list[Burst] = []
    request: ModelRequest | None = None
    """Only with `record_bodies`."""
    cassette: str | None = None
    upstream: str | None = None
    """The provider whose upstream the request was passed on to."""
    warnings: tuple[str, ...] = ()
    headers: dict[str, str] | None = None
    """With `record_bodies`, the request's, in lower case. Credentials are masked."""
    query: dict[str, str] | None = None
    reply: tuple[ReplyPart, ...] | None = None
    """With `record_bodies`, the parts of the first choice, before any wire fault."""
    method: str | None = None
    frame_count: int = 0
    """All that were written, of which the timeline has the first."""
    spec: str | None = None
    """With `record_bodies`, the name of the spec that served it."""
    prompt: str | None = None
    """With `record_bodies`, the start of the prompt."""
    request_text: str | None = None
    """With `record_bodies`, the start of a body that could not be read, or is too large to keep."""
    left_out: tuple[str, ...] = ()
    """With `record_bodies`, a sentence for each part of the request or reply that is not kept."""
    fault_data: tuple[Any, ...] = ()
    """With `record_bodies`, each fault with its options, as a rule would have it."""
    queued_ms: float | None = None
    """Under a `capacity`, how long it waited for a slot."""

    @property
    def has_bodies(self) -> bool:
        """An earlier release's record has no `spec`."""
        return bool(self.spec or self.fingerprint)

    @property
    def faults(self) -> list[str]:
        return self.fault.split(",") if self.fault else []
