"""What the forms of a template share: a value for each named gap."""

import re

from ....core.jsontext import Json
from ..reading.hints import declarations, schema_of
from ..reading.orders import PLACEHOLDER, is_placeholder
from ..reading.sketches import object_of, schema_like
from ..writer import Writer
from . import choice, number
from .json_value import typed_by_name

MOST_FIELDS = 200
_HOLDS_THE_ANSWER = re.compile(
    r"(?i)(?:final[ _])?(?:answer|verdict|result|label|category|class|classification|decision"
    r"|choice|grade|score|rating|sentiment|intent|output|response)"
)


def hint_in(text: str) -> str:
    """What a gap says, and the comment after it."""
    gap = PLACEHOLDER.match(text := text.strip())
    if gap and is_placeholder(text):
        return f"{gap[0].strip('{}<>[].…_')} {text[gap.end() :].strip()}".strip()
    return text


class Fields:
    def __init__(self, writer: Writer, hints: dict[str, str]) -> None:
        """`hints` has what the template says of each field."""
        self._writer = writer
        self._declared = declarations(writer.prompt.instructions)
        shape = {name: schema_of(hint) for name, hint in hints.items()}
        self._clues = writer.clues_for(object_of(shape))

    def schema(self, name: str, hint: str) -> dict[str, Json]:
        if re.match(r'\[?\s*\{\s*"', hint) and '"type"' not in hint:
            return schema_like(hint, self._declared)
        for said in filter(None, [hint, self._declared.get(name.lower())]):
            if (schema := schema_of(said)) != {"type": "string"}:
                return schema
        if re.search(r"\bstr(?:ing)?\b", f"{hint} {self._declared.get(name.lower())}"):
            return {"type": "string"}
        guess = typed_by_name(name.replace(" ", "_"))
        return {"type": "string"} if guess["type"] == "array" else guess

    def declared_item(self, parents: list[str], name: str) -> str:
        """The type of an `item`, from that of the list around it: `int`, for `list[int]`."""
        around = (
            self._declared[p.lower()] for p in reversed(parents) if p.lower() in self._declared
        )
        inner = (
            re.search(r"(?:\[|, )(\w+)\]+\)", next(around, ""))
            if name in ("item", "entry")
            else None
        )
        return inner[1] if inner else ""

    def value(self, name: str, hint: str, nth: int = 0) -> Json:
        writer, schema = self._writer, self.schema(name, hint)
        is_open = schema.keys() == {"type"} and schema["type"] in ("string", "number", "integer")
        if is_open and _HOLDS_THE_ANSWER.fullmatch(name) and not self._clues.given:
            if schema["type"] == "string" and (label := choice.chosen(writer)):
                return label
            may_be_a_number = schema["type"] != "string" or name.lower() in ("answer", "result")
            if may_be_a_number and (figure := number.chosen(writer)) is not None:
                return figure
        key = re.sub(r"\W+", "_", name)
        wrapped = object_of(
            {key: {"type": "array", "items": schema, "minItems": nth + 1} if nth else schema}
        )
        if definitions := schema.get("$defs"):
            wrapped["$defs"] = definitions
        value = writer.value_in_words(wrapped, clues=self._clues).get(key, "")
        return value[nth] if nth and value else value
