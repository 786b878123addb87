"""A batch as it is stored, and what is due of it at any moment."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field

from ...core.jsontext import Json
from ...core.outcome import Usage
from ...engine.state.job import QUEUED_SHARE, Job
from ...providers.readers.resources.shapes import BadLine
from ..resource import Content, Resource

Ending = Literal["completed", "failed", "cancelled", "expired"]
Status = Literal["validating", "in_progress", "finalizing", "cancelling"] | Ending
Verdict = Literal["succeeded", "errored", "cancelled", "expired"]

RUNNING_SHARE = 0.8
"""Of its duration. Before that it is validated, and after that it is finalised."""


class Counts(Struct, frozen=True):
    succeeded: int = 0
    errored: int = 0
    cancelled: int = 0
    expired: int = 0


class Batch(Resource, frozen=True, kw_only=True):
    """Its content is its results, until a file takes them over."""

    kind = "batch"
    job: Job
    deadline: float
    """When its window closes."""

    # What was asked
    endpoint: str = ""
    url: str
    """Where its lines are sent."""
    headers: dict[str, str] = field(default_factory=dict)
    """Those that its lines have. No credential is among them."""
    model: str = ""
    name: str = ""
    metadata: Json = None
    input_file: str = ""
    result_seconds: float | None = None
    total: int = 0
    lines: Content = Content()
    errors: tuple[BadLine, ...] = ()
    """With any, no line is run."""

    # How far it has got
    position: tuple[int, int] = (0, 0)
    """The next line: its piece, and its place within that."""
    done: int = 0
    counts: Counts = Counts()
    usage: Usage = Usage()
    failures: Content = Content()
    """The results of the lines that did not succeed, where those are kept apart."""
    runner: str = ""
    held_until: float = 0
    """By the real clock. Until then, only the `runner` works on it."""

    # How it ended
    output_file: str = ""
    error_file: str = ""
    """These ids are chosen ahead, and stay only if there is such a file."""
    status: Status = "validating"
    """Only an ending is stored. A poll fills in the others."""
    ended_at: float | None = None

    @property
    def contents(self) -> Iterable[Content]:
        return self.content, self.lines, self.failures

    @property
    def has_ended(self) -> bool:
        return self.ended_at is not None

    @property
    def started_at(self) -> float:
        return self.job.moment(QUEUED_SHARE)

    @property
    def finalized_from(self) -> float:
        return self.job.moment(QUEUED_SHARE + RUNNING_SHARE)

    def lines_due(self, now: float) -> int:
        worked = (self.job.share(min(now, self.deadline)) - QUEUED_SHARE) / RUNNING_SHARE
        return int(self.total * min(1, max(0, round(worked, 9))))

    def ending_due(self, now: float) -> Ending | None:
        share = self.job.share(min(now, self.deadline))
        if self.job.cancelled_at is not None:
            return "cancelled"
        if self.errors and share >= QUEUED_SHARE:
            return "failed"
        if share == 1:
            return "completed"
        return "expired" if now >= self.deadline else None

    def moment_of(self, ending: Ending, now: float) -> float:
        """When it ended, which may be long before a poll finds that out."""
        if ending == "completed":
            return self.job.moment(1)
        if ending == "expired":
            return self.deadline
        return self.started_at if self.errors and not self.total else now

    def is_due(self, now: float) -> bool:
        """Whether there is anything to do."""
        has_work = self.done < self.lines_due(now) or self.ending_due(now) is not None
        return has_work and not self.has_ended

    def status_at(self, now: float) -> Status:
        if self.has_ended:
            return self.status
        if self.job.cancelled_at is not None:
            return "cancelling"
        if self.job.share(now) < QUEUED_SHARE:
            return "validating"
        return "finalizing" if self.done == self.total else "in_progress"
