"""How long a prompt wants its reply to be."""

from msgspec import Struct

from ..cues import Cue, either, pattern
from .page import Ask
from .prompt import Prompt
from .quantities import COUNT, count

_UNITS = {unit: unit for unit in ("word", "sentence", "paragraph", "line", "character")}
_UNITS |= {"char": "character", "字": "word", "句": "sentence", "段": "paragraph", "行": "line"}
_ONE = r"\ba(?= (?:short |brief )?(?:sentence|paragraph|word\b(?! (?:for|that|doc))))"
_LENGTH = Cue(
    " ".join(f"{unit} {unit}s" for unit in _UNITS),
    rf"(?i)(?:({COUNT})(?: ?[-–~到至] ?| to | or | and ))?({COUNT}|{_ONE})[ -]?"
    r"(?:(?:short|brief|full|complete|concise|simple|long|single|clear) |个)?"
    rf"({'|'.join(_UNITS)})s?(?![a-z])",
)
_LIMIT = Cue("limit", rf"(?i)\b(word|character) limit(?::| is| of) ({COUNT})")
_BELOW = pattern(either("under, below, (?:less|fewer|shorter) than") + " $")
_AT_MOST = pattern(
    either(
        r"""at most, more than, longer than, up to, max\w*(?: of|:)?, within, exceed\w*,
        limit\w*(?: \w+)?(?: \w+)?(?: \w+)?, 不超过, 最多, ≤"""
    )
    + " ?$"
)
_AT_MOST_AFTER = pattern(r"(?i),? ?\(?(?:or (?:less|fewer)|max|at most|以内|之内|内)")
_ABOVE = pattern(r"(?i)^(?!.*(?:\b(?:no|not|never)\b|n['’]t)).*\b(?:more than|over) $")
_OF_SOMETHING_ELSE = pattern(
    either(
        r"""these, those, this, my, following, first, last, next, read, wrote,
        how \w+(?: \w+)? (?:is|are), 了"""
    )
    + " ?$"
)


class Length(Struct, frozen=True):
    least: int
    most: int


def asked_lengths(prompt: Prompt) -> dict[str, Length]:
    """By unit: word, sentence, paragraph, line or character."""
    asks = [ask for ask in prompt.asks(_LENGTH) if not _OF_SOMETHING_ELSE.search(ask.before)]
    limits = {a.match[1].lower(): Length(0, count(a.match[2]) or 1) for a in prompt.asks(_LIMIT)}
    return limits | {_UNITS[ask.match[3].lower()]: _length(ask) for ask in reversed(asks)}


def _length(ask: Ask) -> Length:
    first, last = ask.match[1] or ask.match[2], ask.match[2]
    low, high = (1 if end.lower() == "a" else max(1, count(end)) for end in (first, last))
    if _ABOVE.match(ask.before):
        return Length(high + 1, high + 1)
    if _BELOW.search(ask.before):
        return Length(0, max(1, high - 1))
    if _AT_MOST.search(ask.before) or _AT_MOST_AFTER.match(ask.after):
        return Length(0, high)
    return Length(min(low, high), high)
