"""A response that is ready to be written."""

from msgspec import Struct

from .schedule import Playback

Headers = list[tuple[bytes, bytes]]


class Outgoing(Struct):
    status: int
    headers: Headers
    body: bytes | Playback | None
    """None drops the connection in place of a response."""
    delay: float = 0.0
    """Seconds to wait before the response starts."""
    error_code: str | None = None
    """How the call is recorded once all of this has been delivered."""
    error: str | None = None
    retry_after: float | None = None
    retryable: bool = True
    first: list[bytes] = []
    """The frames of a playback that were due at once, rendered before the status is sent."""
