"""Words that are to be said as they are, as when a voice model is used to read a text out."""

from ..cues import either, pattern
from ..writer import Writer

_LONGEST = 100_000
_VERB = either("say, read, repeat, speak")
_AS_IT_IS = either("verbatim, exactly, aloud, out loud, word for word, after me")
_THE_USERS = pattern(
    rf"\s*{_VERB} (?:out |back )?(?:the user(?:['’]s)? \w+|what the user \w+) "
    rf"(?:back )?{_AS_IT_IS}"
)
_THESE = either("the following, this, these words")
_GIVEN = pattern(
    rf"\s*{_VERB} (?:{_THESE} )?{_AS_IT_IS}(?: {_THESE})?"
    r"(?::?\s+[\"“]([^\"”]+)[\"”]\.?|:\s+([^\"“\n][^\n]*))\s*"
)


def reply(writer: Writer) -> str | None:
    """The order must open its message. Further in, it is mostly for one step of a script."""
    said, system = writer.prompt.turn.prompt[:_LONGEST], writer.prompt.request.system[:_LONGEST]
    if said and _THE_USERS.match(system):
        return said
    given = _GIVEN.fullmatch(said) or _GIVEN.fullmatch(system)
    return (given[1] or given[2].rstrip()) if given else None
