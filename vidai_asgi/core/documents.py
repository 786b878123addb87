"""Reads the files that users write: YAML, JSON, TOML and templates."""

import json
import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import yaml

from . import limits
from .errors import bad_config

_Base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_Base):  # type: ignore[misc]
    """YAML with JSON's scalars, so that `no`, `12:30`, `007` and dates stay the text they are."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, Hashable):
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice; remove one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


for _tag, _pattern, _first in (
    ("null", r"~|null|Null|NULL|", [*"~nN", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"-?(0|[1-9][0-9]*(_[0-9]{3})*)", "-0123456789"),
    ("float", r"-?((0|[1-9][0-9]*)?\.[0-9]+|[0-9](?=[eE]))([eE][-+]?[0-9]{1,2})?", "-.0123456789"),
    ("merge", r"<<", "<"),
):
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), list(_first)
    )


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise bad_config(f"{path}: larger than {limits.FILE_BYTES // limits.MIB} MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise bad_config(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise bad_config(f"{path}: the file is not UTF-8 text; save it as UTF-8") from None


def read_documents(path: Path) -> list[Any]:
    """The documents of a file, by its suffix. An empty file, or an empty document, is None."""
    text, suffix = read_text(path), path.suffix.lower()
    try:
        if suffix == ".toml":
            import tomllib

            return [tomllib.loads(text)]
        if suffix == ".json" and text.strip():
            return [json.loads(text, object_pairs_hook=_without_repeats)]
        return list(yaml.load_all(text, _Loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        context = f" ({error.context})" if error.context else ""
        raise bad_config(f"{path}:{line}: invalid YAML: {error.problem}{context}") from None
    except json.JSONDecodeError as error:
        raise bad_config(f"{path}:{error.lineno}: invalid JSON: {error.msg}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise bad_config(f"{path}: {' '.join(str(error).split())}") from None


def line_of(path: Path, document: int, keys: Sequence[object]) -> int:
    """The line of the deepest of the nested `keys` that a YAML file has."""
    node = list(yaml.compose_all(read_text(path), _Loader))[document]
    line: int = node.start_mark.line
    for wanted in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        for key, value in pairs:
            if key.value == str(wanted):
                line, node = key.start_mark.line, value
    return line + 1


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice; remove one")
        found[key] = value
    return found
