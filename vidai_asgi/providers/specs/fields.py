"""The fields of a provider spec. docs/custom-providers.md describes each one."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from ...core.documents import line_of
from ...core.kinds import BASIC_KINDS
from ...core.options import ErrorStatus, Name

FrameFormat = Literal["data", "sse", "raw"]
Family = Literal["openai", "anthropic", "google"]
ResourceKind = Literal[
    "file", "upload", "batch", "vector_store", "store_file", "file_batch", "conversation",
    "item", "response", "cache", "video", "client_secret",
]  # fmt: skip
Operation = Literal[
    "create", "get", "list", "update", "delete", "cancel", "content", "search", "append", "files"
]
Claim = Literal[
    "stored_reasoning", "last_reasoning", "call_without_reasoning", "scripted_call", "scripted_name"
]
"""Something that only we can know of an id or a name in one of our replies."""


class Origin(Struct, frozen=True):
    """One document of a spec file."""

    path: Path
    document: int
    users: bool

    def where(self, *keys: object, offset: int = 0) -> str:
        return f"{self.path}:{line_of(self.path, self.document, keys) + offset}"


class SpecText:
    """A template, a template's name or a pattern, which remembers where it was written."""

    __slots__ = ("keys", "origin", "text")

    def __init__(self, text: str, origin: Origin, keys: tuple[object, ...] = ()) -> None:
        self.text = text
        self.origin = origin
        self.keys = keys

    def where(self, line: int = 1) -> str:
        offset = line if "\n" in self.text else 0  # a block starts on the line after its key
        return f"{self.origin.where(*self.keys, offset=offset)}: `{'.'.join(map(str, self.keys))}`"


class Hook(Struct, frozen=True):
    template_path: SpecText | None = None
    template_body: SpecText | None = None
    event_name: Annotated[str, Meta(pattern=r"\A[^\r\n]*\Z")] | None = None
    # Provisional. For a user's templates, they are worked out at load.
    frame_format: FrameFormat | None = None
    """In place of the stream's."""
    text_only: bool = False
    """It knows nothing of parts, as in VidaiMock."""
    replaces: SpecText | None = None
    """The built-in template whose place it takes."""
    other_parts: "Hook | None" = None
    """Beside an `on_chunk` that is `text_only`, the hook for the other kinds of part."""


class Lifecycle(Struct, frozen=True):
    on_start: Hook | None = None
    on_part_start: Hook | None = None
    on_chunk: Hook | None = None
    on_part_stop: Hook | None = None
    on_stop: Hook | None = None
    on_error: Hook | None = None
    on_ping: Hook | None = None


class StreamSpec(Struct, frozen=True):
    enabled: bool = True
    frame_format: FrameFormat = "data"
    encoding: Literal["sse", "ndjson", "sse-or-array", "aws-event-stream"] = "sse"
    aws_payload: Literal["bytes", "json"] = "bytes"
    content_type: str | None = None
    line_end: Literal["\n", "\r\n"] = "\n"
    comments: bool = True
    """Whether the provider's clients skip SSE comments."""
    padding: Literal["random", "spaces", "alphabet"] = "random"
    tool_arguments: Literal["fragments", "whole", "at_end"] = "fragments"
    """With `at_end`, calls get no chunk, and `on_stop` sends them."""
    merge_last_chunk: bool = False
    """The last chunk goes out in `on_stop`, beside the finish reason."""
    format: SpecText | None = None
    lifecycle: Lifecycle | None = None
    # Provisional. For a user's templates, they are worked out at load.
    delta_event: str | None = None
    """The event name for a malformed delta, since clients skip events that they do not know."""
    start_opens: list[str] = []
    """Kinds of part whose first one `on_start` opens, so that it gets no `on_part_start`."""
    stop_closes: bool = False
    """`on_stop` closes the last part, so that it gets no `on_part_stop`."""
    error_kinds: list[str] = field(default_factory=lambda: ["server_error"])
    """Those that `stream_error` may be asked for."""
    quirks: list[Literal["no_finish_reason", "empty_data", "late_choice", "same_tool_index"]] = []
    """Faults that only some providers' streams have."""
    rewrites: dict[str, tuple[str, str]] = {}
    """For a quirk: a pattern in each frame, and what replaces it."""
    delta_kinds: list[str] = []
    """The kinds of part beyond the basic ones that get `on_chunk`."""
    audio_chunks: bool = False
    """Speech is cut up by its transcript, and each chunk has its share of the sound."""
    chunks: SpecText | None = None
    """For a spec with no model: JSON that is the text to cut up, or a list of the chunks."""


