"""An answer as templates see it."""

from collections.abc import Mapping

from msgspec import Struct

from ...core.jsontext import Json, parse_or
from ...core.outcome import Answer, Usage
from ...core.output import ModelOutput
from ...core.parts import ToolCall
from ...core.request import ToolForm
from .context import RenderContext
from .ids import IdFormat
from .kinds import offered_form


class Part(Struct, frozen=True):
    """Every kind has every attribute, so that a template can test any of them."""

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
    stop_sequence: str | None
    parts: list[Part]
    text: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list[Part] = []
    lone_call: bool = False


class Reply(Struct, frozen=True):
    choices: list[Choice]
    usage: Usage


Ids = Mapping[str, IdFormat]


def view_of(answer: Answer, context: RenderContext, ids: Ids) -> Reply:
    choices: list[Choice] = []
    for output in answer.choices:
        choices.append(_choice(len(choices), output, context, ids))
    return Reply(choices, answer.usage)


def _choice(index: int, output: ModelOutput, context: RenderContext, ids: Ids) -> Choice:
    views: list[Part] = []
    calls: list[Part] = []
    texts: dict[str, str] = {}
    for at, part in enumerate(output.parts):
        if isinstance(part, ToolCall):
            calls.append(view := _call(part, (index, at), len(calls), context, ids))
        else:
            texts[part.kind] = texts.get(part.kind, "") + part.text
            kind = "text" if part.kind == "refusal" else part.kind
            own_id = _id(ids[kind], (index, at), context) if kind in ids else ""
            view = Part(part.kind, part.text, at, own_id)
        views.append(view)
    usual = "tool_calls" if calls else "stop_sequence" if output.stop_sequence else "stop"
    reason = output.finish_reason or usual
    if reason == "tool_calls" and calls and calls[0].form == "legacy":
        reason = "function_call"
    return Choice(
        index,
        context.spec.finish_reasons.get(reason) or reason,
        output.stop_sequence,
        views,
        texts.get("text", None if calls or "refusal" in texts else ""),
        texts.get("reasoning") or None,
        texts.get("refusal"),
        calls,
        len(views) == len(calls) == 1,
    )


def _call(
    call: ToolCall, place: tuple[int, int], number: int, context: RenderContext, ids: Ids
) -> Part:
    """`place` is the index of its choice and its own. `number` counts only calls."""
    form, namespace = offered_form(call.name, context.request)
    choice, index = place
    call_id = call.id or _id(ids["call"], (choice, number), context).replace("{name}", call.name)
    kind = "custom" if form == "custom" else call.kind
    own_id = _id(ids[kind], place, context) if kind in ids else ""
    return Part(call.kind, call.text, index, own_id, call.name, call_id, number, form, namespace)


def _id(made: IdFormat, place: tuple[int, int], context: RenderContext) -> str:
    return made.make(context, b"(%d, %d)" % place)
