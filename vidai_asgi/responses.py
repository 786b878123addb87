"""Explicit replies, results, errors and network failures, for a rule's `generator`."""

from .core.output import http_error, reject, text, tool_calls
from .core.raw import raw
from .core.results import embedding, image, moderation, rerank, speech
from .core.scripting import parts

__all__ = [
    "embedding",
    "http_error",
    "image",
    "moderation",
    "parts",
    "raw",
    "reject",
    "rerank",
    "speech",
    "text",
    "tool_calls",
]
