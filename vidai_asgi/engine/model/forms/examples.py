"""The shape of the prompt's own worked examples: in one message, or as earlier turns."""

import re
from itertools import pairwise

from ....core.jsontext import dumps, parse_or
from ..cues import pattern
from ..judging.judge import Judge
from ..reading.headings import LABEL
from ..reading.prompt import Prompt
from ..reading.sketches import schema_like
from ..writer import Writer, as_text
from . import choice, number
from .fields import Fields

_MOST = 50
_ARROW = pattern(r"(?m)^(.{1,400}?) ?(?:->|=>|→|//) ?(.{0,400})$")
_LABEL = pattern(r"[\w&/+-]{1,30}(?: [\w&/+-]{1,30})?")


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    case, examples = _within_the_message(prompt) or (prompt.task, _as_turns(prompt))
    outputs = [output for _, output in examples]
    if not outputs:
        return None
    if all(isinstance(parse_or(output, None), dict | list) for output in outputs):
        return dumps(writer.value_in_words(schema_like(outputs[-1][:20_000], {})))
    if len(outputs) < 2:
        return None
    if all(re.fullmatch(r"-?\d{1,9}(?:\.\d{1,9})?", output) for output in outputs):
        values = sorted(map(float, outputs))
        found = number.chosen(writer)
        value = values[0] + writer.judge.quality * (values[-1] - values[0])
        return as_text(found or round(value, 1 if "." in "".join(outputs) else None))
    if all(map(_LABEL.fullmatch, outputs)):
        described = {output: " ".join(i for i, o in examples if o == output) for output in outputs}
        return choice.chosen(writer) or Judge(prompt, case).choose(list(described), more=described)
    return _in_the_same_lines(outputs, writer)


def _within_the_message(prompt: Prompt) -> tuple[str, list[tuple[str, str]]] | None:
    """The real case, and each example's input and output."""
    text = prompt.user.text.rstrip()[-20_000:]
    if text.endswith(("->", "=>", "→", "//")):
        *solved, (case, _) = _ARROW.findall(text) or [("", "")]
        return case, [(given, output.strip()) for given, output in solved[-_MOST:]]
    if not (label := prompt.user.open_label):
        return None
    *pieces, _ = re.split(rf"(?im)^\W{{0,3}}{re.escape(label)}[:：] *", text)
    examples = [(before, after.strip().partition("\n")[0]) for before, after in pairwise(pieces)]
    cases = [
        before.strip().partition("\n")[2] if at else before
        for at, (before, _) in enumerate(examples)
    ]
    if not examples:
        return None
    case = pieces[-1].strip().partition("\n")[2]
    return case, list(zip(cases, (output for _, output in examples), strict=True))[-_MOST:]


def _as_turns(prompt: Prompt) -> list[tuple[str, str]]:
    if prompt.results or not prompt.turn.has_spoken:
        return []
    return [
        (asked.content[:400], said.content[:20_000].strip())
        for asked, said in pairwise(prompt.request.messages[-2 * _MOST : -1])
        if asked.role == "user" and said.role == "assistant"
    ]


def _in_the_same_lines(outputs: list[str], writer: Writer) -> str | None:
    """If each output is the same `Label: value` lines."""
    shapes = [[LABEL.match(line) for line in output.splitlines()[:20]] for output in outputs]
    labels = [[found[1] if found else "" for found in shape] for shape in shapes]
    if not labels[0] or not all(labels[0]) or any(other != labels[0] for other in labels):
        return None
    fields, lines = Fields(writer, {}), []
    for at, label in enumerate(labels[0]):
        values = [output.splitlines()[at].partition(":")[2].strip() for output in outputs]
        hint = "number" if all(value.replace(".", "").isdigit() for value in values) else ""
        lines.append(f"{label}: {as_text(fields.value(label, hint))}")
    return "\n".join(lines)
