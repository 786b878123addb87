"""The schema that a few words stand for: `integer, 1-5`, `list[str]`, `low | high`."""

import re

from ....core.budget import spend
from ....core.jsontext import Json
from ....core.tool_names import name_words
from ..cues import pattern
from .data import data_in, is_schema
from .labels import labels_at
from .quantities import range_in

_HINT_CHARS = 1000
_DEPTH = 8

_TYPES = {
    "string": ("str", "string", "text", "字符串"),
    "integer": ("int", "integer", "整数"),
    "number": ("float", "number", "double", "decimal", "numeric", "数字"),
    "boolean": ("bool", "boolean", "布尔值"),
    "array": ("list", "array", "set", "tuple", "sequence", "数组", "列表"),
    "object": ("dict", "object", "mapping", "map", "record"),
}
_WHOLE = {
    "age",
    "year",
    "count",
    "quantity",
    "rating",
    "population",
    "index",
    "rank",
    "port",
    "年龄",
}
_FLAGS = {"ok", "valid", "success", "passed", "approved", "flagged", "enabled", "debug", "done"}
_FRACTIONAL = {"score", "confidence", "price", "amount", "total", "probability", "temperature"}
_TYPE_OF = {word: name for name, words in _TYPES.items() for word in words}
_TYPE = pattern(
    r"(?i)(?:^|\(|\bbe |\bas )\W{0,3}(?:(?:an?|single|valid|optional|python|json|whole)[ \[]){0,4}"
    rf"({'|'.join(_TYPE_OF)})s?\b(?! of (?:times|reasons))"
)
_LEAD_IN = pattern(
    r"(?i)\b(?:one of(?: the following| these)?(?: values| options)?|literal|enum|either"
    r"|(?:select|choose|pick) from|(?:options|values|choices)(?: are)?(?=:))"
)
_LETTERS = pattern(r"\(?A(?:[-–]| to )([B-H])\)?")
_ALTERNATIVES = pattern(r"^|[(:,] ?|\bbe |\bis |(?<= )(?=['\"])")


def schema_of(hint: str, depth: int = 0) -> dict[str, Json]:
    """It is a string, unless the hint says otherwise."""
    spend("the templates in its prompt", 20 + min(len(hint), _HINT_CHARS) // 2)
    if '"type"' in hint or '"anyOf"' in hint:
        for found in data_in(hint):
            if is_schema(found.value):
                return dict(found.value)
    hint = hint[:_HINT_CHARS].strip()
    typed = _TYPE.search(hint)
    kind = _TYPE_OF[typed[1].lower()] if typed else None
    if typed and depth < _DEPTH:
        rest = hint[typed.end() :]
        if kind == "array" or rest.startswith("[]"):
            item = typed[1] if kind != "array" else re.sub(r"^(?: of |\[|<)", "", rest)
            return {"type": "array", "items": schema_of(item, depth + 1)}
        if kind == "object" and rest.startswith(("[", "<")):
            values = schema_of(rest.partition(",")[2], depth + 1)
            return {"type": "object", "additionalProperties": values}
    if options := options_in(hint):
        if {option.lower() for option in options} == {"true", "false"}:
            return {"type": "boolean"}
        if all(option.isdecimal() and len(option) < 10 for option in options):
            return {"enum": list(map(int, options))}
        return {"enum": options}
    if kind in (None, "integer", "number") and (bounds := bounds_in(hint)):
        return bounds | ({"type": "integer"} if kind == "integer" else {})
    return {"type": kind or "string"}


def bounds_in(hint: str) -> dict[str, Json]:
    found = range_in(hint)
    if not found or re.search(r"(?i)\b(?:word|sentence|character|item|paragraph|line)s\b", hint):
        return {}
    kind = "integer" if found.is_whole else "number"
    return {"type": kind, "minimum": found.low, "maximum": found.high}


def options_in(hint: str, only_marked: bool = False) -> list[str]:
    """Those that it lists as the only ones. Examples, and alternatives in prose, are not such.

    With `only_marked`, bare words between `or` or slashes do not count, unless they are yes and no.
    """
    if re.search(r"(?i)\be\.g\b|\bfor example\b|\bsuch as\b|://", hint):
        return []
    options = []
    if letters := _LETTERS.fullmatch(hint):
        return [chr(code) for code in range(ord("A"), ord(letters[1]) + 1)]
    if lead_in := _LEAD_IN.search(hint):
        options = labels_at(hint[lead_in.end() :])
    elif re.search(r" or |[|/或]", hint):
        for start, _ in zip(_ALTERNATIVES.finditer(hint), range(10), strict=False):
            rest = hint[start.end() :]
            options = labels_at(rest, needs_or=True)
            is_marked = rest.startswith(("'", '"', "`")) or "|" in rest
            is_marked |= sorted(map(str.lower, options)) == ["no", "yes"]
            if options and (is_marked or not (only_marked or " " in "".join(options))):
                break
            options = []
    is_a_type = any(o.lower() in (*_TYPE_OF, "null", "yyyy", "mm") for o in options)
    return [] if is_a_type and not lead_in else options


def declarations(text: str) -> dict[str, str]:
    """What lines such as ``- `age` (int): in years`` say of each name."""
    spend("the templates in its prompt", len(text) // 20)
    found = re.findall(
        r"(?m)^ {0,8}(?:[-*•]|\d{1,2}[.)]) +[`\"'*]{0,2}(\w{1,60})[`\"'*]{0,2}"
        r"((?: ?[(:：]| [-–—] ).{0,1000})",
        text,
    )
    return {name.lower(): hint.lstrip(":：-–— ") for name, hint in found}


def type_by_name(name: str, may_be_a_list: bool = True) -> dict[str, Json]:
    """The type that a field most likely has, when nothing else says."""
    words = name_words(name.replace(" ", "_")) or [""]
    if words[-1] in _WHOLE:
        return {"type": "integer"}
    if words[-1] in _FRACTIONAL:
        return {"type": "number"}
    is_a_question = words[0] in ("is", "has", "should", "needs", "can", "in") and len(words) > 1
    if is_a_question or words[-1] in _FLAGS:
        return {"type": "boolean"}
    if may_be_a_list and re.search(r"[^sui]s$", name):
        return {"type": "array", "items": {"type": "string"}}
    return {"type": "string"}
