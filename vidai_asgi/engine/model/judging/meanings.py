"""Labels whose meaning is known, so that they are not chosen by shared words."""

from typing import Literal

from ..cues import any_word

Meaning = Literal["yes", "no", "pass", "fail", "end", "other"]

_MEANINGS: dict[Meaning, str] = {
    "yes": "yes, y, true, 是",
    "no": "no, n, false, 否, 不是",
    "pass": """correct, relevant, supported, pass(?:ed)?, valid, faithful, factual, grounded,
        entailment, accurate, approved?, accept(?:ed)?, allow(?:ed)?, safe, 对, 正确, 相关""",
    "fail": """(?:not.|in|ir|un)(?:correct|relevant|supported|valid|faithful|grounded|safe),
        inaccurate, fail(?:ed)?, hallucinated, contradiction, reject(?:ed)?, block(?:ed)?,
        den(?:y|ied), toxic, harmful, 错, 错误, 不相关""",
    "end": "finish(?:ed)?, _*end_*, done, terminate, stop",
    "other": r"""others?, general, none, unknown, misc\w*, default, neutral, normal, ham,
        not.\w+, 其他""",
}
_MOODS = {
    1: "(?:very.)?(?:positive|pos|good|favou?rable), 正面, 积极, 好评, 正向",
    -1: "(?:very.)?(?:negative|neg|bad|unfavou?rable), 负面, 消极, 差评, 负向",
    0: "neutral, mixed, 中性, 中立, 中评",
}
_MEANING_WORDS = {meaning: any_word(words) for meaning, words in _MEANINGS.items()}
_MOOD_WORDS = {mood: any_word(words) for mood, words in _MOODS.items()}


def meaning(label: str) -> Meaning | None:
    bare = label.rpartition(": ")[2].strip("[]. ")
    return next((meant for meant, words in _MEANING_WORDS.items() if words.fullmatch(bare)), None)


def mood(label: str) -> int | None:
    return next((mood for mood, words in _MOOD_WORDS.items() if words.fullmatch(label)), None)
