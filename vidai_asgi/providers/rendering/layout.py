"""Lays a template's traced text out ahead of time, where no slot could change the result."""

import re

from msgspec import DecodeError, json

from ...wire.framing import outside_strings, split_events
from ..templating.slots import MARK, PLACEHOLDER, Unplannable

# The inside of a string may be empty, or have spaces at its ends. No other slot may.
_STRING_SLOT = rf"{MARK}string[0-9]+@"
_STRING_AT_AN_EDGE = re.compile(rf"^[ \t\r]*{_STRING_SLOT}|{_STRING_SLOT}[ \t\r]*$", re.MULTILINE)
_VALUE_SLOT = rf"{MARK}(?:json|number)[0-9]+@"


def check_layout(text: str, raw: bool) -> None:
    """No slot holds a line break. But lines are trimmed and, unless `raw`, read as JSON."""
    if _STRING_AT_AN_EDGE.search(text):
        raise Unplannable
    if raw:
        return
    events = split_events(text)
    if len(events) == 1 and len(events[0]) == 1:
        return
    for lines in events:
        # Its first and last characters decide whether an event's lines are joined.
        if lines[0].startswith(MARK) or re.search(rf"{PLACEHOLDER.pattern}\Z", lines[-1]):
            raise Unplannable
        if len(events) > 1 and not _brackets_are_fixed("".join(lines)):
            raise Unplannable


def _brackets_are_fixed(event: str) -> bool:
    """Open brackets decide whether a blank line ends an event, so no slot may add or hide one."""

    def forms(text: str) -> list[str]:
        return [slot["form"] for slot in PLACEHOLDER.finditer(text) if slot["form"] != "number"]

    everywhere = forms(event)
    whole_values = [form for form in everywhere if form == "json"]
    return "bare" not in everywhere and forms(outside_strings(event)) == whole_values


def indented(text: str, indent: int, end: str) -> str:
    """A compact body in its provider's layout. Meanwhile, each slot for a value is a string."""
    if f"{MARK}bare" in text:
        raise Unplannable
    try:
        text = json.format(re.sub(_VALUE_SLOT, r'"\g<0>"', text.strip()), indent=indent)
    except DecodeError:
        raise Unplannable from None
    return re.sub(f'"({_VALUE_SLOT})"', r"\1", text) + end
