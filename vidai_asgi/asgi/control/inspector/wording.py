"""Turns JSON into the text that the page shows, so that no number is rounded by a browser."""

from msgspec import json

from ....core.budget import spend
from ....core.jsontext import Json, encode

_MOST_LINES = 50_000


def indented(value: Json) -> str:
    """Indents can make deep data a hundred times as long, so very many values stay on one line."""
    text = encode(value)
    lines = text.count(b",") + text.count(b"[") + text.count(b"{")
    if lines <= _MOST_LINES:
        text = json.format(text, indent=2)
    spend("the text of its JSON", len(text) // 100, len(text))
    return text.decode()


def inline_text(value: Json) -> str:
    """A string without quotes; any other value as JSON on one line."""
    if isinstance(value, str):
        return value
    text = encode(value)
    spend("the text of its JSON", len(text) // 100)
    return json.format(text, indent=0).decode()
