"""The closed set of answers that a prompt allows: some labels, or the numbers of a scale."""

import re

from ..cues import DIGITS, Cue, any_word, either, pattern, word_cue
from .labels import MOST_OPTIONS, labels_at
from .orders import is_question
from .page import Ask
from .prompt import Prompt
from .quantities import RANGE, Range, range_in

_QUOTE = r"[\"'`“”‘’「」*]{0,2}"
_OR = rf"{_QUOTE}(?:,? or (?:an? )?| ?[/|] ?|, |或者?|还是|[、，]){_QUOTE}"
_MOOD = "positive|negative|neutral|正面|负面|中性|积极|消极"
_WORD_FOR_A_CASE = r"[A-Z][A-Z_]{1,29}|[01]|[Yy]es|[Nn]o"

_POLES = Cue(
    "yes true y 是 错",
    rf"(?i){_QUOTE}(?<![a-z])(?:(yes){_OR}(no)|(true){_OR}(false)|(y){_OR}(n))(?![a-z])"
    rf"|(是){_OR}(否|不是)|(对|正确){_OR}(错误?)",
)
_MOODS = Cue("negative 负 消", rf"(?i){_QUOTE}(?:(?:{_MOOD})(?:的|,)?(?:{_OR}|(?![a-z]))){{2,3}}")
_SENTIMENT = Cue("sentiment 感", either("(?:classify|label) (?:the |its )?sentiment, 情感分类"))
_CHOOSING = word_cue(
    """classify, classifies, categorise, categorize, categorizes, label, choose, select, pick,
    route, assign, tag, one of, verdict, outputs are, answers are, values are,
    which category, categories, labels, options, classes, choices,
    intents, 分类, 归类, 选择, 选出, 类别, 选项, 判断"""
)
_REPLYING = word_cue(
    "answer, respond, reply, return, output, say, print, decide, determine, 回答, 输出"
)
_IS_IT = Cue(
    "is", r"(?i)(?<![^\n] )\bis (?:this|it|the \w+)(?: [\w-]+)?? (?=[\w -]{1,40}(?:,| or ))"
)
_ONE_WORD = Cue("word label", either("(?:one|single).word, (?:only|just) the label"))
_THE_ONE = Cue(
    "the", r"(?i)\b(?:with|return|output|select|choose|pick)(?: only| just)? the (?:next )?(\w+)"
)
_CASE = Cue(
    "if when for otherwise else",
    rf"(?:[\"'`“]([^\"'`“”\n]{{1,30}})[\"'`”]|\b({_WORD_FOR_A_CASE})),? (?:if|when|for|otherwise)\b"
    rf"|\b(?i:otherwise|else),? (?:\w+ ){{0,2}}?{_QUOTE}({_WORD_FOR_A_CASE})\b",
)
_BRANCH = Cue(
    "if otherwise else",
    r"(?i)\b(?:write|say|answer|respond|reply|return|output)(?: with)?"
    r" [\"'`]([^\"'`\n]{1,30})[\"'`]",
)
_BOOLEAN = Cue(
    "boolean bool", r"(?i)\b(?:with|return|output|only|just) a (?:single )?bool(?:ean)?\b"
)
_SCALE = Cue(f"{DIGITS} five ten", RANGE.pattern)

_ANSWERING = any_word(
    """answers?, respond, response, reply, return, output, says?, state, give, score, only,
    just, either, tell, grade, indicate, decide, determine, put, print, write, 回答, 回复, 输出,
    判断, 返回"""
)
_JUDGING = any_word("sentiment, whether, if, 判断, 情感")
SCORING = any_word(
    """rate, rating, score, scale, grade, stars, probability, confidence, likelihood,
    (?:an?|single|one|random|whole) (?:number|integer|float|decimal|value),
    打分, 评分, 数字, 整数, 分数"""
)
_TALKS_ABOUT_IT = any_word("why, how, about, essay, story, poem, examples? of, difference")
_TALKS_ABOUT_A_SCALE = any_word("why, what does, explain, describe, function, script, write")
_STANDS_APART = pattern(r"(?:^|[(（:,?？-])\W*(?:an? )?$")
_IS_A_KIND_OF_THING = pattern(r"\W* (?:questions|quiz|statements|game)")
_COUNTS_SOMETHING = pattern(r"(?i) ?(?:\w+ )?(?:word|sentence|paragraph|item|bullet|line|char\w+)s")

_BEFORE_A_SET = either("one of, into, from, between, among, are, 从, 为")
_BEFORE_ALTERNATIVES = either(
    """as, with(?! no (?!or )), either, only, just, answer, respond, reply, return, output, say,
    pick, choose, select, word, label, is, be, about, by, 回答, 输出, 是, 属于"""
)
_LEAD_IN = pattern(rf"(?P<sign>[:：(\[]|(?=\.?\n))|(?P<set>{_BEFORE_A_SET})|{_BEFORE_ALTERNATIVES}")
_OPENS_A_QUOTATION = pattern(r" [\"'`](?:\w[\w ]{0,30})?$")
_OPTIONS_IN_BRACKETS = pattern(r"\((?:\w{1,30}, ){1,20}\w{1,30},? or \w{1,30}\)")
_TAGGED = pattern(r"<(category|label|option|intent|class)>([^<>\n]{1,60})</\1>")
_SAYS_ONLY = any_word("only, exactly, either, one word, just")
_LOOKED_AT = 20


