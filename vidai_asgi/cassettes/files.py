"""Finds cassettes, and reads each in its format."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..core import limits
from ..core.documents import line_of, read_documents
from ..core.errors import MockGPTError, bad_config
from . import har, vcr
from .exchange import Exchange

YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (*YAML_SUFFIXES, ".json", ".har")


class NotACassette(MockGPTError):
    """Such a file is passed over if it was only found in a folder."""

    def __init__(self, path: Path, why: str, is_a_recording: bool = False) -> None:
        super().__init__("MOCK_CONFIG", f"{path}: not a cassette: {why}")
        self.is_a_recording = is_a_recording


def cassette_files(place: Path) -> Iterator[Path]:
    """The file itself, or those in a folder and below it. Hidden ones may be half written."""
    if not place.is_dir():
        yield place
        return
    for path in sorted(place.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(place).parts)
        if path.suffix.lower() in SUFFIXES and not hidden and not path.is_dir():
            yield path


def read_cassette(path: Path) -> list[Exchange]:
    documents = read_documents(path, vcr.CassetteLoader, limits.CASSETTE_BYTES)
    exchanges, size = [], 0
    for number, document in enumerate(documents):
        keys, items, read = _contents(path, document)
        for at, item in enumerate(items):
            try:
                exchange = _checked(read, item)
            except MockGPTError as error:
                place = _place(path, number, [*keys, at])
                raise bad_config(f"{place}: exchange {at + 1}: {error.message}") from None
            if exchange:
                exchanges.append(exchange)
                size += exchange.size
                check_room(path, len(exchanges), size)
    return exchanges


def check_room(path: Path, count: int, size: int) -> None:
    if count > limits.RECORDINGS or size > limits.ALL_RECORDING_BYTES:
        most = f"{limits.RECORDINGS:,} exchanges and {limits.ALL_RECORDING_BYTES // limits.MIB:,}"
        raise bad_config(f"{path}: all cassettes together may have {most} MiB of bodies")


def _contents(
    path: Path, document: Any
) -> tuple[list[str], list[Any], Callable[[Any], Exchange | None]]:
    """Where a document has its exchanges, what they are, and how each is read."""
    if document in (None, {}):
        return [], [], vcr.read_interaction
    fields = document if isinstance(document, dict) else {}
    if isinstance(log := fields.get("log"), dict):
        return ["log", "entries"], _listed(path, "log.entries", log.get("entries")), har.read_entry
    if "interactions" in fields:
        items = _listed(path, "interactions", fields["interactions"] or [])
        if items and all(map(vcr.is_socket_frame, items)):
            raise NotACassette(path, "it holds a WebSocket's frames, and no HTTP exchange", True)
        return ["interactions"], items, vcr.read_interaction
    if near := get_close_matches("interactions", [str(key)[:40] for key in fields], 1, 0.75):
        raise bad_config(f"{path}: unknown key {near[0]!r}; did you mean 'interactions'?")
    raise NotACassette(path, "expected VCR.py's `interactions`, or HAR's `log`")


def _listed(path: Path, key: str, items: Any) -> list[Any]:
    if not isinstance(items, list):
        raise bad_config(f"{path}: `{key}`: expected a list of exchanges")
    return items


def _checked(read: Callable[[Any], Exchange | None], item: Any) -> Exchange | None:
    try:
        if exchange := read(item):
            urlsplit(exchange.url).geturl().encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise bad_config(f"it holds something that HTTP cannot carry: {error}") from None
    return exchange


def _place(path: Path, document: int, keys: list[str | int]) -> str:
    if path.suffix.lower() not in YAML_SUFFIXES:
        return str(path)
    return f"{path}:{line_of(path, document, keys, limits.CASSETTE_BYTES)}"
