"""A number alone: a score in a range, or a figure from the context."""

import re

from ..reading.quantities import RANGE, Range, range_in
from ..writer import Writer
from .explaining import explained

_SCORING = re.compile(
    r"(?i)\b(?:rate|rating|score|scale|grade|stars|probability|confidence|likelihood)\b"
    r"|\b(?:a|an|single|one|random|whole) (?:number|integer|float|decimal|value)\b|打分|评分|数字|整数|分数"
)
_COUNTS_SOMETHING = re.compile(
    r"(?i) ?(?:\w+ )?(?:word|sentence|paragraph|item|bullet|line|character)s"
)
_TALKS_ABOUT_IT = re.compile(
    r"(?i)\b(?:why|what (?:does|is the \w+ scale)|explain|describe|function|script|write)\b"
)
_ONLY_A_NUMBER = re.compile(
    r"(?i)\b(?:only|just|with|single) (?:with )?(?:an?|the|one)? ?(?:single )?(?:number|integer|digit)\b(?! of)"
    r"|\b(?:number|integer|digits) only\b|(?:只|仅)(?:回答|输出|返回)(?:一个)?数字"
)
_TAGGED = re.compile(r"(\[[A-Z]{3,20}\]) (?:followed by |<|\(|\{)")
_BY_CHANCE = re.compile(r"(?i)\b(?:random|pick|choose|think of)\b|随机")


def reply(writer: Writer) -> str | None:
    if (value := chosen(writer)) is None:
        return None
    tag = _TAGGED.search(writer.prompt.instructions)
    return explained(f"{tag[1]} {value}" if tag else str(value), writer)


def chosen(writer: Writer) -> int | float | None:
    prompt = writer.prompt
    for ask in prompt.asks(RANGE):
        is_wanted = _SCORING.search(ask.sentence) and not _TALKS_ABOUT_IT.search(ask.before)
        if is_wanted and not ask.is_conditional and not _COUNTS_SOMETHING.match(ask.after):
            if scale := range_in(ask.before[-40:] + ask.match[0]):
                by_chance = _BY_CHANCE.search(ask.before) and "scale" not in ask.sentence
                return scale.at(writer.random.random() if by_chance else writer.judge.quality)
    if "] " in prompt.instructions and _TAGGED.search(prompt.instructions) and prompt.ask(_SCORING):
        return Range(0, 1, is_whole=True).at(writer.judge.quality)
    if prompt.ask(_ONLY_A_NUMBER):
        figure = re.search(
            r"-?\d{1,15}(?:\.\d{1,9})?", " ".join(writer.known_answer()).replace(",", "")
        )
        return (
            (float if "." in figure[0] else int)(figure[0])
            if figure
            else writer.random.randint(1, 9)
        )
    return None
