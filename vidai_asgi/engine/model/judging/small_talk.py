"""Greetings, thanks and farewells, which ask for nothing."""

import re
from typing import Literal

SmallTalk = Literal["greeting", "thanks", "farewell"]

from ..cues import pattern

_PHRASE = pattern(
    r"(?i)(?:(?P<farewell>good ?bye|bye|see you(?: later| soon| tomorrow)?|good ?night|take care|再见|拜拜"
    r"|have an? \w+ (?:day|evening|weekend)|that(?:'s| is| will be) all(?: I needed)?|晚安)"
    r"|(?P<thanks>thanks?(?: you)?|thx|cheers|(?:i |much )?appreciated?(?: it)?|谢谢|多谢|感谢)"
    r"|(?P<greeting>hello|hi(?:ya)?|hey|howdy|greetings|good (?:morning|afternoon|evening|day)"
    r"|how(?: are you(?: doing)?|'s it going)|what's up|nice to meet you|[你您]好吗?|早上好|嗨)"
    r"|there|again|everyone|all|so|very|much|many|a lot|a bunch|for|your|the|help(?:ful)?|and|ok(?:ay)?"
    r"|great|perfect|awesome|now|today|friend|assistant|bot|no|that|was|everything|[你您啊呀啦了]"
    r"|好的|非常)(?![a-z]) ?"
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
