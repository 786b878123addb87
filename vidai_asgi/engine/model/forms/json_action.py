"""An agent that writes each action as JSON, such as `{"tool": ..., "arguments": {...}}`."""

import re

from ....core.jsontext import Json, dumps
from ..cues import any_word, pattern
from ..reading.shapes import examples_in
from ..reading.sketches import schema_like
from ..writer import ARGUMENTS_KEY, TOOL_KEY, Writer
from ..writing.markdown import fenced

_ENDING = pattern(r'(?i): *"(finish|final[ _]?answer|done)"')
_FINAL_KEY = any_word("final_?answer, answer, response")


def reply(writer: Writer) -> str | None:
    if "{" not in writer.prompt.tokens or not (shapes := _shapes(writer)):
        return None
    if not (step := next_step(writer, shapes)):
        return writer.answer()
    lead, value = step
    if tag := re.search(r"<(\w{1,40})>\s*$", lead):
        return f"<{tag[1]}>\n{dumps(value)}\n</{tag[1]}>"
    text = fenced("json", dumps(value)) if re.search(r"```\w*\s*$", lead) else dumps(value)
    if "\nAction:" in writer.prompt.instructions:
        return f"{writer.thought()}\nAction:\n{text}"
    return text


def next_step(
    writer: Writer, shapes: list[tuple[str, Json]] | None = None
) -> tuple[str, Json] | None:
    """What leads up to the fitting example, and the step in its shape. None if that is prose."""
    if not (shapes := shapes or _shapes(writer)):
        return None
    lead, call = shapes[0]
    if writer.action is None and len(shapes) > 1:
        return shapes[1][0], writer.value_in_words(shapes[1][1])
    if writer.action is None and not re.search("[\"']Final Answer", writer.prompt.instructions):
        return None
    return lead, writer.value_in_words(_with_any_call(call), clues=writer.clues_for(call))


def _shapes(writer: Writer) -> list[tuple[str, Json]]:
    """The example of a call, if there is one, and then any examples of a final answer."""
    calls, endings = [], []
    for lead, found, _ in reversed(examples_in(writer.prompt) if writer.listed_tools else []):
        if '"properties"' in found.source or '"description"' in found.source:
            continue
        schema = schema_like(found.source, {})
        keys = re.findall(r'"(\w+)":\{', dumps(schema))
        is_a_call = any(map(TOOL_KEY.fullmatch, keys)) and any(map(ARGUMENTS_KEY.fullmatch, keys))
        if is_a_call and (ending := _ENDING.search(found.source)) and "properties" in schema:
            endings.append((lead, _ending(schema, ending[1], writer)))
        if is_a_call:
            calls.append((lead, schema))
        elif any(map(_FINAL_KEY.fullmatch, keys)):
            endings.append((lead, schema))
    return [calls[0], *endings] if calls else []


def _ending(call: Json, name: str, writer: Writer) -> Json:
    """A call that takes the answer, though no tool of that name is listed."""
    members = dict(call["properties"])
    for key, member in members.items():
        if TOOL_KEY.fullmatch(key):
            members[key] = {"const": name}
        elif ARGUMENTS_KEY.fullmatch(key) and not member.get("properties"):
            members[key] = {"const": writer.answer()}
    return call | {"properties": members}


def _with_any_call(schema: Json) -> Json:
    """An example's tool and arguments are only those of the example."""
    if "items" in schema:
        return schema | {"items": _with_any_call(schema["items"])}
    members: dict[str, Json] = {}
    for name, member in schema.get("properties", {}).items():
        is_the_tool = TOOL_KEY.fullmatch(name) and "properties" not in member
        members[name] = (
            {} if is_the_tool or ARGUMENTS_KEY.fullmatch(name) else _with_any_call(member)
        )
    return schema | {"properties": members} if members else schema
