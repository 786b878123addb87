"""What a request asks for beyond text and calls to its own tools. Most ask for none of it."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from .hosted import Passage
from .jsontext import Json


class HostedTool(Struct, frozen=True, omit_defaults=True):
    """A tool that the provider defines. Its credentials are never copied here."""

    kind: str
    """That of the part which it makes; empty if we have none."""
    name: str = ""
    """In the provider's word; or for an MCP server, its label."""
    forced: bool = False
    tools: tuple[str, ...] = ()
    """Those that an MCP server may call, or that a search can load."""
    unattended: bool | tuple[str, ...] = True
    """Whether an MCP server's tools need no approval; or the names of those that need none."""
    listed: bool = False
    """Whether the model first lists an MCP server's tools."""
    size: str | None = None
    format: str | None = None
    """Of an image; or `bash`, where code can only be that."""
    threshold: int = 0
    """The input tokens past which a conversation is compacted."""
    client_schema: Json = None
    """Of the arguments of a tool search that the client runs."""
    answered: bool = False
    """Whether the client has just sent that search's result."""
    pauses: bool = False
    """Whether the reply ends with the compaction."""
    citable: bool = True
    """Whether a page that it fetches may be cited."""
    search: Json = None
    """The stores, filters and limits of a search of files, as the request has them."""
    found: tuple[Passage, ...] | None = None
    """What that search finds, best first. None if it names no store that we have."""


class Document(Struct, frozen=True, omit_defaults=True):
    form: Literal["text", "blocks", "pages", "search_result"]
    """A citation counts its characters, its blocks or its pages. A search result has blocks."""
    blocks: tuple[str, ...] = ()
    """Its text. Pages are not read."""
    title: str = ""
    citable: bool = True
    id: str = ""
    """Cohere's id for it, or a search result's source."""
    fields: Json = None
    """What Cohere repeats of it in a citation."""
    file_id: str = ""
    unread_tokens: int = 0
    """Those of a long file that are not in `blocks`."""


class Extras(Struct, frozen=True, omit_defaults=True):
    hosted_tools: tuple[HostedTool, ...] = ()
    documents: tuple[Document, ...] = ()
    top_logprobs: int | None = None
    """How many alternatives each token gets. None asks for no log probabilities."""
    audio_format: str | None = None
    """If there is one, the reply is spoken."""
    approvals: tuple[str, ...] = ()
    """The ids of the requests for approval that the client has just granted."""
    lacking: tuple[str, ...] = ()
    """The names of what it asks for that its endpoint has no part for."""
    conversation: str = ""
    cache: str = ""
    """The name of Google's cached content."""
    cached_tokens: int = 0
    """Those that it holds, once it has been found."""
    background: bool = False
    min_tokens: int = 0
    """A reply with fewer is filled up to the token limit."""

    def hosted(self, kind: str) -> HostedTool | None:
        """The tool of that kind that is forced, or else the first."""
        found = [tool for tool in self.hosted_tools if tool.kind == kind]
        return next((tool for tool in found if tool.forced), found[0] if found else None)

    def within(self, kinds: Collection[str]) -> "Extras":
        """Without what takes another kind of part than those."""
        # A model need not use a tool that is only offered.
        lacking = [
            tool.name for tool in self.hosted_tools if tool.forced and tool.kind not in kinds
        ]
        has_logprobs, has_audio = "logprobs" in kinds, "audio" in kinds
        if self.top_logprobs is not None and not has_logprobs:
            lacking.append("logprobs")
        if self.audio_format and not has_audio:
            lacking.append("audio")
        documents = self.documents
        if "document_citation" not in kinds and any(one.citable for one in documents):
            lacking.append("citations")
            documents = tuple(replace(one, citable=False) for one in documents)
        tools = [tool for tool in self.hosted_tools if tool.kind in kinds]
        tools = [replace(tool, listed=tool.listed and "mcp_tools" in kinds) for tool in tools]
        return replace(
            self,
            hosted_tools=tuple(tools),
            documents=documents,
            top_logprobs=self.top_logprobs if has_logprobs else None,
            audio_format=self.audio_format if has_audio else None,
            lacking=tuple(dict.fromkeys(lacking)),
        )


NO_EXTRAS = Extras()


def settled(extras: Extras) -> Extras:
    """Steps know a plain request by `is NO_EXTRAS`."""
    return NO_EXTRAS if extras == NO_EXTRAS else extras
