"""Values that suit a field's name and format, taken from the conversation where it has them."""

from collections.abc import Iterator
from random import Random

from ....core.budget import spend
from ....core.jsontext import Json, parse_or
from ....core.lazy import lazy
from ... import language
from ..cues import pattern
from ..judging.judge import Judge
from ..reading.labels import MOST_OPTIONS
from ..reading.listings import AGENTS, listed_under
from ..reading.mentions import Mentions, numbers_in
from ..reading.prompt import SHORT_CHARS, Prompt
from ..writing import answers, sql
from ..writing.prose import Prose
from .figures import Figures
from .names import HOLDS_A_LABEL, field_words, named_for
from .stock import BY_WORD, FORMAT_NAMES, FORMATS, SHORTEST

# A string with such a name is likely a decimal, which its schema often has no way to say.
_DECIMALS = {"price", "amount", "cost", "total", "balance", "rate", "fee", "tax", "salary"}
_DECIMALS |= {"quantity", "subtotal", "discount", "budget"}
_ASKING = {"query", "question", "prompt", "input", "search", "q", "request", "task", "instruction"}
_SENDING = {"text", "message", "content", "body", "note"}
_TELLING = {"answer", "summary", "description", "response", "result", "comment", "report", "a"}
_TELLING |= {"output", "reply", "quote", "evidence", "completion", *_SENDING}
_THINKING = {"reason", "reasoning", "explanation", "thought", "thinking", "rationale", "analysis"}
_THINKING |= {"plan", "feedback", "justification", "critique", "scratchpad", "step"}
_WRITTEN = _ASKING | _TELLING | _THINKING
_STATEMENTS = {"statement", "claim", "truth", "fact", "point", "highlight", "takeaway"}
_TITLES = {"title", "subject", "headline", "heading"}
_ROUTING = {"agent", "speaker", "coworker", "worker", "route", "destination", "next", "datasource"}
_FROM_THE_SHAPE_ON = pattern(r"(?is)(?:\{|\b(?:json|keys?|fields?|format|one of)\b).*")
_SENTIMENTS = ("positive", "negative", "neutral")


