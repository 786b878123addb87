"""A Realtime session: what each of the client's events does."""

import asyncio
from collections.abc import Awaitable, Callable

from ...core.budget import Budget
from ...core.digging import dig, text_at
from ...core.errors import MockGPTError, ProviderError
from ...core.reading import Object
from ...providers.readers import realtime as sent
from ...providers.readers.realtime import checked
from ..history import require_room
from ..session import Admitted
from .conversation import Item
from .microphone import Microphone
from .state import RealtimeState

_REFUSED = 4000
"""OpenAI's close code for a socket that it cannot serve."""


class RealtimeSession(RealtimeState):
    def __init__(self, admitted: Admitted) -> None:
        super().__init__(admitted)
        self._has_a_secret = bool(admitted.settings)
        self._microphone = Microphone(self)

    async def open(self) -> None:
        try:
            if b"realtime=v1" in self.head.headers.get(b"openai-beta", b""):
                raise ProviderError("beta", "The beta of the Realtime API is not served.")
            if not self._has_a_secret:
                await self.check({"query": self.head.query}, self.new_budget())
        except MockGPTError as error:
            return self.end(error, _REFUSED)
        return self.announce("session.created", session=self.settings)

    async def handle(self, event: Object, budget: Budget) -> None:
        kind = checked(event, sent.Event).type
        if kind not in _HANDLERS:
            raise sent.unsupported(kind, tuple(_HANDLERS), "type")
        await self.check(event, budget)
        await _HANDLERS[kind](self, event, budget)

    def let_go(self) -> None:
        del self._microphone, self.responses

    # The session

    async def _update(self, event: Object, budget: Budget) -> None:
        given = checked(event, sent.SessionUpdate).session
        settings = await budget.run(sent.updated, self.settings, given, self.spec.variables)
        self._keep_the_voice(settings)
        self.settings = settings
        self.announce("session.updated", session=settings)

    def _keep_the_voice(self, settings: Object) -> None:
        before, after = (dig(one, "audio.output.voice") for one in (self.settings, settings))
        if before != after and self.responses.have_spoken:
            raise ProviderError("voice_in_use", "The voice cannot change once it has spoken.")

    # Input audio

    async def _append(self, event: Object, budget: Budget) -> None:
        await self._microphone.append(checked(event, sent.Append).audio)

    async def _commit(self, event: Object, budget: Budget) -> None:
        await self._microphone.commit()

    async def _clear(self, event: Object, budget: Budget) -> None:
        self._microphone.clear()

    # Items

    async def _create_item(self, event: Object, budget: Budget) -> None:
        given = checked(event, sent.ItemCreate)
        item = await self._item(given.item, "item", budget)
        self.announce_item(item, self.conversation.add(item, given.previous_item_id))

    async def _item(self, given: Object, at: str, budget: Budget) -> Item:
        read = await budget.run(sent.read_item, given, at)
        read["id"] = read["id"] or self.wording.new_id("text")
        if read["type"] == "function_call":
            read["call_id"] = read["call_id"] or self.wording.new_id("call")
        return await self._microphone.item_from(read)

    def _named_item(self, item_id: str, error_kind: str) -> Item:
        if self.responses.current:
            self.responses.current.bring_up_to_date()
        return self.conversation.find(item_id, error_kind)

    async def _retrieve_item(self, event: Object, budget: Budget) -> None:
        item = self._named_item(checked(event, sent.AboutAnItem).item_id, "no_item_to_retrieve")
        self.announce("conversation.item.retrieved", item=item.shown)

    async def _delete_item(self, event: Object, budget: Budget) -> None:
        item = self._named_item(checked(event, sent.AboutAnItem).item_id, "no_item_to_delete")
        self.conversation.remove(item)
        self.announce("conversation.item.deleted", item_id=item.id)

    async def _truncate_item(self, event: Object, budget: Budget) -> None:
        given = checked(event, sent.Truncate)
        item = self._named_item(given.item_id, "no_item_to_truncate")
        item.truncate(given.content_index, given.audio_end_ms)
        self.announce(
            "conversation.item.truncated",
            item_id=item.id,
            content_index=given.content_index,
            audio_end_ms=given.audio_end_ms,
        )

    # Responses

    async def _create_response(self, event: Object, budget: Budget) -> None:
        if not self.can_respond:
            raise sent.invalid_value("A transcription session has no responses.", "type")
        given = checked(event, sent.ResponseCreate).response or {}
        usual = self.spec.variables
        settings, asked = await budget.run(sent.for_a_response, self.settings, given, usual)
        items = None if asked.input is None else await self._input(asked.input, budget)
        self.responses.start(settings, asked, items)

    async def _input(self, entries: list[Object], budget: Budget) -> list[Item]:
        require_room(len(entries), 0)
        items, size = [], 0
        for number, entry in enumerate(entries):
            if entry.get("type") == "item_reference":
                items.append(self._named_item(text_at(entry, "id")[:200], "no_item_to_refer_to"))
                require_room(0, size := size + items[-1].size)
            else:
                items.append(await self._item(entry, f"response.input[{number}]", budget))
                await asyncio.sleep(0)
        return items

    async def _cancel_response(self, event: Object, budget: Budget) -> None:
        response_id = checked(event, sent.ResponseCancel).response_id
        await self.responses.cancel(response_id, "client_cancelled")


_HANDLERS: dict[str, Callable[[RealtimeSession, Object, Budget], Awaitable[None]]] = {
    "session.update": RealtimeSession._update,
    "input_audio_buffer.append": RealtimeSession._append,
    "input_audio_buffer.commit": RealtimeSession._commit,
    "input_audio_buffer.clear": RealtimeSession._clear,
    "conversation.item.create": RealtimeSession._create_item,
    "conversation.item.truncate": RealtimeSession._truncate_item,
    "conversation.item.delete": RealtimeSession._delete_item,
    "conversation.item.retrieve": RealtimeSession._retrieve_item,
    "response.create": RealtimeSession._create_response,
    "response.cancel": RealtimeSession._cancel_response,
}
