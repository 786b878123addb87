"""Builders of generators, for a rule's `generator`."""

from .engine.generators.text import summary, bullets, keywords, title, reply, extract
from .engine.generators.values import integer, float, boolean, pick, id, date, sentence, image_url, sequence, tool_call
from .engine.model import auto

__all__ = ['auto', 'boolean', 'bullets', 'date', 'extract', 'float', 'id', 'image_url', 'integer', 'keywords', 'pick', 'reply', 'sentence', 'sequence', 'summary', 'title', 'tool_call']
