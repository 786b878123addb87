"""A reply as one provider carries it, and as its templates see it."""

from msgspec import Struct

from .jsontext import Json, parse_or
from .request import ToolForm


class ShownPart(Struct, frozen=True):
    """A part, with its place and its ids. Every kind has every attribute, for templates to test."""

    kind: str
    text: str
    """For a tool call, its arguments as JSON text."""
    index: int = 0
    id: str = ""
    name: str = ""
    call_id: str = ""
    tool_index: int = 0
    form: ToolForm = "function"
    namespace: str = ""

    @property
    def input(self) -> Json:
        """The arguments as data; empty if they were cut short."""
        return parse_or(self.text, {})


class Choice(Struct, frozen=True):
    """The attributes after `parts` are views of it."""

    index: int
    finish_reason: str
    """In the provider's word."""
    stop_sequence: str | None
    parts: list[ShownPart]
    text: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list[ShownPart] = []
    lone_call: bool = False
