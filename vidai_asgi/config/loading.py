"""Builds a `Config` from a mapping, a file and the environment."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, get_origin

import msgspec

from ..core.documents import read_documents
from ..core.errors import bad_config, within
from ..core.jsontext import Json, parse_or
from ..core.options import check, check_keys, hints, split_annotation
from ..engine.rule_data import parse_step
from . import TLS_KEYS, Config, vidaimock
from .recording import listed

Settings = dict[str, Any]
ConfigLike = Config | Mapping[str, Any] | str | os.PathLike[str] | None

_NOT_FROM_TEXT = ("rules", "select_prompt", "clock", "stream", "chaos", "endpoints")
_NAME_OR_PATTERN = re.compile(r"\s*/[^/]+/\s*(?=,|$)|[^,]+")
"""One item of a list with commas between its items. A /pattern/ keeps its own commas."""
_LISTS = ("cassettes", "replay_ignore", "upstreams", "models")
_WITH_PATTERNS = ("replay_ignore", "models")
"""The lists that may hold a /pattern/. In any other, slashes belong to a path or a URL."""
STRUCTURED = {
    "latency_ms": "300, or p50=300,p99=2000",
    "capacity": "concurrency=8,queue=100",
    "profiles": '[{"model": "gpt-5", "latency_ms": 900}], in JSON',
}
"""The settings that may have keys of their own in a flag or a variable, each with an example."""


def as_config(given: ConfigLike) -> Config:
    if isinstance(given, Config):
        return given
    if isinstance(given, str | os.PathLike):
        return Config(**read_file(Path(given)))
    if given is None or isinstance(given, Mapping):
        return Config(**_from_data(given or {}))
    raise bad_config(f"expected a Config, a mapping or a file's path, not {type(given).__name__}")


def read_file(path: Path) -> Settings:
    return _from_documents(read_documents(path), path)


def _from_documents(held: list[Any], path: Path) -> Settings:
    """A file's settings, checked. A file that holds only a list is a list of rules."""
    documents = [document for document in held if document is not None]
    with within(str(path)):
        if len(documents) > 1:
            raise bad_config("it has several documents; remove the `---` lines between them")
        data = documents[0] if documents else {}
        if isinstance(data, list):
            data = {"rules": data}
        if not isinstance(data, dict):
            raise bad_config("expected settings, such as `rules:`, or a list of rules")
        if path.suffix.lower() == ".toml":
            data = vidaimock.from_toml(data, path)
        settings = _from_data(data)
        if isinstance(folder := settings.get("config_dir"), str):
            settings["config_dir"] = path.parent / folder
        for key in settings.keys() & {"record_to", *TLS_KEYS}:
            settings[key] = _beside(path, settings[key])
        if "cassettes" in settings:
            settings["cassettes"] = [_beside(path, item) for item in listed(settings["cassettes"])]
        return settings | {"rules": Config(**settings).rules}


def _beside(file: Path, given: Any) -> Any:
    """A path in a file is relative to that file."""
    return file.parent / given if given and isinstance(given, str) else given


def is_blank(path: Path) -> bool:
    """Whether a file sets nothing at all, as while an editor is saving it."""
    return all(document in (None, {}) for document in read_documents(path))


def _from_data(data: Mapping[str, Any]) -> Settings:
    settings = {key: value for key, value in data.items() if key != "$schema" and value is not None}
    check_keys(settings, Config.__struct_fields__)
    if "fallback" in settings:
        with within("`fallback`"):
            settings["fallback"] = parse_step(settings["fallback"])
    return settings


def from_environment(
    flags: Settings, file: str | None = None, documents: list[Any] | None = None
) -> Config:
    """Flags beat variables, which beat the file. `documents` are what it held earlier."""
    if (path := config_path(file)) is None and file:
        vidaimock.logger.warning("There is no file %s, so the defaults hold", file)
    settings = {}
    if path:
        settings = read_file(path) if documents is None else _from_documents(documents, path)
    settings |= (
        vidaimock.from_variables(os.environ) | _variables("VIDAIMOCK_") | _variables("VIDAI_")
    )
    settings |= flags
    if "config_dir" not in settings and vidaimock.has_usual_folder():
        settings["config_dir"] = vidaimock.USUAL_FOLDER
    if path and path.suffix.lower() == ".toml" and settings.get("allowed_hosts"):
        settings.setdefault("host", vidaimock.USUAL_HOST)
    return Config(**settings)


def config_path(file: str | None) -> Path | None:
    """As in VidaiMock, a TOML file may be absent."""
    path = Path(file or os.environ.get("VIDAI_CONFIG") or vidaimock.USUAL_FILE)
    return None if path.suffix == ".toml" and not path.exists() else path


def structured(key: str, text: str) -> Json:
    """A number, JSON, or pairs like `p50=300,p99=2000`."""
    value = parse_or(text, None)
    if value is None and "=" in text and not text.lstrip().startswith(("{", "[")):
        pairs = (pair.partition("=") for pair in text.split(",") if pair.strip())
        return {name.strip(): parse_or(item, item) for name, _, item in pairs}
    if key == "latency_ms" and value is None:
        with suppress(ValueError):
            return float(text)
    if value is None or (key != "latency_ms" and not isinstance(value, dict | list)):
        raise bad_config(f"`{key}`: got {text!r:.80}; write it like {STRUCTURED[key]}")
    return value


def _variables(prefix: str) -> Settings:
    settings = {}
    for key, annotation in hints(Config).items():
        name = prefix + key.upper()
        text = os.environ.get(name)
        if text and key in STRUCTURED:
            with within(name):
                settings[key] = check(key, structured(key, text), annotation)
        elif text and key not in _NOT_FROM_TEXT:
            shape, _ = split_annotation(annotation)
            if key == "validate" and text.lower() in ("true", "false", "1", "0"):
                shape = bool  # beside a word, these would be read as other words
            pieces = _NAME_OR_PATTERN.findall(text) if key in _WITH_PATTERNS else text.split(",")
            items = [item.strip() for item in pieces if item.strip()]
            try:
                value = items if get_origin(shape) is tuple or key in _LISTS else text
                settings[key] = msgspec.convert(value, shape, strict=False)
            except msgspec.ValidationError as error:
                advice = "; use true, false or full" if key == "validate" else ""
                raise bad_config(f"{name}: {error}{advice}") from None
    return settings
