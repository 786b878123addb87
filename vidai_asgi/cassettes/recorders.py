"""Where new exchanges are saved. `save` and `look_for` block, so call them in a thread."""

import re
import threading
from pathlib import Path
from typing import Protocol

from msgspec import json
from msgspec.structs import replace

from ..core.incoming import Incoming
from ..core.jsontext import encode
from .exchange import Exchange
from .files import read_cassette
from .library import Library
from .meaning import Meaning
from .recording import Place, Recording
from .secrets import fit_to_save, without_keys
from .writing import write_cassette

_WORDS_IN_A_NAME = 6
_NAME_CHARS = 60
_INDENTED_BYTES = 4 * 1024 * 1024


class Recorder(Protocol):
    def save(self, exchange: Exchange, meaning: Meaning) -> None: ...

    def look_for(self, meaning: Meaning, provider: str) -> None:
        """Put in the library whatever another process has saved for this request."""

    def adds_to(self, place: Place) -> bool:
        """Whether a request that is recorded there is asked again when its answers run out."""


def as_saved(exchange: Exchange, incoming: Incoming) -> Exchange:
    """With no secret, and with a JSON request indented, since a diff goes by lines."""
    if incoming.body is not None and incoming.raw[:100].lstrip().startswith((b"{", b"[")):
        body = encode(without_keys(incoming).body)
        body = json.format(body, indent=2) + b"\n" if len(body) < _INDENTED_BYTES else body
        exchange = replace(exchange, request_body=body)
    return fit_to_save(exchange, incoming)


class FolderRecorder:
    """One file for each request, named after it. So processes share a folder with no lock."""

    def __init__(self, folder: Path, library: Library) -> None:
        self._folder, self._library = folder, library
        self._lock = threading.Lock()

    def save(self, exchange: Exchange, meaning: Meaning) -> None:
        path = self._path(meaning, str(exchange.provider))
        with self._lock:
            self._library.check_room(path, 1, exchange.size)
            write_cassette(path, [exchange])
            place = Place(path, f"{self._folder.name}/{path.name}", 1)
            self._library.add(path, [Recording.of(exchange, place, self._library.interpreter)])

    def look_for(self, meaning: Meaning, provider: str) -> None:
        path = self._path(meaning, provider)
        with self._lock:
            if path not in self._library.counts and path.exists():
                self._library.add(path, self._library.read(path, self._folder))

    def adds_to(self, place: Place) -> bool:
        return False

    def _path(self, meaning: Meaning, provider: str) -> Path:
        about = meaning.chat.request.prompt if meaning.chat else meaning.view["path"]
        words = re.findall(r"[a-z0-9]+", f"{provider} {about[:200]}".lower())[:_WORDS_IN_A_NAME]
        return self._folder / f"{'-'.join(words)[:_NAME_CHARS]}-{meaning.alike.hex()[:16]}.yaml"


class FileRecorder:
    """One test's cassette. What it saves is not replayed in that run, so repeats are all saved."""

    def __init__(self, path: Path, keeps_earlier: bool, written: set[Path]) -> None:
        """It adds its path to `written` when it has saved something."""
        self._path, self._written = path, written
        self._earlier = read_cassette(path) if keeps_earlier else []
        self._exchanges: list[Exchange] = []
        self._refused: list[Exchange] = []
        """Those of earlier runs. They are asked again, and the new answer takes their place."""
        self._spares_the_file = path.exists() and not keeps_earlier
        self._lock = threading.Lock()

    def save(self, exchange: Exchange, meaning: Meaning) -> None:
        with self._lock:
            if self._earlier:
                self._take_in_earlier()
            exchanges = self._with(exchange)
            # A run with the wrong key must not wipe out a good cassette.
            if not (self._spares_the_file and all(one.refuses_the_key for one in exchanges)):
                write_cassette(self._path, exchanges)
                self._written.add(self._path)
            self._exchanges = exchanges

    def look_for(self, meaning: Meaning, provider: str) -> None:
        """No other process writes this file."""

    def adds_to(self, place: Place) -> bool:
        return place.file.resolve() == self._path.resolve()

    def _take_in_earlier(self) -> None:
        """The file may be from another tool, which saved keys in it."""
        self._exchanges = [fit_to_save(old, old.as_incoming()) for old in self._earlier]
        self._refused = [old for old in self._exchanges if old.refuses_the_key]
        self._earlier = []

    def _with(self, new: Exchange) -> list[Exchange]:
        for old in self._refused:
            if (old.url, old.request_body) == (new.url, new.request_body):
                self._refused.remove(old)
                return [new if one is old else one for one in self._exchanges]
        return [*self._exchanges, new]
