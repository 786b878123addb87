"""A number alone: a score in a range, or a figure from the context."""

from ..cues import Cue, any_word, pattern
from ..reading.choices import SCORING
from ..reading.mentions import numbers_in
from ..writer import Writer
from .explaining import explained

_ONLY_A_NUMBER = Cue(
    "number integer digit digits 字",
    r"(?i)\b(?:only|just|with|single) (?:with )?(?:an? |the |one )?(?:single )?"
    r"(?:number|integer|digit)\b(?! of)|\b(?:number|integer|digits) only\b"
    r"|[只仅](?:回答|输出|返回)(?:一个)?数字",
)
_TAGGED = Cue("[", r"['\"]?(\[[A-Z]{3,20}\]) (?:followed by |[<({])")
"""As in `[SCORE] followed by a number`."""
_IN_BRACKETS = pattern(r"(\w{1,30}: )?\[\[\w{1,3}\]\]")
_BY_CHANCE = any_word("random, pick, choose, think of, 随机")


def reply(writer: Writer) -> str | None:
    if (value := chosen(writer)) is None:
        return None
    if tag := writer.prompt.ask(_TAGGED):
        return explained(f"{tag.match[1]} {value}", writer)
    if example := _IN_BRACKETS.search(writer.prompt.instructions):
        return explained(f"{example[1] or ''}[[{value}]]", writer)
    return explained(str(value), writer)


def chosen(writer: Writer) -> float | None:
    prompt = writer.prompt
    if offered := writer.judge.scale:
        scale, ask = offered
        by_chance = _BY_CHANCE.search(ask.before) and "scale" not in ask.sentence
        return scale.at(writer.random.random() if by_chance else writer.judge.quality)
    if (tag := prompt.ask(_TAGGED)) and SCORING.search(tag.sentence):
        return round(writer.judge.quality)  # with no range, 0 and 1 are the safest
    if prompt.ask(_ONLY_A_NUMBER):
        figures = [mention.value for mention in numbers_in(" ".join(writer.known_answer()))]
        return figures[0] if figures else writer.random.randint(1, 9)
    return None
