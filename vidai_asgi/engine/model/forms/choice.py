"""One of a closed set: yes or no, one of some labels, or the letter or number of an option."""

import re

from ..reading.labels import labels_at
from ..reading.orders import is_question
from ..reading.page import Ask
from ..reading.prompt import Prompt
from ..writer import Writer
from .explaining import explained

_Q = r"[\"'`“”‘’「」*]{0,2}"
_OR = rf"{_Q}(?:,? or (?:an? )?| ?[/|] ?|, |或者?|还是|[、，]){_Q}"
_POLES = re.compile(
    rf"(?i){_Q}(?<![a-z])(?:(yes){_OR}(no)|(true){_OR}(false)|(y)/(n))(?![a-z])"
    rf"|(是){_OR}(否|不是)|(对|正确){_OR}(错误?)"
)
_MOODS = re.compile(
    rf"(?i){_Q}(?:(?:positive|negative|neutral|正面|负面|中性|积极|消极)(?:的|,)?(?:{_OR}|(?![a-z]))){{2,3}}"
)
_ANSWERING = re.compile(
    r"(?i)\b(?:answers?|respond|response|reply|return|output|say|state|give|score|only|just|either"
    r"|tell|grade|indicate|decide|determine)\b|回答|回复|输出|判断|返回"
)
_TALKS_ABOUT_IT = re.compile(r"(?i)\b(?:why|how|about|essay|story|poem|examples? of|difference)\b")
_CHOOSING = re.compile(
    r"(?i)\b(?:classif(?:y|ies)|categori[sz]es?|label|choose|select|pick|route|assign|tag|one of"
    r"|answer|respond|reply|return|output|say|which (?:of|category|one)"
    r"|(?:categories|labels|options|classes|choices|intents)(?= ?:| are))\b"
    r"|分类|归类|选择|选出|类别|选项|回答|输出|判断"
)
_LEAD_IN = re.compile(
    r"(?i)(?P<strong>[:：(\[]|\b(?:one of|into|from|between|among|(?:categories|labels|options) are)\b|[从为])"
    r"|\b(?:as|with|either|only|just|answer|respond|reply|return|output|say|word|label|is|be)\b"
    r"|回答|输出|是|属于|(?=\.?\n)"
)
_CONDITION = re.compile(
    r"(?:[\"'`“]([^\"'`“”\n]{1,30})[\"'`”]|\b([A-Z][A-Z_]{1,29}|[01]|[Yy]es|[Nn]o)\b)"
    r",? (?:if|when|for|otherwise)\b|\b(?:otherwise|else),? (?:\w+ ){0,2}?[\"'`]?([A-Z][A-Z_]{1,29}|[01]|[Nn]o)\b"
)
_BY_ITS_MARK = re.compile(
    r"(?i)\b(?:the|a|one|single|its|only|option) (?:\w+ )?(?:letter|number|index)\b|\bmultiple.choice"
    r"|\bwhich (?:of|one|option)|\b(?:choose|select|pick)\b|\b[A-D](?:, | or |/)[B-E]\b|字母|选项|序号"
)


def reply(writer: Writer) -> str | None:
    label = chosen(writer)
    return None if label is None else explained(label, writer)


def chosen(writer: Writer) -> str | None:
    prompt, judge = writer.prompt, writer.judge
    labels = _poles(prompt) or _listed(prompt) or _by_condition(prompt)
    is_marks = all(len(label) == 1 for label in labels)
    if (
        is_marks
        and (prompt.ask(_BY_ITS_MARK) or prompt.user.open_label == "answer")
        and judge.ranking
    ):
        mark = judge.ranking[0][0]
        if mark.isalpha() or re.search(r"(?i)\b(?:number|index)\b|序号", prompt.instructions):
            return mark
    return judge.choose(labels, _what_is_asked(prompt)) if labels else None


def _what_is_asked(prompt: Prompt) -> str:
    asked = prompt.instructions
    return asked.replace(prompt.subject, "") if prompt.subject != asked else asked


def _poles(prompt: Prompt) -> list[str]:
    for ask in prompt.asks(_POLES):
        stands_apart = re.search(r"(?:^|[(（:,?？-])\W*(?:an? )?$", ask.before)
        is_wanted = stands_apart or _ANSWERING.search(ask.sentence) or is_question(ask.sentence)
        is_a_kind = re.match(r"\W* (?:questions|quiz|statements|game)", ask.after)
        if is_wanted and not is_a_kind and (stands_apart or not _TALKS_ABOUT_IT.search(ask.before)):
            return [pole for pole in ask.match.groups() if pole]
    for ask in prompt.asks(_MOODS):
        is_wanted = is_question(ask.sentence) or re.search(
            r"(?i)sentiment|whether|\bif\b|判断|情感", ask.before
        )
        if is_wanted and not _TALKS_ABOUT_IT.search(ask.before):
            return re.findall(
                r"(?i)positive|negative|neutral|正面|负面|中性|积极|消极", ask.match[0]
            )
    return []


def _listed(prompt: Prompt) -> list[str]:
    for ask in prompt.asks(_CHOOSING)[:20]:
        if not (ask.is_conditional or _TALKS_ABOUT_IT.search(ask.before)) and (
            labels := _labels(ask)
        ):
            return labels
    if prompt.ask(_SENTIMENT):
        return (
            ["正面", "负面", "中性"] if prompt.is_chinese else ["positive", "negative", "neutral"]
        )
    return []


_SENTIMENT = re.compile(r"(?i)\b(?:classify|label) (?:the |its )?sentiment\b|情感分类")


def _labels(ask: Ask) -> list[str]:
    """The longest list in its sentence. Words such as `reply` start many sentences that have none."""
    text = ask.before + ask.match[0] + ask.following
    is_weak = re.fullmatch(r"(?i)answer|respond|reply|return|output|say", ask.match[0])
    best: list[str] = []
    for lead_in in list(_LEAD_IN.finditer(text, 0, len(ask.sentence) + 2))[:20]:
        if lead_in.start() < len(ask.before) and lead_in[0] not in ("从", "from", "From"):
            continue
        is_strong = lead_in["strong"] and (not is_weak or "one" in ask.sentence.lower())
        rest = text[lead_in.end() :]
        if is_weak and not is_strong and lead_in[0] in (":", "(", "[", ""):
            continue
        labels = labels_at(rest, needs_or=not is_strong and not re.match(r"\.?\n", rest))
        best = labels if len(labels) >= len(best) else best
    return best


def _by_condition(prompt: Prompt) -> list[str]:
    """`Say PASS if it is right, and FAIL otherwise.`"""
    asks = [ask for ask in prompt.asks(_CONDITION) if _ANSWERING.search(ask.sentence)]
    labels = list(dict.fromkeys(next(filter(None, ask.match.groups())) for ask in asks))
    return labels if len(labels) > 1 else []
