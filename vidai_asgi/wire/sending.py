"""From a rendered body to timed writes: steps, then faults, then the pacer."""

import sys
from collections.abc import Sequence

from msgspec import Struct

from ..core.outcome import LiveBody, LongBody
from .faults import WireFault
from .frames import Run, Stream, steps_of
from .relay import Relay, live_steps
from .schedule import BATCH_BYTES, AtOnce, Playback, bracketed, paced, sliced
from .transmission import Ending, Transmission, WholeBody

COMPLETE = Ending()


class Pacing(Struct, frozen=True):
    """For a stream. An `interval` between frames takes the place of `token_seconds`."""

    interval: float = 0.0
    token_seconds: float = 0.0
    write_size: int | None = None


UNPACED = Pacing()


def schedule_body(body: bytes | LongBody, faults: Sequence[WireFault]) -> tuple[Playback, Ending]:
    if isinstance(body, LongBody):
        return _scheduled(WholeBody.of(body.start, body.rest), faults, UNPACED)
    return _scheduled(WholeBody.of(body), faults, UNPACED)


def schedule_stream(
    stream: Stream, faults: Sequence[WireFault], pacing: Pacing
) -> tuple[Playback, Ending]:
    if stream.live:
        steps, write_size = live_steps(stream.live), pacing.write_size
        sending = Transmission(steps, stream.forms, deltas=sys.maxsize, write_size=write_size)
        return _scheduled(sending, faults, pacing, live=stream.live)
    runs = stream.runs
    if not faults and pacing == UNPACED and stream.batched and not stream.array:
        return AtOnce(runs), COMPLETE
    for fault in faults:
        runs = fault.reorder(runs)
    sending = Transmission(
        steps_of(runs, counting=bool(pacing.token_seconds)),
        stream.forms,
        deltas=sum(len(run.chunks) for run in runs),
        cost=sum(map(_cost, runs)),
        write_size=pacing.write_size,
    )
    return _scheduled(sending, faults, pacing, stream.array, stream.batched)


def _cost(run: Run) -> int:
    return run.cost * len(run.chunks) if run.role == "delta" else run.cost


def _scheduled(
    sending: Transmission,
    faults: Sequence[WireFault],
    pacing: Pacing,
    array: bool = False,
    batched: bool = True,
    live: LiveBody | None = None,
) -> tuple[Playback, Ending]:
    for fault in faults:
        sending = fault.disturb(sending)
    writes = paced(sending.steps, pacing.interval, pacing.token_seconds)
    if array:
        writes = bracketed(writes)
    if sending.write_size:
        writes, batched = sliced(writes, sending.write_size), False
    batch_bytes = BATCH_BYTES if batched else 0
    playback = Relay(live, writes, batch_bytes) if live else Playback(writes, batch_bytes)
    return playback, sending.ending
