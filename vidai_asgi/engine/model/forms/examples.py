"""The shape of the prompt's own worked examples: in one message, or as earlier turns."""

import re
from itertools import pairwise
from typing import NamedTuple

from ....core.budget import spend
from ....core.jsontext import dumps, parse_or
from ..cues import pattern
from ..judging.judge import Judge
from ..reading.headings import LABEL
from ..reading.mentions import Mentions
from ..reading.prompt import Prompt
from ..reading.sketches import schema_like
from ..values.names import field_words, named_for
from ..writer import Writer, as_text
from . import choice, number
from .fields import Fields

_MOST = 50
_READ_CHARS = 20_000
_ARROWS = ("->", "=>", "→", "//")
_ARROW = pattern(rf"(?m)^(.{{1,400}}?) ?(?:{'|'.join(_ARROWS)}) ?(.{{0,400}})$")
_A_LABEL = pattern(r"[\w&/+-]{1,30}(?: [\w&/+-]{1,30})?")
_A_NUMBER = pattern(r"-?\d{1,9}(?:\.\d{1,9})?")


class _Example(NamedTuple):
    given: str
    output: str


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    *examples, case = _within_the_message(prompt) or _as_turns(prompt) or [_Example("", "")]
    outputs = [example.output for example in examples]
    if outputs and all(isinstance(parse_or(output, None), dict | list) for output in outputs):
        return dumps(writer.value_in_words(schema_like(outputs[-1], {})))
    if len(outputs) < 2:
        return None
    if all(map(_A_NUMBER.fullmatch, outputs)):
        return _number_among(outputs, writer)
    if not all(map(_A_LABEL.fullmatch, outputs)):
        return _in_the_same_lines(outputs, writer)
    if all(output in given for given, output in examples) and (
        name := _name_in(case.given, prompt)
    ):
        return name
    described = {output: " ".join(g for g, o in examples if o == output) for output in outputs}
    return choice.chosen(writer) or Judge(prompt, case.given).choose([*described], more=described)


def _within_the_message(prompt: Prompt) -> list[_Example]:
    """The last one is the real case, which has no output yet."""
    text = prompt.user.text[-_READ_CHARS:].rstrip()
    if text.endswith(_ARROWS):
        spend("reading its prompt", len(text) // 4)
        return [_Example(given, output.strip()) for given, output in _ARROW.findall(text)[-_MOST:]]
    if not (label := prompt.user.open_label):
        return []
    examples: list[_Example] = []
    given, *pieces = re.split(rf"(?im)^\W{{0,3}}{re.escape(label)}[:：] *", text)
    for piece in pieces:
        output, _, next_given = piece.strip().partition("\n")
        examples.append(_Example(given, output))
        given = next_given
    return examples[-_MOST:]


def _as_turns(prompt: Prompt) -> list[_Example]:
    if not prompt.turn.has_spoken or prompt.results:
        return []
    turns = [
        _Example(asked.content[:400], said.content[:_READ_CHARS].strip())
        for asked, said in pairwise(prompt.request.messages[-2 * _MOST : -1])
        if asked.role == "user" and said.role == "assistant"
    ]
    return [*turns, _Example(prompt.task, "")]


def _number_among(outputs: list[str], writer: Writer) -> str:
    if (asked := number.chosen(writer)) is not None:
        return str(asked)
    low, *_, high = sorted(map(float, outputs))
    value = low + writer.judge.quality * (high - low)
    return str(round(value, 1) if "." in "".join(outputs) else round(value))


def _name_in(case: str, prompt: Prompt) -> str | None:
    """Where each example picks something out of its text, so does the reply."""
    mentions = Mentions(case.partition(": ")[2] or case)
    names = named_for(field_words(prompt.user.open_label) or [""], mentions) or mentions.names
    return names[0] if names else None


def _in_the_same_lines(outputs: list[str], writer: Writer) -> str | None:
    """If each output is the same `Label: value` lines."""
    shapes = {tuple(map(_label, output.splitlines()[:20])) for output in outputs}
    if len(shapes) > 1 or not (labels := shapes.pop()) or not all(labels):
        return None
    fields, lines = Fields(writer, {}), []
    for at, label in enumerate(labels):
        values = [output.splitlines()[at].partition(":")[2].strip() for output in outputs]
        hint = "number" if all(map(_A_NUMBER.fullmatch, values)) else ""
        lines.append(f"{label}: {as_text(fields.value(label, hint))}")
    return "\n".join(lines)


def _label(line: str) -> str:
    return found[1] if (found := LABEL.match(line)) else ""
