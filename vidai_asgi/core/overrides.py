"""What one request asks of the mock itself."""

from typing import Literal

from msgspec import Struct

from .fault import Fault


class Overrides(Struct, frozen=True):
    """A value given here is used in place of the configured one, for this request."""

    latency_ms: float | None = None
    jitter: float | None = None
    trickle_ms: float | None = None
    drop_pct: float | None = None
    malformed_pct: float | None = None
    disconnect_pct: float | None = None
    status: int | None = None
    fault: Fault | None = None
    usage: dict[str, int] | None = None
    output_tokens: int | Literal["max"] | None = None
    scenario: str = ""


NO_OVERRIDES = Overrides()
