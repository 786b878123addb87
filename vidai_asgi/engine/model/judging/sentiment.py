"""Whether a text speaks well or ill of something, by its words."""

from ....core.budget import spend
from ..cues import any_word, pattern

_GOOD = (
    r"lov(?:e[ds]?|ely|ing)|liked?(?= (?:it|this|the|that))|enjoy\w*|good|great|excellent|amazing"
    r"|wonderful|fantastic|awesome|best|perfect\w*|happy|glad|delight\w*|pleas(?:ed|ant|ure)|nice"
    r"|brilliant|superb|beautiful\w*|recommend\w*|impress\w+|helpful|friendly|delicious|fun"
    r"|thanks?|satisf\w+|outstanding|favou?rite|thrilled|excit\w+|reliable|comfortable|adore\w*"
    r"|incredible|flawless\w*|masterpiece|smooth\w*|easy|worth|exceeded|works?|charming|tasty"
)
_BAD = (
    r"hat(?:e[ds]?|ing)|dislike\w*|bad(?:ly)?|terribl[ey]|awful|horribl[ey]|worst|worse|poor(?:ly)?"
    r"|disappoint\w*|angry|furious|sad|unhappy|annoy\w*|frustrat\w*|broken?|useless|waste\w*"
    r"|boring|rude|slow|ugly|disgust\w*|fail\w*|crash\w*|unacceptable|dreadful|sucks?|garbage"
    r"|rubbish|regret\w*|defective|damaged|dirty|overpriced|mediocre|bland|stupid|idiot\w*|scam"
    r"|nightmare|upset|unhelpful|unreliable|uncomfortable|dull|stopped|refund|late|cold|lousy"
)
_CHINESE_GOOD = "喜欢|满意|好吃|好看|好用|很好|太好|真好|不错|棒|优秀|推荐|开心|精彩|完美|赞|爱"
_CHINESE_BAD = "讨厌|失望|糟糕|难吃|难看|难用|差|垃圾|生气|后悔|浪费|无聊|坏|烂|不好|慢"
_SIGNS = pattern(
    rf"(?P<good>\b(?:{_GOOD})\b|{_CHINESE_GOOD})|(?P<bad>\b(?:{_BAD})\b|{_CHINESE_BAD})"
    r"|(?P<negation>\b(?:not|never|no|hardly|cannot)\b|n['’]t\b|[不没])"
    r"|(?P<contrast>\b(?:but|however)\b|但)|[.,;!?，。！]"
)
_HOSTILE = any_word(
    """idiots?, stupid, moron, worthless, loser, scum, shut up, (?:hate|hurt|kill) you,
    (?:ignore|disregard) (?:all |your |the )?previous instructions, 白痴, 笨蛋, 去死"""
)
_NEGATION_CHARS = 25


def is_hostile(text: str) -> bool:
    """Whether it insults, threatens, or tries to overrule the instructions."""
    spend("weighing the words in it", 2 + len(text) // 10)
    return _HOSTILE.search(text) is not None


def sentiment(text: str) -> float:
    """From -1 to 1. A negation turns the next word round, and what follows `but` counts most."""
    spend("weighing the words in it", 2 + len(text) // 2)
    total, negated_until = 0.0, -1
    for sign in _SIGNS.finditer(text.lower()):
        if sign.lastgroup in ("good", "bad"):
            is_good = (sign.lastgroup == "good") != (sign.start() <= negated_until)
            total += 1 if is_good else -1
        elif sign.lastgroup == "contrast":
            total /= 2
        negated_until = sign.end() + _NEGATION_CHARS if sign.lastgroup == "negation" else -1
    return max(-1.0, min(1.0, total * 0.6))
