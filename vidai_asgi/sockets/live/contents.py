"""A Live session's conversation, which can be stored for another socket to resume."""

from msgspec import Raw, json

from ...core.errors import ProviderError
from ...core.jsontext import encode
from ...core.reading import Object
from ...engine.state import Store
from ...engine.state.collection import resumable_sessions
from ..history import require_room

_RESUMABLE_SECONDS = 2 * 3600


class Contents:
    def __init__(self) -> None:
        self.encoded: list[Raw] = []
        self.audio_ms = 0.0
        self._size = 0

    def add(self, *contents: Object) -> None:
        """The client's. They are refused if there is no room."""
        require_room(len(self.encoded) + len(contents), 0)
        encoded = [Raw(encode(content)) for content in contents]
        require_room(0, self._size + sum(map(len, encoded)))
        self._extend(encoded)

    def add_reply(self, parts: list[Object], place: int) -> None:
        """It follows what the model had read, whatever has come since."""
        encoded = encode({"role": "model", "parts": parts})
        self.encoded.insert(place, Raw(encoded))
        self._size += len(encoded)

    def require_room(self) -> None:
        require_room(len(self.encoded), self._size)

    def _extend(self, encoded: list[Raw]) -> None:
        self.encoded += encoded
        self._size += sum(map(len, encoded))

    async def save(self, store: Store, scope: str, session_id: str) -> str:
        """Gives a handle. Contents only grow, so all of a session's handles share one item."""
        handle, data = f"{session_id}.{len(self.encoded)}", encode(self.encoded)
        await store.put(scope, resumable_sessions(), session_id, data, _RESUMABLE_SECONDS)
        return handle

    async def resume(self, store: Store, scope: str, handle: str) -> None:
        session_id, _, count = handle[:200].rpartition(".")
        data = await store.get(scope, resumable_sessions(), session_id)
        if data is None or not (count.isascii() and count.isdigit()):
            raise ProviderError("no_session", "There is no session with that handle.", 404)
        self._extend(json.decode(data, type=list[Raw])[: int(count)])
