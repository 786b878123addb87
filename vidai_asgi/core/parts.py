"""What messages and replies are made of: an ordered list of parts, each of one kind."""

from typing import ClassVar

from msgspec import Struct

from .jsontext import Json, dumps


class BasePart(Struct, frozen=True, gc=False, tag_field="kind"):
    kind: ClassVar[str]
    """Its name in JSON, in a spec's `parts` and in templates."""


class Citation(Struct, frozen=True, omit_defaults=True):
    """Backs the code points of a text from `start` up to `end` with a page, document or file."""

    start: int
    end: int
    url: str = ""
    document: int | str | None = None
    """One of the request's: by its place among them, or by its title or id."""
    file_id: str = ""
    title: str = ""
    quote: str = ""
    """The source's own words."""

    @property
    def kind(self) -> str:
        if self.document is not None:
            return "document_citation"
        return "file_citation" if self.file_id else "url_citation"


class Logprob(Struct, frozen=True, forbid_unknown_fields=True):
    token: str
    logprob: float
    alternatives: dict[str, float] = {}


class Text(BasePart, frozen=True, tag="text", omit_defaults=True):
    kind = "text"
    text: str
    citations: tuple[Citation, ...] = ()
    logprobs: tuple[Logprob, ...] = ()
    """Their tokens join to the text. Without them, some are made up for a request that asks."""


class Reasoning(BasePart, frozen=True, tag="reasoning"):
    kind = "reasoning"
    text: str
    hidden: bool = False
    """The reasoning is paid for, but its text is withheld."""


class RedactedThinking(Reasoning, frozen=True, tag="redacted_thinking"):
    """Where a provider has no block for it, it is hidden reasoning."""

    kind = "redacted_thinking"
    text: str = ""
    hidden: bool = True


class Refusal(BasePart, frozen=True, tag="refusal"):
    kind = "refusal"
    text: str


class ToolCall(BasePart, frozen=True, tag="tool"):
    """`arguments` is JSON data; a string stands for argument text that is already encoded."""

    kind = "tool"
    name: str
    arguments: Json
    id: str | None = None

    @property
    def text(self) -> str:
        """The arguments as the model writes them."""
        return self.arguments if isinstance(self.arguments, str) else dumps(self.arguments)

    arguments_text = text


# OpenAI defines these tools and the client runs them. In a history, they are plain calls.


class ShellCall(ToolCall, frozen=True, tag="shell"):
    """Its arguments have `commands`."""

    kind = "shell"


class PatchCall(ToolCall, frozen=True, tag="patch"):
    """Its arguments have `type`, `path` and perhaps `diff`."""

    kind = "patch"


class ComputerCall(ToolCall, frozen=True, tag="computer"):
    """Its arguments have `actions`."""

    kind = "computer"


class Attachment(BasePart, frozen=True, tag="attachment", omit_defaults=True):
    """An image, a file, or any other block of a message that has no text."""

    kind = "attachment"
    is_summary: bool = False
    file_id: str = ""
    """That of an uploaded file, if the block names one."""


SUMMARY = Attachment(is_summary=True)
"""What a compaction leaves. Rules still see the messages before it, but those are not counted."""

Part = Text | Reasoning | Refusal | ToolCall | Attachment
"""Of a message."""
