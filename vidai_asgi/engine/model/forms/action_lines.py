"""An agent that works in lines of Thought, Action and Observation."""

import re

from ....core.jsontext import dumps
from ....core.parts import ToolCall
from ..cues import pattern
from ..writer import Writer, as_code, as_one_text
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
        # The list of actions may be the only example: `Search[entity]`
        action = writer.action if "thought" in tokens else None
        if action is None or f"{action.name}[" not in text:
            return None
        return f"{writer.thought()}\nAction: {action.name}[{as_one_text(action.arguments)}]"
    is_json = example[2].strip()[:1] in ("", "{", "`")
    if is_json and (writer.action or json_action.next_step(writer)):
        return None
    if writer.action:
        return f"{writer.thought()}\n{example[1]}: {_written(writer.action, example)}"
    labels = sorted(_ANSWER.findall(text, example.end()), key=lambda label: " " not in label)
    return f"{writer.thought()}\n{labels[0] if labels else 'Final Answer'}: {writer.answer()}"


def _written(action: ToolCall, example: re.Match[str]) -> str:
    """In the manner of the prompt's first example."""
    alone = as_one_text(action.arguments)
    if given := _INPUT.search(example.string, example.end(), example.end() + 400):
        is_json = re.search(r"(?i)json|dict|\{", given[2]) and not isinstance(action.arguments, str)
        return f"{action.name}\n{given[1]}: {dumps(action.arguments) if is_json else alone}"
    if re.search(r"[\w>]\(", example[2]):
        return as_code(action)
    if re.search(r"[\w>]: ", example[2]):
        return f"{action.name}: {alone}" + "\nPAUSE" * ("PAUSE" in example.string)
    return f"{action.name}[{alone}]"
