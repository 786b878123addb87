"""A question that is to be rewritten, as for a search. It is given back, so the search works."""

from ..cues import Cue
from ..reading.headings import LABEL
from ..reading.prompt import SHORT_CHARS
from ..writer import Writer

_REWRITE = Cue(
    "question query",
    r"(?i)\b(?:rewrite|rephrase|reformulate|re-write)\b[^.\n]{0,40}\b(?:question|query)\b"
    r"|\bstand-?alone (?:question|query)|\b(?:a|an improved|one) search query",
)


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    if not prompt.ask(_REWRITE):
        return None
    labelled = [s.text for s in prompt.user.current if s.kind in ("question", "subject") and s.text]
    if not labelled:
        return prompt.question or prompt.task
    last_line = labelled[-1].rpartition("\n")[2]
    follow_up = LABEL.match(last_line) if "\n" in labelled[-1] else None  # after a chat's history
    return (last_line[follow_up.end() :] if follow_up else labelled[-1])[:SHORT_CHARS]
