"""Where a conversation stands. Frameworks send much besides the user's words in that role."""

from collections import deque
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ...core.budget import spend
from ...core.hosted import APPROVED, DENIED
from ...core.lazy import lazy
from ...core.parts import ToolCall
from ...core.request import Message, ModelRequest, Tool, is_spacer, is_working, user_turns
from ...core.tool_names import is_hand_off, looks_final, name_words
from .. import language
from .cues import pattern

_READ_CHARS = 2000
_PURPOSE = "its messages"
_FILLER = language.stems("get fetch lookup look current tool function")

_ACTION = pattern(
    r"(?m)^\W{0,4}(?:Action|Tool)(?: \d+)?:|<(?:tool_call|tool_use|function|invoke)\b|tool_calls"
    r"|\"(?:action|tool|tool_name|function)\": ?\""
)
_LAST_ACTION = pattern(r"(?i)final[ _]answer|\b(?:finish|submit)\b")
_RESULT = pattern(
    r"(?i)\W{0,8}(?:call id|observation\b|exitcode"
    r"|(?:tool|function|execution|code)[ _](?:call[ _]|execution )?(?:result|output|response))"
)
_OBSERVATION = pattern(r"(?m)^Observation(?: \d+)?:")
_REPORT = pattern(
    r"(?im)^\[[\w -]{1,64}\] (?:said|called|`[^`\n]{1,64}` tool)|\A(?:successfully )?transferred\b"
)
_GO_ON = pattern(
    r"(?i)(?:(?:ok|now|please),? ){0,2}(?:proceed|continue|carry on|go on|go ahead)"
    r"(?: and [\w ]{1,30} (?:plan|task))?[.!]?"
)
_HANDED_OVER = pattern(r"(?i)transfer_to_|transferred (?:back )?to")


class Turn(Struct):
    """One request of the user's, and what has been done about it."""

    prompt: str
    asides: list[str] = []
    """What else came as the user's words: just before the prompt, or after a tool's result."""
    said: list[str] = []
    """The text of each of the model's replies. A reply that only calls tools has none."""
    calls: list[ToolCall] = []
    results: list[str] = []
    prefill: str = ""
    """The model's own last message, if nothing has come after it."""
    handed_over: bool = False
    was_handed_over: bool = False
    """In an earlier turn."""
    has_spoken: bool = False
    """Whether the model has, in this turn or an earlier one."""
    rounds: int = 0
    """Tool rounds since the model last gave an answer, across user messages."""

    @property
    def is_answered(self) -> bool:
        """Whether the model, a tool or another agent has said something since the user asked."""
        return bool(self.said or self.results or self.asides or self.prefill)

    def followed_by(self, prompt: str) -> "Turn":
        is_untouched = not (self.said or self.results)
        return Turn(
            prompt,
            asides=[*self.asides[:1], *self.asides[1:][-3:], self.prompt]
            if self.prompt and is_untouched
            else [],
            was_handed_over=self.was_handed_over or self.handed_over,
            has_spoken=self.has_spoken,
            rounds=self.rounds,
        )


def read_turn(request: ModelRequest, prompt: str) -> Turn:
    """The latest turn. `prompt` stands in for the user's last message."""
    return deque(read_turns(request, prompt), maxlen=1)[0]


def read_turns(request: ModelRequest, prompt: str) -> Iterator[Turn]:
    messages = request.messages
    spoken, remarks = set(user_turns(messages)), _Remarks(request.tools)
    latest = max(spoken, default=None)
    turn, awaits_answer = Turn("" if spoken else prompt), False
    previous = Message("system")
    for at, message in enumerate(messages):
        spend(_PURPOSE, 2 + len(message.tool_calls))
        text = message.content
        if message.role == "assistant":
            awaits_answer = is_working(message) or (awaits_answer and is_spacer(message))
            _note_reply(turn, message, previous, is_last=at == len(messages) - 1)
        elif message.role == "tool":
            is_approval = text in (APPROVED, DENIED) and _answers_a_server(message, request)
            if not (is_approval or (turn.calls and is_hand_off(turn.calls[-1].name))):
                turn.results.append(text[:_READ_CHARS])
        elif at in spoken:
            if turn.has_spoken and _is_result(text, previous):
                turn.results.append(text[:_READ_CHARS])
                awaits_answer = True
            elif turn.prompt and _REPORT.search(_start_of(text)):
                turn.handed_over |= _HANDED_OVER.search(_start_of(text)) is not None
            elif (turn.prompt and _GO_ON.fullmatch(text)) or (
                awaits_answer and turn.results and remarks.is_comment(text)
            ):
                turn.asides.append(text)
            else:
                yield turn
                turn = turn.followed_by(prompt if at == latest else text)
        if message.role != "system":
            previous = message
    yield turn


def _answers_a_server(result: Message, request: ModelRequest) -> bool:
    spend(_PURPOSE, len(request.extras.hosted_tools))
    return result.tool_call_id is None and request.extras.hosted("mcp_call") is not None


def _note_reply(turn: Turn, message: Message, previous: Message, is_last: bool) -> None:
    text = _end_of(message.content)
    observations = _OBSERVATION.split(text)[1:]  # some frameworks append them to the model's words
    turn.results += observations
    if is_last and not (message.tool_calls or observations):
        turn.prefill = message.content
    elif previous.role != "assistant" and not (previous.role == "tool" and is_spacer(message)):
        turn.said.append(message.content)
        turn.has_spoken = True
    turn.calls += message.tool_calls
    # A framework may fold the history, hand-off included, into one message.
    turn.handed_over |= "transfer_to_" in text
    turn.handed_over |= any(is_hand_off(call.name) for call in message.tool_calls)
    last = message.tool_calls[-1].name if message.tool_calls else ""
    turn.rounds = turn.rounds + 1 if last and not (last[0].isupper() or looks_final(last)) else 0


def _is_result(text: str, previous: Message) -> bool:
    """It says so, or it follows an action that the model wrote as text."""
    if _RESULT.match(text):
        return True
    said = _end_of(previous.content) if previous.role == "assistant" else ""
    return _ACTION.search(said) is not None and not _LAST_ACTION.search(said)


def _start_of(text: str) -> str:
    spend(_PURPOSE, min(len(text), _READ_CHARS) // 40)
    return text[:_READ_CHARS]


def _end_of(text: str) -> str:
    spend(_PURPOSE, min(len(text), _READ_CHARS) // 40)
    return text[-_READ_CHARS:]


class _Remarks:
    """What comes as the user's words between a tool's result and the model's answer."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        self._seen: set[str] = set()

    @lazy
    def _tool_words(self) -> set[str]:
        return {word for tool in self._tools for word in naming_stems(tool)}

    def is_comment(self, text: str) -> bool:
        """A new request names a tool. A tool's own comment may too, but then it comes again."""
        text = text[:_READ_CHARS]
        is_repeated = text in self._seen
        self._seen.add(text)
        spend(_PURPOSE, 2 + len(text) // 8)
        return is_repeated or self._tool_words.isdisjoint(language.stems(text))


def naming_stems(tool: Tool) -> set[str]:
    """The words of its name that say what it is for."""
    spend("its tools", 5)
    return language.stems(" ".join(name_words(tool.name))) - _FILLER
