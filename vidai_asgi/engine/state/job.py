"""How far work in the background has got. That follows from the clock, so no task has to run."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Stage = Literal["queued", "in_progress", "completed", "cancelled"]

QUEUED_SHARE = 0.1
"""Of its duration, a job spends this much waiting to start."""


class Job(Struct, frozen=True, omit_defaults=True):
    """Times are in seconds, by the mock's clock."""

    started_at: float
    duration: float = 0
    cancelled_at: float | None = None
    seen_to_end: bool = False

    def share(self, now: float) -> float:
        """From 0 to 1. A job with no duration is done as soon as anyone looks."""
        if not self.duration:
            return 1 if self.cancelled_at is None else 0
        until = now if self.cancelled_at is None else self.cancelled_at
        elapsed = round(until - self.started_at, 6)  # which is all the precision that a date has
        return min(1, max(0, elapsed) / self.duration)

    def moment(self, share: float) -> float:
        """When that much of it is done."""
        return self.started_at + share * self.duration

    def stage(self, now: float) -> Stage:
        if self.cancelled_at is not None:
            return "cancelled"
        if self.seen_to_end or (share := self.share(now)) == 1:
            return "completed"
        return "queued" if share < QUEUED_SHARE else "in_progress"

    def cancelled(self, now: float) -> "Job":
        """Only the first time counts."""
        return self if self.cancelled_at is not None else replace(self, cancelled_at=now)

    def is_over(self, now: float) -> bool:
        """Whether it is too late to cancel. With no duration, that is from the first look."""
        return self.seen_to_end or (self.duration > 0 and self.stage(now) == "completed")
