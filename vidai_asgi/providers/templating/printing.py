"""The end of a plan: a format of bytes, and the steps that turn each slot's value into bytes."""

import re
from collections.abc import Callable, Sequence
from operator import attrgetter, itemgetter, pos
from typing import Any

from msgspec import Struct

from ...core.jsontext import LINE_BREAKS, encode
from .slots import BREAK, PLACEHOLDER, Slot, Unplannable
from .symbols import Trace

# As a step, it fails for any other type.
_SCALAR = dict.fromkeys([str, int, float, bool, type(None)]).__getitem__


class Layout(Struct, frozen=True):
    """What is done to a template's output, which a plan does ahead to its placeholders."""

    arrange: Callable[[str], str]
    """It raises Unplannable if a slot's value could change the result."""
    scalars_only: bool = False
    """Whether it holds only if no JSON slot is an object or an array."""


class Printing(Struct, frozen=True):
    format: bytes
    values: Callable[[list[Any]], tuple[Any, ...]]
    """Picks the format's arguments from the registers."""


def printing_of(text: str, slots: Sequence[Slot], trace: Trace, layout: Layout | None) -> Printing:
    """`text` has a placeholder for each slot. The steps that they need are added to `trace`."""
    if LINE_BREAKS.search(text):  # these are escaped in all of a filled plan, for JSON's sake
        raise Unplannable
    registers = {slot: _printable(slot, trace, layout) for slot in slots if not slot.varying}
    printed: list[int] = []

    def field(found: re.Match[str]) -> str:
        slot = slots[int(found["number"])]
        if slot.register is None:
            return f"{BREAK}{slot.varying} {slot.form}{BREAK}"
        if slot.varying:  # drawn last, and in order, once nothing else can fail
            printed.append(trace.later(next, trace.later(attrgetter("values"), slot.register)))
        else:
            printed.append(registers[slot])
        return "%a" if slot.form == "number" and not slot.varying else "%b"

    text = layout.arrange(text) if layout else text
    return Printing(PLACEHOLDER.sub(field, text.replace("%", "%%")).encode(), _picker(printed))


def _printable(slot: Slot, trace: Trace, layout: Layout | None) -> int:
    """The register that will hold what the format takes for the slot."""
    assert slot.register is not None
    if slot.form == "number":
        trace.later(pos, slot.register)  # which fails for what is not a number
        return slot.register
    if slot.unencoded:
        if layout and layout.scalars_only:
            trace.later(_SCALAR, trace.later(type, slot.register))
        return trace.later(encode, slot.register)
    if slot.form == "json" and layout and layout.scalars_only:
        raise Unplannable
    if slot.form == "bare":
        return trace.later(_within_a_line if layout else _any_text, slot.register)
    return trace.later(str.encode, slot.register)


def _any_text(value: object) -> bytes:
    text = str(value)
    if not text.isascii() and LINE_BREAKS.search(text):
        raise ValueError
    return text.encode()


def _within_a_line(value: object) -> bytes:
    """A plan that is laid out ahead holds only for values that leave its lines as they are."""
    text = str(value)
    if not text or text != text.strip() or not text.isprintable():
        raise ValueError
    return text.encode()


def _picker(registers: Sequence[int]) -> Callable[[list[Any]], Any]:
    """For one register it gives the bare value, which a format takes as well as a tuple of one."""
    return itemgetter(*registers) if registers else lambda _: ()
