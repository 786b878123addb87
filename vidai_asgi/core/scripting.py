"""`responses.parts`: a reply written out part by part, as data."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Unpack

from msgspec import Meta, Struct, structs, to_builtins

from . import hosted, limits
from .errors import bad_config, unknown, within
from .jsontext import Json, snapshot
from .kinds import ReplyPart
from .options import Count, Name, check, check_keys
from .output import OutputOptions, ProposedCall, ResponseDescription, described
from .parts import (
    Citation,
    ComputerCall,
    Logprob,
    PatchCall,
    Reasoning,
    RedactedThinking,
    Refusal,
    ShellCall,
    Text,
    ToolCall,
)
from .tokens import split_tokens


class _Options(Struct, forbid_unknown_fields=True):
    """Those of a kind whose part has other fields than a script gives."""

    def part(self, earlier: Sequence[ReplyPart]) -> ReplyPart:
        raise NotImplementedError


class _Citation(Struct, forbid_unknown_fields=True):
    url: str = ""
    document: Count | Name | None = None
    filename: str = ""
    file_id: str = ""
    title: str = ""
    quote: str = ""
    text: str | None = None
    """The words of the reply that it backs; by default, all of them."""

    def within(self, content: str, earlier: Sequence[ReplyPart]) -> Citation:
        start = content.find(text := content if self.text is None else self.text)
        if start < 0 or not text:
            raise bad_config(f"`text`: {text!r:.80} is not in `content`; copy it from there")
        if (self.document is not None) + bool(self.url) + bool(self.filename or self.file_id) != 1:
            raise bad_config("give one source: `url`, `document` or `filename`")
        title, quote, found_id = self._as_found(earlier)
        return Citation(
            start,
            start + len(text),
            self.url,
            self.document,
            self.file_id or found_id or (self.filename and file_id_of(self.filename)),
            self.title or self.filename or title,
            self.quote or quote[: limits.QUOTED_CHARS],
        )

    def _as_found(self, earlier: Sequence[ReplyPart]) -> tuple[str, str, str]:
        """The source's title, words and file id, if an earlier part has it."""
        for part in earlier:
            if isinstance(part, hosted.WebFetch) and part.url == self.url:
                return part.title, part.content, ""
            for page in part.results if isinstance(part, hosted.WebSearch) else ():
                if page.url == self.url:
                    return page.title, page.content, ""
            for passage in part.results if isinstance(part, hosted.FileSearch) else ():
                if self.filename == passage.filename or self.file_id == passage.file_id:
                    return passage.filename, passage.content, passage.file_id
        return "", "", ""


class _Text(_Options):
    content: str
    citations: Annotated[list[_Citation], Meta(max_length=limits.CITATIONS)] = []
    logprobs: list[Logprob | float] = []

    def part(self, earlier: Sequence[ReplyPart]) -> Text:
        citations = []
        for at, citation in enumerate(self.citations):
            with within(f"`citations[{at}]`"):
                citations.append(citation.within(self.content, earlier))
        with within("`logprobs`"):
            return Text(self.content, tuple(citations), self._logprobs() if self.logprobs else ())

    def _logprobs(self) -> tuple[Logprob, ...]:
        given = [one for one in self.logprobs if isinstance(one, Logprob)]
        if numbers := [one for one in self.logprobs if not isinstance(one, Logprob)]:
            tokens = list(split_tokens(self.content))
            if given or len(numbers) != len(tokens):
                raise bad_config(f"give a number for each of these tokens: {tokens!r:.200}")
            given = list(map(Logprob, tokens, numbers))
        tokens = [one.token for one in given]
        if "".join(tokens) != self.content or not all(tokens):
            raise bad_config("the tokens must join to `content`, and none may be empty")
        if any(max([one.logprob, *one.alternatives.values()]) > 0 for one in given):
            raise bad_config("a log probability is 0 or less")
        return tuple(given)


class _Reasoning(_Options):
    content: str

    def part(self, earlier: Sequence[ReplyPart]) -> Reasoning:
        return Reasoning(self.content, hidden=not self.content)


class _Redacted(_Options):
    def part(self, earlier: Sequence[ReplyPart]) -> RedactedThinking:
        return RedactedThinking()


class _Refusal(_Options):
    content: str

    def part(self, earlier: Sequence[ReplyPart]) -> Refusal:
        return Refusal(self.content)


class _Shell(_Options):
    commands: str | Annotated[list[str], Meta(min_length=1)]
    id: Name | None = None

    def part(self, earlier: Sequence[ReplyPart]) -> ShellCall:
        commands = [self.commands] if isinstance(self.commands, str) else self.commands
        return ShellCall("shell", {"commands": commands}, self.id)


