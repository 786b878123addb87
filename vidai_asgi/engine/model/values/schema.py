"""A JSON Schema, and the keyword that a value breaks. Clients send them, so work is charged."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Any
from urllib.parse import unquote

import msgspec
from msgspec import UNSET, Meta, Struct, field

from ....core.budget import spend
from ....core.jsontext import Json, encode
from .errors import InvalidSchema
from .patterns import Patterns

Size = Annotated[int, Meta(ge=0)]
Number = int | float

_STEPS_PER_CHECK = 5
_OPTIONS_AT_ONCE = 100
_NODE_BYTES = 1000
_DEPTH = 100


class Node(Struct, rename="camel"):
    ref: str | None = field(default=None, name="$ref")
    type: str | list[str] | None = None
    const: Any = UNSET
    enum: list[Any] | None = None
    description: Any = None
    default: Any = None
    all_of: "list[Schema]" = []
    any_of: "list[Schema] | None" = None
    one_of: "list[Schema] | None" = None
    not_: "Schema | None" = field(default=None, name="not")
    if_: "Schema | None" = field(default=None, name="if")
    then: "Schema" = True
    else_: "Schema" = field(default=True, name="else")
    minimum: Number | None = None
    maximum: Number | None = None
    exclusive_minimum: Number | bool | None = None
    exclusive_maximum: Number | bool | None = None
    multiple_of: Annotated[int, Meta(gt=0)] | Annotated[float, Meta(gt=0)] | None = None
    min_length: Size | None = None
    max_length: Size | None = None
    pattern: str | None = None
    format: str | None = None
    content_schema: "Schema | None" = None
    items: "Node | bool | list[Schema] | None" = None
    prefix_items: "list[Schema]" = []
    additional_items: "Schema" = True
    min_items: Size | None = None
    max_items: Size | None = None
    unique_items: bool | None = None
    contains: "Schema | None" = None
    min_contains: Size = 1
    max_contains: Size | None = None
    properties: "dict[str, Schema] | None" = None
    required: list[str] | bool | None = None
    additional_properties: "Schema | None" = None
    pattern_properties: "dict[str, Schema]" = {}
    property_names: "Schema" = True
    min_properties: Size | None = None
    max_properties: Size | None = None
    dependent_required: dict[str, list[str]] = {}
    dependent_schemas: "dict[str, Schema]" = {}

    def __post_init__(self) -> None:
        """Bring older drafts' spellings up to date."""
        if isinstance(self.items, list):
            self.prefix_items, self.items = self.items, self.additional_items
        if isinstance(self.exclusive_minimum, bool):
            self.exclusive_minimum = self.minimum if self.exclusive_minimum else None
        if isinstance(self.exclusive_maximum, bool):
            self.exclusive_maximum = self.maximum if self.exclusive_maximum else None

    @property
    def types(self) -> list[str]:
        """The types allowed, with integers among the numbers; empty if it names no known one."""
        named = [self.type] if isinstance(self.type, str) else self.type or []
        known = [name.lower() for name in named if name.lower() in TYPES]
        return [*known, "integer"] if "number" in known else known

    @property
    def required_names(self) -> list[str]:
        return self.required if isinstance(self.required, list) else []

    def item(self, at: int) -> "Schema":
        if at < len(self.prefix_items):
            return self.prefix_items[at]
        return self.items if isinstance(self.items, Node | bool) else True


Schema = Node | bool
TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")


def spend_on(keyword: str, steps: int, size: int = 0) -> None:
    spend(f"`{keyword}` in its schema", steps, size)


