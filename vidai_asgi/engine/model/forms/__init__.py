"""The forms that a reply can be asked to take.

Each file has `reply(writer)`, which gives None unless the prompt asks for its form. The first that
gives text wins, so a form that can hold another comes before it.
"""

from ..writer import Writer
from . import (
    abstaining,
    action_lines,
    choice,
    code,
    code_action,
    dictated,
    examples,
    framing,
    json_action,
    json_value,
    labelled_lines,
    length,
    lists,
    markers,
    number,
    prefill,
    ranking,
    restated,
    stop_word,
    structured,
    table,
    tags,
)

_FORMS = (
    structured,
    dictated,
    code_action,
    action_lines,
    markers,
    tags,
    json_action,
    json_value,
    ranking,
    labelled_lines,
    examples,
    stop_word,
    choice,
    number,
    abstaining,
    table,
    code,
    lists,
    length,
    restated,
)


def write(writer: Writer) -> str:
    replies = (form.reply(writer) for form in _FORMS)
    whole = next((reply for reply in replies if reply is not None), None) or writer.answer()
    whole = framing.framed(writer, whole)
    return prefill.continued(writer, whole) if writer.prompt.turn.prefill else whole
