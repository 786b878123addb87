"""A reply as one provider carries it, and as its templates see it."""

from collections.abc import Sequence

from msgspec import Struct

from .extras import Document
from .jsontext import Json, parse_or
from .kinds import ReplyPart
from .request import ToolForm


class Alternative(Struct, frozen=True):
    token: str
    logprob: float
    bytes: list[int]


class ShownToken(Alternative, frozen=True):
    """Its JSON is OpenAI's."""

    top_logprobs: list[Alternative]


class Place(Struct, frozen=True):
    """A stretch of one of the request's documents, in the unit of the document's `form`."""

    document: Document
    number: int
    """Among the request's documents, or among its search results."""
    start: int
    end: int


class ShownCitation(Struct, frozen=True):
    kind: str
    url: str
    file_id: str
    title: str
    quote: str
    place: Place | None
    text: str
    """The words that it backs."""
    start: int
    end: int
    """Both count the code points of its own part."""
    start_byte: int
    end_byte: int
    part_index: int = 0
    before: int = 0
    """The code points of text in the parts before its own."""
    index: int = 0
    """Among those of its part."""
    source_index: int = 0
    """In the choice's `sources`."""


class ShownPart(Struct, frozen=True):
    """A part, with its place and its ids. Every kind has every attribute, for templates to test."""

    kind: str
    text: str
    """For a call, its arguments as JSON text."""
    index: int = 0
    id: str = ""
    name: str = ""
    call_id: str = ""
    tool_index: int = 0
    form: ToolForm = "function"
    namespace: str = ""
    # The rest is provisional.
    redacted: bool = False
    citations: Sequence[ShownCitation] = ()
    logprobs: Sequence[ShownToken] = ()
    token_offsets: Sequence[int] = ()
    said: ReplyPart | None = None
    """For a part that the provider's own tool made, that part, with its defaults filled in."""

    @property
    def input(self) -> Json:
        """The arguments as data; empty if they were cut short."""
        return parse_or(self.text, {})


class Source(Struct, frozen=True):
    """A page or a file that was found, fetched or cited."""

    url: str
    file_id: str
    title: str
    text: str


class Notes(Struct, frozen=True):
    """What providers report beside a choice's parts. A choice of plain parts has none."""

    hosted: dict[str, list[ShownPart]]
    """By kind, what the provider's own tools did, whether or not that is among the parts."""
    citations: list[ShownCitation]
    sources: list[Source]
    logprobs: list[ShownToken]
    token_offsets: list[int]
    """Into all of the choice's text."""
    image_tokens: int
    audio_tokens: int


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
    notes: Notes | None = None
