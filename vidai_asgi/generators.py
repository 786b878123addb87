"""Builders of generators, for a rule's `generator`."""

from .engine.generators.documents import markdown as markdown
from .engine.generators.scripts import sequence
from .engine.generators.scripts import steps as steps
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
    tool_call,
)
from .engine.model import auto

# The same names as `generator_names`.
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
