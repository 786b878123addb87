"""Every recording that an app has, by the keys of its request."""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from ..core.budget import spend
from ..core.errors import bad_config
from .files import NotACassette, cassette_files, check_room, read_cassette
from .likeness import Likeness, first_difference, traits_of
from .meaning import Chat, Form, Interpreter, Meaning
from .recording import Place, Recording, provider_of

logger = logging.getLogger("vidai_asgi")

_Stamp = tuple[Path, int, int]


class Found(Struct, frozen=True):
    recordings: Sequence[Recording]
    """In the order in which they were recorded."""
    in_the_same_form: bool

    @property
    def key(self) -> str:
        """What their turns are counted under, however loosely a request has matched them."""
        return f"{self.recordings[0].keys[0].hex()}:{len(self.recordings)}"


class Library:
    def __init__(self, interpreter: Interpreter, earlier: "Library | None" = None) -> None:
        """Files that have not changed since an `earlier` one read them are not read again."""
        self.interpreter = interpreter
        self.counts: dict[Path, int] = {}
        """How many exchanges each file has."""
        self._all: list[Recording] = []
        self._size = 0
        self._by_request: dict[bytes, list[Recording]] = {}
        self._by_chat: dict[bytes, dict[Form, list[Recording]]] = {}
        self._files: dict[_Stamp, list[Recording]] = {}
        self._earlier_files = earlier._files if earlier and self._reads_like(earlier) else {}

    def _reads_like(self, other: "Library") -> bool:
        ours, theirs = self.interpreter, other.interpreter
        return ours.router is theirs.router and ours.ignored == theirs.ignored

    def load(self, places: Iterable[Path]) -> None:
        seen = set()
        for place in places:
            for path in cassette_files(place):
                if (real := path.resolve()) in seen:
                    continue
                seen.add(real)
                try:
                    self.add(path, self.read(path, place))
                except NotACassette as error:
                    if path == place:
                        raise
                    logger.warning("%s. It is passed over.", error.message)
        self._earlier_files = {}

    def read(self, path: Path, place: Path) -> list[Recording]:
        """`place` is the file itself, or the folder that it was found in."""
        try:
            status = path.stat()
        except OSError as error:
            raise bad_config(f"{path}: {error.strerror}") from None
        stamp, name = (path, status.st_mtime_ns, status.st_size), path.relative_to(place.parent)
        self._files[stamp] = self._earlier_files.get(stamp) or [
            Recording.of(exchange, Place(path, name.as_posix(), number), self.interpreter)
            for number, exchange in enumerate(read_cassette(path), 1)
        ]
        return self._files[stamp]

    def check_room(self, path: Path, count: int, size: int) -> None:
        check_room(path, len(self._all) + count, self._size + size)

    def add(self, path: Path, recordings: Sequence[Recording]) -> None:
        size = sum(recording.exchange.size for recording in recordings)
        self.check_room(path, len(recordings), size)
        self.counts[path] = len(recordings)
        self._size += size
        self._all += recordings
        for recording in recordings:
            exact, alike, *chat_keys = recording.keys
            _file_under(self._by_request.setdefault(exact, []), recording)
            _file_under(self._by_request.setdefault(alike, []), recording)
            # One provider's error is no answer on another.
            for key in chat_keys if recording.exchange.status == 200 else chat_keys[:1]:
                assert recording.form is not None
                forms = self._by_chat.setdefault(key, {})
                _file_under(forms.setdefault(recording.form, []), recording)

    def find(self, meaning: Meaning) -> Found | None:
        """The closest match in the request's own API."""
        for key in (meaning.exact, meaning.alike):
            if recordings := self._by_request.get(key):
                return Found(recordings, True)
        if (chat := meaning.chat) is None:
            return None
        own = chat.form
        return self._among(
            chat.same_call, lambda form: (form.door, form.delivery) != (own.door, own.delivery)
        )

    def find_elsewhere(self, chat: Chat, conversation: bytes) -> Found | None:
        """The same conversation in another API. In its own, the settings have to match too."""
        own = chat.form

        def is_elsewhere(form: Form) -> bool:
            return form.door != own.door or (
                form.provider != own.provider and form.model != own.model
            )

        return self._among(conversation, is_elsewhere)

    def _among(self, key: bytes, fits: Callable[[Form], bool]) -> Found | None:
        forms = self._by_chat.get(key, {})
        return next((Found(found, False) for form, found in forms.items() if fits(form)), None)

    def explain_miss(self, meaning: Meaning, quotes_the_request: bool) -> str:
        if not self._all:
            return "No cassette has any recording."
        likeness = Likeness(traits_of(meaning))

        def nearness(recording: Recording) -> float:
            spend("the search for the nearest recording", 4)
            return likeness.of(recording.traits)

        nearest = max(self._all.copy(), key=nearness)
        exchange, place = nearest.exchange, nearest.place
        recorded = self.interpreter.meaning_of(exchange.as_incoming(), provider_of(exchange))
        return (
            f"No recording matches. The nearest is exchange {place.number} of {place.cassette}, "
            f"which first differs at {first_difference(recorded, meaning, quotes_the_request)}."
        )


def _file_under(recordings: list[Recording], new: Recording) -> None:
    """A cassette that was written again replaces what it held."""
    if recordings and recordings[-1].place == new.place:
        recordings.pop()
    recordings.append(new)
