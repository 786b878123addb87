"""One reply of a Live session. It notes how much has been sent, for an interruption."""

import asyncio

from ...core.digging import dig, list_at, object_at, text_at
from ...core.hosted import Audio
from ...core.jsontext import parse_or
from ...core.reading import Object
from ..hearing import decoded_size
from ..history import share_of
from ..outbox import Outbox
from ..turn import Turn
from ..wording import Problem


class Reply:
    task: asyncio.Task[None]

    def __init__(self, outbox: Outbox) -> None:
        self.turn = Turn(outbox, self._take)
        self.calls: list[Object] = []
        self.is_complete = False
        self.problem: Problem | None = None
        """The error with which a fault has ended its stream."""
        self._outbox = outbox
        self._texts: list[str] = []
        self._audio_bytes = 0

    @property
    def parts(self) -> list[Object]:
        """What the client has had of it, with speech as its words."""
        answer = self.turn.call and self.turn.call.answer
        shown = answer.choices[0].parts if answer else []
        speech = [part.said for part in shown if isinstance(part.said, Audio)]
        spoken = "".join(part.transcript for part in speech)
        share = self._audio_bytes / max(1, sum(len(part.data) for part in speech))
        text = "".join(self._texts) + share_of(spoken, share)
        return [{"text": text}] * bool(text) + [{"functionCall": call} for call in self.calls]

    def _take(self, message: bytes) -> None:
        event = parse_or(message, None)
        if error := object_at(event, "error"):
            status = error.get("code")
            self.problem = Problem(status if isinstance(status, int) else 500, error)
            return
        for part in list_at(event, "serverContent.modelTurn.parts"):
            self._audio_bytes += decoded_size(text_at(part, "inlineData.data"))
            if not dig(part, "thought"):
                self._texts.append(text_at(part, "text"))
        self.calls += (
            one for one in list_at(event, "toolCall.functionCalls") if text_at(one, "name")
        )
        self.is_complete |= bool(dig(event, "serverContent.turnComplete"))
        self._outbox.put(message)
