"""What a label, a marker or an introduction says about the text that follows it."""

from typing import Literal

from ..cues import any_word, pattern
from .orders import FORMAT

Kind = Literal["instruction", "question", "context", "subject", "result"]
"""A subject is what is to be judged or worked on. A result is a tool's, given as text."""

_WORDS: dict[Kind, str] = {
    "instruction": """instruction rule format example guideline constraint requirement tool output
        note option choice label category categorie criteria role system step thought action
        important budget 要求 格式 示例 选项""",
    "question": "question q query task request input prompt user human goal 问题 任务 问 输入",
    "context": """context document doc passage source reference fact knowledge excerpt article
        chunk snippet background evidence premise result truth
        上下文 背景 资料 文档 参考资料 已知信息 文章""",
    "subject": """text sentence review message statement claim information ticket email comment
        tweet response answer post draft content summary hypothesis submission transcript data
        feedback essay 文本 评论 句子 内容 回答 答案""",
    "result": "observation",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_WORD = pattern(r"[^\W\d_]+")
_AFTER_THE_NOUN = pattern(r" to \w+$| [a-z]$")

LABEL = pattern(r"[*#>\[ ]{0,6}([^\W\d_][\w’'-]{0,30}(?: [\w’'-]{1,20}){0,3})[*\]]*+[:：]\** *")
"""At the start of a line: `Question: `, `**User query:** `."""
_MARKER = pattern(r"([\[<=#*@%~-][\[<=#*@%~ -]{0,9})(\w[\w ’'-]{0,60}?)([\]>=#*@%~ :-]{0,10})")
_OF_AN_EXAMPLE = any_word(
    r"examples?, e\.g, like, shown, output, tools?, functions, actions?, thought, keys, fields"
)
_ASIDE = pattern(r"\([^()]*\)")
_POINTS_BACK = pattern(
    r"(?i)[\s`]*+[\w ]{0,30}\b(?:above|this|that) (?:format|structure|schema|shape)"
)
_POINTS_AHEAD = pattern(r"(?i)[:：]$|\b(?:below|following|delimited)\b")
_ANNOUNCEMENT = pattern(
    r"(?i)^(?!.*\b(?:format|template)).*?\b(?:here|following|this|these|the|below)\b.{0,60}?"
    r"(?<!your )(?<!example )\b(\w+)(?<!questions)(?: below| \(.*\))?:$"
)
_BRINGS_IN_A_SHAPE = pattern(
    r"(?i)\b(?:keys|fields|json|object with|one(?: of.*)?|categories|"
    r"labels|options|columns|headers?|sections|headings)\W*$"
)


def kind_of(label: str) -> Kind | None:
    """By its last word, so `User Query` is a question. But any reference is context."""
    words = _singular_words(_AFTER_THE_NOUN.sub("", label.lower()))
    if words[:1] in (["tool"], ["action"]):
        return "result" if words[-1] in ("result", "response", "output") else "instruction"
    if words[:1] == ["example"] or "end" in words[:2]:
        return "instruction"
    if words[-1:] == ["output"] and words[0] in ("ai", "actual", "model", "generated", "llm"):
        return "subject"
    if not {"reference", "context", "expected"}.isdisjoint(words):
        return "context"
    return _KINDS.get(words[-1]) if words else None


def marker_name(line: str) -> str | None:
    """If the whole line is a name among signs: `## Answer`, `[[ ## answer ## ]]`, `<Tools>`."""
    if not (marker := _MARKER.fullmatch(line)):
        return None
    opening, name, closing = marker.groups()
    is_a_bullet = not closing.strip() and "#" not in opening
    is_a_gap = opening in ("<", "[") and not name[0].isupper()
    return None if is_a_bullet or is_a_gap else name


def kind_within_fences(introduction: str) -> Kind | None:
    """What a line such as `The context is below.` says that the next block is."""
    if not _POINTS_AHEAD.search(introduction) or FORMAT.pattern.search(introduction):
        return None
    kinds = [_KINDS[word] for word in _singular_words(introduction.lower()) if word in _KINDS]
    if not kinds or kinds[-1] == "instruction":
        return None
    return "context" if "context" in kinds else kinds[-1]


def introduces_an_example(line: str) -> bool:
    """Whether the block after it shows the reply or the tools, and so is no material."""
    return _OF_AN_EXAMPLE.search(line) is not None or FORMAT.pattern.search(line) is not None


def points_back(text: str) -> bool:
    """Whether it starts by calling what came before a template: `Use the above format.`"""
    return _POINTS_BACK.match(text) is not None


def kind_announced(line: str) -> Kind | None:
    """The material that a line such as `Here is the article:` brings in."""
    kind = kind_of(found[1]) if (found := _ANNOUNCEMENT.match(line)) else None
    return None if kind == "instruction" else kind


def brings_in_a_template(line: str) -> bool:
    line = _ASIDE.sub("", line)
    return bool(FORMAT.pattern.search(line) or _BRINGS_IN_A_SHAPE.search(line))


def _singular_words(text: str) -> list[str]:
    return [word.removesuffix("s") for word in _WORD.findall(text)]
