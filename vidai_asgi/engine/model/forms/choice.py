"""One of a closed set: yes or no, one of some labels, or the letter or number of an option."""

import re

from ..cues import Cue, any_word, either, pattern, word_cue
from ..reading.labels import labels_at
from ..reading.orders import is_question
from ..reading.page import Ask
from ..reading.prompt import Prompt
from ..writer import Writer
from .explaining import explained

_QUOTE = r"[\"'`“”‘’「」*]{0,2}"
_OR = rf"{_QUOTE}(?:,? or (?:an? )?| ?[/|] ?|, |或者?|还是|[、，]){_QUOTE}"
_MOOD = "positive|negative|neutral|正面|负面|中性|积极|消极"

_POLES = Cue(
    "yes true y 是 错",
    rf"(?i){_QUOTE}(?<![a-z])(?:(yes){_OR}(no)|(true){_OR}(false)|(y)/(n))(?![a-z])"
    rf"|(是){_OR}(否|不是)|(对|正确){_OR}(错误?)",
)
_MOODS = Cue("negative 负 消", rf"(?i){_QUOTE}(?:(?:{_MOOD})(?:的|,)?(?:{_OR}|(?![a-z]))){{2,3}}")
_SENTIMENT = Cue("sentiment 感", either("(?:classify|label) (?:the |its )?sentiment, 情感分类"))
_CHOOSING = word_cue(
    """classify, classifies, categorise, categorize, categorizes, label, choose, select, pick,
    route, assign, tag, one of, which category, categories, labels, options, classes, choices,
    intents, 分类, 归类, 选择, 选出, 类别, 选项, 判断"""
)
_REPLYING = word_cue("answer, respond, reply, return, output, say, 回答, 输出")
_WORD_FOR_A_CASE = r"[A-Z][A-Z_]{1,29}|[01]|[Yy]es|[Nn]o"
_CASE = Cue(
    "if when for otherwise else",
    rf"(?:[\"'`“]([^\"'`“”\n]{{1,30}})[\"'`”]|\b({_WORD_FOR_A_CASE})),? (?:if|when|for|otherwise)\b"
    rf"|\b(?i:otherwise|else),? (?:\w+ ){{0,2}}?{_QUOTE}({_WORD_FOR_A_CASE})\b",
)
_BY_ITS_MARK = Cue(
    "letter number index choice which choose select pick b 母 项 号",
    r"\b[A-D](?:, | or |/)[B-E]\b|"
    + either(
        """letter, number, index, multiple.choice, which (?:of|one|option), choose, select, pick,
        字母, 选项, 序号"""
    ),
)

_ANSWERING = any_word(
    """answers?, respond, response, reply, return, output, says?, state, give, score, only, just,
    either, tell, grade, indicate, decide, determine, 回答, 回复, 输出, 判断, 返回"""
)
_JUDGING = any_word("sentiment, whether, if, 判断, 情感")
_TALKS_ABOUT_IT = any_word("why, how, about, essay, story, poem, examples? of, difference")
_STANDS_APART = pattern(r"(?:^|[(（:,?？-])\W*(?:an? )?$")
_IS_A_KIND_OF_THING = pattern(r"\W* (?:questions|quiz|statements|game)")
_BEFORE_A_SET = either("one of, into, from, between, among, are, 从, 为")
_BEFORE_ALTERNATIVES = either(
    """as, with, either, only, just, answer, respond, reply, return, output, say, word, label, is,
    be, 回答, 输出, 是, 属于"""
)
_LEAD_IN = pattern(rf"(?P<sign>[:：(\[]|(?=\.?$))|(?P<set>{_BEFORE_A_SET})|{_BEFORE_ALTERNATIVES}")
_LOOKED_AT = 20


def reply(writer: Writer) -> str | None:
    label = chosen(writer)
    return None if label is None else explained(label, writer)


def chosen(writer: Writer) -> str | None:
    prompt = writer.prompt
    labels = _poles(prompt) or _moods(prompt) or _listed(prompt) or _cases(prompt)
    if all(len(label) == 1 for label in labels) and (mark := _mark(writer)):
        return mark
    if not labels:
        return None
    asked = prompt.instructions.replace(prompt.subject, "") or prompt.instructions
    return writer.judge.choose(labels, asked)


def _mark(writer: Writer) -> str | None:
    """The letter of the best option; or its number, if a number is asked for."""
    prompt = writer.prompt
    if not (prompt.ask(_BY_ITS_MARK) or prompt.user.open_label == "answer"):
        return None
    takes_a_number = not prompt.tokens.isdisjoint(("number", "index", "号"))
    marks = [mark for mark, _ in writer.judge.ranking if mark.isalpha() or takes_a_number]
    return marks[0] if marks else None


def _poles(prompt: Prompt) -> list[str]:
    for ask in prompt.asks(_POLES, even_conditional=True):
        is_an_order = _ANSWERING.search(ask.sentence) or is_question(ask.sentence)
        is_wanted = is_an_order and not _TALKS_ABOUT_IT.search(ask.before)
        if (is_wanted or _STANDS_APART.search(ask.before)) and not _IS_A_KIND_OF_THING.match(
            ask.after
        ):
            return [pole for pole in ask.match.groups() if pole]
    return []


def _moods(prompt: Prompt) -> list[str]:
    for ask in prompt.asks(_MOODS):
        is_wanted = is_question(ask.sentence) or _JUDGING.search(ask.before)
        if is_wanted and not _TALKS_ABOUT_IT.search(ask.before):
            return re.findall(f"(?i){_MOOD}", ask.match[0])
    return []


def _listed(prompt: Prompt) -> list[str]:
    for cue in (_CHOOSING, _REPLYING):
        for ask in prompt.asks(cue)[:_LOOKED_AT]:
            labels = [] if _TALKS_ABOUT_IT.search(ask.before) else _labels(ask, cue is _CHOOSING)
            if labels:
                return labels
    if not prompt.ask(_SENTIMENT):
        return []
    return ["正面", "负面", "中性"] if prompt.is_chinese else ["positive", "negative", "neutral"]


def _labels(ask: Ask, is_choosing: bool) -> list[str]:
    """The longest list in its sentence. After a mere `reply`, it must have an `or` in it."""
    text = ask.before + ask.match[0] + ask.following
    best: list[str] = []
    for lead_in in list(_LEAD_IN.finditer(ask.sentence))[-_LOOKED_AT:]:
        is_too_early = lead_in.start() < len(ask.before) and lead_in[0].lower() not in (
            "从",
            "from",
        )
        if is_too_early or (lead_in.lastgroup == "sign" and not is_choosing):
            continue
        is_a_set = is_choosing and lead_in.lastgroup
        labels = labels_at(text[lead_in.end() :], needs_or=not is_a_set)
        best = labels if len(labels) >= len(best) else best
    return best


def _cases(prompt: Prompt) -> list[str]:
    """`Say PASS if it is right, and FAIL otherwise.`"""
    asks = [a for a in prompt.asks(_CASE, even_conditional=True) if _ANSWERING.search(a.sentence)]
    labels = list(dict.fromkeys(next(filter(None, ask.match.groups())) for ask in asks))
    return labels if len(labels) > 1 else []