class Clues:
    """For the values of one reply or call. Each quotation in the prompt is used once."""

    def __init__(self, prompt: Prompt, judge: Judge, prose: Prose, random: Random) -> None:
        self._prompt, self.judge, self._prose, self.random = prompt, judge, prose, random
        self.figures = Figures(prompt, judge)
        self.given: dict[str, list[Json]] = {}
        """Candidates that are already decided, by their fields' names."""
        self.about = ""
        """What else describes the value: its tool's description."""
        self._listings: dict[str, list[str]] = {}

    @lazy
    def _in_task(self) -> Mentions:
        return Mentions(self._prompt.task if self._prompt.has_material else "")

    @lazy
    def _mentions(self) -> Mentions:
        """An order may name something too, as in `Give me JSON about Paris`."""
        user, task = self._prompt.user, self._in_task
        orders = user.instructions[:SHORT_CHARS].partition("{")[0]
        is_all_known = user.texts["question"] or user.texts["subject"] or orders in task.text
        return task if is_all_known else Mentions(f"{task.text}\n{orders}")

    @lazy
    def _from_tools(self) -> dict[str, Json]:
        facts: dict[str, Json] = {}
        todo = [*(call.arguments for call in self._prompt.turn.calls), *self._prompt.results][::-1]
        while todo:
            value = todo.pop()
            value = parse_or(value, None) if isinstance(value, str) else value  # in a wrapper
            for name, item in value.items() if isinstance(value, dict) else ():
                spend("its tool calls and results", 2 + len(name) // 100)
                facts[name.lower()] = item
                todo.append(item)
        return facts

    @lazy
    def _quoted(self) -> list[str]:
        """In a bare order, those after a word such as `keys` are no values."""
        if self._prompt.has_material:
            return list(self._in_task.quoted)
        return Mentions(_FROM_THE_SHAPE_ON.sub("", self._prompt.task)).quoted

    def facts(self, name: str) -> Iterator[Json]:
        """What a tool or the prompt has under the same name."""
        key = name.lower()
        yield from self.given.get(key, ())
        if not isinstance(fact := self._from_tools.get(key, []), dict | list):
            yield fact
        if key not in _WRITTEN and (stated := self._in_task.stated.get(key)) is not None:
            if isinstance(stated, str) and stated.lstrip("$€£-")[:1].isdigit():
                yield from [figure.value for figure in numbers_in(stated)[:1]]
            yield stated

    def choose(self, options: list[Json], asked: str) -> list[Json]:
        """The option that fits best, if they are words."""
        labels = [o for o in options[:MOST_OPTIONS] if isinstance(o, str) and len(o) <= 100]
        return [self.judge.choose(labels, f"{asked}\n{self.about}")] if len(labels) > 1 else []

    def usual_count(self, name: str, members: list[str]) -> int | None:
        """How long an array should be, if the conversation says. `members` are an item's."""
        if self.given:
            return 1
        if any(map(self.figures.numbers_a_passage, [name, *members])):
            return self.figures.relevant_passages()
        return len(self._mentioned(field_words(name))) or None

    def formatted(self, format: str | None, nth: int) -> Iterator[str]:
        """Values of a known format, the prompt's own first."""
        if name := FORMAT_NAMES.get(format or ""):
            yield from self._mentions.like(name)[nth : nth + 1]
            yield from (FORMATS[name](self.random) for _ in range(3))
            yield from [SHORTEST[name]] if name in SHORTEST else []

    def strings(self, name: str, nth: int) -> Iterator[str]:
        """Candidates for a field, best first. There is always one, and each `nth` has its own."""
        words = field_words(name) or [""]
        if words[-1] in HOLDS_A_LABEL and not nth and self.judge.label:
            yield self.judge.label
        mentioned = self._mentioned(words)
        yield from mentioned[nth : nth + 1]
        yield from mentioned[:1] if "tool" in words else []  # no other is any use
        for word in words[-1:] + [word for word in words if word in ("email", "url", "date")]:
            yield from self.formatted(word if word != "regex" else None, nth)
        if words[-1] == "id" or words[-1] in _DECIMALS:
            yield from map(str, [] if nth else self.figures.take(name))
            is_an_id = words[-1] == "id"
            yield f"{words[0]}_{self._digits(1000, 9999)}" if is_an_id else self._digits(5, 99)
        yield from self._written(set(words), nth)
        yield from self._next_quoted(words) if words[-1] == "name" else []
        for word in sorted(words, key=lambda word: word in ("name", "first", "last")):
            if word in BY_WORD and (word not in ("first", "last") or "name" in words):
                yield self._from_stock(BY_WORD[word], nth)
        yield from self._next_quoted(words)
        yield self._prose.noun_phrase()

    def _digits(self, low: int, high: int) -> str:
        return str(self.random.randint(low, high))

    def _mentioned(self, words: list[str]) -> list[str]:
        if not words:
            return []
        if "tool" in words:
            return self._listed("tools?")
        if not _ROUTING.isdisjoint(words) and (listed := self._listed(AGENTS)):
            return listed
        if words[-1] in _STATEMENTS:
            return self._statements
        if words[-1] in ("keyword", "tag"):
            return self._prompt.keywords
        return [self._prose.topic] if words[-1] == "topic" else named_for(words, self._mentions)

    def _listed(self, noun: str) -> list[str]:
        """The agents or tools that are listed in words, the best fit first."""
        if noun not in self._listings:
            listed = listed_under(noun, self.about) or listed_under(noun, self._prompt.instructions)
            fits = {one.name: self.judge.fit_of(one.name, one.description) for one in listed}
            self._listings[noun] = sorted(fits, key=lambda name: -fits[name])
        return self._listings[noun]

    def _written(self, words: set[str], nth: int) -> Iterator[str]:
        prompt, prose = self._prompt, self._prose
        if "sentiment" in words:
            yield self.judge.choose(_SENTIMENTS)
        if not words.isdisjoint(("sql", "sqlquery")):
            yield self._query
        if not words.isdisjoint(_ASKING):
            is_theirs = prompt.has_material and not nth
            yield language.clip(prompt.task, 200) if is_theirs else prose.question()
        if not words.isdisjoint(_THINKING):
            yield prose.sentence()
        if not words.isdisjoint(_TELLING):
            yield from [] if nth else self._told(words)
            yield prose.sentence() if nth else prose.join(prose.sentences(2))
        if not words.isdisjoint(_TITLES):
            yield from [] if nth else self._next_quoted([*words])
            yield prose.title()

    @lazy
    def _statements(self) -> list[str]:
        return answers.gist(self._prompt, 5, self._prompt.subject)

    @lazy
    def _query(self) -> str:
        return sql.query(self._prompt)

    def _told(self, words: set[str]) -> Iterator[str]:
        if found := answers.found_by_tools(self._prompt):
            yield found
        if not words.isdisjoint(_SENDING):
            yield from self._next_quoted([*words])
        if "summary" in words:
            yield from answers.gist(self._prompt, 1)
        if self.judge.answer:
            yield self.judge.answer

    def _next_quoted(self, words: list[str]) -> list[str]:
        """A single letter is for a field that takes one."""
        takes_a_letter = not {"letter", "char", "character"}.isdisjoint(words)
        fitting = [text for text in self._quoted if (len(text) == 1) == takes_a_letter]
        taken = (fitting or self._quoted)[:1]
        for text in taken:
            self._quoted.remove(text)
        return taken

    @lazy
    def _offset(self) -> int:
        return self.random.randrange(12)

    def _from_stock(self, stock: tuple[str, ...], nth: int) -> str:
        value = stock[(self._offset + nth) % len(stock)]
        is_words = " " in value or value.isalpha()
        return f"{value} {nth + 1}" if nth >= len(stock) and is_words else value
