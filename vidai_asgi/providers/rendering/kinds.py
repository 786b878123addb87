"""Fits what a model says to the kinds of part that a spec can carry, or says why it cannot."""

from msgspec.structs import replace

from ...core.errors import no_form
from ...core.output import ModelOutput
from ...core.parts import Reasoning, Refusal, ReplyPart, Text, ToolCall
from ...core.request import ModelRequest, ToolForm
from ..specs.fields import Spec


def carried(output: ModelOutput, spec: Spec, request: ModelRequest) -> ModelOutput:
    """`output` with only the parts that go out, each as the kind that it goes out as."""
    parts: list[ReplyPart] = []
    for said in output.parts:
        if (part := _as_sent(said, spec)) is None:
            continue
        if isinstance(part, ToolCall):
            _check_call(part, output, spec, request)
        if part.kind not in spec.parts:
            why = f"its spec's `parts` are {', '.join(spec.parts)}"
            raise no_form(spec.name, f"a {part.kind} part", why)
        parts.append(part)
    sent = tuple(parts)
    return output if sent == output.parts else replace(output, parts=sent)


def _as_sent(part: ReplyPart, spec: Spec) -> ReplyPart | None:
    if isinstance(part, Text):
        return part if part.text else None
    if isinstance(part, Reasoning):
        if spec.reasoning == "none" or (part.hidden and spec.reasoning == "text"):
            return None
        return Reasoning("", hidden=True) if part.hidden else part
    if isinstance(part, Refusal) and spec.refusal == "text":
        return Text(part.text)
    return part


def _check_call(call: ToolCall, output: ModelOutput, spec: Spec, request: ModelRequest) -> None:
    if spec.tool_input == "none":
        raise no_form(spec.name, "a tool call", "this API has no tools")
    if spec.tool_input == "object" and not isinstance(call.arguments, dict | str):
        raise no_form(spec.name, "these arguments", "a call's arguments must be an object")
    if offered_form(call.name, request)[0] == "legacy" and len(output.tool_calls) > 1:
        raise no_form(spec.name, "parallel calls", "`functions` allows one; offer `tools`")


def offered_form(name: str, request: ModelRequest) -> tuple[ToolForm, str]:
    """A call takes the form and the namespace in which its tool was offered."""
    for tool in request.tools:
        if tool.name == name:
            return tool.form, tool.namespace
    legacy = request.tools and request.tools[0].form == "legacy"
    return "legacy" if legacy else "function", ""
