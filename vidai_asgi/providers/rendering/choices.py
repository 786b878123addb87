"""Fits what a model says to the kinds of part that a spec can carry, or says why it cannot."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from ...core import limits
from ...core.digging import list_at
from ...core.errors import no_form
from ...core.extras import NO_EXTRAS
from ...core.hosted import Audio, HostedPart, McpCall
from ...core.kinds import ReplyPart
from ...core.output import ModelOutput
from ...core.parts import Reasoning, RedactedThinking, Refusal, Text, ToolCall
from ...core.reply import Choice, ShownPart
from ...core.request import ModelRequest, ToolForm
from ..specs.fields import Spec
from .citations import cited, joined_texts
from .context import RenderContext
from .hosted import as_asked, streamed_text
from .ids import IdFormat
from .logprobs import with_logprobs
from .notes import notes_of

Ids = Mapping[str, IdFormat]


def choice_of(index: int, output: ModelOutput, context: RenderContext, ids: Ids) -> Choice:
    spec, layout = context.spec, _Layout(index, context, ids)
    said: Sequence[ReplyPart] = output.parts
    if len(said) > 1 and spec.cited_text == "joined":
        said = joined_texts(said)
    for part in said if context.request.extras is NO_EXTRAS else _spoken(said, context):
        layout.add(part)
    parts, calls, texts = layout.parts, layout.calls, layout.texts
    return Choice(
        index,
        _finish_reason(output, calls, spec),
        output.stop_sequence,
        parts,
        texts.get("text", None if calls or "refusal" in texts or "audio" in texts else ""),
        texts.get("reasoning") or None,
        texts.get("refusal"),
        calls,
        len(parts) == len(calls) == 1,
        notes_of(parts, layout.hosted) if layout.has_notes else None,
    )


def _spoken(said: Sequence[ReplyPart], context: RenderContext) -> Iterator[ReplyPart]:
    """A request for audio gets the model's words as that, unless the reply has its own."""
    wanted = context.request.extras.audio_format and "audio" in context.spec.parts
    if not wanted or any(isinstance(part, Audio) for part in said):
        yield from said
        return
    in_words = (Text, Refusal) if context.spec.refusal == "text" else (Text,)
    yield from (part for part in said if isinstance(part, Reasoning))
    if words := "".join(part.text for part in said if isinstance(part, in_words)):
        yield Audio(words)
    yield from (part for part in said if not isinstance(part, (*in_words, Reasoning)))


