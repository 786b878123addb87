"""A question that is to be rewritten, as for a search. It is given back, so the search works."""

from ..cues import Cue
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
    return labelled[-1][:4000] if labelled else prompt.question or prompt.task
