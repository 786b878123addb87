"""Faults that change a response's bytes or their timing, for any provider, whole or streamed."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, zip_longest
from typing import ClassVar, Literal, TypeVar

from msgspec.structs import replace

from ..core.errors import ProviderError
from ..core.fault import Fault
from ..core.outcome import ErrorReport
from .frames import Run, Step
from .transmission import CUT, Ending, Transmission

T = TypeVar("T")
Transport = Literal["HTTP", "a WebSocket"]

_PING_SECONDS = 0.25


class WireFault(Fault, frozen=True):
    needs_fragments: ClassVar[bool] = False
    """Whether tool calls' arguments must be cut up for it."""

    @property
    def only_over(self) -> Transport | None:
        """A socket's client gets whole messages, so it cannot see what is done between them."""
        return None

    def suits(self, on_a_socket: bool) -> bool:
        return self.only_over in (None, "a WebSocket" if on_a_socket else "HTTP")

    def reorder(self, runs: list[Run]) -> list[Run]:
        """A stream's runs in the order in which to render and send them."""
        return runs

    def disturb(self, sending: Transmission) -> Transmission:
        return sending

    def _report(self, code: str = "MOCK_NETWORK") -> ErrorReport:
        return ErrorReport(code, f"Simulated fault: {self.name}")


class Disconnect(WireFault, frozen=True):
    name = "disconnect"
    after: int

    def disturb(self, sending: Transmission) -> Transmission:
        return sending.ended(self.after, [CUT], Ending(False, self._report()))


class CutShort(WireFault, frozen=True):
    """For a recording whose connection was cut after its last byte."""

    name = "recorded_cut"

    def disturb(self, sending: Transmission) -> Transmission:
        if not sending.ending.complete:
            return sending
        ending = Ending(False, ErrorReport("MOCK_NETWORK", "The recording was cut"))
        return replace(sending, steps=chain(sending.steps, [CUT]), ending=ending)


class Truncate(WireFault, frozen=True):
    name = "truncate"
    after: int

    def disturb(self, sending: Transmission) -> Transmission:
        return sending.ended(self.after, [], Ending(False, self._report()))


class Close(Truncate, frozen=True):
    """The socket's driver sends the code, once the stream has ended."""

    name = "close"
    code: int
    reason: str

    @property
    def only_over(self) -> Transport:
        return "a WebSocket"


class FramingFault(WireFault, frozen=True):
    @property
    def only_over(self) -> Transport:
        return "HTTP"


class StreamError(WireFault, frozen=True):
    name = "stream_error"
    after: int

    def error(self) -> ProviderError:
        message = "The server had an error while processing your request."
        return ProviderError(self.name, message, 500, code="MOCK_HTTP")

    def disturb(self, sending: Transmission) -> Transmission:
        error = self.error()
        frame = sending.forms.error(error, sending.reach(self.after))
        ending = Ending(False, self._report("MOCK_HTTP"), error)
        return sending.ended(self.after, _when_due(frame), ending)


def _when_due(frame: Callable[[], bytes]) -> Iterator[Step]:
    """A frame may hold a sequence number, so it is not rendered before those that precede it."""
    yield Step(frame())


class MalformedFrame(WireFault, frozen=True):
    name = "malformed_frame"
    after: int

    def disturb(self, sending: Transmission) -> Transmission:
        return sending.garbled(self.after, self._report())


class Stall(WireFault, frozen=True):
    name = "stall"
    after: int
    seconds: float | None
    pings: bool

    @property
    def is_endless(self) -> bool:
        return self.seconds is None

    @property
    def only_over(self) -> Transport | None:
        return "HTTP" if self.pings else None

    def disturb(self, sending: Transmission) -> Transmission:
        ping = sending.forms.ping(sending.reach(self.after)) if self.pings else None
        return sending.inserted(self.after, self._waiting(ping))

    def _waiting(self, ping: Callable[[], bytes] | None) -> Iterator[Step]:
        left = math.inf if self.seconds is None else self.seconds
        gap = min(_PING_SECONDS, left / 2)
        while ping and left > gap > 0:
            yield Step(ping(), pause=gap)
            left -= gap
        yield Step(b"", pause=left)


class SplitBytes(FramingFault, frozen=True):
    name = "split_bytes"
    size: int

    def disturb(self, sending: Transmission) -> Transmission:
        return replace(sending, write_size=self.size)


class KeepaliveComments(FramingFault, frozen=True):
    name = "keepalive_comments"

    def disturb(self, sending: Transmission) -> Transmission:
        return replace(sending, steps=_commented(sending.steps, sending.forms.comment()))


def _commented(steps: Iterable[Step], comment: bytes) -> Iterator[Step]:
    """A comment does its frame's waiting, so that the two go out together."""
    for step in steps:
        if step.data:
            yield replace(step, data=comment, role="extra", cost=0)
            yield Step(step.data, step.role, step.cost)
        else:
            yield step


class EmptyData(FramingFault, frozen=True):
    name = "empty_data"
    after: int

    def disturb(self, sending: Transmission) -> Transmission:
        return sending.inserted(self.after, [Step(sending.forms.empty_event())])


class Rewrite(FramingFault, frozen=True):
    """A quirk that is a change to the text of frames. The provider's spec says which."""

    def disturb(self, sending: Transmission) -> Transmission:
        rewrite = sending.forms.rewrite(self.name)
        steps = (replace(s, data=rewrite(s.data)) if s.data else s for s in sending.steps)
        return replace(sending, steps=steps)


class NoFinishReason(Rewrite, frozen=True):
    name = "no_finish_reason"


class Crlf(Rewrite, frozen=True):
    name = "crlf"


class LateChoice(Rewrite, frozen=True):
    name = "late_choice"


class SameToolIndex(Rewrite, frozen=True):
    name = "same_tool_index"


class InterleavedTools(WireFault, frozen=True):
    name = "interleaved_tools"
    needs_fragments = True

    def reorder(self, runs: list[Run]) -> list[Run]:
        """Open every tool call, let their fragments take turns, then close them all."""
        tools = [run for run in runs if run.tool]
        if not tools:
            return runs
        deltas = [run for run in tools if run.role == "delta"]
        frames = _in_turn([run.frames for run in deltas])
        chunks = list(_in_turn([run.chunks for run in deltas]))
        return [
            *(run for run in runs if not run.tool and run.role != "stop"),
            *(run for run in tools if run.role == "open"),
            Run("delta", frames, chunks),
            *(run for run in tools if run.role == "close"),
            *(run for run in runs if run.role == "stop"),
        ]


def _in_turn(sources: list[Iterable[T]]) -> Iterator[T]:
    return (item for turn in zip_longest(*sources) for item in turn if item is not None)


class Interruption(WireFault, frozen=True):
    """A reply's `interrupt_after`: a cut where OpenAI chat would have sent that many frames."""

    name = "interrupt_after"
    frames: int
    with_usage: bool
    """Whether OpenAI chat would send one more frame, for the usage."""

    def disturb(self, sending: Transmission) -> Transmission:
        if self.frames > sending.cost + self.with_usage:
            return sending
        ending = Ending(False, ErrorReport("MOCK_NETWORK", "Simulated interruption"))
        return replace(sending, steps=self._cut_short(sending.steps), ending=ending)

    def _cut_short(self, steps: Iterator[Step]) -> Iterator[Step]:
        left = self.frames
        for step in steps:
            if step.role == "stop":
                *all_but_the_last, _ = step, *steps
                yield from all_but_the_last[:left]
                break
            if not left or step.cost > left:
                break
            yield step
            left -= step.cost
        yield CUT
