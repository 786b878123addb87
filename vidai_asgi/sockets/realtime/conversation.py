"""A Realtime session's items, in order."""

import math

from msgspec import Struct

from ...core.digging import text_at
from ...core.errors import ProviderError
from ...core.jsontext import encode
from ...core.reading import Object
from ..history import require_room, share_of

_MS_PER_TOKEN = {"user": 100, "assistant": 50}


class Item(Struct, eq=False):
    shown: Object
    """As the client is shown it."""
    read: Object
    """As the model reads it: with what is said in its audio, even if that is not transcribed."""
    audio_ms: float = 0.0
    size: int = 0
    is_truncated: bool = False

    @classmethod
    def of(cls, shown: Object) -> "Item":
        return cls(shown, shown)

    @property
    def id(self) -> str:
        return text_at(self.shown, "id")

    @property
    def audio_tokens(self) -> int:
        return math.ceil(self.audio_ms / _MS_PER_TOKEN.get(text_at(self.shown, "role"), 50))

    def truncate(self, content_index: int, end_ms: int) -> None:
        """Its transcript goes, and the model remembers only what the user has heard."""
        if text_at(self.read, "content.0.type") != "output_audio":
            raise ProviderError("not_audio", "Only the model's audio can be truncated.")
        if content_index:
            raise ProviderError("no_content", f"The item has no content at index {content_index}.")
        if end_ms > math.ceil(self.audio_ms):
            has = math.ceil(self.audio_ms)
            raise ProviderError("audio_too_short", "It is too short.", has=has, wanted=end_ms)
        said = text_at(self.read, "content.0.transcript")
        heard = share_of(said, end_ms / self.audio_ms) if end_ms else ""
        self.shown = self.shown | {"content": [{"type": "output_audio", "transcript": None}]}
        self.read = self.read | {"content": [{"type": "output_audio", "transcript": heard}]}
        self.audio_ms, self.is_truncated = end_ms, True


class Conversation:
    def __init__(self, own_id: str) -> None:
        self.id = own_id
        self.items: list[Item] = []
        self._by_id: dict[str, Item] = {}
        self._size = 0

    @property
    def last_id(self) -> str | None:
        return self.items[-1].id if self.items else None

    def __contains__(self, item_id: object) -> bool:
        return item_id in self._by_id

    def find(self, item_id: str, error_kind: str) -> Item:
        if item_id not in self._by_id:
            raise ProviderError(error_kind, f"There is no item {item_id!r}.", id=item_id)
        return self._by_id[item_id]

    def require_room(self, size: int = 0) -> None:
        """For one more item."""
        require_room(len(self.items) + 1, self._size + size)

    def add(self, item: Item, after: str | None = None) -> str | None:
        """A client's item: at the end, at the `root`, or after another. Gives the id before it."""
        if item.id in self:
            raise ProviderError("duplicate_item", "The id is taken.", id=item.id)
        if item.shown["type"] == "function_call_output":
            self._require_call(item.shown["call_id"])
        at = len(self.items)
        if after is not None:
            at = 0 if after == "root" else self._place_after(self.find(after, "no_previous_item"))
        item.size = len(encode(item.read))
        self.require_room(item.size)
        self._insert(at, item)
        return self.items[at - 1].id if at else None

    def add_output(self, item: Item, after: str | None) -> None:
        """One of the model's, which follows what the model had read, whatever has come since."""
        if item.id not in self:
            is_known = after is not None and after in self
            last = len(self.items) if after else 0
            self._insert(self._place_after(self._by_id[str(after)]) if is_known else last, item)
            self.measure(item)

    def remove(self, item: Item) -> None:
        self.items.remove(item)
        del self._by_id[item.id]
        self._size -= item.size

    def measure(self, item: Item) -> None:
        """After it has changed."""
        if self._by_id.get(item.id) is item:
            before, item.size = item.size, len(encode(item.read))
            self._size += item.size - before

    def _place_after(self, item: Item) -> int:
        return len(self.items) if item is self.items[-1] else self.items.index(item) + 1

    def _insert(self, at: int, item: Item) -> None:
        self.items.insert(at, item)
        self._by_id[item.id] = item
        self._size += item.size

    def _require_call(self, call_id: str) -> None:
        calls = (one.shown for one in reversed(self.items) if "name" in one.shown)
        if not any(call.get("call_id") == call_id for call in calls):
            raise ProviderError("no_call", "There is no such call.", id=call_id)
