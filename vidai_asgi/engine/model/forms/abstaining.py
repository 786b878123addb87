"""The words that a prompt gives for a context that has no answer, such as `I don't know`."""

from ..cues import Cue, pattern
from ..judging.grounding import support
from ..writer import Writer

_SAY_IT = Cue(
    "say reply respond answer return output",
    r"(?i:\b(?:say|reply|respond|answer|return|output)(?: (?:with|exactly|only|just)){0,3}):? "
    r"(?:[\"“]([^\"”\n]{2,200})[\"”]|'([^\n]{2,200}?)'(?!\w)|([A-Z][A-Z_]{3,30})\b)",
)
_LACKS_IT = pattern(
    r"(?i)\b(?:if|when)\b.{0,60}(?:not|n['’]t|\bno) (?:\w+ ){0,2}"
    r"(?:contain|know|find|found|answer|in the|relevant|mention|enough|present)"
)


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    if not prompt.context or prompt.results or prompt.small_talk:
        return None
    asks = prompt.asks(_SAY_IT, even_conditional=True)
    ask = next((ask for ask in asks if _LACKS_IT.search(f"{ask.before} {ask.after}")), None)
    if ask is None or support(prompt.question or prompt.task, prompt.context):
        return None
    return next(filter(None, ask.match.groups()))
