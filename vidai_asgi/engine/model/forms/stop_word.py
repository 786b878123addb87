"""A word that ends a loop of agents, such as APPROVE. It is said once there has been a round."""

from ..cues import Cue, any_word, either, pattern
from ..reading.page import Ask
from ..writer import Writer

_VERBS = "reply respond say answer end finish conclude write output return type print include"
_FILLER = either(
    """with, only, just, exactly, your, the, single, word, phrase, by, saying, message, reply,
    response, answer, back"""
)
_QUOTED = r"[\"'`“*]{1,2}([^\"'`”*\n]{2,40})[\"'`”*]"
_CAPITALS = r"(<?[A-Z][A-Z_]{1,29}(?: [A-Z]{2,20})?>?)(?!\w)"
_SAY_IT = Cue(
    _VERBS,
    rf"{either(_VERBS.replace(' ', ','))}(?:[ :]{{1,3}}{_FILLER}){{0,6}}[ :]{{1,3}}"
    rf"(?:{_QUOTED}|{_CAPITALS})",
)
_CONDITION = pattern(rf"{either('when, once, if, after')}[^,;]*")
_PURPOSE = any_word("to (?:end|finish|stop|indicate|signal)")
_IS_OVER = any_word(
    r"""done, complete\w*, finish\w*, satisf\w+, address\w*, solved, resolved, good, approv\w+,
    accept\w*, ready, meets, happy, correct, fine, over, no (?:more|further|other),
    nothing (?:more|else|left|to)"""
)
_IS_NOT_OVER = pattern(r"(?i)\b(?:not|cannot|unable)\b|n['’]t\b")
_OTHER_ANSWER = pattern(r"\b(?:or|and|else|otherwise),? (?:\w+ ){0,2}\W?[A-Z_]{2,}\b")
_VERDICTS = ("yes", "true", "json", "pass", "correct")


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    ask = next(filter(_ends_a_loop, prompt.asks(_SAY_IT, even_conditional=True)), None)
    if ask is None:
        return None
    # A reviewer that is shown each draft afresh has no rounds to count.
    is_a_review = "if " in ask.sentence.lower() and prompt.user.texts["subject"]
    if not (prompt.turn.has_spoken or is_a_review):
        return None
    return f"{writer.answer()}\n\n{_word(ask)}" if prompt.results else _word(ask)


def _word(ask: Ask) -> str:
    return ask.match[1] or ask.match[2]


def _ends_a_loop(ask: Ask) -> bool:
    if _word(ask).lower() in _VERDICTS or _OTHER_ANSWER.search(ask.after):
        return False  # it is one answer of several
    rest = f"{ask.before} {ask.after}"
    if not (condition := _CONDITION.search(rest)):
        return _PURPOSE.search(rest) is not None
    return bool(_IS_OVER.search(condition[0])) and not _IS_NOT_OVER.search(condition[0])
