"""A response on its way out, as wire faults see it: steps that they can end early or add to.

A stream and a whole body offer the same few changes, so each fault is written once for both.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from ..core.errors import MockGPTError
from ..core.outcome import ErrorReport
from .frames import Forms, Step

CUT = Step(None)


class Ending(Struct, frozen=True):
    """How a response ends, once all of it has been sent."""

    complete: bool = True
    """Whether the client gets the provider's normal ending."""
    report: ErrorReport | None = None
    error: MockGPTError | None = None
    """The error that the stream itself tells of."""


class Transmission(Struct, frozen=True):
    """A stream. Where `after` is beyond its `deltas`, a change comes after the last of them."""

    steps: Iterator[Step]
    forms: Forms
    deltas: int = 0
    cost: int = 0
    """How many frames OpenAI chat would send for it, without its usage."""
    write_size: int | None = None
    ending: Ending = Ending()

    def reach(self, after: int) -> int:
        """How many deltas are sent before a change at `after`."""
        return min(after, self.deltas)

    def ended(self, after: int, last: Iterable[Step], ending: Ending) -> "Transmission":
        """Only the first `after` deltas, and then `last`."""
        if self._ends_before(after):
            return self
        steps = chain(_through_delta(self.steps, self.reach(after)), last)
        return replace(self, steps=steps, deltas=self.reach(after), ending=ending)

    def inserted(self, after: int, extra: Iterable[Step]) -> "Transmission":
        if self._ends_before(after):
            return self
        steps = chain(_through_delta(self.steps, self.reach(after)), extra, self.steps)
        return replace(self, steps=steps)

    def garbled(self, after: int, report: ErrorReport) -> "Transmission":
        """With something that cannot be parsed."""
        changed = self.inserted(after, [Step(self.forms.malformed())])
        return replace(changed, ending=Ending(report=report)) if self.ending.complete else changed

    def _ends_before(self, after: int) -> bool:
        return not self.ending.complete and after > self.deltas


def _through_delta(steps: Iterator[Step], count: int) -> Iterator[Step]:
    """Up to the delta numbered `count`, from 1. For 0, that is only the stream's first frame."""
    for step in steps:
        yield step
        if step.role == "delta":
            count -= 1
        if step.role == "no more deltas" or (count <= 0 and step.role != "extra"):
            return


class WholeBody(Transmission, frozen=True):
    """An unstreamed body has no deltas: it ends half way, and what is inserted comes before it."""

    @classmethod
    def of(cls, body: bytes, rest: Iterable[bytes] = ()) -> "WholeBody":
        """A change to the body is made before any `rest` of it, which is then left out."""
        later = (Step(piece, "close") for piece in rest)
        return cls(chain([Step(body, "delta")], later), _BodyForms())

    def ended(self, after: int, last: Iterable[Step], ending: Ending) -> Transmission:
        if not self.ending.complete:
            return replace(self, steps=chain(self.steps, last))
        steps = self._with_body(lambda body: body[: len(body) // 2])
        return replace(self, steps=chain(steps, last), ending=ending)

    def inserted(self, after: int, extra: Iterable[Step]) -> Transmission:
        return replace(self, steps=chain(extra, self.steps))

    def garbled(self, after: int, report: ErrorReport) -> Transmission:
        steps = self._with_body(lambda _: self.forms.malformed())
        return replace(self, steps=steps, ending=Ending(complete=False, report=report))

    def _with_body(self, change: Callable[[bytes], bytes]) -> Iterator[Step]:
        for step in self.steps:
            if step.role == "close":
                return
            yield replace(step, data=change(step.data or b"")) if step.role == "delta" else step


class _BodyForms:
    """JSON allows white space before a value, which is how providers keep such a request alive."""

    def error(self, error: MockGPTError, sent: int) -> Callable[[], bytes]:
        raise error  # nothing has been sent yet, so it becomes an HTTP error

    def ping(self, sent: int) -> Callable[[], bytes]:
        return lambda: b"\n"

    def comment(self) -> bytes:
        return b"\n\n"

    def malformed(self) -> bytes:
        return b'{"id":"malformed","choices":[{"message":'

    def empty_event(self) -> bytes:
        return b""

    def rewrite(self, quirk: str) -> Callable[[bytes], bytes]:
        return lambda body: body

    def require_error_kind(self, error_kind: str) -> None:
        """An HTTP error can be of any kind."""
