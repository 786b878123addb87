"""The registry of built-in generators."""

from collections.abc import Callable
from typing import Any

from ..model import auto
from . import documents, scripts, text, values

_NAMED: tuple[Callable[..., Any], ...] = (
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
    scripts.sequence,
    values.tool_call,
    auto,
)
generator_names = tuple(builder.__name__ for builder in _NAMED)
"""Released programs rely on exactly these names, so a further generator goes only in GENERATORS."""

_ALL: tuple[Callable[..., Any], ...] = (*_NAMED, documents.markdown, scripts.steps)
GENERATORS = {builder.__name__: builder for builder in _ALL}
for _builder in GENERATORS.values():
    vars(_builder)["builds_generators"] = True
