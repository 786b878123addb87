"""A Markdown table, or CSV."""

import csv
import io

from ..cues import Cue, any_word, either, pattern
from ..reading.hints import type_by_name
from ..reading.labels import labels_at
from ..reading.prompt import Prompt
from ..reading.quantities import COUNT, COUNT_TOKENS, count
from ..reading.sketches import object_of
from ..writer import Writer, as_text
from ..writing import markdown
from ..writing.prose import MOST_ITEMS

_MAKING = either(
    """as, in, into, make, create, generate, produce, me, output, return, with, build, draw, show,
    provide, only"""
)
_TABLE = Cue(
    "table tabular csv 表",
    rf"(?i)markdown table|tabular|table format|表格"
    rf"|{_MAKING} (?:an? )?(?P<csv>csv)\b(?! file| pars)"
    rf"|{_MAKING} an? (?:[\w-]+ )?table\b(?! (?:for (?:two|four|\d)|named|called))",
)
_OF_ANOTHER_KIND = any_word(
    """sql, postgres, mysql, database, html, book, reserve, how (?:do|to|can), ^what, function,
    script"""
)
_COLUMNS = Cue(
    "column columns header headers headings with 列 含 头",
    r"(?i)\b(?:columns?|headers?|headings)\b(?: (?:for|named|called|are|of))?"
    r"|\bwith\b(?! (?:the )?(?:col|head))|(?:列|表头)[为是：:]|包含",
)
_AFTER_THE_COLUMNS = pattern(r" columns\b|[两三四]?列")
_HEADER = pattern(r"(?m)(?:^|: )\|((?:[^|\n]{1,60}\|){2,30})")
_ROWS = Cue(
    COUNT_TOKENS, rf"(?i)({COUNT}) ?(?:[行个种]|-row|(?:(?!col)[\w-]+ )??(?!col[us])[a-z]+s\b)"
)
_USUAL_ROWS = 3
_MOST_CELLS = 5000


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    if not (ask := prompt.ask(_TABLE)) or _OF_ANOTHER_KIND.search(ask.sentence):
        return None
    columns = _columns(prompt) or (
        ["名称", "说明"] if prompt.is_chinese else ["Name", "Description"]
    )
    wanted = prompt.ask(_ROWS)
    size = count(wanted.match[1]) if wanted else _USUAL_ROWS
    size = min(size, MOST_ITEMS, _MOST_CELLS // len(columns))
    row = object_of({name: type_by_name(name, may_be_a_list=False) for name in columns})
    values = writer.value({"type": "array", "items": row, "minItems": size, "maxItems": size})
    rows = [list(map(as_text, value.values())) for value in values]
    if not ask.match["csv"]:
        return markdown.table(columns, rows)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    return text.getvalue().rstrip()


def _columns(prompt: Prompt) -> list[str]:
    if header := _HEADER.search(prompt.instructions):
        return list(dict.fromkeys(name.strip() for name in header[1].split("|")[:-1]))
    lists = (_AFTER_THE_COLUMNS.sub(".", ask.following, 1) for ask in prompt.asks(_COLUMNS))
    return [name for name in next(filter(None, map(labels_at, lists)), []) if " rows" not in name]
