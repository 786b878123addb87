"""Builders of generators, for a rule's `generator`."""

from .engine.generators.text import bullets, extract, keywords, reply, summary, title
from .engine.generators.values import (
    boolean,
    date,
    float,
    id,
    image_url,
    integer,
    pick,
    sentence,
    sequence,
    tool_call,
)
from .engine.model import auto

__all__ = [
    "auto",
    "boolean",
    "bullets",
    "date",
    "extract",
    "float",
    "id",
    "image_url",
    "integer",
    "keywords",
    "pick",
    "reply",
    "sentence",
    "sequence",
    "summary",
    "title",
    "tool_call",
]
