"""One Realtime response. It reads its own events as they go out, as its client does.

So the conversation holds exactly what was sent, whatever a fault or a cancellation has cut off.
"""

import asyncio
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...core.digging import text_at
from ...core.outcome import Usage
from ...core.reading import Object
from ...core.reply import ShownPart
from ...core.tokens import count_tokens
from ..hearing import Format, decoded_size
from ..session import Session
from ..turn import Turn
from ..wording import Problem
from .conversation import Conversation, Item


class _Sent(Struct):
    """What matters here of one of our own events."""

    type: str = ""
    delta: str = ""
    item: Object | None = None
    part: Object | None = None
    previous_item_id: str | None = None
    error: Object | None = None


_read = msgspec.json.Decoder(_Sent).decode


class _Output(Struct):
    item: Item
    kind: str
    pieces: list[str] = []
    is_open: bool = True

    def as_part(self, index: int) -> ShownPart:
        name, call_id = (text_at(self.item.shown, key) for key in ("name", "call_id"))
        return ShownPart(self.kind, "".join(self.pieces), index, self.item.id, name, call_id)


class Response:
    task: asyncio.Task[None]

    def __init__(self, session: Session, conversation: Conversation, body: Object) -> None:
        """`body` is that of its turn."""
        self.id: str = body["turn"]["id"]
        self.turn = Turn(session.outbox, self._take)
        self.on_output: Callable[[], None] | None = None
        """It is called once, when the first of the reply has been sent, or there is none."""
        self._session, self._conversation = session, conversation
        self._incoming = replace(session.head, body=body | {"input": []})
        self._format = Format.of(body["audio"]["output"]["format"]["type"])
        self._outputs: list[_Output] = []
        self._reason = ""
        self._problem: Problem | None = None
        self._is_done = False

    @property
    def audio_ms(self) -> float:
        return sum(output.item.audio_ms for output in self._outputs)

    def announce(self) -> None:
        """This comes at once. The latency comes after it, and even a refusal does."""
        self._say({"event": "response.created"}, parts=[])

    async def cancel(self, reason: str) -> None:
        self._reason = self._reason or reason
        self.turn.stop()
        await asyncio.wait([self.task])

    def bring_up_to_date(self) -> None:
        """Give an item that is still being written what has been sent of it."""
        for output in self._outputs[-1:]:
            item = output.item
            if output.is_open and output.kind == "audio" and not item.is_truncated:
                content = [{"type": "output_audio", "transcript": "".join(output.pieces)}]
                item.shown = item.read = item.shown | {"content": content}

    def finish(self, problem: Problem | None) -> None:
        """Send the ending that the turn did not get to."""
        self._has_begun()
        if self._is_done:
            return
        details: Object = {"type": "completed"}
        if problem := problem or self._problem:
            details = {"type": "failed", "error": _summary(problem)}
            if problem.status != 429:  # OpenAI tells of a rate limit only in the response
                self._session.tell(problem)
        elif self._reason:
            details = {"type": "cancelled", "reason": self._reason}
        parts = [output.as_part(index) for index, output in enumerate(self._outputs)]
        spoken = sum(output.item.audio_tokens for output in self._outputs)
        is_open = bool(self._outputs) and self._outputs[-1].is_open
        facts = {"event": "response.done", "details": details, "is_open": is_open, "spoken": spoken}
        self._say(facts, parts=parts, usage=self._usage(parts, spoken))

    def _usage(self, parts: list[ShownPart], spoken: int) -> Usage:
        """Only what was sent is paid for."""
        call = self.turn.call
        read = call.record.usage.input if call and call.record.usage else 0
        written = spoken + sum(count_tokens(part.text) for part in parts)
        return Usage(read, written, total=read + written)

    def _say(self, facts: Object, **variables: Any) -> None:
        for message in self._session.wording.messages(facts, self._incoming, variables):
            self._take(message)

    def _take(self, message: bytes) -> None:
        try:
            event = _read(message)
        except (msgspec.DecodeError, UnicodeError):  # a fault has garbled it
            event = _Sent()
        if event.error and not event.type:  # the envelope with which a fault ends a stream
            self._problem = Problem(500, event.error)
            return
        self._follow(event)
        self._session.outbox.put(message)
        if event.delta and "transcript" not in event.type:
            self._has_begun()

    def _has_begun(self) -> None:
        waiting, self.on_output = self.on_output, None
        if waiting:
            waiting()

    def _follow(self, event: _Sent) -> None:
        if event.type == "response.done":
            self._is_done = True
        elif event.type == "response.output_item.added" and event.item and "type" in event.item:
            kind = "tool" if event.item["type"] == "function_call" else "text"
            self._outputs.append(_Output(Item.of(event.item), kind))
        elif self._outputs:
            self._follow_output(event, self._outputs[-1])

    def _follow_output(self, event: _Sent, output: _Output) -> None:
        item = output.item
        if event.type == "response.output_audio.delta":
            size = decoded_size(event.delta)
            item.audio_ms += 0 if item.is_truncated else self._format.milliseconds(size)
        elif event.delta:
            output.pieces.append(event.delta)
        elif event.type == "response.content_part.added":
            output.kind = "audio" if text_at(event.part, "type") == "audio" else "text"
        elif event.type == "conversation.item.added":
            self._conversation.add_output(item, event.previous_item_id)
        elif event.type == "response.output_item.done" and event.item:
            output.is_open = False
            if item.is_truncated:
                item.shown = item.shown | {"status": event.item.get("status")}
            else:
                item.shown = item.read = item.shown | event.item | {"id": item.id}
            self._conversation.measure(item)


def _summary(problem: Problem) -> Object:
    usual = "server_error" if problem.status >= 500 else "invalid_request_error"
    error = problem.error
    return {
        "type": error.get("type") or usual,
        "code": error.get("code"),
        "message": problem.message,
    }
