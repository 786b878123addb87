"""Checks the settings of cassettes and upstreams, each of which can be written in several ways."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..core.errors import bad_config, within
from ..core.options import check, check_keys, compile_regex

RECORDING_KEYS = ("cassettes", "replay_ignore", "upstreams", "record_to")

_FIELD = re.compile(r"[^.\s\[\]]+(\.[^.\s\[\]]+)*")
_INDEX = re.compile(r"\[(\d+|\*)\]")


def checked_recording(settings: Mapping[str, Any]) -> dict[str, Any]:
    folder = None if settings["record_to"] is None else _folder(settings["record_to"])
    places = tuple(_path("cassettes", place) for place in listed(settings["cassettes"]))
    for place in places:
        if place != folder and not place.exists():
            raise bad_config(f"`cassettes`: there is no file or folder {str(place)!r}")
    return {
        "cassettes": places,
        "replay_ignore": tuple(map(_ignored, listed(settings["replay_ignore"]))),
        "upstreams": _upstreams(settings["upstreams"]) or None,
        "record_to": folder,
    }


def listed(given: Any) -> list[Any]:
    """One item may stand for a list of it."""
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]


def _path(key: str, given: Any) -> Path:
    if not (given and isinstance(given, str | os.PathLike)) or "\0" in str(given):
        raise bad_config(f"`{key}`: expected a path, got {given!r:.80}")
    return Path(os.path.normpath(Path(given).absolute()))


def _folder(given: Any) -> Path:
    """It is made when there is something to save in it."""
    folder = _path("record_to", given)
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if not existing.is_dir():
        raise bad_config(f"`record_to`: {str(existing)!r} is a file; name a folder")
    return folder


def _ignored(item: Any) -> str | re.Pattern[str]:
    """A field's path, or a pattern."""
    if not isinstance(text := text_or_pattern("replay_ignore", item), str):
        return text
    if not _FIELD.fullmatch(field := _INDEX.sub(r".\1", text)):
        problem = "write a field like metadata.user_id, or a pattern as {regex: ...}"
        raise bad_config(f"`replay_ignore`: got {text!r:.80}; {problem}")
    return field


def text_or_pattern(key: str, item: Any, text_type: Any = str) -> str | re.Pattern[str]:
    """A file writes a pattern as `{regex: ...}`, and a flag or a variable between slashes."""
    if isinstance(item, re.Pattern) and isinstance(item.pattern, str):
        return item
    if isinstance(item, Mapping):
        with within(f"`{key}`"):
            check_keys(item, ["regex"])
        return compile_regex(key, check(key, item.get("regex"), str))
    text: str = check(key, item, text_type)
    if len(text) > 2 and text[0] == text[-1] == "/":
        return compile_regex(key, text[1:-1])
    return text


def _upstreams(given: Any) -> dict[str, str | None]:
    """A mapping; or a list of `NAME` and `NAME=URL`, as flags give them."""
    if not isinstance(given, Mapping):
        items = (item.partition("=") for item in check("upstreams", listed(given), list[str]))
        given = {name: url or None for name, _, url in items}
    upstreams: dict[str, str | None] = check("upstreams", given, dict[str, str | None])
    for name, url in upstreams.items():
        if "/" in name:
            raise bad_config(
                "`upstreams`: name the provider too, as in openai=http://localhost:8080"
            )
        if url is not None and not _is_a_base_url(url):
            problem = "expected a URL like https://api.openai.com, with no user, key or query in it"
            raise bad_config(f"`upstreams.{name}`: {problem}")
    return upstreams


def _is_a_base_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        has_host = bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return has_host and url.scheme in ("http", "https") and not re.search(r"[@?#\s\\]", text)
