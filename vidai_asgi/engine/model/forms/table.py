"""A Markdown table, or CSV."""

import csv
import io
import re

from ..reading.labels import labels_at
from ..reading.prompt import Prompt
from ..reading.quantities import COUNT, count
from ..reading.sketches import object_of
from ..writer import Writer, as_text
from ..writing import markdown
from ..writing.prose import MOST_ITEMS
from .json_value import typed_by_name

_TABLE = re.compile(
    r"(?i)\b(?:markdown table|tabular|table format|(?:as|in|into|make|create|generate|produce|me|output"
    r"|return|with|build|draw|show|provide) an? (?:[\w-]+ )?table(?! (?:for (?:two|four|\d)|in (?:sql|postgres|mysql)|named|called))"
    r"|(?:as|in|only|output|return|generate|a) (csv)\b(?! file| pars))|表格"
)
_NOT_OF_TEXT = re.compile(
    r"(?i)\b(?:sql|database|html|book|reserve|how (?:do|to|can)|function|script|wooden)\b"
)
_COLUMNS = re.compile(
    r"(?i)\b(?:columns?|headers?|headings)\b(?: (?:for|named|called|are|of))?|\bwith\b|列[为是：:]|包含"
)
_ROWS = re.compile(
    rf"(?i)({COUNT}) ?(?:[行个种]|(?!columns|cols)(?:[\w-]+ )??(?!columns)[a-z]+s\b)"
)
_USUAL_ROWS = 3


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    if not (ask := prompt.ask(_TABLE)) or _NOT_OF_TEXT.search(ask.sentence):
        return None
    columns = _columns(prompt) or (
        ["名称", "说明"] if prompt.is_chinese else ["Name", "Description"]
    )
    wanted = prompt.ask(_ROWS)
    size = min(count(wanted.match[1]), MOST_ITEMS) if wanted else _USUAL_ROWS
    row = object_of({name: _cell(name) for name in columns})
    values = writer.value_in_words(
        {"type": "array", "items": row, "minItems": size, "maxItems": size}
    )
    rows = [list(map(as_text, value.values())) for value in values if isinstance(value, dict)]
    if not ask.match[1]:
        return markdown.table(columns, rows)
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([columns, *rows])
    return text.getvalue().rstrip()


def _columns(prompt: Prompt) -> list[str]:
    if header := re.search(r"(?m)(?:^|: )\|((?:[^|\n]{1,60}\|){2,30})", prompt.instructions):
        return [name.strip() for name in header[1].split("|")[:-1]]
    listed = (
        re.sub(r" columns\b|[两三四]?列", ".", ask.following, count=1)
        for ask in prompt.asks(_COLUMNS)
    )
    return next(filter(None, map(labels_at, listed)), [])[:30]


def _cell(name: str) -> dict[str, str]:
    kind = typed_by_name(name.replace(" ", "_"))["type"]
    return {"type": "string" if kind == "array" else kind}
