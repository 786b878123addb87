"""Greetings, thanks and farewells, which ask for nothing."""

import re
from typing import Literal

from ..cues import either, pattern

SmallTalk = Literal["greeting", "thanks", "farewell"]


_FAREWELL = either(
    r"""good ?bye, bye, see you(?: later| soon| tomorrow)?, good ?night, take care,
    have an? \w+ (?:day|evening|weekend), that(?:'s| is| will be) all(?: I needed)?,
    再见, 拜拜, 晚安"""
)
_THANKS = either("thanks?(?: you)?, thx, cheers, (?:I )?appreciated?, 谢谢, 多谢, 感谢")
_GREETING = either(
    """hello, hi, hiya, hey, howdy, greetings, good (?:morning|afternoon|evening|day),
    how are you(?: doing)?, how's it going, what's up, nice to meet you,
    who are you, what can you (?:do|help)(?: for)?(?: me)?(?: with)?, 你是谁,
    你好吗?, 您好, 早上好, 嗨"""
)
_FILLER = either(
    r"""there, again, everyone, all, so, very, much, many, a lot, a bunch, for, your, the, help\w*,
    and, ok, okay, great, perfect, awesome, now, today, friend, assistant, bot, no, that(?:'s)?,
    was, is, it, everything, really, work(?:s|ed), useful, nice, cool, got, info,
    你, 您, 啊, 呀, 啦, 了, 好的, 非常"""
)
_PHRASE = pattern(
    f"(?:(?P<farewell>{_FAREWELL})|(?P<thanks>{_THANKS})|(?P<greeting>{_GREETING})|{_FILLER}) ?"
)
_ORDER: tuple[SmallTalk, ...] = ("farewell", "thanks", "greeting")
_LONGEST = 120


def small_talk(text: str) -> SmallTalk | None:
    """Its kind, if the text is nothing else."""
    if len(text) > _LONGEST:
        return None
    text, kinds, at = " ".join(re.findall(r"[\w']+", text.replace("’", "'"))), set(), 0
    while at < len(text):
        if not (phrase := _PHRASE.match(text, at)):
            return None
        kinds.add(phrase.lastgroup)
        at = phrase.end()
    return next((kind for kind in _ORDER if kind in kinds), None)
