"""A reply as it is pieced together from a provider's events."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, Literal

from msgspec import Struct

from ...core.digging import count_at, dig, text_at
from ...core.hosted import Audio
from ...core.jsontext import Json, dumps, parse_or
from ...core.kinds import ReplyPart
from ...core.outcome import Usage
from ...core.output import ModelOutput
from ...core.parts import Reasoning, Refusal, Text, ToolCall
from .marks import Marks

EventReader = Callable[[dict[str, Json], "Transcript"], None]
"""A whole body is read as one event."""

Kind = Literal["text", "reasoning", "refusal", "tool", "audio", "hosted"]


class _Part(Struct):
    kind: Kind
    pieces: list[str] = []
    name: str = ""
    call_id: str = ""
    server: str = ""
    sound: list[bytes] = []
    made: ReplyPart | None = None
    """For a provider's own tool: its part, once the result has come."""

    def finished(self) -> ReplyPart | None:
        if self.kind == "hosted":
            return self.made
        text = "".join(self.pieces)
        if self.kind == "audio":
            return Audio(text, b"".join(self.sound))
        if self.kind == "tool":
            return ToolCall(self.name, text or {}, self.call_id or None)
        if self.kind == "reasoning":
            return Reasoning(text, hidden=not text)
        return Text(text) if self.kind == "text" else Refusal(text)


class Transcript:
    def __init__(self, reader: EventReader) -> None:
        self.id = ""
        self.usage: Usage | None = None
        """Its input includes the cache's tokens, and its output those of the reasoning."""
        self.error: tuple[int, str] | None = None
        """The status and the message of an error that came in place of the rest."""
        self.left_out: dict[str, None] = {}
        """The names of what the reply holds that no part can, in order."""
        self.finish_reasons: dict[int, str] = {}
        """By choice, in the provider's word."""
        self.stop_sequence: str | None = None
        self.readers_own: Any = None
        """Whatever its reader has to remember between events."""
        self._reader = reader
        self._choices: dict[int, list[_Part]] = {}
        self._calls: dict[tuple[int, Hashable], _Part] = {}
        self._news: list[str] = []
        self._marks: defaultdict[int, Marks] = defaultdict(Marks)

    def read(self, event: Json) -> str:
        """Take in one event, and give what the model says in it."""
        self._news = []
        if isinstance(event, dict):
            self._reader(event, self)
        return "".join(self._news)

    @property
    def has_begun(self) -> bool:
        return bool(self._choices or self.id)

    @property
    def is_finished(self) -> bool:
        """Whether the model has stopped. Only the likes of usage can follow."""
        if self.error:
            return True
        return bool(self.finish_reasons) and self.finish_reasons.keys() >= self._choices.keys()

    def outputs(self) -> list[ModelOutput]:
        """One for each choice, with the provider's own word for why it ended."""
        return [
            ModelOutput(
                self._finished(choice),
                self.finish_reasons.get(choice) or None,
                self.stop_sequence,
            )
            for choice in sorted({*self._choices, *self.finish_reasons})
        ]

    def _finished(self, choice: int) -> tuple[ReplyPart, ...]:
        parts = filter(None, (part.finished() for part in self.parts(choice)))
        return tuple(self._marks[choice].applied_to(list(parts)))

    @property
    def all_left_out(self) -> list[str]:
        """With each call to a provider's tool whose result never came, or could not be read."""
        waiting = (part for parts in self._choices.values() for part in parts if not part.made)
        return [*self.left_out, *(part.name[:80] for part in waiting if part.kind == "hosted")]

    # The rest is for readers.

    def say(self, kind: Kind, text: str, choice: int = 0, block: int | None = None) -> None:
        """Add to the last part, if it is of that kind. A citation may back a whole `block`."""
        if text:
            if kind == "text":
                self._marks[choice].advance(len(text), block)
            self.open(kind, choice).pieces.append(text)
            self._news.append(text)

    def open(self, kind: Kind, choice: int = 0) -> _Part:
        parts = self._choices.setdefault(choice, [])
        if not parts or parts[-1].kind != kind:
            parts.append(_Part(kind))
        return parts[-1]

    def call(
        self, name: str, call_id: str, arguments: Json, key: Hashable = None, choice: int = 0
    ) -> None:
        """Begin a call. Later fragments of its arguments name its `key`."""
        part = self._calls[choice, key] = _Part("tool", [], name, call_id)
        self._choices.setdefault(choice, []).append(part)
        if arguments:
            text = arguments if isinstance(arguments, str) else dumps(arguments)
            self.add_arguments(text, key, choice)

    def speak(self, words: str, sound: bytes, choice: int = 0) -> None:
        self.open("audio", choice).sound.append(sound)
        self.say("audio", words, choice)

    def marks(self, choice: int = 0) -> Marks:
        return self._marks[choice]

    def add(self, part: ReplyPart, choice: int = 0, first: bool = False) -> None:
        """A part that is complete. One that is told of only afterwards goes `first`."""
        parts = self._choices.setdefault(choice, [])
        thoughts = next((at for at, one in enumerate(parts) if one.kind != "reasoning"), len(parts))
        parts.insert(thoughts if first else len(parts), _Part("hosted", made=part))

    def parts(self, choice: int = 0) -> list[_Part]:
        return self._choices.get(choice, [])

    def last(self, choice: int = 0) -> _Part:
        return (self.parts(choice) or [_Part("text")])[-1]

    def begin_hosted(self, name: str, call_id: str, given: Json, key: Hashable) -> None:
        """A call to a provider's own tool. Its input comes as a function's arguments do."""
        self.call(name, call_id, given, key)
        self._calls[0, call_id] = part = self._calls[0, key]
        part.kind = "hosted"

    def hosted(self, call_id: str) -> tuple[_Part, Json]:
        """That call, which takes its part as `made`; and its input."""
        part = self._calls.get((0, call_id)) or _Part("hosted")
        return part, parse_or("".join(part.pieces), {})

    def call_id(self, key: Hashable, choice: int = 0) -> str | None:
        """None if no call with that key has begun."""
        part = self._calls.get((choice, key))
        return part.call_id if part else None

    def add_arguments(self, fragment: str, key: Hashable = None, choice: int = 0) -> None:
        if fragment and (part := self._calls.get((choice, key))):
            part.pieces.append(fragment)
            self._news.append(fragment)

    def start_again(self) -> None:
        """For a last event that repeats the whole reply."""
        self._choices.clear()
        self._calls.clear()
        self._marks.clear()

    def leave_out(self, name: str) -> None:
        self.left_out[name[:80] or "a part with no type"] = None

    def leave_out_any(self, holder: Json, *names: str) -> None:
        for name in names:
            if dig(holder, name):
                self.leave_out(name)

    def count(
        self,
        read: int,
        written: int,
        cached: int = 0,
        cache_write: int = 0,
        reasoning: int = 0,
        tool_input: int = 0,
    ) -> None:
        self.usage = Usage(
            read, written, cached, cache_write, reasoning, read + written, 0, tool_input
        )

    def fail(self, error: Json) -> None:
        """`error` is a message, or an object with a message and perhaps a status."""
        status = count_at(error, "code") or count_at(error, "status_code")
        message = error if isinstance(error, str) else text_at(error, "message")
        self.error = (status if 400 <= status <= 599 else 500), message or "The reply failed."
