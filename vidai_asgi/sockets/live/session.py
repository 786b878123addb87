"""A Live session: what each of the client's messages does."""

import asyncio
import math
import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

from msgspec.structs import astuple

from ...core import limits
from ...core.budget import Budget
from ...core.digging import text_at
from ...core.errors import MockGPTError, ProviderError, bad_request
from ...core.jsontext import encode
from ...core.reading import Object
from ...providers.readers import live as sent
from ...providers.readers.proto_json import read
from ..hearing import Detection, Ear, Format, decoded
from ..history import require_room
from ..outbox import Closing
from ..session import Admitted, Session
from ..wording import Problem
from .contents import Contents
from .reply import Reply

_AUDIO_TOKENS_PER_SECOND = 32
_LOW_SENSITIVITY = ("START_SENSITIVITY_LOW", 2)
_PICTURE = {"inlineData": {"mimeType": "image/jpeg", "data": ""}}
"""Stands for the frames of video that come with a turn, which are not kept."""


def closing_for(codes: Mapping[str, int], status: int, message: str) -> Closing:
    """Google tells of any error by closing the socket."""
    return Closing(codes.get(str(status)) or codes.get(f"{status // 100}xx", 1011), message)


def _out_of_order(message: str) -> ProviderError:
    return ProviderError("out_of_order", message)


