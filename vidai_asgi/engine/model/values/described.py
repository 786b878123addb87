"""What a schema asks for in its descriptions, where a real model would read it."""

import ast
import re

from ....core.budget import spend
from ....core.jsontext import Json, parse_or
from ..reading.hints import bounds_in, options_in

_DESCRIPTION_CHARS = 5000
_HINT_CHARS = 500
_KEYWORDS = {
    keyword.lower(): keyword
    for keyword in (
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength"),
        *("maxLength", "minItems", "maxItems", "uniqueItems", "pattern", "format", "const", "enum"),
        "prefixItems",
    )
}
_MEMBER = re.compile(r"(?:^|[{\n]|[,;] )([A-Za-z][A-Za-z ]{2,20}): ")


def with_described_bounds(schema: Json) -> Json:
    """SDKs move the keywords that a provider lacks into `description`. This moves them back."""
    if not isinstance(schema, list | dict):
        return schema
    spend("the size of its schema", 1 + len(schema) // 2)
    if isinstance(schema, list):
        return list(map(with_described_bounds, schema))
    inner = {key: with_described_bounds(value) for key, value in schema.items()}
    description = schema.get("description")
    if not isinstance(description, str):
        return inner
    return _in_words(description[:_HINT_CHARS], schema) | _bounds(description) | inner


def _in_words(description: str, schema: dict[str, Json]) -> dict[str, Json]:
    """From `a score from 1 to 5`, or `'yes' or 'no'`."""
    spend("the descriptions in its schema", 2 + len(description) // 10)
    if schema.get("type") in ("integer", "number"):
        return bounds_in(description)
    is_free = schema.get("type") == "string" and schema.keys().isdisjoint(("format", "pattern"))
    options = options_in(description, only_marked=True) if is_free else []
    return {"enum": options} if options else {}


def _bounds(description: str) -> dict[str, Json]:
    """From `{minimum: 1, maximum: 5}` or `minimum: 1; maximum: 5.`, at the end of the text."""
    if not description.endswith(("}", ".")):
        return {}
    _, *pieces = _MEMBER.split(description[-_DESCRIPTION_CHARS:-1])
    spend("the descriptions in its schema", min(len(description), _DESCRIPTION_CHARS) // 40)
    found = {}
    for name, text in zip(pieces[::2], pieces[1::2], strict=True):
        if keyword := _KEYWORDS.get(name.replace(" ", "").lower()):
            spend("the descriptions in its schema", 10 + len(text))
            try:
                found[keyword] = parse_or(text, None) or ast.literal_eval(text)
            except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                found[keyword] = text
    return found
