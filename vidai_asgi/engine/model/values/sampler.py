"""Builds a value that a JSON Schema accepts: propose, check, and back up on failure."""

from collections.abc import Iterator
from itertools import count, islice

from msgspec import UNSET, Struct

from ....core.budget import Forecast, spend
from ....core.jsontext import Json, dumps, encode
from . import scalars
from .clues import Clues
from .errors import InvalidSchema
from .scalars import largest, smallest
from .schema import TYPES, Document, Node, Schema, identity, spend_on

MAX_VALUES = 20_000
MAX_CHARS = 1_000_000
_MAX_DEPTH = 40
_RICH_VALUES = 200
_USUAL_ITEMS = 2
_TRIES = 3
_STEPS_PER_VALUE = 12
_BYTES_PER_CHAR = 8
"""Up to four in the value, and as many again in its text."""
_VALUES = "the values that its schema asks for"


class _Unsatisfiable(Exception):
    """This way leads nowhere, because of the keyword in `args[0]`."""


class _Place(Struct, frozen=True):
    name: str
    refs: tuple[str, ...] = ()
    depth: int = 0
    nth: int = 0
    """Above 0, the value should differ from its siblings."""

    def inside(self, name: str, nth: int) -> "_Place":
        return _Place(name, self.refs, self.depth + 1, nth)


def sample(schema: Json, name: str, clues: Clues, nth: int = 0) -> Json:
    """With an `nth` above 0, it differs from those before it."""
    document = Document(schema)
    try:
        return _Sampler(document, clues).value([document.root], _Place(name, nth=nth))
    except _Unsatisfiable as failure:
        raise InvalidSchema(failure.args[0], "cannot be satisfied") from None
    except RecursionError:
        raise InvalidSchema("$ref", "leads too deep") from None


