"""Fits what a model says to the kinds of part that a spec can carry, or says why it cannot."""

from collections.abc import Mapping

from ...core.errors import no_form
from ...core.output import ModelOutput
from ...core.parts import Reasoning, Refusal, ReplyPart, ToolCall
from ...core.reply import Choice, ShownPart
from ...core.request import ModelRequest, ToolForm
from ..specs.fields import Spec
from .context import RenderContext
from .ids import IdFormat

Ids = Mapping[str, IdFormat]


def choice_of(index: int, output: ModelOutput, context: RenderContext, ids: Ids) -> Choice:
    spec = context.spec
    parts: list[ShownPart] = []
    calls: list[ShownPart] = []
    texts: dict[str, str] = {}
    for part in output.parts:
        place = index, len(parts)
        if isinstance(part, ToolCall):
            calls.append(shown := _call(part, place, len(calls), context, ids))
        elif words := _words(part, spec):
            kind, text = words
            texts[kind] = texts.get(kind, "") + text
            own_id = _id("text" if kind == "refusal" else kind, place, context, ids)
            shown = ShownPart(kind, text, len(parts), own_id)
        else:
            continue
        if shown.kind not in spec.parts:
            why = f"its spec's `parts` are {', '.join(spec.parts)}"
            raise no_form(spec.name, f"a {shown.kind} part", why)
        parts.append(shown)
    return Choice(
        index,
        _finish_reason(output, calls, spec),
        output.stop_sequence,
        parts,
        texts.get("text", None if calls or "refusal" in texts else ""),
        texts.get("reasoning") or None,
        texts.get("refusal"),
        calls,
        len(parts) == len(calls) == 1,
    )


def _words(part: ReplyPart, spec: Spec) -> tuple[str, str] | None:
    """The kind that a part goes out as, and its text; or None if it does not go out."""
    if isinstance(part, Reasoning):
        if spec.reasoning == "none" or (part.hidden and spec.reasoning == "text"):
            return None
        return part.kind, "" if part.hidden else part.text
    if isinstance(part, Refusal) and spec.refusal == "text":
        return "text", part.text
    return None if part.kind == "text" and not part.text else (part.kind, part.text)


def _call(
    call: ToolCall, place: tuple[int, int], number: int, context: RenderContext, ids: Ids
) -> ShownPart:
    """`place` is the index of its choice and its own. `number` counts only calls."""
    spec = context.spec
    if spec.tool_input == "none":
        raise no_form(spec.name, "a tool call", "this API has no tools")
    if spec.tool_input == "object" and not isinstance(call.arguments, dict | str):
        raise no_form(spec.name, "these arguments", "a call's arguments must be an object")
    form, namespace = _offered_form(call.name, context.request)
    choice, index = place
    call_id = call.id or _id("call", (choice, number), context, ids).replace("{name}", call.name)
    own_id = _id("custom" if form == "custom" else call.kind, place, context, ids)
    return ShownPart(
        call.kind, call.text, index, own_id, call.name, call_id, number, form, namespace
    )


def _offered_form(name: str, request: ModelRequest) -> tuple[ToolForm, str]:
    """A call takes the form and the namespace in which its tool was offered."""
    for tool in request.tools:
        if tool.name == name:
            return tool.form, tool.namespace
    legacy = request.tools and request.tools[0].form == "legacy"
    return "legacy" if legacy else "function", ""


def _id(kind: str, place: tuple[int, int], context: RenderContext, ids: Ids) -> str:
    return ids[kind].make(context, b"(%d, %d)" % place) if kind in ids else ""


def _finish_reason(output: ModelOutput, calls: list[ShownPart], spec: Spec) -> str:
    usual = "tool_calls" if calls else "stop_sequence" if output.stop_sequence else "stop"
    reason = output.finish_reason or usual
    if calls and calls[0].form == "legacy":
        if len(calls) > 1:
            raise no_form(spec.name, "parallel calls", "`functions` allows one; offer `tools`")
        if reason == "tool_calls":
            return "function_call"
    return spec.finish_reasons.get(reason) or reason
