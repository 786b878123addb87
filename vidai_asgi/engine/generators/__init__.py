"""The registry of built-in generators."""

from collections.abc import Callable
from typing import Any

from ..model import auto
from . import text, values

_ALL: tuple[Callable[..., Any], ...] = (
    text.summary,
    text.bullets,
    text.keywords,
    text.title,
    text.reply,
    text.extract,
    values.integer,
    values.float,
    values.boolean,
    values.pick,
    values.id,
    values.date,
    values.sentence,
    values.image_url,
    values.sequence,
    values.tool_call,
    auto,
)
GENERATORS = {builder.__name__: builder for builder in _ALL}
for _builder in _ALL:
    vars(_builder)["builds_generators"] = True
generator_names = tuple(GENERATORS)
