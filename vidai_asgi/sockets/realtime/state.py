"""What a Realtime session remembers, and how it tells its client of a change."""

from typing import Any

from msgspec import Raw, json

from ...core import limits
from ...core.digging import text_at
from ...core.jsontext import encode
from ...core.reading import Object
from ..session import Admitted, Session
from ..wording import Problem, with_members
from .conversation import Conversation, Item
from .responding import Responses

_LONGEST_EVENT_ID = 512


class RealtimeState(Session):
    def __init__(self, admitted: Admitted) -> None:
        super().__init__(admitted)
        self.settings = self._first_settings(admitted.settings)
        self.wording.model = text_at(self.settings, "model")
        self.conversation = Conversation(self.wording.new_id("conversation"))
        self.responses = Responses(self, self.conversation)

    def _first_settings(self, of_a_secret: bytes) -> Object:
        transcribes = self.head.query.get("intent") == "transcription"
        usual = self.spec.variables["sessions"]["transcription" if transcribes else "realtime"]
        settings: Object = json.decode(of_a_secret) if of_a_secret else usual
        if self.route.model and "model" in settings:
            settings = settings | {"model": self.route.model}
        expires_at = int(self.engine.clock() // 1000) + limits.SOCKET_SECONDS
        return settings | {"id": self.id, "expires_at": expires_at}

    @property
    def can_respond(self) -> bool:
        return bool(self.settings["type"] == "realtime")

    def tell(self, problem: Problem, cause: Object | None = None) -> None:
        event_id = text_at(cause, "event_id")[:_LONGEST_EVENT_ID] or None
        self.say("error", status=problem.status, error=problem.error, cause=event_id)

    def announce(self, event: str, **members: Any) -> None:
        for message in self.wording.messages({"event": event}):
            self.outbox.put(with_members(message, members))

    def announce_item(self, item: Item, previous: str | None) -> None:
        shown = Raw(encode(item.shown))
        for event in ("conversation.item.added", "conversation.item.done"):
            self.announce(event, previous_item_id=previous, item=shown)
