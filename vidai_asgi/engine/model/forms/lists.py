"""A list: numbered, bulleted, one item to a line, or with commas."""

from ..cues import Cue, any_word, either
from ..reading.page import Ask
from ..reading.prompt import Prompt
from ..reading.quantities import COUNT, COUNT_TOKENS, count
from ..writer import Writer, as_text
from ..writing import answers
from ..writing.prose import MOST_ITEMS, capitalised

_LISTING = either(
    """list(?: of)?, name, give, suggest, generate, provide, write(?: down)?, brainstorm, recommend,
    top, share, create, produce, return, output, extract, identify, propose, up with, tell, show,
    what are, make, outline, enumerate"""
)
_SHAPING = either("in, as, into, with, using, need, want, d like, exactly")
_FILLER = either("me, us, the, a, top, exactly, about, up to, at least, at most, only, just")
_MEASURE = either(
    """words, sentences, paragraphs, characters, lines, seconds, minutes, hours, days, weeks,
    months, years, times, stars, dollars"""
)
_THINGS = (
    rf"(?:(?!of |{_MEASURE})[\w&-]+ ){{0,3}}?(?!{_MEASURE})(?:[a-z-]+[^\Wsu]s|people|children)\b"
)
_SO_MANY = Cue(
    COUNT_TOKENS,
    rf"(?i)(?:{_LISTING}|(?P<shaping>{_SHAPING}|(?<![^\n])))(?: {_FILLER}){{0,3}} ?"
    rf"(?P<count>{COUNT})(?:(?:-| to )\d+)? (?P<things>{_THINGS})",
)
_SO_MANY_IN_CHINESE = Cue(
    "个 条 种 项 点 本 部",
    r"(?:列出|列举|给出|给我|推荐|提供|生成|写出?|说出|(?P<shaping>用))"
    rf"(?!一个)(?P<count>{COUNT})[个条种项点本部](?!字)(?P<things>[^，。]{{0,8}})",
)
_STYLES = {
    "commas": "comma.(?:separated|delimited), (?:by|with) (?:a )?commas?, 逗号, 顿号",
    "numbered": "numbered (?:list|steps|items|points), number (?:them|each), ordered list, 编号",
    "bullets": "bullet(?:ed|s|.points?| list), (?:unordered|markdown) list, dashes, 要点, 项目符号",
    "semicolons": "semicolons?, 分号",
    "lines": r"""(?:one|each)(?: \w+)? (?:per|on (?:a|its)(?: own| new| separate)?) line,
        one on each line, (?:by|with) (?:a )?new ?lines?, 每行""",
}
_STYLE = Cue(
    "comma commas numbered number list bullet bulleted bullets dashes line lines newline newlines"
    " semicolon semicolons 号 点 行",
    "|".join(f"(?P<{name}>{either(words)})" for name, words in _STYLES.items()),
)
_SEPARATORS = {"commas": (", ", "，"), "semicolons": ("; ", "；")}
_MARKS = {"numbered": "{}. ", "bullets": "- ", "lines": ""}
_A_LIST = Cue(
    "list 列",
    either("list (?:the|some|all|a few|several), (?:as|in|me|make|create) a list, 列出, 列举"),
)
_PARTS_OF_A_LIST = any_word("points, bullets, steps, items, ideas, tips, examples, facts, reasons")
_OF_A_KIND = any_word("cities, countries, names, people, colors, companies, keywords, tags, emails")
_QUESTIONS = any_word("questions, queries, versions, phrasings, 问题")
_BRIEF = any_word("titles, headlines, things, topics, hashtags, colou?rs")
_USUAL_ITEMS = 3


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    counted = [*prompt.asks(_SO_MANY), *prompt.asks(_SO_MANY_IN_CHINESE)]
    many, styled = next(filter(_counts_items, counted), None), prompt.ask(_STYLE)
    many = many or (counted[0] if counted and styled else None)
    if not styled and (prompt.results or not (many or prompt.ask(_A_LIST))):
        return None
    style = (styled and styled.match.lastgroup) or "numbered"
    size = max(1, min(count(many.match["count"]), MOST_ITEMS)) if many else _USUAL_ITEMS
    things = many.match["things"] if many else prompt.user.open_label
    if many and things.endswith("names") and many.after.startswith(" for"):
        things = "titles"  # `names for a cafe` get short phrases, where `names` get people
    items = _items(writer, things, size, style in _SEPARATORS)
    if style in _SEPARATORS:
        return _SEPARATORS[style][prompt.is_chinese].join(items)
    return "\n".join(_MARKS[style].format(n) + capitalised(item) for n, item in enumerate(items, 1))


def items_counted(prompt: Prompt) -> int | None:
    ask = next(filter(_counts_items, prompt.asks(_SO_MANY)), None)
    return count(ask.match["count"]) if ask else None


def _counts_items(ask: Ask) -> bool:
    """`In 3 steps` does, and `in 3 countries` does not."""
    return ask.match["shaping"] is None or _PARTS_OF_A_LIST.search(ask.match["things"]) is not None


def _items(writer: Writer, things: str, size: int, is_brief: bool) -> list[str]:
    prose = writer.prose
    if kind := _OF_A_KIND.search(things):
        schema = {"type": "array", "items": {"type": "string"}, "minItems": size, "maxItems": size}
        return list(map(as_text, writer.value(schema | {"uniqueItems": True}, kind[0].lower())))
    if _QUESTIONS.search(things):
        asked = writer.prompt.user.texts["question"][-1:]  # so a search with it finds something
        return [
            *(" ".join(one.split()) for one in asked),
            *(prose.question() for _ in range(size)),
        ][:size]
    if is_brief or _BRIEF.search(things):
        return [prose.noun_phrase() for _ in range(size)]
    known = answers.summary(writer.prompt, size) or writer.known_answer()
    known = [" ".join(sentence.split()) for sentence in known[:size]]
    return [*known, *(prose.sentence() for _ in range(size - len(known)))]
