"""Checks of a JSON Schema. Each tells of the first place that is wrong."""

from collections.abc import Iterator

from ....core.budget import may_pause
from ....core.digging import list_at, object_at
from ....core.jsontext import Json
from ....core.reading import Object
from ..findings import Facts

Context = tuple[str, ...]
"""The keys that lead to a part of a schema. OpenAI prints them as Python does."""

_UNIONS = ("anyOf", "oneOf", "allOf")
_HOLD_OTHERS = {"properties", "items", "$ref", *_UNIONS}
_IN_PLACE_OF_A_TYPE = ("type", "$ref", "enum", "const", "not", *_UNIONS)


def _parts(root: Json) -> Iterator[tuple[Context, Object]]:
    """The schema and all within it. A definition counts once, and only if it is referred to."""
    waiting: list[tuple[Context, Json]] = [((), root)]
    followed: set[str] = set()
    while waiting:
        context, schema = waiting.pop()
        if not isinstance(schema, dict):
            continue
        yield context, schema
        if _HOLD_OTHERS.isdisjoint(schema):  # a plain value, with no schema inside it
            continue
        may_pause("the checks of its schemas")
        inner = [
            ((*context, "properties", key), part)
            for key, part in object_at(schema, "properties").items()
        ]
        if "items" in schema:
            inner.append(((*context, "items"), schema["items"]))
        for key in _UNIONS:
            inner += (((*context, key, str(n)), one) for n, one in enumerate(list_at(schema, key)))
        if isinstance(reference := schema.get("$ref"), str) and reference not in followed:
            followed.add(reference)
            inner.append(((), _definition(root, reference)))
        waiting += reversed(inner)


def _definition(root: Object, reference: str) -> Json:
    place, _, name = reference.removeprefix("#/").partition("/")
    return object_at(root, place).get(name) if place in ("$defs", "definitions") else None


def _required(schema: Object) -> list[str]:
    return [key for key in list_at(schema, "required") if isinstance(key, str)]


def _is_a(kind: str, schema: Object) -> bool:
    declared = schema.get("type")
    return declared == kind or (isinstance(declared, list) and kind in declared)


def _is_a_map(schema: Json) -> bool:
    """An object with any keys and typed values. OpenAI refuses one only if it is required."""
    if not isinstance(schema, dict) or "properties" in schema:
        return False
    return isinstance(values := schema.get("additionalProperties"), dict) and bool(values)


def _found(context: Context, **facts: Json) -> Facts:
    return {"context": repr(context), **facts}


def root_not_an_object(_: Json, root: Json) -> Facts | None:
    if isinstance(root, dict) and root and "$ref" not in root and not _is_a("object", root):
        return {"found": root.get("type", "None")}
    return None


def root_of_another_type(_: Json, root: Json) -> Facts | None:
    return root_not_an_object(_, root) if isinstance(root, dict) and root.get("type") else None


def keywords_at_the_root(keywords: list[str], root: Json) -> bool:
    return isinstance(root, dict) and not root.keys().isdisjoint(keywords)


def forbidden_keywords(keywords: list[str], root: Json) -> Facts | None:
    for context, schema in _parts(root):
        for keyword in keywords:
            if keyword in schema:
                return _found(context, keyword=keyword)
    return None


def keywords_beside_a_reference(keywords: list[str], root: Json) -> Facts | None:
    for context, schema in _parts(root):
        beside = [repr(keyword) for keyword in keywords if keyword in schema]
        if context and "$ref" in schema and beside:
            return _found(context, keywords=f"{{{', '.join(beside)}}}")
    return None


def other_formats(formats: list[str], root: Json) -> Facts | None:
    for context, schema in _parts(root):
        if _is_a("string", schema) and schema.get("format") not in (None, *formats):
            return _found(context, format=schema["format"])
    return None


def open_objects(_: Json, root: Json) -> Facts | None:
    for context, schema in _parts(root):
        is_open = _is_a("object", schema) and schema.get("additionalProperties") is not False
        if is_open and not _is_a_map(schema):
            return _found(context)
    return None


def optional_properties(_: Json, root: Json) -> Facts | None:
    for context, schema in _parts(root):
        required = set(_required(schema))
        for key, part in object_at(schema, "properties").items():
            if key not in required and not _is_a_map(part):
                return _found(context, property=key)
    return None


def extra_required_keys(_: Json, root: Json) -> Facts | None:
    for context, schema in _parts(root):
        properties = object_at(schema, "properties")
        for key in _required(schema) if properties else ():
            if key not in properties or _is_a_map(properties[key]):
                return _found(context, property=key)
    return None


def untyped_values(_: Json, root: Json) -> Facts | None:
    for context, schema in _parts(root):
        if context and schema.keys().isdisjoint(_IN_PLACE_OF_A_TYPE):
            return _found(context)
    return None


def arrays_without_items(keywords: list[str], root: Json) -> Facts | None:
    for context, schema in _parts(root):
        if schema.get("type") == "array" and schema.keys().isdisjoint(keywords):
            return _found(context)
    return None
