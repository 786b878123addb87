"""What the forms of a template share: a value for each named gap."""

import re
from collections import Counter

from ....core.jsontext import Json
from ..cues import any_word
from ..reading.hints import declarations, schema_of, type_by_name
from ..reading.orders import GAP, is_gap
from ..reading.sketches import object_of, schema_like
from ..writer import Writer
from . import choice, lists, number

MOST_FIELDS = 200
_TEXT = {"type": "string"}
_HOLDS_THE_ANSWER = any_word(
    """(?:final.)?answer, verdict, result, label, category, class, classification, decision, choice,
    grade, score, rating, sentiment, intent, output, response"""
)


def hint_in(text: str) -> str:
    """What a gap says, and the comment after it."""
    gap = GAP.match(text := text.strip())
    if gap and is_gap(text):
        return f"{gap[0].strip('{}<>[].…_')} {text[gap.end() :].strip()}".strip()
    return text


def repeats(writer: Writer) -> int:
    """How many times a template is to be filled in: `Write 3 questions, each like this`."""
    many = lists.items_counted(writer.prompt)
    return min(many, MOST_FIELDS) if many else 1


class Fields:
    def __init__(self, writer: Writer, hints: dict[str, str]) -> None:
        """`hints` has what the template says of each field."""
        self._writer = writer
        self._declared = declarations(writer.prompt.instructions)
        self._clues = writer.clues_for(object_of({n: schema_of(h) for n, h in hints.items()}))
        self._filled: Counter[str] = Counter()

    def value(self, name: str, hint: str) -> Json:
        """A name that comes again gets another value."""
        schema = self._schema(name, hint)
        if hint == "text":  # a section of a document
            return self._writer.prose.join([self._writer.prose.sentence(n > 0) for n in range(3)])
        if schema.keys() == {"type"} and (closed := self._closed(name, schema["type"])) is not None:
            return closed
        key, nth = re.sub(r"\W+", "_", name), self._filled[name]
        self._filled[name] += 1
        whole = object_of({key: schema}) | {"$defs": schema.get("$defs", {})}
        return self._writer.value_in_words(whole, clues=self._clues, nth=nth).get(key, "")

    def _schema(self, name: str, hint: str) -> dict[str, Json]:
        if re.match(r'\[?\s*+\{\s*+"', hint) and '"type"' not in hint:
            return schema_like(hint, self._declared)
        declared = self._declared.get(name.lower(), "")
        for schema in map(schema_of, (hint, declared)):
            if schema != _TEXT:
                return schema
        says_text = re.search(r"\bstr(?:ing)?\b", f"{hint} {declared}")
        return _TEXT if says_text else type_by_name(name, may_be_a_list=False)

    def _closed(self, name: str, kind: Json) -> Json:
        """The choice or score that the prompt asks for elsewhere, if this field is its place."""
        if not _HOLDS_THE_ANSWER.fullmatch(name) or self._clues.given:
            return None
        if kind == "string" and (label := choice.chosen(self._writer)):
            return label
        is_open = kind == "string" and name.lower() in ("answer", "result")
        return number.chosen(self._writer) if is_open or kind in ("number", "integer") else None

    def type_of_items(self, parents: list[str]) -> str:
        """From that of the nearest declared list around them: `int`, for `list[int]`."""
        declared = (self._declared.get(parent.lower()) for parent in reversed(parents))
        inner = re.search(r"(?:\[|, )(\w+)\]+\)", next(filter(None, declared), ""))
        return inner[1] if inner else ""
