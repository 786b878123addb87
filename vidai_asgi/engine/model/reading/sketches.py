"""The schema of an example, as loosely as people write one: `{score: <1-5>, tags: [...]}`."""

import re

from ....core.budget import spend
from ....core.jsontext import Json, parse_or
from ..cues import pattern
from .hints import schema_of

_STRING = r"\"(?:[^\"\\\n]|\\.)*+\"|'(?:[^'\\\n]|\\.)*+'"
_GAP = pattern(r"(?:[\s,;]+|\.\.\.|…|(?://|#)[^\n]*)*+")
_KEY = pattern(rf"({_STRING}|[\w$-]{{1,60}})\??\s*:\s*")
# A value runs to the next comma, apart from those in its strings and brackets.
_VALUE = pattern(
    rf"(?:{_STRING}|<[^<>\n]{{0,300}}>|\([^()\n]{{0,300}}\)|\[[^\[\]\n]{{0,300}}\]"
    r"|(?!//)[^,;#\n}\]])*+"
)
_ARRAY_SUFFIX = pattern(r"\[\]")
"""In TypeScript, `{...}[]` is an array of such objects."""
_COMMENT = pattern(r"[ ,;]*(?://|#)([^\n]*)")


def schema_like(example: str, declared: dict[str, str]) -> dict[str, Json]:
    """`declared` has what the prompt says of its keys elsewhere."""
    sketch = _Sketch(example, declared)
    return sketch.value("") | ({"$defs": sketch.definitions} if sketch.definitions else {})


def object_of(members: dict[str, Json]) -> dict[str, Json]:
    return {"type": "object", "properties": members, "required": list(members)}


class _Sketch:
    def __init__(self, text: str, declared: dict[str, str]) -> None:
        self._text, self._at, self._declared = text, 0, declared
        self._depth = 0
        self.definitions: dict[str, Json] = {}
        """Those of schemas that stand within it, whose references count from the root."""

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        spend("the JSON in its messages", 2)
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def value(self, key: str) -> dict[str, Json]:
        opening = self._text[self._at : self._at + 1]
        if opening not in ("{", "[") or self._depth > 30:
            return self._scalar(key)
        self._at += 1
        self._depth += 1
        members: dict[str, Json] = {}
        while self._take(_GAP) and self._text[self._at : self._at + 1] not in ("}", "]", ""):
            start = self._at
            if opening == "[":
                members[str(len(members))] = self.value("")
            elif name := self._take(_KEY):
                key = name[1].strip("\"'")
                members[key] = self.value(key)
            else:
                self._take(_VALUE)
            self._at = max(self._at, start + 1)
        self._at += 1
        self._depth -= 1
        if opening == "[":
            array = {"type": "array", "items": members.get("0", {"type": "string"})}
            return array | ({"minItems": len(members)} if 2 < len(members) <= 10 else {})
        if self._take(_ARRAY_SUFFIX):
            return {"type": "array", "items": object_of(members)}
        return object_of(members)

    def _scalar(self, key: str) -> dict[str, Json]:
        written = found[0].strip() if (found := self._take(_VALUE)) else ""
        comment = found[1] if (found := self._take(_COMMENT)) else ""
        example = parse_or(written, written)
        hint = example.strip("<> ") if isinstance(example, str) else ""
        if re.fullmatch(r"'[^']*'", hint):
            hint = hint[1:-1]
        kind = {bool: "boolean", int: "integer", float: "number"}.get(type(example), "")
        if hint in ("True", "False"):
            kind = "boolean"
        hints = [text for text in (hint, comment, self._declared.get(key.lower())) if text]
        for schema in (schema_of(f"{kind} {text}") for text in hints):
            if schema != {"type": kind or "string"}:
                if isinstance(definitions := schema.pop("$defs", None), dict):
                    self.definitions |= definitions
                return schema
        return {"type": kind or "string"}