class _Patch(_Options):
    path: str
    diff: str = ""
    operation: Literal["create_file", "update_file", "delete_file"] = "update_file"
    id: Name | None = None

    def part(self, earlier: Sequence[ReplyPart]) -> PatchCall:
        diff = {} if self.operation == "delete_file" else {"diff": self.diff}
        return PatchCall(
            "apply_patch", {"type": self.operation, **diff, "path": self.path}, self.id
        )


_ACTION_KEYS = {
    "click": ("button", "x", "y"),
    "double_click": ("x", "y"),
    "drag": ("path",),
    "keypress": ("keys",),
    "move": ("x", "y"),
    "screenshot": (),
    "scroll": ("scroll_x", "scroll_y", "x", "y"),
    "type": ("text",),
    "wait": (),
}


class _Computer(_Options):
    actions: Annotated[list[dict[str, Json]], Meta(min_length=1)]
    id: Name | None = None

    def part(self, earlier: Sequence[ReplyPart]) -> ComputerCall:
        for action in self.actions:
            if not isinstance(kind := action.get("type"), str):
                raise bad_config("`actions`: each needs a `type`, such as `screenshot` or `click`")
            if kind not in _ACTION_KEYS:
                raise bad_config(f"`actions`: {unknown('type', kind, _ACTION_KEYS)}")
            if missing := [key for key in _ACTION_KEYS[kind] if key not in action]:
                raise bad_config(f"`actions`: a {kind} needs: {', '.join(missing)}")
        return ComputerCall("computer", {"actions": self.actions}, self.id)


_HOSTED = (
    *(hosted.WebSearch, hosted.WebFetch, hosted.CodeExecution, hosted.FileSearch),
    *(hosted.McpTools, hosted.McpCall, hosted.McpApproval, hosted.ToolSearch),
    *(hosted.Compaction, hosted.Image, hosted.Audio),
)
PART_OPTIONS: dict[str, type[Struct]] = {
    "text": _Text,
    "reasoning": _Reasoning,
    "redacted_thinking": _Redacted,
    "refusal": _Refusal,
    "tool_call": ProposedCall,
    **{part.kind: part for part in _HOSTED},
    "shell": _Shell,
    "patch": _Patch,
    "computer": _Computer,
}


def parts(
    items: Sequence[str | Mapping[str, Any]], **options: Unpack[OutputOptions]
) -> ResponseDescription:
    """A reply of these parts, in order. Each is text, or a kind with its options."""
    said: list[ReplyPart] = []
    listed = check("items", items, Annotated[list[Any], Meta(max_length=limits.REPLY_PARTS)])
    for number, item in enumerate(listed, 1):
        with within(f"part {number}"):
            said.append(_part({"text": item} if isinstance(item, str) else item, said))
    return described(said, options)


def _part(item: Any, earlier: Sequence[ReplyPart]) -> ReplyPart:
    if not isinstance(item, Mapping) or len(item) != 1:
        raise bad_config(
            "expected text, or one kind with its options; options go under their kind, as in "
            "`{text: {content: ..., citations: ...}}`"
        )
    [(kind, given)] = item.items()
    if kind not in PART_OPTIONS:
        raise bad_config(unknown("kind of part", kind, PART_OPTIONS))
    made = options_as(PART_OPTIONS[kind], kind, given)
    if isinstance(made, ProposedCall):
        return ToolCall(made.name, made.arguments, made.id)
    if isinstance(made, hosted.FileSearch):
        return structs.replace(made, results=tuple(map(_with_file_id, made.results)))
    with within(kind):
        part: ReplyPart = made.part(earlier) if isinstance(made, _Options) else made
    return part


def options_as(shape: type[Struct], name: str, given: Any) -> Any:
    """A value that is not a mapping stands for the first option."""
    keys = shape.__struct_fields__
    if not isinstance(given, Mapping):
        given = {} if given is None or not keys else {keys[0]: given}
    with within(name):
        check_keys(given, keys, "option")
        plain = {k: to_builtins(v) if isinstance(v, bytes) else v for k, v in given.items()}
        plain = snapshot(plain, "MOCK_CONFIG")
    made = check(name, plain, shape)
    size = made.size if isinstance(made, hosted.Image) else None
    if size and max(map(int, size.split("x"))) > limits.IMAGE_SIDE:
        raise bad_config(f"`{name}.size`: a side may be {limits.IMAGE_SIDE} at most")
    return made


def _with_file_id(passage: hosted.Passage) -> hosted.Passage:
    return structs.replace(passage, file_id=passage.file_id or file_id_of(passage.filename))


def file_id_of(filename: str) -> str:
    return f"file-{zlib.crc32(filename.encode()):022x}"