class _Layout:
    """The parts of one choice, as they are given their places and their ids."""

    __slots__ = ("_choice", "_context", "_ids", "calls", "has_notes", "hosted", "parts", "texts")

    def __init__(self, choice: int, context: RenderContext, ids: Ids) -> None:
        self.parts: list[ShownPart] = []
        self.calls: list[ShownPart] = []
        self.hosted: list[ShownPart] = []
        self.texts: dict[str, str] = {}
        self.has_notes = False
        self._choice, self._context, self._ids = choice, context, ids

    def add(self, part: ReplyPart) -> None:
        spec = self._context.spec
        if isinstance(part, Text):
            if part.text:
                self._add_text(part)
        elif isinstance(part, ToolCall):
            self._add_call(part)
        elif isinstance(part, Reasoning):
            self._add_reasoning(part)
        elif isinstance(part, Refusal):
            self._add_words("text" if spec.refusal == "text" else part.kind, part.text, "text")
        else:
            self._add_hosted(part)

    def _add_words(self, kind: str, text: str, id_kind: str, redacted: bool = False) -> None:
        self._require(kind)
        self.texts[kind] = self.texts.get(kind, "") + text
        own_id = self._id(id_kind, len(self.parts)) if id_kind in self._ids else ""
        self.parts.append(ShownPart(kind, text, len(self.parts), own_id, redacted=redacted))

    def _add_text(self, part: Text) -> None:
        spec, top = self._context.spec, self._context.request.extras.top_logprobs
        if not part.citations:
            self._add_words(part.kind, part.text, part.kind)
        else:
            self.has_notes = True
            for citation in part.citations:
                self._require(citation.kind)
            for text, citations in cited(part, self._context):
                self._add_words(part.kind, text, part.kind)
                self.parts[-1] = replace(self.parts[-1], citations=citations)
        if top is not None and "logprobs" in spec.parts:
            self.has_notes = True
            self.parts[-1] = with_logprobs(self.parts[-1], part.logprobs, top)

    def _add_reasoning(self, part: Reasoning) -> None:
        form, request = self._context.spec.reasoning, self._context.request
        if form == "none" or (part.hidden and form == "text"):
            return
        redacted = isinstance(part, RedactedThinking) or request.reasoning == "redacted"
        text = "" if part.hidden or (redacted and form == "block") else part.text
        self._add_words("reasoning", text, "reasoning", redacted)

    def _add_call(self, call: ToolCall) -> None:
        spec, index, number = self._context.spec, len(self.parts), len(self.calls)
        if spec.tool_input == "none":
            raise no_form(spec.name, "a tool call", "this API has no tools")
        if spec.tool_input == "object" and not isinstance(call.arguments, dict | str):
            raise no_form(spec.name, "these arguments", "a call's arguments must be an object")
        self._require(call.kind)
        request, name = self._context.request, call.name
        form, namespace = _offered_form(name, request)
        if call.kind != "tool" and (offered := request.extras.hosted(call.kind)):
            name = offered.name  # these tools have more than one version
            if name == "computer_use_preview" and len(list_at(call.arguments, "actions")) > 1:
                raise no_form(spec.name, "several actions", f"{name} takes one at a time")
        call_id = call.id or self._id("call", number).replace("{name}", name)
        own_id = self._id("custom" if form == "custom" else call.kind, index)
        shown = ShownPart(
            call.kind, call.text, index, own_id, name, call_id, number, form, namespace
        )
        self.parts.append(shown)
        self.calls.append(shown)

    def _add_hosted(self, part: ReplyPart) -> None:
        assert isinstance(part, HostedPart)
        spec, kind = self._context.spec, part.kind
        self._require(kind)
        self.has_notes = True
        said, name = as_asked(part, self._context.request, self._context.spec)
        text, number = streamed_text(said, spec), len(self.hosted)
        call_id = self._next_approval() if kind == McpCall.kind else ""
        offered = self._context.request.extras.hosted(kind)
        by_client = offered is not None and offered.client_schema is not None
        if by_client:
            call_id = self._id("call", limits.REPLY_PARTS + number)  # apart from the functions'
        own_id = self._id(kind, number)
        shown = ShownPart(kind, text, len(self.parts), own_id, name, call_id, said=said)
        self.hosted.append(shown)
        if isinstance(said, Audio):
            if kind in self.texts and spec.api and spec.api.text == "chat":
                raise no_form(spec.name, "a second audio part", "a message has only one")
            self.texts[kind] = text
        carried = "one" if by_client else spec.hosted_parts.get(kind, "one")
        if carried != "noted":
            self.parts.append(shown)
        if carried == "two":
            kind, at = f"{kind}_result", len(self.parts)
            result_id = self._id(kind, number)
            self.parts.append(ShownPart(kind, "", at, result_id, name, own_id, said=said))

    def _next_approval(self) -> str:
        """Calls follow the approvals that the client has just granted, in order."""
        used = sum(part.kind == McpCall.kind for part in self.hosted)
        return "".join(self._context.request.extras.approvals[used : used + 1])

    def _require(self, kind: str) -> None:
        spec = self._context.spec
        if kind not in spec.parts:
            why = "give its rule a `provider` that has one, as docs/parts.md lists them"
            raise no_form(spec.name, f"{'an' if kind[0] in 'ai' else 'a'} {kind} part", why)

    def _id(self, kind: str, number: int) -> str:
        made = self._ids.get(kind)
        return made.make(self._context, b"(%d, %d)" % (self._choice, number)) if made else ""


def _offered_form(name: str, request: ModelRequest) -> tuple[ToolForm, str]:
    """A call takes the form and the namespace in which its tool was offered."""
    for tool in request.tools:
        if tool.name == name:
            return tool.form, tool.namespace
    legacy = request.tools and request.tools[0].form == "legacy"
    return "legacy" if legacy else "function", ""


def _finish_reason(output: ModelOutput, calls: list[ShownPart], spec: Spec) -> str:
    usual = "tool_calls" if calls else "stop_sequence" if output.stop_sequence else "stop"
    if "compaction" in spec.finish_reasons and [p.kind for p in output.parts] == ["compaction"]:
        usual = "compaction"
    reason = output.finish_reason or usual
    if calls and calls[0].form == "legacy":
        if len(calls) > 1:
            raise no_form(spec.name, "parallel calls", "`functions` allows one; offer `tools`")
        if reason == "tool_calls":
            return "function_call"
    return spec.finish_reasons.get(reason) or reason
