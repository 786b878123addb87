"""What is kept about each call."""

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
    """Their text, where bodies are recorded."""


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
