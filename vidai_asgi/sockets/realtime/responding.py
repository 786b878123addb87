"""Starts and cancels a Realtime session's responses."""

from ...core import limits
from ...core.errors import MockGPTError, ProviderError
from ...core.jsontext import encode
from ...core.reading import Object
from ...providers.readers.realtime import NewResponse
from ..session import Session
from .conversation import Conversation, Item
from .response import Response

_OF_A_TURN = (
    *("model", "instructions", "output_modalities", "audio", "tools", "tool_choice"),
    *("parallel_tool_calls", "max_output_tokens", "prompt", "reasoning"),
)


class Responses:
    """One at a time may add to the conversation. Any that stays out of it runs beside that."""

    def __init__(self, session: Session, conversation: Conversation) -> None:
        self.current: Response | None = None
        self.last_audio_ms: float | None = None
        """How long the last reply takes to play. The microphone reads it once, and clears it."""
        self.have_spoken = False
        self._session, self._conversation = session, conversation
        self._open: dict[str, Response] = {}

    def start(self, settings: Object, asked: NewResponse, items: list[Item] | None) -> Response:
        """`items` are read in place of the conversation's."""
        conversation, joins = self._conversation, asked.conversation != "none"
        if joins and self.current:
            raise ProviderError("response_active", "A response is active.", id=self.current.id)
        if len(self._open) >= limits.SOCKET_TURNS:
            message = f"A socket may have {limits.SOCKET_TURNS} responses at once."
            raise MockGPTError("MOCK_LIMIT", message)
        if joins:
            conversation.require_room()
        items = conversation.items if items is None else items
        body = {key: settings[key] for key in _OF_A_TURN if key in settings}
        body |= {"metadata": asked.metadata, "input": [item.read for item in items]}
        body["turn"] = {
            "id": self._session.wording.new_id("response"),
            "conversation_id": conversation.id if joins else None,
            "previous_item_id": conversation.last_id,
            "items_before": len(conversation.items),
            "audio_tokens": sum(item.audio_tokens for item in items),
        }
        response = Response(self._session, conversation, body)
        response.announce()
        response.task = self._session.start(self._run(response, encode(body)))
        self._open[response.id] = response
        if joins:
            self.current = response
        return response

    async def _run(self, response: Response, raw: bytes) -> None:
        problem = await self._session.take_turn(raw, response.turn)
        response.finish(problem)
        del self._open[response.id]
        if response is self.current:
            self.current, self.last_audio_ms = None, response.audio_ms
            self.have_spoken |= response.audio_ms > 0

    async def cancel(self, response_id: str | None, reason: str) -> None:
        if response_id is None and self.current is None:
            raise ProviderError("nothing_to_cancel", "No response is active.")
        response = self._open.get(response_id) if response_id else self.current
        if response is None:
            raise ProviderError("no_response", f"The response {response_id!r} is not active.")
        await response.cancel(reason)
