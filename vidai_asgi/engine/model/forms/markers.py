"""Fields that each stand under a marker, such as `[[ ## answer ## ]]` or `### Answer`."""

import re
from itertools import pairwise

from ....core.budget import spend
from ..cues import Cue
from ..reading.headings import marker_name
from ..reading.labels import labels_at
from ..reading.orders import FORMAT, is_gap
from ..reading.page import Page
from ..writer import Writer, as_text
from .fields import MOST_FIELDS, Fields, hint_in

_CLOSING_CHARS = 5000
_HEADINGS = Cue(
    "sections headings",
    r"(?i)\b(?:with|use|using|under)(?: \w+){0,2} (?:sections|headings)\b",
)


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    if not (template := next(filter(None, map(_template, prompt.pages)), None)):
        return _outline(writer)
    # An order that names some of them within a line is asking for just those.
    lines = prompt.user.instructions[-_CLOSING_CHARS:].splitlines()
    orders = "\n".join(line for line in lines if line not in template)
    given = {section.label for section in prompt.user.sections if section.kind != "instruction"}
    wanted = [marker for marker in template if marker in orders]
    wanted = wanted or [marker for marker in template if _name(marker).lower() not in given]
    hints = {marker: hint_in(template[marker]) for marker in wanted if template[marker]}
    fields = Fields(writer, {_name(marker): hint for marker, hint in hints.items()})
    values = {marker: as_text(fields.value(_name(marker), hint)) for marker, hint in hints.items()}
    return "\n\n".join(f"{marker}\n{values.get(marker, '')}".rstrip() for marker in wanted) or None


def _outline(writer: Writer) -> str | None:
    """Prose under each heading that one sentence lists: `Use the headings Aim and Cost.`"""
    if not (ask := writer.prompt.ask(_HEADINGS)) or "table" in ask.sentence:
        return None
    sign = found[0] if (found := re.search("#+ ", ask.after)) else "## "
    fields, names = Fields(writer, {}), labels_at(ask.after.replace(sign, ""))
    return "\n\n".join(f"{sign}{name}\n{fields.value(name, 'text')}" for name in names) or None


def _template(page: Page) -> dict[str, str]:
    """Each marker, with the gap under it. One in brackets with no gap closes the reply."""
    if len(page.sections) < 2 or (FORMAT.triggers | {"sections", "headings"}).isdisjoint(
        page.tokens
    ):
        return {}
    lines = [line for line in map(str.strip, page.instructions.splitlines()) if line]
    spend("the templates in its prompt", len(lines))
    template: dict[str, str] = {}
    outline = {line.strip() for s in page.sections if s.label == "template" for line in s.lines}
    for line, below in pairwise([*lines, ""]):
        if line[0].isalpha() or not marker_name(line) or len(template) == MOST_FIELDS:
            continue
        if is_gap(below) and not marker_name(below):
            template[line] = below
        elif line.startswith("#") and line in outline:
            template[line] = "<text>"
        elif template and line.startswith("[") and line[:4] == next(iter(template))[:4]:
            template[line] = ""
    return {line: gap for line, gap in template.items() if f"</{line[1:]}" not in page.instructions}


def _name(marker: str) -> str:
    return marker_name(marker) or marker
