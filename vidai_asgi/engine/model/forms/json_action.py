"""An agent that writes each action as JSON, such as `{"tool": ..., "arguments": {...}}`."""

import re

from ....core.jsontext import Json, dumps
from ..cues import pattern
from ..reading.shapes import examples_in
from ..reading.sketches import schema_like
from ..writer import ARGUMENTS_KEY, TOOL_KEY, Writer
from ..writing.markdown import fenced

_FINAL_KEY = pattern(r"(?i)final_?answer|answer|response")


def reply(writer: Writer) -> str | None:
    if "{" not in writer.prompt.tokens or (step := next_step(writer)) is None:
        return None
    lead, value = step
    if value is None:
        return writer.answer()
    text = dumps(value)
    if tag := re.search(r"<(\w{1,40})>\s*$", lead):
        return f"<{tag[1]}>\n{text}\n</{tag[1]}>"
    if re.search(r"```\w*\s*$", lead):
        text = fenced("json", text)
    if re.search(r"(?m)^Action:", writer.prompt.instructions):
        return f"Thought: {writer.prose.sentence()}\nAction:\n{text}"
    return text


def next_step(writer: Writer) -> tuple[str, Json] | None:
    """What leads up to the fitting example, and the step in its shape. That is None for prose."""
    if not writer.listed_tools:
        return None
    actions, endings = [], []
    for lead, found in reversed(examples_in(writer.prompt)):
        if '"properties"' in found.source:
            continue
        schema = schema_like(found.source, {})
        keys = re.findall(r'"(\w+)":\{', dumps(schema))
        is_a_call = any(map(TOOL_KEY.fullmatch, keys)) and any(map(ARGUMENTS_KEY.fullmatch, keys))
        if is_a_call and not ("description" in keys and "parameters" in keys):
            actions.append((lead, schema))
        elif any(map(_FINAL_KEY.fullmatch, schema.get("properties", ()))):
            endings.append((lead, schema))
    if not actions:
        return None
    if writer.action is None and endings:
        lead, schema = endings[0]
        return lead, writer.value_in_words(schema)
    lead, schema = actions[0]
    if writer.action is None and "Final Answer" not in writer.prompt.instructions:
        return lead, {
            "answer": writer.answer()
        } if writer.prompt.request.output_schema == {} else None
    return lead, writer.value_in_words(_with_any_arguments(schema), clues=writer.clues_for(schema))


def _with_any_arguments(schema: Json) -> Json:
    """An example's tool and arguments are only those of the example."""
    if "items" in schema:
        return schema | {"items": _with_any_arguments(schema["items"])}
    members: dict[str, Json] = {
        name: {}
        if ARGUMENTS_KEY.fullmatch(name) or _is_tool(name, member)
        else _with_any_arguments(member)
        for name, member in schema.get("properties", {}).items()
    }
    return schema | {"properties": members} if members else schema


def _is_tool(name: str, member: Json) -> bool:
    return TOOL_KEY.fullmatch(name) is not None and "properties" not in member