def labels_offered(prompt: Prompt) -> list[str]:
    for finder in (_poles, _moods, _listed, _asked, _cases, _branches, _of_a_named_set, _implied):
        if labels := finder(prompt):
            return labels
    return []


def scale_offered(prompt: Prompt) -> tuple[Range, Ask] | None:
    for ask in prompt.asks(_SCALE):
        is_wanted = SCORING.search(ask.sentence) and not _TALKS_ABOUT_A_SCALE.search(
            ask.before.rpartition(" then ")[2]
        )
        scale = range_in(ask.before[-40:] + ask.match[0])
        if is_wanted and scale and not _COUNTS_SOMETHING.match(ask.after):
            return scale, ask
    return None


def _poles(prompt: Prompt) -> list[str]:
    """`Answer yes or no.`"""
    for ask in prompt.asks(_POLES, even_conditional=True):
        ends_a_question = is_question(ask.sentence) and len(ask.after) < 4
        is_asked = ends_a_question or _ANSWERING.search(ask.sentence)
        is_wanted = is_asked and not _TALKS_ABOUT_IT.search(ask.before)
        if _IS_A_KIND_OF_THING.match(ask.after):
            continue
        if is_wanted or _STANDS_APART.search(ask.before):
            return [pole for pole in ask.match.groups() if pole]
    return []


def _moods(prompt: Prompt) -> list[str]:
    """`Is this review positive or negative?`"""
    for ask in prompt.asks(_MOODS):
        is_wanted = is_question(ask.sentence) or _JUDGING.search(ask.before)
        if is_wanted and not _TALKS_ABOUT_IT.search(ask.before):
            return re.findall(f"(?i){_MOOD}", ask.match[0])
    return []


def _listed(prompt: Prompt) -> list[str]:
    """`Classify it as one of: a, b, c.`"""
    for cue in (_CHOOSING, _REPLYING):
        for ask in prompt.asks(cue)[:_LOOKED_AT]:
            labels = [] if _TALKS_ABOUT_IT.search(ask.before) else _labels(ask, cue is _CHOOSING)
            if labels:
                return labels
    return []


def _labels(ask: Ask, is_choosing: bool) -> list[str]:
    """The longest list in its sentence. After a mere `reply`, it must have an `or` in it."""
    text = ask.before + ask.match[0] + ask.following
    best: list[str] = []
    for lead_in in list(_LEAD_IN.finditer(text, 0, len(ask.sentence) + 1))[-_LOOKED_AT:]:
        if lead_in.start() < len(ask.before) and lead_in[0].lower() not in ("从", "from"):
            continue
        is_closed = is_choosing or (
            lead_in[0] in ("(", "[", ":") and _SAYS_ONLY.search(ask.sentence)
        )
        is_closed = is_closed or _OPTIONS_IN_BRACKETS.match(text, lead_in.start())
        is_quoted = _OPENS_A_QUOTATION.search(ask.sentence, 0, lead_in.start())
        if is_quoted or (lead_in.lastgroup == "sign" and not is_closed):
            continue
        labels = labels_at(text[lead_in.end() :], needs_or=not (is_closed and lead_in.lastgroup))
        best = labels if len(labels) >= len(best) else best
    return best


def _asked(prompt: Prompt) -> list[str]:
    """`Is this spam or ham? One word.`"""
    asks = prompt.asks(_IS_IT) if prompt.ask(_ONE_WORD) else []
    return next(filter(None, (labels_at(ask.after, needs_or=True) for ask in asks)), [])


def _cases(prompt: Prompt) -> list[str]:
    """`Say PASS if it is right, and FAIL otherwise.`"""
    asks = [a for a in prompt.asks(_CASE, even_conditional=True) if _ANSWERING.search(a.sentence)]
    labels = list(dict.fromkeys(next(filter(None, ask.match.groups())) for ask in asks))
    return labels if len(labels) > 1 else []


def _of_a_named_set(prompt: Prompt) -> list[str]:
    """`Workers: a, b. Respond with the worker.`"""
    for ask in prompt.asks(_THE_ONE)[:_LOOKED_AT] if ":" in prompt.tokens else ():
        _, found, rest = prompt.instructions.partition(f"{ask.match[1][1:]}s:")
        if found and (labels := labels_at(rest[:3000])):
            return labels
    return []


def _branches(prompt: Prompt) -> list[str]:
    """`If it is so, write 'a'. Otherwise write 'b'.`"""
    asks = prompt.asks(_BRANCH, even_conditional=True)
    is_complete = any("otherwise" in ask.before.lower() for ask in asks)
    labels = list(dict.fromkeys(ask.match[1] for ask in asks))
    return labels if is_complete and len(labels) > 1 else []


def _implied(prompt: Prompt) -> list[str]:
    tagged = _TAGGED.findall(prompt.instructions) if "<" in prompt.tokens else []
    if len(tagged) > 1 and prompt.ask(_CHOOSING):
        return [label for _, label in tagged[:MOST_OPTIONS]]
    if prompt.ask(_BOOLEAN):
        return ["true", "false"]
    if not prompt.ask(_SENTIMENT):
        return []
    return ["正面", "负面", "中性"] if prompt.is_chinese else ["positive", "negative", "neutral"]
