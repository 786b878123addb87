"""The parts of a reply that the provider's own tools make, each a call with its result.

Their fields are also the options that `responses.parts` takes.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from .jsontext import Json, dumps
from .options import Name
from .parts import BasePart

APPROVED, DENIED = "approved", "denied"
"""In a history, a request for approval is a call, and one of these is its result."""

Url = Annotated[str, Meta(min_length=1, max_length=8192)]
IMAGE_SIZE_PATTERN = r"\A([1-9][0-9]{0,3})x([1-9][0-9]{0,3})\Z"
"""A width and a height, as in 1024x768."""
ImageFormat = Literal["png", "jpeg", "webp"]
ImageSize = Annotated[str, Meta(pattern=IMAGE_SIZE_PATTERN)]


class HostedPart(BasePart, frozen=True, forbid_unknown_fields=True):
    @property
    def input(self) -> dict[str, Json]:
        """What the model gives the tool."""
        return {}

    @property
    def text(self) -> str:
        """The same, as the model writes it."""
        return dumps(self.input)

    @property
    def result_text(self) -> str:
        """What the tool gives the model to read."""
        return ""


class Page(Struct, frozen=True, forbid_unknown_fields=True):
    url: Url
    title: str = ""
    content: str = ""


class WebSearch(HostedPart, frozen=True, tag="web_search"):
    kind = "web_search"
    query: str
    results: tuple[Page, ...] = ()
    error: Literal["unavailable", "too_many_requests", "max_uses_exceeded"] | None = None

    @property
    def input(self) -> dict[str, Json]:
        return {"query": self.query}

    @property
    def result_text(self) -> str:
        return "".join(page.url + page.title + page.content for page in self.results)


class WebFetch(HostedPart, frozen=True, tag="web_fetch"):
    kind = "web_fetch"
    url: Url
    title: str = ""
    content: str = ""
    error: Literal["unavailable", "too_many_requests", "url_not_accessible"] | None = None

    @property
    def input(self) -> dict[str, Json]:
        return {"url": self.url}

    @property
    def result_text(self) -> str:
        return self.url + self.title + self.content


class CodeExecution(HostedPart, frozen=True, tag="code_execution"):
    kind = "code_execution"
    code: str
    output: str = ""
    stderr: str = ""
    exit_code: Annotated[int, Meta(ge=-255, le=255)] = 0
    language: Literal["python", "bash"] = "python"

    @property
    def input(self) -> dict[str, Json]:
        return {"code" if self.language == "python" else "command": self.code}

    @property
    def text(self) -> str:
        return self.code

    @property
    def result_text(self) -> str:
        return self.output + self.stderr


class Passage(Struct, frozen=True, forbid_unknown_fields=True):
    filename: str
    content: str = ""
    file_id: str = ""
    score: Annotated[float, Meta(ge=0, le=1)] = 0.9
    attributes: dict[str, str | float | int | bool] = {}
    vector_store_id: str = ""
    """By default, the first that the request names."""


class FileSearch(HostedPart, frozen=True, tag="file_search"):
    kind = "file_search"
    query: str
    results: tuple[Passage, ...] = ()

    @property
    def input(self) -> dict[str, Json]:
        return {"query": self.query}

    @property
    def result_text(self) -> str:
        return "".join(passage.filename + passage.content for passage in self.results)


class McpTool(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    description: str = ""
    input_schema: dict[str, Json] = {}


class McpTools(HostedPart, frozen=True, tag="mcp_tools"):
    """A server's list of its tools."""

    kind = "mcp_tools"
    tools: tuple[McpTool | Name, ...]
    server: str = ""
    """By default, the first that the request names."""

    @property
    def result_text(self) -> str:
        return dumps(self.tools)


class McpApproval(HostedPart, frozen=True, tag="mcp_approval"):
    """A call that waits for the client's consent."""

    kind = "mcp_approval"
    name: Name
    arguments: dict[str, Json] = field(default_factory=dict)
    server: str = ""

    @property
    def input(self) -> dict[str, Json]:
        return self.arguments


class McpCall(McpApproval, frozen=True, tag="mcp_call"):
    kind = "mcp_call"
    output: str = ""
    error: str | None = None

    @property
    def result_text(self) -> str:
        return self.error or self.output


class ToolSearch(HostedPart, frozen=True, tag="tool_search"):
    """It loads some of the tools that the request deferred, or asks the client to."""

    kind = "tool_search"
    tools: tuple[Name, ...] = ()
    query: str = ""
    arguments: dict[str, Json] | None = None
    """For a search that the client runs."""

    @property
    def input(self) -> dict[str, Json]:
        usual = {"query": self.query or " ".join(self.tools)}
        return usual if self.arguments is None else self.arguments


class Compaction(HostedPart, frozen=True, tag="compaction"):
    kind = "compaction"
    summary: str = "A summary of the conversation so far."

    @property
    def text(self) -> str:
        return self.summary


class Image(HostedPart, frozen=True, tag="image"):
    """Without `data`, a placeholder. Its size and format are by default those asked for."""

    kind = "image"
    prompt: str = ""
    data: bytes = b""
    format: ImageFormat | None = None
    size: ImageSize | None = None

    @property
    def text(self) -> str:
        return self.prompt


class Audio(HostedPart, frozen=True, tag="audio"):
    """Without `data`, a tone for as long as the transcript would take to say."""

    kind = "audio"
    transcript: str = ""
    data: bytes = b""

    @property
    def text(self) -> str:
        return self.transcript