class Match(Struct, frozen=True):
    """Tells providers apart on a shared path. Any one condition is enough."""

    headers: dict[str, SpecText] = {}
    query: list[str] = []
    fields: list[str] = []
    model: SpecText | None = None


class Scenarios(Struct, frozen=True):
    dir: SpecText | None = None
    key: SpecText | None = None


class Caching(Struct, frozen=True):
    """Each mapping has, for a pattern of models, the fewest tokens that are cached; 0 for never."""

    marked: dict[str, int] = {}
    """Prefixes that end at a `cache_control` or a `cachePoint`."""
    repeated: dict[str, int] = {}
    """Prefixes that the provider finds by itself."""
    seconds: dict[str, int] = {}
    """How long those last, where that is not five minutes."""
    counts_writes: str | None = None
    """The models that also say how much of those they have written."""


class Paging(Struct, frozen=True):
    """How a provider pages a list. The texts are keys of the query."""

    size: str = "limit"
    usual_size: int = 20
    after: str = "after"
    before: str | None = None
    max_size: int | None = None
    """With it, a size must be from 1 to this. Without it, any will do, and 0 is the usual one."""
    token: str | None = None
    """Another key for `after`, whose value is `page_` and then the id."""
    order: str | None = None
    """With it, a list may be asked for oldest first."""
    filters: dict[str, str] = {}
    """For a key, the attribute that a resource must have one of its values for."""


class ResourceSpec(Struct, frozen=True):
    """Things that clients make, and later fetch by id."""

    family: Family = "openai"
    """Whose requests it reads. Specs of one family see the same resources."""
    kind: ResourceKind = "file"
    operations: dict[str, Operation] = {}
    """By method, and then by what follows each of the spec's `paths`, as in `GET /{id}`."""
    operation: Operation | None = None
    """The one that an endpoint serves. Each of the `operations` becomes an endpoint at load."""
    takes_no_body: bool = False
    """Whether one can be made from nothing."""
    paging: Paging = Paging()
    days: int | None = None
    """How long one is kept, unless its request says."""
    window_hours: int = 24
    """How long a batch may run."""
    endpoints: dict[str, str] = {}
    """Those that a batch may be for, each with the URL to which its lines are sent."""
    result_template: SpecText | None = None
    """One line of a batch's results."""

    @property
    def reads_bytes(self) -> bool:
        """Whether its operation reads the body for itself, since that may be huge or not JSON."""
        return self.kind == "upload" or (self.kind, self.operation) == ("batch", "create")


class SocketSpec(Struct, frozen=True):
    """A spec that has one serves WebSockets at its paths, and no HTTP."""

    protocol: Literal["realtime", "responses", "live"] = "realtime"
    events_template: SpecText | None = None
    """Words each event that is not part of a reply's stream."""
    binary: bool = False
    """Whether its JSON goes in binary messages."""
    close_codes: dict[str, int] = {}
    """By status or class of status, for a provider whose errors close the socket."""


