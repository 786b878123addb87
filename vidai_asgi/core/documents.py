"""Reads the files that users write: YAML, JSON, TOML and templates. Writes YAML too."""

import json
import math
import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

import yaml
from yaml.parser import ParserError
from yaml.scanner import ScannerError

from . import limits
from .errors import bad_config

_AS_TEXT = "correct it, or write it in quotes with no tag"
_CHARS_OF_A_VALUE = 100
_TEXT_TAG = "tag:yaml.org,2002:str"
_SYNTAX_ERRORS = (ScannerError, ParserError)
_PASTING_SLIPS = {
    r"^```": "Remove the ``` lines, which belong to Markdown",
    r"(^ *|:)\u00a0": "There is a no-break space here; type a plain space in its place",
}
_YAML_SLIPS = {r"^[ -]*\t": "YAML cannot be indented with tabs; use spaces", **_PASTING_SLIPS}
_JSON_SLIPS = {
    r",\s*[\]}]": "Remove the comma after the last item",
    r"(^|\s)(//|/\*|#)": "JSON has no comments; remove them, or use a .yaml file",
    **_PASTING_SLIPS,
}
_Base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class BoundedLoader(_Base):  # type: ignore[misc]
    """Safe YAML, of a limited depth and size, whose errors say what to correct."""

    _depth = 0

    def descend_resolver(self, parent: yaml.Node | None, index: object) -> None:
        """Called before each node is read. Some versions of the C reader crash on a deep file."""
        self._depth += 1
        if self._depth > limits.YAML_DEPTH and parent is not None:
            problem = f"it is nested more than {limits.YAML_DEPTH} levels deep"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=parent.start_mark)

    def ascend_resolver(self) -> None:
        self._depth -= 1

    def construct_document(self, node: yaml.Node) -> Any:
        if _count_values(node, {}) > limits.YAML_VALUES:
            problem = (
                f"its aliases contain themselves, or stand for over {limits.YAML_VALUES:,} values"
            )
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
        return super().construct_document(node)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if node.tag == _TEXT_TAG and isinstance(node.value, str):  # as most are
            return node.value
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError, ArithmeticError):
            kind = node.tag.rpartition(":")[2]
            problem = f"{node.value!r:.40} cannot be read as !!{kind}; {_AS_TEXT}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None

    def refuse_tag(self, node: yaml.Node) -> NoReturn:
        tag = node.tag.replace("tag:yaml.org,2002:", "!!")
        problem = f"unknown tag {tag!r:.60}; if it is text, put it in quotes"
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)

    def construct_mapping(self, node: yaml.Node, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key.value, Hashable):
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice; remove one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


BoundedLoader.add_constructor(None, BoundedLoader.refuse_tag)


class _Loader(BoundedLoader):
    """YAML with JSON's scalars, so that `no`, `12:30`, `007` and dates stay the text they are."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012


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


class _OwnLoader(_Base):  # type: ignore[misc]
    """For the package's own files, which are read at each start and need no guarding."""

    yaml_implicit_resolvers = _Loader.yaml_implicit_resolvers

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        return node.value if node.tag == _TEXT_TAG else super().construct_object(node, deep)


def read_own_documents(path: Path) -> list[Any]:
    return list(yaml.load_all(path.read_bytes(), _OwnLoader))


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """What it writes means the same to `_Loader` as to any reader of YAML."""

    _ours = _Loader("")

    def resolve(self, kind: type[yaml.Node], value: Any, implicit: Any) -> Any:
        """Where the two disagree, no tag is implied. So text is quoted, and a number is tagged."""
        usual = super().resolve(kind, value, implicit)
        return usual if usual == self._ours.resolve(kind, value, implicit) else "ambiguous"

    def ignore_aliases(self, data: Any) -> bool:
        return True


def yaml_text(data: Any) -> str:
    """JSON data, as `read_documents` reads it back."""
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100)


def read_text(path: Path, max_bytes: int | None = None) -> str:
    most = max_bytes or limits.FILE_BYTES
    try:
        if path.stat().st_size > most:
            raise bad_config(f"{path}: larger than {most // limits.MIB} MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise bad_config(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise bad_config(f"{path}: the file is not UTF-8 text; save it as UTF-8") from None


def read_documents(
    path: Path, loader: type[BoundedLoader] = _Loader, max_bytes: int | None = None
) -> list[Any]:
    """The documents of a file, by its suffix. An empty file, or an empty document, is None."""
    text, suffix = read_text(path, max_bytes), path.suffix.lower()
    if text.startswith("version https://git-lfs"):
        raise bad_config(f"{path}: it is only a Git LFS pointer; run `git lfs pull`")
    try:
        if suffix == ".toml":
            import tomllib

            return [tomllib.loads(text)]
        if suffix in (".json", ".har") and text.strip():
            return [json.loads(text, object_pairs_hook=_without_repeats)]
        return list(yaml.load_all(text, loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = f"{error.problem} ({error.context})" if error.context else error.problem
        slip = _slip(text, line, _YAML_SLIPS) if isinstance(error, _SYNTAX_ERRORS) else ""
        raise bad_config(f"{path}:{line}: invalid YAML: {problem}{slip}") from None
    except json.JSONDecodeError as error:
        slip = _slip(text, error.lineno, _JSON_SLIPS)
        raise bad_config(f"{path}:{error.lineno}: invalid JSON: {error.msg}{slip}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise bad_config(f"{path}: {' '.join(str(error).split())}") from None


def _count_values(node: yaml.Node, counted: dict[yaml.Node, float]) -> float:
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value) // _CHARS_OF_A_VALUE
    if node not in counted:
        counted[node] = math.inf  # which is the count if it turns out to contain itself
        pairs = isinstance(node, yaml.MappingNode)
        children = chain.from_iterable(node.value) if pairs else node.value
        counted[node] = 1 + sum(_count_values(child, counted) for child in children)
    return counted[node]


def _slip(text: str, line: int, slips: Mapping[str, str]) -> str:
    """Advice on a common slip near a syntax error. Parsers often notice one a line late."""
    near = "\n".join(text.split("\n")[max(0, line - 2) : line + 1])
    for pattern, advice in slips.items():
        if re.search(pattern, near, re.MULTILINE):
            return f". {advice}"
    return ""


def line_of(path: Path, document: int, keys: Sequence[object], max_bytes: int | None = None) -> int:
    """The line of the deepest of the nested `keys` that a YAML file has. A list's are numbers."""
    node = list(yaml.compose_all(read_text(path, max_bytes), _Loader))[document]
    line: int = node.start_mark.line
    for wanted in keys:
        if isinstance(node, yaml.SequenceNode) and isinstance(wanted, int):
            node = node.value[wanted]
            line = node.start_mark.line
            continue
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
