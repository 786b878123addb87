"""A list: numbered, bulleted, one item to a line, or with commas."""

import re

from ..reading.quantities import COUNT, count
from ..writer import Writer, as_text
from ..writing import answers
from ..writing.prose import MOST_ITEMS, capitalised

_UNITS = r"(?:word|sentence|paragraph|character|second|minute|hour|day|week|month|year|time|star|dollar|line)s"
_SO_MANY = re.compile(
    r"(?i)\b(?:list(?: of)?|name|give(?: me| us)?|suggest|generate|provide|write(?: down)?|brainstorm"
    r"|recommend|top|share|create|produce|return|output|extract|identify|propose|up with|tell me|show me"
    r"|what are|outline|enumerate|need|want|in|as|into|with|using|exactly)"
    rf"(?: (?:the|top|exactly|me|about|up to|at least|at most|only|just))* ({COUNT})(?:(?:-| to )\d+)? "
    rf"(?!{_UNITS}\b)((?:(?!of |{_UNITS}\b)[\w-]+ ){{0,3}}?(?!{_UNITS}\b)(?:[a-z-]+[^\Wsu]s|people|children))\b"
    rf"|(?:列出|列举|给出|给我|推荐|提供|生成|写出?|说出)({COUNT})[个条种项点本部]([^，。]{{0,8}})"
)
_LEADS_TO_A_LIST = re.compile(
    r"(?i)^(?!(?:in|as|into|with|using|need|want|exactly) )|point|bullet|step|item|idea|tip|example"
)
_STYLES = {
    "commas": r"comma[- ](?:separated|delimited)|(?:separated?|delimited) (?:\w+ )?(?:by|with) (?:a )?commas?|逗号|顿号",
    "numbered": r"numbered (?:list|steps|items|points)|\bnumber (?:them|each)|\bordered list|编号",
    "bullets": r"\bbullet(?:ed|s|[- ]points?| list)|\bunordered list|\bdashes|要点|项目符号",
    "lines": r"\b(?:one|each)(?: \w+)? (?:per|on (?:a|its)(?: own| new| separate)?) line|separated by new ?lines?|每行",
}
_STYLE = re.compile("(?i)" + "|".join(f"(?P<{name}>{cue})" for name, cue in _STYLES.items()))
_A_LIST = re.compile(
    r"(?im)(?:^|[.,] |please )list (?:the|some|all|a few|several)\b|\b(?:as|in|me|make|create) a list\b|列出|列举"
)
_OF_A_KIND = re.compile(
    r"(?i)(?:cities|countries|names|people|colou?rs|companies|keywords|tags|emails|dates)$"
)
_USUAL_ITEMS = 3


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    counted = (
        a
        for a in prompt.asks(_SO_MANY)
        if not a.is_conditional and _LEADS_TO_A_LIST.search(a.match[0])
    )
    many, styled = next(counted, None), prompt.ask(_STYLE)
    if not (many or styled or prompt.ask(_A_LIST)):
        return None
    if not styled and prompt.results:
        return None
    style = styled.match.lastgroup if styled else "numbered"
    number, noun = [g for g in many.match.groups() if g is not None] if many else ("", "")
    size = max(1, min(count(number), MOST_ITEMS)) if number else _USUAL_ITEMS
    items = _items(writer, noun, size, is_brief=style == "commas")
    if style == "commas":
        return ("，" if prompt.is_chinese else ", ").join(items)
    marks = {"numbered": "{}. ", "bullets": "- "}.get(style or "", "")
    return "\n".join(marks.format(n) + capitalised(item) for n, item in enumerate(items, 1))


def _items(writer: Writer, noun: str, size: int, is_brief: bool) -> list[str]:
    prose = writer.prose
    if kind := _OF_A_KIND.search(noun):
        schema = {"type": "array", "items": {"type": "string"}, "minItems": size, "maxItems": size}
        return list(map(as_text, writer.value(schema | {"uniqueItems": True}, kind[0].lower())))
    if re.search(r"(?i)questions|queries|versions|问题", noun):
        return [prose.question() for _ in range(size)]
    if is_brief or re.search(r"(?i)titles|headlines|things|topics|words", noun):
        return [prose.noun_phrase() for _ in range(size)]
    known = answers.summary(writer.prompt, size) or writer.known_answer()
    known = [" ".join(sentence.split()) for sentence in known[:size]]
    return [*known, *(prose.sentence() for _ in range(size - len(known)))]