class CheckSpec(Struct, frozen=True, forbid_unknown_fields=True):
    """Something that a provider refuses. docs/checks.md describes each field."""

    message: Annotated[str, Meta(min_length=1)]
    description: str = ""
    evidence: str = ""

    # Which requests it is for
    models: str | None = None
    when: str | list[str] = []
    unless: str | list[str] = []

    # What is wrong. Any one of these is enough, and with none of them any value is wrong.
    at: str | list[str] = []
    missing: bool = False
    above: int | float | None = None
    below: int | float | None = None
    longer_than: int | None = None
    shorter_than: int | None = None
    one_of: list[Any] = []
    other_than: list[Any] = []
    matches: str | None = None
    not_a: Literal["string", "number", "boolean", "object", "array"] | None = None
    keys: list[str] = []
    repeated: bool = False
    more_than: int | None = None

    # The error
    status: ErrorStatus = 400
    type: str | None = None
    code: str | None = None
    param: str | None = "{path}"

    # Provisional
    function: str | None = None
    argument: Any = None
    unless_ours: Claim | ResourceKind | None = None
    snake_case_too: bool = False
    prefix: str = ""
    """The words before the message."""
    error: dict[str, Any] = {}
    """More for the error's template."""


class Spec(Struct, frozen=True):
    name: Name = ""
    provider: Name | None = None
    description: str = ""
    extends: str | list[str] = []

    # Which requests it serves
    matcher: SpecText | None = None
    paths: list[Annotated[str, Meta(pattern="^/")]] = []
    methods: list[str] = []
    priority: int = 0
    match: Match | None = None
    stream_path: SpecText | None = None
    """A request streams if its path has this pattern."""
    model_path: SpecText | None = None
    """Where a path that has no `{model}` names the model: a pattern with one group."""
    action_path: SpecText | None = None
    """A path with this pattern has an action where an id may stand, and is not served."""

    # How they are read
    api: SpecText | None = None
    action: Literal["generate", "render", "echo", "load", "delete"] | None = None
    required: list[str] = []
    tool_pairs: Literal["adjacent", "anywhere", "unchecked"] = "unchecked"
    store: bool = False
    endpoint: Name | None = None
    """What a rule's `endpoint` calls it. One that generates is `chat`."""
    resource: ResourceSpec | None = None
    socket: SocketSpec | None = None

    # What the provider refuses
    checks: dict[str, CheckSpec | None] = {}
    check_sets: list[str] = []
    """Files in provider_specs/checks. Only a spec of the same provider inherits them."""
    other_models: SpecText | None = None
    """Other makers' models. A request for one is for a compatible server, and gets no sets."""

    # What a reply can hold
    parts: list[str] = field(default_factory=lambda: list(BASIC_KINDS))
    """The kinds of part that its templates word. Any other is refused."""
    reasoning: Literal["block", "text", "none"] = "text"
    refusal: Literal["part", "text"] = "text"
    tool_input: Literal["text", "object", "none"] = "text"
    hosted_parts: dict[str, Literal["one", "two", "noted"]] = {}
    """By kind: a call and its result are one part, as by default; two; or only in the notes."""
    cited_text: Literal["as_written", "split", "joined"] = "as_written"
    """Whether cited words are a part by themselves; or texts side by side become one."""
    caching: Caching | None = None
    tool_input_apart: bool = False
    cache_apart: bool = False
    reasoning_apart: bool = False
    finish_reasons: dict[str, str | None] = {}
    dimensions: dict[str, int] = {}

    # What templates are given
    ids: dict[str, SpecText] = {}
    variables: dict[str, Any] = {}
    request_mapping: dict[str, SpecText] = {}
    snippets: dict[str, SpecText] = {}

    # The response
    status_code: SpecText | None = None
    response_headers: dict[str, SpecText] = {}
    response_template: SpecText | None = None
    response_body: SpecText | None = None
    failed_template: SpecText | None = None
    """What is stored in place of the body, when a stream ends in an error."""
    content_type: str = "application/json"
    body_encoding: Literal["base64"] | None = None
    indent: Annotated[int, Meta(ge=0, le=8)] = 0
    body_end: str = ""
    stream: StreamSpec | None = None
    scenarios: Scenarios | None = None

    # Errors
    error_template: SpecText | None = None
    error_headers: dict[str, SpecText] = {}
    errors: dict[str, dict[str, Any]] = {}

    classic: "Spec | None" = None
    """What changes with `wire: classic`."""
