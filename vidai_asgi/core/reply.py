"""A reply as templates see it: choices made of parts, with token counts."""

from typing import Literal

from msgspec import Struct

from .jsontext import Json, parse_or
from .request import ToolForm


class Part(Struct):
    kind: Literal["reasoning", "text", "refusal", "tool"]
    text: str
    """For a tool call, its arguments as JSON text."""
    name: str = ""
    call_id: str = ""
    id: str = ""
    index: int = 0
    tool_index: int = 0
    form: ToolForm = "function"
    namespace: str = ""
    original: Json = None
    """A tool call as a body template wrote it, for hooks that expect it back in that shape."""

    @property
    def input(self) -> Json:
        """The arguments as data; empty if they were cut short."""
        return parse_or(self.text, {})


class Choice(Struct):
    """The attributes after `parts` are views of it, for templates."""

    index: int
    finish_reason: str
    stop_sequence: str | None
    parts: list[Part]
    text: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list[Part] = []

    @property
    def lone_call(self) -> bool:
        return len(self.parts) == 1 and bool(self.tool_calls)


class Usage(Struct):
    input: int = 0
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    reasoning: int = 0
    total: int = 0


class Reply(Struct):
    choices: list[Choice]
    usage: Usage
