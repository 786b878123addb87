"""Checks of Gemini's requests. Its schemas have fewer keywords than JSON Schema has."""

from collections.abc import Iterator

from msgspec import Struct

from ....core.budget import may_pause
from ....core.digging import dig, list_at, object_at, text_at
from ....core.jsontext import Json
from ....core.reading import Object
from ...readers.proto_json import listed
from ..findings import Facts, Sent


class _Part(Struct, frozen=True):
    """A schema within another. Google's errors name a property by its position or by its key."""

    schema: Object
    within: str = ""
    named: str = ""

    def found(self, **facts: Json) -> Facts:
        return {"within": self.within, "named": self.named, **facts}


def _parts(schema: Json, within: str = "", named: str = "") -> Iterator[_Part]:
    if not isinstance(schema, dict):
        return
    may_pause("the checks of its schemas")
    yield _Part(schema, within, named)
    for at, (key, inner) in enumerate(object_at(schema, "properties").items()):
        by_position, by_key = f".properties[{at}].value", f".properties[{key:.200}]"
        yield from _parts(inner, within + by_position, named + by_key)
    yield from _parts(schema.get("items"), f"{within}.items", f"{named}.items")
    for at, inner in enumerate(list_at(schema, "anyOf") or list_at(schema, "any_of")):
        yield from _parts(inner, f"{within}.any_of[{at}]", f"{named}.any_of[{at}]")


def unknown_fields(keywords: list[str], root: Json) -> Facts | None:
    for part in _parts(root):
        for keyword in keywords:
            if part.schema.get(keyword) is not None:
                return part.found(keyword=keyword)
    return None


def lists_of_types(_: Json, root: Json) -> Facts | None:
    return next((part.found() for part in _parts(root) if list_at(part.schema, "type")), None)


def enums_of_other_types(_: Json, root: Json) -> Facts | None:
    for part in _parts(root):
        for at, value in enumerate(list_at(part.schema, "enum")):
            if isinstance(value, int | float):
                return part.found(position=at, found=value)
    return None


def itemless_arrays(_: Json, root: Json) -> Facts | None:
    for part in _parts(root):
        if part.schema.get("type") in ("array", "ARRAY") and part.schema.get("items") is None:
            return part.found()
    return None


def undefined_properties(_: Json, root: Json) -> Facts | None:
    for part in _parts(root):
        properties = object_at(part.schema, "properties")
        for at, key in enumerate(list_at(part.schema, "required") if properties else ()):
            if isinstance(key, str) and key not in properties:
                return part.found(position=at)
    return None


def unsigned_calls(_: Json, sent: Sent) -> Iterator[Facts]:
    """In each step since the user last spoke, the first call needs a signature.

    A client may keep each chunk of a stream as a content, so a step ends only at its results.
    """
    unsigned: list[Facts] = []
    is_first = True
    for at, content in enumerate(listed(sent.incoming.body.get("contents"))):
        may_pause("the checks of its request")
        parts = [part for part in listed(dig(content, "parts")) if isinstance(part, dict)]
        calls = [part for part in parts if "functionCall" in part or "function_call" in part]
        if any("functionResponse" in part or "function_response" in part for part in parts):
            is_first = True
        elif calls and is_first:
            is_first, call = False, calls[0]
            if not (call.get("thoughtSignature") or call.get("thought_signature")):
                name = text_at(call, "functionCall.name") or text_at(call, "function_call.name")
                unsigned.append({"name": name, "nth": at + 1})
        elif not calls and dig(content, "role") != "model":
            unsigned, is_first = [], True
    return iter(unsigned)
