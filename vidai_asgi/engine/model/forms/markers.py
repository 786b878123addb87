"""Fields that each stand under a marker, such as `[[ ## answer ## ]]` or `### Answer`."""

from itertools import pairwise

from ..reading.orders import FORMAT_CUE, is_placeholder
from ..reading.page import Page
from ..reading.sections import marker_name
from ..writer import Writer, as_text
from .fields import MOST_FIELDS, Fields, hint_in

_TEMPLATE_CHARS = 50_000


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    template = next(filter(None, map(_template, prompt.pages)), None)
    if not template:
        return None
    given = {section.label for section in prompt.user.sections if section.kind != "instruction"}
    wanted = {marker: gap for marker, gap in template.items() if _name(marker).lower() not in given}
    # An order that names some of them within a line is asking for just those.
    lines = [line for line in prompt.user.instructions.splitlines() if line not in template]
    named = {
        marker: gap for marker, gap in template.items() if any(marker in x for x in lines[-20:])
    }
    wanted = named or wanted
    hints = {_name(marker): hint_in(gap) for marker, gap in wanted.items() if gap}
    fields = Fields(writer, hints)
    return (
        "\n\n".join(
            f"{marker}\n{as_text(fields.value(_name(marker), hint_in(gap)))}" if gap else marker
            for marker, gap in wanted.items()
        )
        or None
    )


def _template(page: Page) -> dict[str, str]:
    """Each marker, with the gap under it. One with no gap closes the reply."""
    if "\n" not in page.instructions or not (cue := FORMAT_CUE.search(page.instructions)):
        return {}
    lines = [line.strip() for line in page.instructions[cue.end() :][:_TEMPLATE_CHARS].splitlines()]
    template: dict[str, str] = {}
    for line, below in pairwise([*filter(None, lines), ""]):
        if not marker_name(line) or f"</{line[1:]}" in lines or len(template) > MOST_FIELDS:
            continue
        if is_placeholder(below) and not marker_name(below):
            template[line] = below
        elif template and line[:4] == next(iter(template))[:4] and line.startswith("["):
            template[line] = ""
    return template


def _name(marker: str) -> str:
    return marker.strip("[]<>=#*@%~:- ")
