"""A query that only reads, on a table that the prompt describes."""

from ..cues import pattern
from ..judging.fit import Fit, stems_of_name
from ..reading.prompt import Prompt

_NAME = r"[\"'`\[]?([A-Za-z_][\w.]{0,63})[\"'`\]]?"
_DESCRIBED = pattern(
    rf"(?im)(?:\btables?:? (?:if not exists |named |called )?|^[-*# ]{{0,4}}|\), |schema: |：|表 ?)"
    rf"{_NAME}(?: ?\((?=\s*[\"`\[]?\w+[\"`\]]?[ ,\t])|,? (?:has|with) (?:the )?columns\b:?)"
)
_NAMED = pattern(
    rf"(?i)\b(?:the|a|my|our|from) {_NAME} table\b|\btable:? (?:named |called )?{_NAME}"
)
_NOT_TABLES = pattern(
    r"(?i)the|an?|this|that|each|same|given|following|which|of|in|to|is|and|with|names?|info|schema"
    r"|below|above|descriptions?|key|references|check|unique|varchar|decimal|numeric"
)
_DEFINITION = pattern(r"\w+ ?\([^\n]*")
_COUNTING = pattern(r"(?i)\b(?:how many|counts?|number of)\b|多少")


def query(prompt: Prompt) -> str:
    text = "\n".join(page.text for page in prompt.pages)
    tables = {
        found[1]: text[found.end() : found.end() + 300].partition(");")[0].partition("\n\n")[0]
        for found, _ in zip(_DESCRIBED.finditer(text), range(200), strict=False)
    }
    tables = tables or dict.fromkeys(
        (one or other for one, other in _NAMED.findall(text)[:200]), ""
    )
    names = [name for name in tables if not _NOT_TABLES.fullmatch(name)]
    if not names:
        return "SELECT 1;"
    asked = prompt.question or _DEFINITION.sub("", prompt.user.text[-4000:])
    fit = Fit(asked)
    name = max(names, key=lambda name: fit.of(stems_of_name(name), tables[name]))
    table = f'"{name}"' if name.lower() in ("order", "user", "group") else name
    if _COUNTING.search(asked):
        return f"SELECT COUNT(*) FROM {table};"
    return f"SELECT * FROM {table} LIMIT 5;"