class Document:
    """A whole schema, within which references resolve."""

    def __init__(self, root: Json) -> None:
        self._raw = root
        self._resolved: dict[str, Schema] = {}
        self._enums: dict[int, set[object]] = {}
        self.patterns = Patterns()
        self.root = self.resolve("#")

    def resolve(self, ref: str) -> Schema:
        if ref not in self._resolved:
            written = self._follow(ref)
            _spend_on_nodes(written)
            try:
                self._resolved[ref] = msgspec.convert(written, Schema)
            except msgspec.ValidationError as error:
                problem, _, place = str(error).partition(" - at `$.")
                raise InvalidSchema(
                    place.rstrip("`") or "$ref", f"is malformed: {problem}"
                ) from None
        return self._resolved[ref]

    def _follow(self, ref: str) -> Json:
        address, _, pointer = ref.partition("#")
        node = self._raw
        try:
            if (address and address != node.get("$id")) or pointer[:1] not in ("", "/"):
                raise LookupError
            for step in unquote(pointer).split("/")[1:]:
                key = step.replace("~1", "/").replace("~0", "~")
                node = node[int(key) if isinstance(node, list) else key]
        except (LookupError, TypeError, ValueError):
            raise InvalidSchema("$ref", f"{ref!r:.200} points at nothing in this schema") from None
        return node

    def member(self, node: Node, name: str) -> list[Schema]:
        """The schemas that hold for one member of an object."""
        by_pattern = node.pattern_properties.items()
        found = [schema for pattern, schema in by_pattern if self.patterns.matches(pattern, name)]
        if node.properties and name in node.properties:
            found.append(node.properties[name])
        extra = node.additional_properties
        return found or [True if extra is None else extra]

    def _allowed(self, options: list[Json]) -> set[object]:
        """Worked out once for each `enum`. The document keeps its list, so the id is not reused."""
        if id(options) not in self._enums:
            allowed: set[object] = set()
            for start in range(0, len(options), _OPTIONS_AT_ONCE):
                some = options[start : start + _OPTIONS_AT_ONCE]
                spend_on("enum", len(some))
                allowed.update(map(identity, some))
            self._enums[id(options)] = allowed
        return self._enums[id(options)]

    def accepts(self, schema: Schema, value: Json, depth: int = 0) -> bool:
        return not any(self.broken(schema, value, depth))

    def broken(self, schema: Schema, value: Json, depth: int = 0) -> Iterator[str]:
        """The keywords that `value` breaks. Formats are not checked."""
        spend("checking values against its schema", _STEPS_PER_CHECK)
        if depth > _DEPTH:
            raise InvalidSchema("$ref", f"leads more than {_DEPTH} levels deep")
        if isinstance(schema, bool):
            yield from () if schema else ("false",)
            return
        yield from self._broken_alone(schema, value)
        if isinstance(value, list):
            yield from self._broken_array(schema, value, depth + 1)
        elif isinstance(value, dict):
            yield from self._broken_object(schema, value, depth + 1)
        yield from self._broken_logic(schema, value, depth + 1)

    def _broken_alone(self, node: Node, value: Json) -> Iterator[str]:
        if node.type and node.types and type_of(value) not in node.types:
            yield "type"
        if node.const is not UNSET and identity(value) != identity(node.const):
            yield "const"
        if node.enum is not None and identity(value) not in self._allowed(node.enum):
            yield "enum"
        if isinstance(value, str):
            yield from _outside("Length", len(value), node.min_length, node.max_length)
            if node.pattern is not None and not self.patterns.matches(node.pattern, value):
                yield "pattern"
        elif type(value) in (int, float):
            yield from _outside("imum", value, node.minimum, node.maximum)
            if node.exclusive_minimum is not None and value <= node.exclusive_minimum:
                yield "exclusiveMinimum"
            if node.exclusive_maximum is not None and value >= node.exclusive_maximum:
                yield "exclusiveMaximum"
            if node.multiple_of and exact(value) % exact(node.multiple_of):
                yield "multipleOf"

    def _broken_array(self, node: Node, items: list[Json], depth: int) -> Iterator[str]:
        yield from _outside("Items", len(items), node.min_items, node.max_items)
        if node.unique_items and len(set(map(identity, items))) < len(items):
            yield "uniqueItems"
        for at, item in enumerate(items):
            yield from self.broken(node.item(at), item, depth)
        if node.contains is not None:
            found = sum(self.accepts(node.contains, item, depth) for item in items)
            yield from _outside("Contains", found, node.min_contains, node.max_contains)

    def _broken_object(self, node: Node, value: dict[str, Json], depth: int) -> Iterator[str]:
        yield from _outside("Properties", len(value), node.min_properties, node.max_properties)
        spend_on("required", len(node.required_names) // 10)
        if any(name not in value for name in node.required_names):
            yield "required"
        for name, item in value.items():
            if node.property_names is not True and not self.accepts(
                node.property_names, name, depth
            ):
                yield "propertyNames"
            if any(other not in value for other in node.dependent_required.get(name, ())):
                yield "dependentRequired"
            if name in node.dependent_schemas:
                yield from self.broken(node.dependent_schemas[name], value, depth)
            for schema in self.member(node, name):
                yield from ["properties"] if schema is False else self.broken(schema, item, depth)

    def _broken_logic(self, node: Node, value: Json, depth: int) -> Iterator[str]:
        if node.ref is not None:
            yield from self.broken(self.resolve(node.ref), value, depth)
        for schema in node.all_of:
            yield from self.broken(schema, value, depth)
        if node.any_of is not None and not any(self.accepts(s, value, depth) for s in node.any_of):
            yield "anyOf"
        if node.one_of is not None and sum(self.accepts(s, value, depth) for s in node.one_of) != 1:
            yield "oneOf"
        if node.not_ is not None and self.accepts(node.not_, value, depth):
            yield "not"
        if node.if_ is not None:
            branch = node.then if self.accepts(node.if_, value, depth) else node.else_
            yield from self.broken(branch, value, depth)


def _spend_on_nodes(written: Json) -> None:
    """Each object may become a Node, which is far larger."""
    text = encode(written)
    nodes = text.count(b"{")
    spend("the size of its schema", 2 * nodes + len(text) // 200, _NODE_BYTES * nodes)


def _outside(noun: str, size: Number, low: Number | None, high: Number | None) -> Iterator[str]:
    if low is not None and size < low:
        yield f"min{noun}"
    if high is not None and size > high:
        yield f"max{noun}"


def type_of(value: Json) -> str:
    if isinstance(value, float):
        return "integer" if value == math.floor(value) else "number"
    names = {str: "string", bool: "boolean", int: "integer", dict: "object", list: "array"}
    return names.get(type(value), "null")


def exact(number: Number) -> Fraction:
    """The number as it was written: 0.1 is one tenth."""
    written = repr(number)
    spend("the numbers in its schema", 2 + len(written) // 4)
    return Fraction(written)


def identity(value: Json) -> object:
    """Equal, and hashed alike, for values that JSON Schema calls equal: 1 is 1.0 but not true."""
    if not isinstance(value, dict | list):
        return (bool, value) if isinstance(value, bool) else value
    spend("comparing the values in its schema", 1 + len(value) // 2)
    if isinstance(value, dict):
        return frozenset((name, identity(item)) for name, item in value.items())
    return tuple(map(identity, value))