class _Sampler:
    def __init__(self, document: Document, clues: Clues) -> None:
        self.document, self.clues = document, clues
        self.values = self.chars = 0

    def value(self, schemas: list[Schema], place: _Place) -> Json:
        """A value that every one of `schemas` accepts."""
        if place.depth > _MAX_DEPTH:
            raise _Unsatisfiable("$ref")
        self._afford("required", values=1)
        self.values += 1
        spend(_VALUES, _STEPS_PER_VALUE + len(place.name) // 8, len(place.name) * _BYTES_PER_CHAR)
        culprit = "$ref" if all(schemas) else "false"
        for nodes, refs in self._readings(schemas, [], place.refs, place):
            within = _Place(place.name, refs, place.depth, place.nth)
            try:
                for candidate in self._candidates(nodes, within):
                    checks = schemas
                    if isinstance(candidate, str):
                        spend(_VALUES, len(candidate) // 200, len(candidate) * _BYTES_PER_CHAR)
                        # Formats go unchecked, so another branch that has one would take any text.
                        checks = [*schemas, *nodes] if len(nodes) > len(schemas) else schemas
                    broken = (k for s in checks for k in self.document.broken(s, candidate))
                    if not (keyword := next(broken, None)):
                        self.chars += len(candidate) if isinstance(candidate, str) else 0
                        return candidate
                    culprit = keyword
            except _Unsatisfiable as failure:
                culprit = failure.args[0]
        raise _Unsatisfiable(culprit)

    def _afford(self, keyword: str, values: int = 0, chars: int = 0) -> None:
        if self.values + values > MAX_VALUES or self.chars + chars > MAX_CHARS:
            limit = f"{MAX_VALUES:,} values or {MAX_CHARS:,} characters"
            raise InvalidSchema(keyword, f"asks for more than {limit}")

    def _is_lean(self, place: _Place) -> bool:
        """Inside a recursion, or once the value is large, give only what is required."""
        return len(set(place.refs)) < len(place.refs) or self.values > _RICH_VALUES

    def _readings(
        self, todo: list[Schema], done: list[Node], refs: tuple[str, ...], place: _Place
    ) -> Iterator[tuple[list[Node], tuple[str, ...]]]:
        """Each way to settle references and choices, as a list of schemas that must all hold."""
        spend("the choices in its schema", 2 + (len(todo) + len(done)) // 10)
        if not todo:
            yield done, refs
            return
        node, *rest = todo
        if isinstance(node, bool):
            yield from self._readings(rest, done, refs, place) if node else ()
            return
        rest += node.all_of
        if node.ref is not None:
            if refs.count(node.ref) >= _TRIES:
                return
            rest.append(self.document.resolve(node.ref))
            refs = (*refs, node.ref)
        conditions: list[list[Schema]] = [[]]
        if node.if_ is not None:
            conditions = [[node.if_, node.then], [node.else_]]
        for any_of in self._in_order(node.any_of, refs, place):
            for one_of in self._in_order(node.one_of, refs, place):
                for condition in conditions:
                    chosen = [any_of, one_of, *condition, *rest]
                    yield from self._readings(chosen, [*done, node], refs, place)

    def _in_order(
        self, branches: list[Schema] | None, refs: tuple[str, ...], place: _Place
    ) -> list[Schema]:
        """Null comes last, unless it ends a recursion; a branch that recurses comes after that."""
        if branches is None:
            return [True]
        spend("the choices in its schema", len(branches) // 2)
        lean = len(set(refs)) < len(refs)
        turn = place.nth % max(1, len(branches))

        decimal = any(isinstance(b, Node) and b.type == "number" for b in branches)

        def reluctance(branch: Schema) -> int:
            if isinstance(branch, bool):
                return 0
            if branch.type == "null":
                return -1 if lean else 2
            if branch.type == "string" and decimal:
                return 1
            return 3 * lean + 1 if branch.ref in refs else 0

        return sorted(branches[turn:] + branches[:turn], key=reluctance)

    def _candidates(self, nodes: list[Node], place: _Place) -> Iterator[Json]:
        if not place.nth:
            yield from self._known(nodes, place)
        for node in nodes:
            if node.const is not UNSET or node.enum is not None:
                for option in self._listed(node, place):
                    spend(_VALUES, 0, len(encode(option)) * _BYTES_PER_CHAR)
                    yield option
                return
        failure = _Unsatisfiable("type")
        proposed = False
        for kind in _kinds(nodes):
            try:
                for candidate in self._of_kind(kind, nodes, place):
                    proposed = True
                    yield candidate
            except _Unsatisfiable as error:
                failure, proposed = error, False
        if not proposed:
            raise failure

    def _known(self, nodes: list[Node], place: _Place) -> Iterator[Json]:
        """What the conversation has said. Formats go unchecked, so those are always made afresh."""
        if place.depth and not any(node.format for node in nodes):
            yield from self.clues.facts(place.name)

    def _listed(self, node: Node, place: _Place) -> list[Json]:
        if node.const is not UNSET:
            return [node.const]
        if not (options := node.enum):
            raise _Unsatisfiable("enum")
        if place.nth:
            spend_on("enum", len(options) // 100)
            turn = place.nth % len(options)
            return options[turn:] + options[:turn]
        spend_on("enum", min(len(options), 200) + len(options) // 10)
        fitting = self.clues.choose(options, _asked([node], place))
        return [*fitting, *sorted(options, key=lambda option: option is None)]

    def _of_kind(self, kind: str, nodes: list[Node], place: _Place) -> Iterator[Json]:
        match kind:
            case "string":
                self._afford("minLength", chars=largest(node.min_length for node in nodes))
                if inner := [node.content_schema for node in nodes if node.content_schema]:
                    yield dumps(self.value([*inner], place.inside(place.name, place.nth)))
                yield from scalars.strings(
                    nodes, place.name, self.clues, place.nth, self.document.patterns
                )
            case "integer" | "number":
                yield from scalars.numbers(
                    nodes, place.name, self.clues, place.nth, kind != "number"
                )
            case "boolean":
                first = (
                    place.nth % 2 == 0
                    if place.nth
                    else self.clues.judge.agrees(_asked(nodes, place))
                )
                yield from (first, not first)
            case "null":
                yield None
            case _:
                build = self._array if kind == "array" else self._object
                yield build(nodes, place, self._is_lean(place))
                for attempt in range(1, _TRIES):  # only `not`, `oneOf` and the like get this far
                    other = _Place(place.name, place.refs, place.depth, place.nth + attempt - 1)
                    yield build(nodes, other, True)

    def _array(self, nodes: list[Node], place: _Place, lean: bool) -> list[Json]:
        wanted: list[Schema] = []
        for node in nodes:
            if node.contains is not None:
                self._afford("minContains", values=len(wanted) + node.min_contains)
                wanted += [node.contains] * node.min_contains
        least = max(largest(node.min_items for node in nodes), len(wanted))
        most = smallest(node.max_items for node in nodes)
        if most is not None and least > most:
            raise _Unsatisfiable("minItems")
        self._afford("minItems", values=least)
        usual = largest(len(node.prefix_items) for node in nodes)
        if not usual and not lean:
            usual = self.clues.usual_count(place.name, self._members(nodes)) or _USUAL_ITEMS
        size = max(least, usual if most is None else min(usual, most))
        unique = any(node.unique_items for node in nodes)
        items: dict[object, Json] = {}
        variants, forecast = count(place.nth), Forecast("`minItems` in its schema", least)
        for at in range(size):
            schemas = [node.item(at) for node in nodes] + wanted[at : at + 1]
            values, chars = self.values, self.chars
            try:
                for nth in islice(variants, 50):
                    item = self.value(schemas, place.inside(place.name, nth))
                    if (key := identity(item) if unique else at) not in items:
                        items[key] = item
                        break
                else:
                    raise _Unsatisfiable("uniqueItems")
            except _Unsatisfiable:
                if at < least:
                    raise
                break
            if self._is_lean(place) and not unique:  # the rest will cost as much again each
                left = max(0, least - at - 1)
                self._afford("minItems", left * (self.values - values), left * (self.chars - chars))
            if _RICH_VALUES < at < least:
                forecast.after(at + 1)
        return list(items.values())

    def _members(self, arrays: list[Node]) -> list[str]:
        """The names within an item, if they are plain to see."""
        item = next((node.items for node in arrays if isinstance(node.items, Node)), None)
        resolved = self.document.resolve(item.ref) if item and item.ref else item
        return list(islice(resolved.properties or (), 20)) if isinstance(resolved, Node) else []

    def _object(self, nodes: list[Node], place: _Place, lean: bool) -> dict[str, Json]:
        required = dict.fromkeys(name for node in nodes for name in node.required_names)
        declared = dict.fromkeys(name for node in nodes for name in node.properties or ())
        spend_on("properties", (len(required) + len(declared)) * len(nodes) // 4)
        for name in [*required, *(() if lean else declared)]:
            for node in nodes:
                required |= dict.fromkeys(node.dependent_required.get(name, ()))
        least = largest(node.min_properties for node in nodes)
        most = smallest(node.max_properties for node in nodes)
        self._afford("minProperties", values=least)
        is_map = not declared and any(_describes_members(node) for node in nodes)
        target = least if lean else max(least, len(declared | required), is_map * _USUAL_ITEMS)
        spare = (target if most is None else min(target, most)) - len(required)
        result: dict[str, Json] = {}

        def add(name: str, nth: int) -> bool:
            schemas = [schema for node in nodes for schema in self.document.member(node, name)]
            if name in required and not all(schemas):
                raise _Unsatisfiable("required")
            try:
                result[name] = self.value(schemas, place.inside(name, nth))
            except _Unsatisfiable:
                if name in required:
                    raise
            return name in result

        for name in declared | required:
            if name in required:
                add(name, place.nth)
            elif spare > 0:
                spare -= add(name, place.nth)
        for nth, name in enumerate(self._more_names(nodes, place, spare if is_map or least else 0)):
            if spare > 0 and name not in result:
                spare -= add(name, nth)
        return result

    def _more_names(self, nodes: list[Node], place: _Place, wanted: int) -> Iterator[str]:
        patterns = [pattern for node in nodes for pattern in node.pattern_properties]
        for nth in range(2 * wanted + 4 if wanted > 0 else 0):
            if not patterns and all(node.property_names is True for node in nodes):
                yield str(nth + 1)  # a map with integer keys has the same schema as any other
                continue
            own = Node(type="string", pattern=patterns[nth % len(patterns)] if patterns else None)
            try:
                schemas = [own, *(node.property_names for node in nodes)]
                yield self.value(schemas, place.inside("key", nth))
            except _Unsatisfiable:
                continue


def _asked(nodes: list[Node], place: _Place) -> str:
    """What the schema says that a value stands for."""
    said = (node.description[:2000] for node in nodes[:5] if isinstance(node.description, str))
    return "\n".join([place.name[:200], *said])


def _describes_members(node: Node) -> bool:
    return bool(node.pattern_properties) or isinstance(node.additional_properties, Node)


def _kinds(nodes: list[Node]) -> list[str]:
    """The types to try, best first: those that all schemas allow, or that keywords suggest."""
    named = [types for node in nodes if (types := node.types)]
    if named:
        shared = [kind for kind in named[0] if all(kind in types for types in named)]
        return sorted(dict.fromkeys(shared), key=lambda kind: kind == "null")
    for node in nodes:
        if node.properties or node.required_names or _describes_members(node):
            return ["object", "string"]
        if node.items is not None or node.prefix_items or node.min_items:
            return ["array", "string"]
        if node.minimum is not None or node.maximum is not None or node.multiple_of:
            return ["number", "string"]
    return list(TYPES)
