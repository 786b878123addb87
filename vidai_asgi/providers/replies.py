"""Turns what the engine said into a reply that one provider can carry."""

from collections.abc import Sequence

from msgspec import structs

from ..core.errors import MockGPTError
from ..core.faults import Fault
from ..core.output import ModelOutput
from ..core.reply import Choice, Part, Reply, Usage
from ..core.request import ToolCall, input_tokens
from ..core.tokens import count_tokens, first_tokens
from .scene import Scene

_REFUSAL = "I'm sorry, but I can't help with that."
_UNKNOWN_TOOL = "tool_that_was_not_offered"


def no_form(scene: Scene, what: str, why: str) -> MockGPTError:
    return MockGPTError("MOCK_FAULT", f"{scene.endpoint.name} has no form for {what}: {why}.")


def build_reply(scene: Scene, outputs: Sequence[ModelOutput], faults: Sequence[Fault]) -> Reply:
    choices, said, thought = [], 0, 0
    for index, output in enumerate(outputs):
        ending = None
        for fault in faults:
            if fault.stage == "model":
                output, ending = _misbehaving(scene, output, fault.name)
        choices.append(_choice(scene, index, output, ending))
        said += count_tokens(output.content) if output.content else 0
        for call in output.tool_calls:
            said += count_tokens(call.arguments_text)
        thought += count_tokens(output.reasoning) if output.reasoning else 0
    if given := outputs[0].usage:
        return Reply(choices, _usage(scene, given.prompt_tokens, given.completion_tokens, 0))
    return Reply(
        choices, _usage(scene, input_tokens(scene.request), said or 1 - bool(thought), thought)
    )


def _usage(scene: Scene, read: int, said: int, thought: int) -> Usage:
    spec = scene.endpoint.spec
    usage = Usage(read, said if spec.reasoning_apart else said + thought, reasoning=thought)
    if scene.usage_override:
        usage = structs.replace(usage, **scene.usage_override)
        if not spec.cache_apart:
            usage.input = max(usage.input, usage.cached)
        if not spec.reasoning_apart:
            usage.output = max(usage.output, usage.reasoning)
    usage.total = usage.input + usage.output
    if spec.cache_apart:
        usage.total += usage.cached + usage.cache_write
    if spec.reasoning_apart:
        usage.total += usage.reasoning
    return usage


def _choice(scene: Scene, index: int, output: ModelOutput, ending: str | None) -> Choice:
    spec, calls = scene.endpoint.spec, output.tool_calls
    usual = "tool_calls" if calls else "stop_sequence" if output.stop_sequence else "stop"
    reason = ending or output.finish_reason or usual
    parts: list[Part] = []
    choice = Choice(index, spec.finish_reasons.get(reason) or reason, output.stop_sequence, parts)
    if output.reasoning and spec.reasoning != "none":
        choice.reasoning = None if output.reasoning_hidden else output.reasoning
        if choice.reasoning or spec.reasoning == "block":
            parts.append(Part("reasoning", choice.reasoning or ""))
    if ending == "refusal" and spec.refusal == "part":
        choice.refusal = _REFUSAL
        parts.append(Part("refusal", _REFUSAL))
    elif output.content:
        choice.text = output.content
        parts.append(Part("text", output.content))
    elif not calls:
        choice.text = ""
    if calls:
        if spec.tool_input == "none":
            raise no_form(scene, "a tool call", "this API has no tools")
        choice.tool_calls = [_tool_part(scene, index, at, call) for at, call in enumerate(calls)]
        parts += choice.tool_calls
        if choice.tool_calls[0].form == "legacy":
            if len(calls) > 1:
                raise no_form(scene, "parallel calls", "`functions` allows one; offer `tools`")
            if reason == "tool_calls":
                choice.finish_reason = "function_call"
    ids = scene.endpoint.ids
    for at, part in enumerate(parts):
        part.index = at
        kind = "custom" if part.form == "custom" else part.kind.replace("refusal", "text")
        if kind in ids:
            part.id = scene.new_id(kind, (index, at))
    return choice


def _tool_part(scene: Scene, choice: int, at: int, call: ToolCall) -> Part:
    if scene.endpoint.spec.tool_input == "object" and not isinstance(call.arguments, dict | str):
        raise no_form(scene, "these arguments", "a call's arguments must be an object")
    call_id = call.id or scene.new_id("call", (choice, at)).replace("{name}", call.name)
    part = Part("tool", call.arguments_text, call.name, call_id, tool_index=at)
    for tool in scene.request.tools:  # a call takes the form in which its tool was offered
        if tool.name == call.name:
            part.form, part.namespace = tool.form, tool.namespace
            break
        if tool.form == "legacy":
            part.form = "legacy"
    return part


def _misbehaving(scene: Scene, output: ModelOutput, fault: str) -> tuple[ModelOutput, str | None]:
    """The output under a model fault, and its finish reason if that changes."""
    spec, replace = scene.endpoint.spec, structs.replace
    silent = replace(output, content=None, tool_calls=(), reasoning=None, stop_sequence=None)
    if fault == "empty_reply":
        return silent, "stop"
    if fault in ("refusal", "content_filter"):
        if spec.finish_reasons.get(fault) is None:
            raise no_form(scene, fault, "its replies have no way to say so")
        text = output.content or ""
        kept = _REFUSAL if fault == "refusal" else first_tokens(text, count_tokens(text) // 2)
        return replace(silent, content=kept), fault
    offered = scene.request.tools
    first, *others = output.tool_calls or [ToolCall(offered[0].name if offered else "lookup", {})]
    if fault == "unknown_tool":
        name = _UNKNOWN_TOOL + "_" * sum(tool.name.startswith(_UNKNOWN_TOOL) for tool in offered)
        first = replace(first, name=name)
    elif spec.tool_input != "object" or (scene.request.stream and _sends_fragments(scene)):
        first = replace(first, arguments=first.arguments_text[:-1] + ',"')
    elif spec.finish_reasons.get(fault):
        return silent, fault
    else:
        raise no_form(scene, fault, "it sends a call's arguments as an object, and not as text")
    content = output.content if output.tool_calls else None
    return replace(output, content=content, tool_calls=(first, *others)), "tool_calls"


def _sends_fragments(scene: Scene) -> bool:
    stream = scene.endpoint.spec.stream
    return stream is not None and stream.tool_arguments == "fragments"
