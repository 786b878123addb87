"""A number alone: a score in a range, or a figure from the context."""

from ..cues import DIGITS, Cue, any_word, pattern
from ..reading.mentions import numbers_in
from ..reading.quantities import RANGE, range_in
from ..writer import Writer
from .explaining import explained

_RANGE = Cue(f"{DIGITS} five ten", RANGE.pattern)
_ONLY_A_NUMBER = Cue(
    "number integer digit digits 字",
    r"(?i)\b(?:only|just|with|single) (?:with )?(?:an? |the |one )?(?:single )?"
    r"(?:number|integer|digit)\b(?! of)|\b(?:number|integer|digits) only\b"
    r"|[只仅](?:回答|输出|返回)(?:一个)?数字",
)
_TAGGED = Cue("[", r"['\"]?(\[[A-Z]{3,20}\]) (?:followed by |[<({])")
"""As in `[SCORE] followed by a number`."""

_SCORING = any_word(
    """rate, rating, score, scale, grade, stars, probability, confidence, likelihood,
    (?:an?|single|one|random|whole) (?:number|integer|float|decimal|value),
    打分, 评分, 数字, 整数, 分数"""
)
_TALKS_ABOUT_IT = any_word("why, what does, explain, describe, function, script, write")
_BY_CHANCE = any_word("random, pick, choose, think of, 随机")
_COUNTS_SOMETHING = pattern(
    r"(?i) ?(?:\w+ )?(?:word|sentence|paragraph|item|bullet|line|character)s"
)


def reply(writer: Writer) -> str | None:
    if (value := chosen(writer)) is None:
        return None
    tag = writer.prompt.ask(_TAGGED)
    return explained(f"{tag.match[1]} {value}" if tag else str(value), writer)


def chosen(writer: Writer) -> float | None:
    prompt = writer.prompt
    for ask in prompt.asks(_RANGE):
        is_wanted = _SCORING.search(ask.sentence) and not _TALKS_ABOUT_IT.search(ask.before)
        scale = range_in(ask.before[-40:] + ask.match[0])
        if is_wanted and scale and not _COUNTS_SOMETHING.match(ask.after):
            by_chance = _BY_CHANCE.search(ask.before) and "scale" not in ask.sentence
            return scale.at(writer.random.random() if by_chance else writer.judge.quality)
    if (tag := prompt.ask(_TAGGED)) and _SCORING.search(tag.sentence):
        return round(writer.judge.quality)  # with no range, 0 and 1 are the safest
    if prompt.ask(_ONLY_A_NUMBER):
        figures = [figure for figure, _ in numbers_in(" ".join(writer.known_answer()))]
        return figures[0] if figures else writer.random.randint(1, 9)
    return None
