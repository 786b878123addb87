"""The faults that act on a stream's frames, written once for every provider."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import TypeVar

from msgspec import Struct

from ..core.faults import Fault
from .schedule import Run, Step

T = TypeVar("T")

CUTTING = frozenset({"disconnect", "truncate", "stream_error"})
_PING_SECONDS = 0.25


class Forms(Struct):
    """A provider's own bytes for what a fault inserts. Each is rendered when its turn comes."""

    error: Callable[[], bytes]
    ping: Callable[[], bytes]
    malformed: bytes
    comment: bytes


def first_event(template: str) -> str | None:
    """The event name for a malformed delta, since clients skip events that they do not know."""
    found = re.search(r"^event: *([\w.-]+)$", template, re.MULTILINE)
    return found[1] if found else None


def disturbed(steps: Iterator[Step], fault: Fault, deltas: int, forms: Forms) -> Iterator[Step]:
    """`steps` with a wire fault. An `after` beyond the reply's `deltas` strikes after the last."""
    if fault.name == "keepalive_comments":
        for step in steps:
            if step.data:
                yield Step(step.wait, forms.comment)
                step.wait = 0.0
            yield step
        return
    yield from _through_delta(steps, min(fault.after, deltas))
    match fault.name:
        case "disconnect":
            yield Step(0.0, None)
        case "stream_error":
            yield Step(0.0, forms.error())
        case "malformed_frame":
            yield Step(0.0, forms.malformed)
        case "stall":
            yield from stalled(fault, forms.ping)
    if fault.name not in CUTTING:
        yield from steps


def _through_delta(steps: Iterator[Step], count: int) -> Iterator[Step]:
    for step in steps:
        yield step
        count -= step.role == "delta"
        if count <= 0 and step.role != "extra":
            return


def stalled(fault: Fault, ping: Callable[[], bytes]) -> Iterator[Step]:
    left = math.inf if fault.seconds is None else fault.seconds
    gap = min(_PING_SECONDS, left / 2)
    while fault.pings and left > gap > 0:
        yield Step(gap, ping())
        left -= gap
    yield Step(left, b"")


def interrupted(steps: Iterator[Step], frames: int) -> Iterator[Step]:
    """Cut where OpenAI chat would have sent `frames` frames, and always before the last one."""
    for step in steps:
        if step.role == "stop":
            yield from [step, *steps][:-1][:frames]
            break
        if not frames or step.cost > frames:
            break
        yield step
        frames -= step.cost
    yield Step(0.0, None)


def interleaved(runs: list[Run]) -> list[Run]:
    """Open every tool call, let their fragments take turns, then close them all."""
    tools = [run for run in runs if run.tool]
    if not tools:
        return runs
    deltas = [run for run in tools if run.role == "delta"]
    mixed = Run(
        "delta",
        _in_turn([run.frames for run in deltas]),
        list(_in_turn([run.chunks for run in deltas])),
    )
    opens, closes = ([run for run in tools if run.role == role] for role in ("open", "close"))
    before = [run for run in runs if not run.tool and run.role != "stop"]
    return [*before, *opens, mixed, *closes, *(run for run in runs if run.role == "stop")]


def _in_turn(sources: list[Iterable[T]]) -> Iterator[T]:
    return (item for turn in zip_longest(*sources) for item in turn if item is not None)
