"""JSON and Python literals that stand in a text."""

import ast
from collections.abc import Iterator

from msgspec import Struct

from ....core.budget import spend
from ....core.errors import MockGPTError
from ....core.jsontext import Json, parse_or, snapshot
from ..cues import pattern

_DEPTH = 60
_LITERAL_CHARS = 20_000
_OPENING = pattern(r"\{(?=\{?\s*(?:[\"'/#]|\w{1,60}\??\s*:))|\[(?=\s*[{\"'])")
_STRING_OR_BRACKET = pattern(
    r"\"(?:[^\"\\\n]|\\.){0,20000}+\"|(?<!\w)'(?:[^'\\\n]|\\.){0,2000}+'|[{}\[\]]|\""
)


class Found(Struct, frozen=True):
    source: str
    start: int
    end: int

    @property
    def value(self) -> Json:
        """None if it is only a sketch of data."""
        spend("the JSON in its messages", 5 + len(self.source) // 20)
        value = parse_or(self.source, None)
        if value is not None or len(self.source) > _LITERAL_CHARS:
            return value
        spend("the JSON in its messages", 20 + len(self.source))
        try:
            return snapshot(ast.literal_eval(self.source.replace("\\", "\\\\")), "MOCK_REQUEST")
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, MockGPTError):
            return None


def data_in(text: str) -> Iterator[Found]:
    """Each outermost pair of brackets that looks like data. The text is passed over once."""
    at = 0
    while opening := _OPENING.search(text, at):
        depth, at = 0, len(text)
        for token in _STRING_OR_BRACKET.finditer(text, opening.start()):
            spend("the JSON in its messages", 1 if token[0] != '"' else 200)
            depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
            if not 0 < depth <= _DEPTH:
                at = token.end()
                break
        if depth == 0:
            yield Found(_undoubled(text[opening.start() : at]), opening.start(), at)


def _undoubled(source: str) -> str:
    """Templates double their braces, and some send them so."""
    return source.replace("{{", "{").replace("}}", "}") if "{{" in source[:20] else source


def is_schema(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    if isinstance(properties := value.get("properties"), dict):
        return all(isinstance(member, dict | bool) for member in properties.values())
    kinds = ("object", "array", "string", "integer", "number", "boolean")
    return value.get("type") in kinds or "anyOf" in value or "$ref" in value
