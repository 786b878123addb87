"""What every form writes one choice with: sentences, values, and the next action."""

from contextlib import suppress
from random import Random

from msgspec.structs import replace

from ...core.extras import NO_EXTRAS
from ...core.jsontext import Json, dumps
from ...core.lazy import lazy
from ...core.parts import ToolCall
from ...core.request import Tool
from .cues import pattern
from .judging.evidence import Evidence, evidence_for, passages_for
from .judging.judge import Judge
from .judging.tools import choose_tools, says_final
from .reading.listings import tools_in
from .reading.prompt import Prompt
from .values.clues import Clues
from .values.described import with_described_bounds
from .values.errors import InvalidSchema
from .values.sampler import sample
from .writing import answers
from .writing.prose import Prose

TOOL_KEY = pattern(r"(?i)(?:next_)?(?:action|tool|function|command)(?:_?name)?|name")
ARGUMENTS_KEY = pattern(
    r"(?i)(?:next_)?(?:(?:action|tool|function)_?)?(?:input|args|arguments|parameters|params)"
)
_TOOLS = {"tool", "tools", "functions", "action", "actions", "commands"}
_KEY = pattern(r'"(\w{1,40})":')


class Writer:
    def __init__(self, prompt: Prompt, judge: Judge, variant: int, choice: int) -> None:
        self.prompt, self.judge, self.choice = prompt, judge, choice
        self._variant = variant + choice

    @lazy
    def random(self) -> Random:
        return Random(self._variant)

    @lazy
    def prose(self) -> Prose:
        return Prose(self.prompt.topic, self.prompt.is_chinese, self._variant)

    @lazy
    def evidence(self) -> Evidence | None:
        prompt = self.prompt
        has_sources = prompt.request.extras.documents or passages_for(prompt)
        return evidence_for(prompt) if has_sources and not prompt.small_talk else None

    def known_answer(self) -> list[str]:
        """Sentences that the conversation itself provides, if it does."""
        prompt, phrases = self.prompt, self.prose.phrases
        if prompt.request.extras is not NO_EXTRAS and self.evidence and self.evidence.sentence:
            return [self.evidence.sentence]
        if (found := answers.found_by_tools(prompt)) is not None:
            return [phrases.found.format(found.rstrip(".。")) if found else phrases.found_nothing]
        if prompt.turn.handed_over and (reported := answers.said_by_agents(prompt)):
            return [reported]
        if kind := prompt.small_talk:
            return [phrases.small_talk[kind]]
        return answers.summary(prompt, 3) or ([self.judge.answer] if self.judge.answer else [])

    def answer(self) -> str:
        """The reply in plain words."""
        if known := self.known_answer():
            return self.prose.join([*known, self.prose.sentence(True)] if self.choice else known)
        return self.prose.join(self.prose.sentences(3))

    def clues(self) -> Clues:
        return Clues(self.prompt, self.judge, self.prose, self.random)

    def value(
        self, schema: Json, name: str = "answer", clues: Clues | None = None, nth: int = 0
    ) -> Json:
        if (bounded := with_described_bounds(schema)) != schema:
            with suppress(InvalidSchema):  # words are only advice
                return sample(bounded, name, clues or self.clues(), nth)
        return sample(schema, name, clues or self.clues(), nth)

    def value_in_words(
        self, schema: Json, name: str = "answer", clues: Clues | None = None, nth: int = 0
    ) -> Json:
        """For a schema that was read from the prompt. The provider would not refuse a bad one."""
        try:
            return self.value(schema, name, clues, nth)
        except InvalidSchema:
            return {} if schema.get("type") == "object" else self.prose.noun_phrase()

    def call(self, tool: Tool) -> ToolCall:
        """A function's arguments are an object, even where its schema does not say so."""
        if tool.form == "custom" and not tool.parameters:
            return ToolCall(tool.name, self.prompt.task)
        clues = self.clues()
        clues.about = tool.description[:4000]
        value = self.value if self.prompt.request.tools else self.value_in_words
        return ToolCall(
            tool.name, value({"type": "object", **(tool.parameters or {})}, tool.name, clues)
        )

    @lazy
    def listed_tools(self) -> list[Tool]:
        """Those that the prompt offers in words."""
        if self.prompt.request.tools or _TOOLS.isdisjoint(self.prompt.tokens):
            return []
        return tools_in(self.prompt.instructions)

    @lazy
    def action(self) -> ToolCall | None:
        """The next call to a listed tool. None if it is time to answer, and no tool takes that."""
        tools = tuple(self.listed_tools)
        finals = [tool for tool in tools if says_final(tool)]
        request = replace(self.prompt.request, tools=tools, tool_choice="auto", allowed_tools=None)
        chosen = choose_tools(request, self.prompt, self.judge) or finals
        if not chosen:
            return None
        if (tool := chosen[0]).parameters is None:  # it takes one text
            return ToolCall(tool.name, self.answer() if tool in finals else self.prompt.task)
        return self.call(tool)

    @lazy
    def action_as_code(self) -> str:
        if self.action is None:
            return f"print({self.answer()!r})"
        is_final = any(says_final(t) for t in self.listed_tools if t.name == self.action.name)
        return as_code(self.action) if is_final else f"print({as_code(self.action)})"

    def thought(self) -> str:
        """The line that starts an agent's step, without its label if the prompt ends in that."""
        is_begun = self.prompt.user.open_label.startswith("thought")
        return ("" if is_begun else "Thought: ") + self.prose.sentence()

    def clues_for(self, schema: Json) -> Clues:
        """If the schema is that of an agent's step, they hold the next action."""
        clues = self.clues()
        keys = [] if _TOOLS.isdisjoint(self.prompt.tokens) else _KEY.findall(dumps(schema)[:20_000])
        arguments = list(filter(ARGUMENTS_KEY.fullmatch, keys))
        tools = list(filter(TOOL_KEY.fullmatch, keys))
        if arguments and tools and self.listed_tools:
            action = self.action or ToolCall("Final Answer", self.answer())
            clues.given = {key.lower(): [action.name] for key in tools}
            clues.given |= {key.lower(): _spellings(action.arguments) for key in arguments}
        elif "code" in keys and self.listed_tools:
            clues.given = {"code": [self.action_as_code]}
        return clues


def _spellings(arguments: Json) -> list[Json]:
    """As they are, and as a field of the other kind would take them."""
    return [
        arguments,
        {"input": arguments} if isinstance(arguments, str) else as_one_text(arguments),
    ]


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else dumps(value)


def as_one_text(arguments: Json) -> str:
    is_single = isinstance(arguments, dict) and len(arguments) == 1
    return as_text(*arguments.values()) if is_single else as_text(arguments)


def as_code(call: ToolCall) -> str:
    if isinstance(call.arguments, str):
        return f"{call.name}({call.arguments!r})"
    return f"{call.name}({', '.join(f'{key}={value!r}' for key, value in call.arguments.items())})"
