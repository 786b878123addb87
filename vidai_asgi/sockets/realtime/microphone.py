"""A Realtime session's input audio: its buffer, its turn detection and its transcripts."""

import asyncio
from collections.abc import Callable
from functools import partial

from ...core.digging import object_at, text_at
from ...core.errors import MockGPTError, ProviderError
from ...core.reading import Object
from ...core.tokens import count_tokens, split_tokens
from ...providers.readers.realtime import NewResponse, invalid_value
from ..hearing import Detection, Ear, Format, decoded
from .conversation import Item
from .state import RealtimeState

_LEAST_COMMIT_MS = 100
_SEMANTIC_SILENCE_MS = {"low": 800, "high": 200}
_MOST_DELTAS = 200
"""Of one transcript. The last has all that is left."""


class Microphone:
    def __init__(self, session: RealtimeState) -> None:
        self._session = session
        self._ear = Ear()
        self._item_id: str | None = None
        """The item that the speech in progress will become."""
        self._quiet_from_ms: float | None = None
        """When the last reply will have been played, if nobody has spoken since."""

    @property
    def _settings(self) -> Object:
        return object_at(self._session.settings, "audio.input")

    @property
    def _format(self) -> Format:
        return Format.of(self._settings["format"]["type"])

    async def sound_in(self, text: str, param: str) -> list[bytes]:
        try:
            return await decoded(text)
        except ValueError:
            raise invalid_value(
                f"Invalid '{param}'. Expected base64-encoded audio.", param
            ) from None

    async def append(self, text: str) -> None:
        detection = self._settings["turn_detection"]
        for number, sound in enumerate(await self.sound_in(text, "audio")):
            if number:
                await self._session.outbox.room(len(sound))
                await asyncio.sleep(0)
            self._note_the_last_reply()
            for mark in self._ear.hear(sound, self._format, detection and _detection(detection)):
                await (self._started if mark.starts else self._stopped)(mark.at_ms, detection)
            if detection and detection.get("idle_timeout_ms"):
                await self._prompt_if_idle(detection["idle_timeout_ms"])

    async def commit(self) -> None:
        if (length := self._ear.buffered_ms) < _LEAST_COMMIT_MS:
            raise ProviderError("too_little_audio", "Too little audio.", ms=f"{length:.2f}")
        await self._commit(self._ear.take(), responds=False)

    def clear(self) -> None:
        self._ear.take()
        self._item_id = None
        self._session.announce("input_audio_buffer.cleared")

    async def _started(self, at_ms: float, detection: Object) -> None:
        session, self._quiet_from_ms = self._session, None
        self._item_id = session.wording.new_id("audio")
        event = "input_audio_buffer.speech_started"
        session.announce(event, audio_start_ms=round(at_ms), item_id=self._item_id)
        if session.responses.current and detection["interrupt_response"]:
            await session.responses.cancel(None, "turn_detected")

    async def _stopped(self, at_ms: float, detection: Object) -> None:
        event = "input_audio_buffer.speech_stopped"
        self._session.announce(event, audio_end_ms=round(at_ms), item_id=self._item_id)
        await self._commit(self._ear.take(at_ms), detection["create_response"])

    def _note_the_last_reply(self) -> None:
        responses = self._session.responses
        if responses.last_audio_ms is not None and not self._ear.is_speaking:
            self._quiet_from_ms = self._ear.heard_ms + responses.last_audio_ms
        responses.last_audio_ms = None

    async def _prompt_if_idle(self, timeout_ms: int) -> None:
        session, start, now = self._session, self._quiet_from_ms, self._ear.heard_ms
        if start is None or session.responses.current or now < start + timeout_ms:
            return
        self._quiet_from_ms, self._item_id = None, session.wording.new_id("audio")
        session.announce(
            "input_audio_buffer.timeout_triggered",
            audio_start_ms=round(start),
            audio_end_ms=round(now),
            item_id=self._item_id,
        )
        self._ear.take()
        await self._commit(now - start, responds=True, is_silent=True)

    async def _commit(self, length_ms: float, responds: bool, is_silent: bool = False) -> None:
        """Transcription runs beside the reply, so it ends only after that has begun."""
        session = self._session
        item_id, self._item_id = self._item_id or session.wording.new_id("audio"), None
        heard, failure = ("", None) if is_silent else await self.words()
        shown = {"id": item_id, "type": "message", "status": "completed", "role": "user"}
        item = Item(_saying(shown, None), _saying(shown, heard), length_ms)
        previous = session.conversation.add(item)
        session.announce("input_audio_buffer.committed", previous_item_id=previous, item_id=item_id)
        session.announce_item(item, previous)
        response = None
        if responds and session.can_respond and not session.responses.current:
            response = session.responses.start(session.settings, NewResponse(), None)
        if self._settings["transcription"] is None:
            return
        finish = self._transcribe(item, heard, failure)
        if response:
            response.on_output = finish
        else:
            finish()

    async def words(self) -> tuple[str, MockGPTError | None]:
        """What the user has said. The model hears something even if the transcription fails."""
        session, asked = self._session, self._settings["transcription"]
        model = text_at(asked, "model") or session.wording.model
        try:
            return await session.transcript(model, text_at(asked, "prompt")), None
        except MockGPTError as error:
            return session.spec.variables["heard"], error

    def _transcribe(
        self, item: Item, text: str, failure: MockGPTError | None
    ) -> Callable[[], None]:
        """Send its deltas, and give the function that sends its end."""
        say = partial(self._session.say, item_id=item.id)
        if failure:
            error = self._session.wording.problem(failure).error
            return partial(say, "transcription.failed", error=error)
        sent = 0
        for number, token in enumerate(split_tokens(text), 1):
            piece = text[sent:] if number == _MOST_DELTAS else token
            say("transcription.delta", text=piece)
            if (sent := sent + len(piece)) == len(text):
                break
        item.shown = item.read
        return partial(
            say,
            "transcription.completed",
            text=text,
            model=text_at(self._settings, "transcription.model"),
            seconds=item.audio_ms / 1000,
            read=item.audio_tokens,
            written=count_tokens(text),
        )

    async def item_from(self, sent: Object) -> Item:
        """A client's own item, whose content may have sound. None of that is repeated."""
        shown, read, length_ms = [], [], 0.0
        for block in sent.get("content", ()):
            if block["type"] not in ("input_audio", "output_audio"):
                shown.append(block)
                read.append(block)
                continue
            sound = await self.sound_in(block.get("audio") or "", "item.content.audio")
            length_ms += self._format.milliseconds(sum(map(len, sound)))
            words = block.get("transcript")
            shown.append({"type": block["type"], "transcript": words})
            if words is None and block["type"] == "input_audio":
                words, _ = await self.words()
                await asyncio.sleep(0)
            read.append({"type": block["type"], "transcript": words or ""})
        if not shown:
            return Item.of(sent)
        return Item(sent | {"content": shown}, sent | {"content": read}, length_ms)


def _saying(item: Object, transcript: str | None) -> Object:
    return item | {"content": [{"type": "input_audio", "transcript": transcript}]}


def _detection(settings: Object) -> Detection:
    """We cannot judge whether a sentence is over, so semantic detection also waits for silence."""
    if settings["type"] == "semantic_vad":
        return Detection(silence_ms=_SEMANTIC_SILENCE_MS.get(settings["eagerness"], 400))
    threshold, silence_ms = settings["threshold"], settings["silence_duration_ms"]
    return Detection(threshold, silence_ms, settings["prefix_padding_ms"])
