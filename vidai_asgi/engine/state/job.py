"""How far work in the background has got. That follows from the clock, so no task has to run."""

from typing import Literal

from msgspec import Struct

Stage = Literal["queued", "in_progress", "completed", "cancelled"]

QUEUED_SHARE = 0.1
"""Of its duration, a job spends this much waiting to start."""


class Job(Struct, frozen=True, omit_defaults=True):
    """Times are in milliseconds, by the mock's clock."""

    started_ms: float
    duration_ms: float = 0
    cancelled_ms: float | None = None
    seen_to_end: bool = False

    def share(self, now_ms: float) -> float:
        """From 0 to 1. A job with no duration is done as soon as anyone looks."""
        if not self.duration_ms:
            return 1 if self.cancelled_ms is None else 0
        until_ms = now_ms if self.cancelled_ms is None else self.cancelled_ms
        return min(1, max(0, until_ms - self.started_ms) / self.duration_ms)

    def stage(self, now_ms: float) -> Stage:
        if self.cancelled_ms is not None:
            return "cancelled"
        if self.seen_to_end or (share := self.share(now_ms)) == 1:
            return "completed"
        return "queued" if share < QUEUED_SHARE else "in_progress"

    def is_over(self, now_ms: float) -> bool:
        """Whether it is too late to cancel. With no duration, that is from the first look."""
        return self.seen_to_end or (self.duration_ms > 0 and self.stage(now_ms) == "completed")
