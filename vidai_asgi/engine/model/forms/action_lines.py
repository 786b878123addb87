"""An agent that works in lines of Thought, Action and Observation."""

import re

from ....core.jsontext import dumps
from ....core.parts import ToolCall
from ..cues import pattern
from ..writer import Writer, as_text
from . import json_action

_ACTION = pattern(r"(?m)^\W{0,4}(Action|ACTION|Tool(?=:.*\n\W{0,4}Tool Input))(?: \d)?:(.*)")
_INPUT = pattern(r"(?im)^\W{0,4}((?:action|tool)[ _](?:input|arguments)|arguments|args|input):(.*)")
_ANSWER = pattern(r"(?i)\b(final answer|answer|AI|response):")


def reply(writer: Writer) -> str | None:
    tokens = writer.prompt.tokens
    if tokens.isdisjoint(("observation", "thought")) or tokens.isdisjoint(("action", "tool")):
        return None
    text = writer.prompt.instructions
    if not (example := _ACTION.search(text)):
        return None
    thought = writer.prose.sentence()
    if not writer.prompt.user.open_label.startswith("thought"):
        thought = f"Thought: {thought}"
    if writer.action is None and (example[2].strip() or not json_action.next_step(writer)):
        labels = sorted(_ANSWER.findall(text, example.end()), key=lambda label: " " not in label)
        return f"{thought}\n{labels[0] if labels else 'Final Answer'}: {writer.answer()}"
    if (
        writer.action is None
        or not example[2].strip()
        or example[2].lstrip().startswith(("{", "`"))
    ):
        return None  # it is JSON
    return f"{thought}\n{example[1]}: {_written(writer.action, example, text)}"


def _written(action: ToolCall, example: re.Match[str], text: str) -> str:
    """In the manner of the prompt's first example."""
    values = list(action.arguments.values())
    alone = as_text(values[0]) if len(values) == 1 else dumps(action.arguments)
    if given := _INPUT.search(text, example.end(), example.end() + 400):
        is_json = re.search(r"(?i)json|dict|\{", given[2])
        return f"{action.name}\n{given[1]}: {dumps(action.arguments) if is_json else alone}"
    if re.search(r"[\w>]\(", example[2]):
        return f"{action.name}({', '.join(f'{k}={v!r}' for k, v in action.arguments.items())})"
    if re.search(r"[\w>]: ", example[2]):
        return f"{action.name}: {alone}" + "\nPAUSE" * ("PAUSE" in text)
    return f"{action.name}[{alone}]"
