"""JSON Schemas for editors, made from the annotations that check the files at load."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from ..core.jsontext import Json
from ..core.options import hints, split_annotation
from ..core.output import OUTPUT_OPTIONS, ProposedCall
from ..core.scripting import PART_OPTIONS
from ..engine.conditions import Performance
from ..engine.faults import FAULTS
from ..engine.rule_data import BUILDERS, PATTERN_KEYS
from ..engine.rules import Rule
from . import Config

_TEXT = {"type": "string"}


def config_schema() -> Json:
    definitions = rule_definitions("#/$defs/")
    rules = {"type": "array", "items": {"$ref": "#/$defs/Rule"}}
    settings = _properties(hints(Config)) | {"$schema": _TEXT, "config_dir": _TEXT}
    settings |= {"rules": rules, "fallback": {"$ref": "#/$defs/Step"}}
    urls = {"type": "object", "additionalProperties": {"type": ["string", "null"]}}
    text_or_pattern = {"anyOf": [_TEXT, _closed({"regex": _TEXT}, ["regex"])]}
    texts_or_patterns = _one_or_more(text_or_pattern)
    profile = _closed({"model": text_or_pattern} | _properties(hints(Performance)), ["model"])
    settings |= {
        "cassettes": _one_or_more(_TEXT),
        "replay_ignore": texts_or_patterns,
        "models": texts_or_patterns,
        "profiles": _one_or_more(profile),
        "upstreams": {"anyOf": [urls, _one_or_more(_TEXT)]},
        "record_to": _TEXT,
        "certfile": _TEXT,
        "keyfile": _TEXT,
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A vidai-asgi config file, or a list of rules",
        "type": ["object", "array", "null"],
        "properties": settings,
        "additionalProperties": False,
        "items": rules["items"],
        "$defs": definitions,
    }


def rule_definitions(at: str) -> dict[str, Json]:
    """`at` is where in their document the definitions will stand."""
    generator = {"$ref": f"{at}Generator"}
    conditions = _properties(hints(Rule))
    for key in PATTERN_KEYS:
        conditions[key] = {"anyOf": [conditions[key], _closed({"regex": _TEXT}, ["regex"])]}
    values = {"anyOf": [{"type": ["string", "boolean"]}, _closed({"regex": _TEXT}, ["regex"])]}
    conditions["header"] = {"type": "object", "additionalProperties": values}
    conditions |= {"regex": _TEXT, "reply": {}, "generator": generator}
    rule = _closed(conditions | {"fault": {"$ref": f"{at}Fault"}})
    rule["anyOf"] = [{"required": [key]} for key in ("reply", "generator", "fault")]
    fault = _named(FAULTS, shorthand=False)
    fault["anyOf"].append(_TEXT | {"pattern": f"^({'|'.join(FAULTS)}) *;"})
    steps = [_closed({"reply": {}}), _closed({"generator": generator}), generator]
    return {
        "Rule": rule,
        "Generator": _named(BUILDERS, shorthand=True),
        "Fault": fault,
        "Step": {"anyOf": [{"not": {"type": "object"}}, *steps]},
    }


def _named(builders: Mapping[str, Callable[..., Any]], shorthand: bool) -> Json:
    """`name`, or `{name: options}`. With `shorthand`, a bare value is the first option."""
    each = {}
    for name, builder in builders.items():
        parameters = inspect.signature(builder).parameters
        annotations = {key: value for key, value in hints(builder).items() if key != "options"}
        annotations |= OUTPUT_OPTIONS if "options" in parameters else {}
        annotations |= {"tools": list[ProposedCall]} if "tools" in parameters else {}
        options = _properties(annotations)
        if name == "parts":
            options["items"] = _parts()
        if "source" in options:
            options["source"] = {"anyOf": [_TEXT, _closed({"web": {"type": ["object", "null"]}})]}
        required = [
            key
            for key in options
            if key in parameters and parameters[key].default is inspect.Parameter.empty
        ]
        bare = {"not": {"type": "object"}} if shorthand else {"type": "null"}
        bare = options["items"] if name == "parts" else bare
        each[name] = {
            "description": inspect.getdoc(builder),
            "anyOf": [_closed(options, required), bare],
        }
    return {
        "anyOf": [
            {"enum": list(builders)},
            _closed(each) | {"minProperties": 1, "maxProperties": 1},
        ]
    }


def _parts() -> Json:
    """Each is text, or a kind with its options or with a value for the first of them."""
    bare = {"not": {"type": "object"}}
    kinds = {kind: {"anyOf": [_untagged(shape), bare]} for kind, shape in PART_OPTIONS.items()}
    one_kind = _closed(kinds) | {"minProperties": 1, "maxProperties": 1}
    return {"type": "array", "items": {"anyOf": [_TEXT, one_kind]}}


def _untagged(shape: Any) -> Json:
    schema = inlined(shape)
    schema["properties"].pop("kind", None)
    return schema | {"required": [key for key in schema["required"] if key != "kind"]}


def _one_or_more(item: Json) -> Json:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _closed(properties: Json, required: list[str] | None = None) -> dict[str, Json]:
    closed = {"type": "object", "properties": properties, "additionalProperties": False}
    return closed | ({"required": required} if required else {})


def _properties(annotations: Mapping[str, Any]) -> dict[str, Json]:
    shapes = {key: split_annotation(annotation)[0] for key, annotation in annotations.items()}
    return {key: inlined(shape) for key, shape in shapes.items() if shape not in (None, type(None))}


def inlined(shape: Any) -> Json:
    """The schema of a type that is not recursive, with no reference left anywhere in it."""
    [schema], components = msgspec.json.schema_components([shape], ref_template="{name}")

    def resolved(node: Json) -> Json:
        if isinstance(node, dict):
            node = components[node["$ref"]] if "$ref" in node else node
            return {key: resolved(value) for key, value in node.items() if key != "discriminator"}
        return list(map(resolved, node)) if isinstance(node, list) else node

    return resolved(schema)
