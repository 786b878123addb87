"""Reads spec files, and refuses a bad one with its file, line and key."""

import logging
import re
import types
from functools import cache
from pathlib import Path
from typing import Any, Union, get_args, get_origin

import msgspec
from msgspec import Struct

from ...core.documents import read_documents, read_own_documents
from ...core.errors import bad_config, unknown
from ...core.options import hints
from .fields import CheckSpec, Origin, Spec, SpecText

logger = logging.getLogger("vidai_asgi")

_PACKAGE = Path(__file__).parents[2]
_IN_WHEEL = _PACKAGE / "provider_specs"
BUILT_IN = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent / "provider_specs"

Fields = dict[str, Any]


class Document(Struct):
    """A spec as it was written, before anything is inherited."""

    fields: Fields
    origin: Origin
    implied: Fields = {}
    """What it inherits although it extends nothing."""

    @property
    def name(self) -> str:
        return str(self.fields["name"])


def spec_files(folder: Path) -> dict[str, Path]:
    """The spec files by name, which ignores the difference between .yaml and .yml."""
    found: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() in (".yaml", ".yml") and found.setdefault(path.stem, path) != path:
            raise bad_config(f"{path}: {found[path.stem].name} has the same name; keep one")
    return found


def read_specs(path: Path, *, users: bool, lenient: bool = False) -> list[Document]:
    """With `lenient`, an unknown key is a warning, since VidaiMock ignores it."""
    documents = []
    for number, data in enumerate(read_documents(path) if users else read_own_documents(path)):
        origin = Origin(path, number, users)
        if data is None:
            continue
        if not isinstance(data, dict):
            raise bad_config(f"{origin.where()}: expected a mapping with `name` and `matcher`")
        fields = _marked(data, Spec, (), origin, lenient)
        if users:
            _check_types(fields, origin)
        if "name" not in fields:
            raise bad_config(f"{origin.where()}: `name` is missing; add one")
        documents.append(Document(fields, origin))
    if not documents:
        raise bad_config(f"{path}:1: the file is empty; write a spec in it, or remove it")
    return documents


def _marked(value: Any, shape: Any, keys: tuple[str, ...], origin: Origin, lenient: bool) -> Any:
    """`value` with its keys checked, and with each template and pattern made a SpecText."""
    kind = _members(shape)[0]
    if kind is SpecText and isinstance(value, str | int | float):
        return SpecText(str(value).lower() if isinstance(value, bool) else str(value), origin, keys)
    if not isinstance(value, dict) or kind is Any:
        return value
    is_struct = isinstance(kind, type) and issubclass(kind, Struct)
    if not is_struct and get_origin(kind) is not dict:
        return value
    marked = {}
    for key, item in value.items():
        inner = hints(kind).get(key) if is_struct else get_args(kind)[1]
        if inner is None:
            problem = f"{origin.where(*keys, key)}: {unknown('key', key, hints(kind))}"
            if not lenient:
                raise bad_config(problem)
            logger.warning("%s (ignored)", problem)
        elif item is not None or inner is Any or type(None) in _members(inner):
            marked[str(key)] = _marked(item, inner, (*keys, key), origin, lenient)
    return marked


@cache
def _members(shape: Any) -> tuple[Any, ...]:
    return get_args(shape) if get_origin(shape) in (Union, types.UnionType) else (shape,)


def _check_types(fields: Fields, origin: Origin) -> None:
    """Each check goes first and by itself, since an error would not say which one it is in."""
    checks = fields.get("checks")
    for check_id, check in checks.items() if isinstance(checks, dict) else ():
        if check is not None:
            _check_type(check, CheckSpec, ["checks", check_id], origin)
    _check_type(fields, Spec, [], origin)


def _check_type(value: Any, shape: Any, within: list[str], origin: Origin) -> None:
    try:
        msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).replace("`SpecText`", "`str`").partition(" - at `$")
        keys = within + re.findall(r"\.(\w+)", place)
        if problem.startswith("Invalid enum"):
            for key in keys[len(within) :]:
                shape = _members(hints(shape)[key])[0]
                if get_origin(shape) in (dict, list):
                    shape = _members(get_args(shape)[-1])[0]
            problem += f"; use one of: {', '.join(map(repr, get_args(shape)))}"
        elif "`str`" in problem and "got `object`" in problem:
            problem += "; put a template that starts with `{` in quotes"
        raise bad_config(f"{origin.where(*keys)}: `{'.'.join(keys)}`: {problem}") from None