class LiveSession(Session):
    _setup: sent.Setup

    def __init__(self, admitted: Admitted) -> None:
        super().__init__(admitted)
        self._is_set_up = False
        self._contents, self._ear = Contents(), Ear()
        self._reply: Reply | None = None
        self._is_asked_again = False
        """Whether the user has finished a turn during a reply that it could not interrupt."""
        self._awaits_history = False
        self._unanswered: list[Object] = []
        self._giving_up: asyncio.Task[None] | None = None
        """It ends the turn if the results do not come."""
        self._cancelled: deque[str] = deque(maxlen=limits.REPLY_PARTS)
        """The ids of calls whose results may still come, and are no longer wanted."""
        self._call_tokens = 0
        self._is_active = False
        """Whether the client has signalled that the user is speaking."""
        self._gathered: list[Object] = []
        """The texts of the user's turn so far."""
        self._gathered_size = 0
        self._has_video = False

    def tell(self, problem: Problem, cause: Object | None = None) -> None:
        assert self.spec.socket is not None
        codes = self.spec.socket.close_codes
        self.outbox.close(closing_for(codes, problem.status, problem.message))

    async def handle(self, event: Object, budget: Budget) -> None:
        message = read(event, sent.ClientMessage, "")
        if sum(member is not None for member in astuple(message)) != 1:
            raise _out_of_order("A message must have exactly one member.")
        if (message.setup is None) != self._is_set_up:
            raise _out_of_order("The first message, and only that, must be a setup.")
        if message.setup is not None:
            await self._set_up(event, message.setup, budget)
        elif message.client_content is not None:
            await self._take_contents(*await budget.run(sent.read_contents, message.client_content))
        elif message.realtime_input is not None:
            given = read(message.realtime_input, sent.RealtimeInput, "realtimeInput")
            await self._take_input(given, budget)
        elif message.tool_response is not None:
            await self._take_results(await budget.run(sent.read_results, message.tool_response))

    async def _set_up(self, event: Object, given: Object, budget: Budget) -> None:
        self._setup = setup = await budget.run(sent.read_setup, given)
        self.wording.model = setup.model
        if self.service.models:
            self.service.models.check(setup.model)
        await self.check(event, budget)
        if setup.resumes:
            await self._contents.resume(self.engine.store, self.outbox.scope, setup.resumes)
        self._is_set_up, self._awaits_history = True, setup.starts_with_history
        self.say("setupComplete", id=self.id)
        await self._offer_a_handle()

    async def _offer_a_handle(self) -> None:
        if self._setup.resumes is not None:
            handle = await self._contents.save(self.engine.store, self.outbox.scope, self.id)
            self.say("sessionResumptionUpdate", handle=handle)

    # What the client sends

    async def _take_contents(self, turns: list[Object], is_complete: bool, answers: bool) -> None:
        if answers:
            self._unanswered = []
        await self._interrupt()
        self._contents.add(*turns)
        if is_complete and not self._awaits_history:
            self._respond()
        self._awaits_history &= not is_complete

    async def _take_input(self, given: sent.RealtimeInput, budget: Budget) -> None:
        is_signal = given.activity_start is not None or given.activity_end is not None
        if is_signal and not self._setup.detection.disabled:
            raise ProviderError("signal_with_detection", "Activity is detected automatically.")
        if given.activity_start is not None:
            self._is_active = True
            await self._user_starts()
        for blob in await budget.run(sent.read_blobs, given):
            await self._take_blob(blob)
            await asyncio.sleep(0)
        if given.text:
            self._gather({"text": given.text})
            if not (self._is_active or self._ear.is_speaking):
                await self._user_starts()
                await self._user_ends(0)
        if given.activity_end is not None:
            if not self._is_active:
                raise _out_of_order("activityEnd must follow activityStart.")
            self._is_active = False
            await self._user_ends(self._ear.take())
        if given.audio_stream_end and self._ear.is_speaking:
            await self._user_ends(self._ear.take())

    def _gather(self, part: Object) -> None:
        self._gathered_size += len(text_at(part, "text"))
        require_room(len(self._gathered), self._gathered_size)
        self._gathered.append(part)

    async def _take_blob(self, blob: sent.Blob) -> None:
        if blob.is_a_picture:
            self._has_video = True
            return
        format, detection = Format("audio/pcm", blob.rate), self._detection()
        try:
            pieces = await decoded(blob.data)
        except ValueError:
            raise bad_request(
                "Invalid value at 'realtime_input': Base64 decoding failed."
            ) from None
        for sound in pieces if detection or self._is_active else ():
            for mark in self._ear.hear(sound, format, detection):
                if mark.starts:
                    await self._user_starts()
                else:
                    await self._user_ends(self._ear.take(mark.at_ms))
            await self.outbox.room(limits.MIB)
            await asyncio.sleep(0)

    def _detection(self) -> Detection | None:
        asked, usual = self._setup.detection, Detection()
        if asked.disabled:
            return None
        threshold = 0.75 if asked.start_of_speech_sensitivity in _LOW_SENSITIVITY else 0.5
        return Detection(threshold, asked.silence_duration_ms or usual.silence_ms)

    async def _user_starts(self) -> None:
        if self._setup.speech_interrupts:
            await self._interrupt()

    async def _user_ends(self, audio_ms: float) -> None:
        parts = self._gathered + [_PICTURE] * self._has_video
        self._gathered, self._gathered_size, self._has_video = [], 0, False
        if audio_ms:
            parts.append({"text": await self._words()})
            self._contents.audio_ms += audio_ms
        self._contents.add({"role": "user", "parts": parts})
        self._respond()

    async def _words(self) -> str:
        """Google has no event for a transcription that fails. There is then just none."""
        with suppress(MockGPTError):
            words = await self.transcript(self._setup.model)
            if self._setup.transcribes_input:
                self.say("inputTranscription", text=words)
            return words
        return str(self.spec.variables["heard"])

    async def _take_results(self, results: list[sent.FunctionResponse]) -> None:
        """A result is paired by its id, or else by its name."""
        parts, is_wanted = [], False
        for result in results:
            if result.id in self._cancelled:
                continue
            calls = [call for call in self._unanswered if call.get("id") == result.id]
            calls += [call for call in self._unanswered if call["name"] == result.name]
            if not calls:
                raise _out_of_order("No function call awaits this response.")
            if not result.will_continue:
                self._unanswered.remove(calls[0])
            answer = {"name": calls[0]["name"], "id": result.id, "response": result.response}
            parts.append({"functionResponse": answer})
            is_wanted |= result.scheduling != "SILENT"
        if parts:
            self._contents.add({"role": "user", "parts": parts})
        if is_wanted:
            self._respond()

    # Replies

    @property
    def _blocking_calls(self) -> list[Object]:
        return [call for call in self._unanswered if call["name"] not in self._setup.non_blocking]

    async def _interrupt(self) -> None:
        self._is_asked_again, was_cut = False, False
        if reply := self._reply:
            reply.turn.stop()
            await asyncio.wait([reply.task])
            was_cut = not reply.is_complete
        self._stop_waiting()
        if (calls := self._blocking_calls) or was_cut:
            ids = [text_at(call, "id") for call in calls]
            self._cancelled += ids
            self._unanswered = [call for call in self._unanswered if call not in calls]
            self._call_tokens = 0
            self.say("interrupted", calls=ids)

    def _respond(self) -> None:
        """Now, or as soon as the model is free and has its results."""
        self._is_asked_again = bool(self._reply or self._blocking_calls)
        if not self._is_asked_again:
            self._stop_waiting()
            self._contents.require_room()
            self._reply = reply = Reply(self.outbox)
            place = len(self._contents.encoded)
            reply.task = self.start(self._run(reply, encode(self._body()), place))

    def _body(self) -> Object:
        setup = self._setup
        body = dict(setup.request)
        body["contents"] = self._contents.encoded or [{"role": "user"}]  # so it can speak first
        config = body["generationConfig"]
        thinks = re.search(self.spec.variables["thinks_unasked"], setup.model)
        if thinks and "thinkingConfig" not in config and "tools" not in body:
            body["generationConfig"] = config | {"thinkingConfig": {"includeThoughts": True}}
        body["turn"] = {
            "transcribes": setup.transcribes_output,
            "audio_tokens": math.ceil(self._contents.audio_ms / 1000 * _AUDIO_TOKENS_PER_SECOND),
            "call_tokens": self._call_tokens,
        }
        return body

    async def _run(self, reply: Reply, raw: bytes, place: int) -> None:
        try:
            if problem := await self.take_turn(raw, reply.turn) or reply.problem:
                return self.tell(problem)
            self._note(reply, place)
            if self._is_asked_again:
                self._respond()
            elif reply.is_complete:
                await self._offer_a_handle()
        except MockGPTError as error:
            self.tell(self.wording.problem(error))
        return None

    def _note(self, reply: Reply, place: int) -> None:
        self._reply = None
        if parts := reply.parts:
            self._contents.add_reply(parts, place)
        self._unanswered += reply.calls
        call = reply.turn.call
        spent = call.record.usage.output if call and call.record.usage else 0
        self._call_tokens = self._call_tokens + spent if reply.calls else 0
        if reply.is_complete or reply.turn.is_stopped:
            return
        if self._blocking_calls:
            self._giving_up = self.start(self._end_the_turn_later())
        else:
            self.say("turnComplete")

    async def _end_the_turn_later(self) -> None:
        """Some clients run an older model's calls only once its turn is complete."""
        for models, seconds in self.spec.variables["awaits_results"]:
            if re.search(models, self._setup.model):
                await asyncio.sleep(seconds)
                return self.say("turnComplete")
        return None

    def _stop_waiting(self) -> None:
        if self._giving_up:
            self._giving_up.cancel()
