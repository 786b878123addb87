"""Values that suit a field's name and format, taken from the conversation where it has them."""

from collections.abc import Iterator
from random import Random

from ....core.budget import spend
from ....core.jsontext import Json, parse_or
from ....core.lazy import lazy
from ....core.tool_names import name_words
from ... import language
from ..cues import pattern
from ..judging.judge import Judge
from ..judging.tools import AGENTS
from ..reading.labels import MOST_OPTIONS
from ..reading.listings import listed_under
from ..reading.mentions import Mentions, numbers_in
from ..reading.prompt import SHORT_CHARS, Prompt
from ..writing import answers, sql
from ..writing.prose import Prose
from .stock import BY_WORD, FORMAT_NAMES, FORMATS, RANGES, SHORTEST

# A string with such a name is likely a decimal, which its schema often has no way to say.
_DECIMALS = {"price", "amount", "cost", "total", "balance", "rate", "fee", "tax", "salary"}
_DECIMALS |= {"quantity", "subtotal", "discount", "budget"}
_PLACES = {"city", "location", "place", "destination", "region", "town", "origin"}
_PEOPLE = {"person", "people", "author", "customer", "user", "recipient", "attendee", "guest"}
_PEOPLE |= {"participant", "contact", "employee", "owner", "assignee", "who"}
_ASKING = {"query", "question", "prompt", "input", "search", "q", "request", "task", "instruction"}
_TELLING = {"answer", "summary", "text", "content", "description", "response", "result", "message"}
_TELLING |= {"body", "note", "comment", "report", "output", "reply", "quote", "evidence"}
_THINKING = {"reason", "reasoning", "explanation", "thought", "thinking", "rationale", "analysis"}
_THINKING |= {"plan", "feedback", "justification", "critique", "scratchpad", "step"}
_JUDGING = {"score", "rating", "stars", "grade", "relevance", "quality"}
_NUMBERING = {"index", "indices", "idx", "choice", "selection", "ranking", "doc", "document"}
_NUMBERING |= {"passage", "option"}
_SAME_PATTERN = {
    "url": "uri",
    "link": "uri",
    "file": "path",
    "filename": "path",
    "symbol": "ticker",
}
_SINGULAR = {"cities": "city", "countries": "country", "queries": "query", "companies": "company"}
_NO_VALUE = pattern(r"(?s)\d+ ?(?:-|to) ?\d+|\d+ (?!years)(?:\w+ )?\w+s\b|\d+[个条]|\{.*")
"""In an order, these are a scale, a count and an example."""
_SENTIMENTS = ("positive", "negative", "neutral")


class Clues:
    """For the values of one reply or call. Each number or quotation in the prompt is used once."""

    def __init__(self, prompt: Prompt, judge: Judge, prose: Prose, random: Random) -> None:
        self._prompt, self._judge, self._prose, self.random = prompt, judge, prose, random
        self.given: dict[str, list[Json]] = {}
        """Candidates that are already decided, by their fields' names."""
        self.about = ""
        """What else describes the value: its tool's description."""

    @lazy
    def _mentions(self) -> Mentions:
        """An order may name something too, as in `Give me JSON about Paris`."""
        prompt = self._prompt
        if prompt.user.texts["question"] or prompt.user.texts["subject"]:
            return self._in_task
        orders = prompt.user.instructions[:SHORT_CHARS].partition("{")[0]
        return (
            self._in_task
            if orders in self._in_task.text
            else Mentions(f"{self._in_task.text}\n{orders}")
        )

    @lazy
    def _in_task(self) -> Mentions:
        return Mentions(self._prompt.task if self._prompt.has_material else "")

    @lazy
    def _from_tools(self) -> dict[str, Json]:
        facts: dict[str, Json] = {}
        todo = [*(c.arguments for c in self._prompt.turn.calls), *self._prompt.results][::-1]
        while todo:
            value = todo.pop()
            value = parse_or(value, None) if isinstance(value, str) else value  # in a wrapper
            for name, item in value.items() if isinstance(value, dict) else ():
                spend("its tool calls and results", 2 + len(name) // 100)
                facts[name.lower()] = item
                todo.append(item)
        return facts

    @lazy
    def _numbers(self) -> list[tuple[Json, str]]:
        prompt = self._prompt
        if prompt.results:
            return numbers_in(prompt.results[-1])
        return numbers_in(prompt.task if prompt.has_material else _NO_VALUE.sub("", prompt.task))

    @lazy
    def _quoted(self) -> list[str]:
        return list(self._in_task.quoted)

    def facts(self, name: str) -> Iterator[Json]:
        """What a tool or the prompt has under the same name."""
        key = name.lower()
        yield from self.given.get(key, ())
        if not isinstance(fact := self._from_tools.get(key, []), dict | list):
            yield fact
        if key in self._in_task.stated and key not in _TELLING | _ASKING | _THINKING:
            stated = self._in_task.stated[key]
            if isinstance(stated, str):
                yield from (
                    number for number, _ in numbers_in(stated)[:1] if stated[0] in "$€£-0123456789"
                )
            yield stated

    def choose(self, options: list[Json], asked: str) -> list[Json]:
        """The option that fits best, if they are words."""
        labels = [o for o in options[:MOST_OPTIONS] if isinstance(o, str) and len(o) <= 100]
        return [self._judge.choose(labels, f"{asked}\n{self.about}")] if len(labels) > 1 else []

    def agrees(self, asked: str) -> bool:
        return self._judge.agrees(asked)

    def usual_count(self, name: str, members: list[str]) -> int | None:
        """How many items an array should have, if the conversation says. `members` are an item's."""
        if self.given:
            return 1
        if any(map(self._is_numbering, [name, *members])):
            return max(1, sum(score >= 0.1 for _, score in self._judge.ranking))
        words = _words(name)
        return len(self._mentioned(words or ["name"] * ("name" in members))) or None

    def _is_numbering(self, name: str) -> bool:
        words = [word for word in _words(name) if word not in ("number", "id", "best", "relevant")]
        if not words or words[-1] not in _NUMBERING:
            return False
        return any(mark.isdigit() for mark, _ in self._judge.ranking[:1])

    def numbers(self, name: str, nth: int, low: float | None, high: float | None) -> Iterator[Json]:
        """A passage's number, a verdict within the bounds, or a number that was mentioned."""
        words = name_words(name)
        if self._is_numbering(name):
            yield from (int(mark) for mark, _ in self._judge.ranking[nth : nth + 1])
        elif not _JUDGING.isdisjoint(words[-1:]) and not self._prompt.results:
            usual = self.usual_range(name)
            low, high = usual[0] if low is None else low, usual[1] if high is None else high
            ranked = self._judge.ranking[nth : nth + 1] if "relevance" in words else []
            share = (1 + ranked[0][1]) / 2 if ranked else self._judge.quality / (1 + nth / 4)
            value = low + share * (high - low)
            yield from [round(value)] if high > 1 else [round(value, 2), round(value)]
        elif "confidence" not in words and (not nth or self._mentions.people[nth : nth + 1]):
            yield from self._next_number(name)

    def _next_number(self, name: str) -> list[Json]:
        """One that stands by the field's name; or the next, unless it is clearly something else."""
        spend("the numbers in its schema", len(self._numbers) // 4)
        low, high = self.usual_range(name)
        words = [word for word in _words(name) if len(word) > 2]
        typed = any(word in RANGES for word in name_words(name)[-1:] if word != "id")
        named = [at for at, (_, by) in enumerate(self._numbers) if any(w in by for w in words)]
        likely = [
            at
            for at, (number, _) in enumerate(self._numbers)
            if not typed or low - (high - low) <= number <= high + (high - low)
        ]
        return [self._numbers.pop(at)[0] for at in (named or likely)[:1]]

    def usual_range(self, name: str) -> tuple[float, float]:
        known = (RANGES[word] for word in reversed(name_words(name)) if word in RANGES)
        return next(known, (1, 100))

    def formatted(self, format: str | None, nth: int) -> Iterator[str]:
        """Values of a known format, the prompt's own first."""
        if name := FORMAT_NAMES.get(format or ""):
            yield from self._mentions.like(name)[nth : nth + 1]
            yield from (FORMATS[name](self.random) for _ in range(3))
            yield from [SHORTEST[name]] if name in SHORTEST else []

    def strings(self, name: str, nth: int) -> Iterator[str]:
        """Candidates for a field, best first. There is always one, and each `nth` has its own."""
        words = _words(name)
        yield from self._mentioned(words)[nth : nth + 1]
        for word in words[-1:] + [word for word in words if word in ("email", "url", "date")]:
            yield from self.formatted(word if word != "regex" else None, nth)
        if words[-1:] == ["id"]:
            yield from map(str, [] if nth else self._next_number("id"))
            yield f"{words[0]}_{self.random.randint(1000, 9999)}"
        if not _DECIMALS.isdisjoint(words[-1:]):
            yield from map(str, [] if nth else self._next_number(name))
            yield str(self.random.randint(5, 99))
        yield from self._written(words, nth)
        for word in sorted(words, key=lambda word: word in ("name", "first", "last")):
            if word in BY_WORD and (word not in ("first", "last") or "name" in words):
                yield self._from_stock(BY_WORD[word], nth)
        yield from self._next_quoted(words)
        yield self._prose.noun_phrase()

    def _mentioned(self, words: list[str]) -> list[str]:
        """What the prompt names of the kind that a field is for."""
        if not words:
            return []
        mentions, last = self._mentions, words[-1]
        if not {"agent", "tool", "speaker", "coworker"}.isdisjoint(words):
            return self._listed("tools?" if "tool" in words else AGENTS)
        if "country" in words:
            return mentions.countries
        if not _PLACES.isdisjoint(words) or words in (["from"], ["to"]):
            if not {"origin", "from", "departure"}.isdisjoint(words):
                return mentions.places_after("from", "从")
            heading = not {"destination", "to", "arrival"}.isdisjoint(words)
            to = mentions.places_after("to", "到", "去") if heading else []
            return mentions.like("email") or to if words == ["to"] else to or mentions.places
        if not {"company", "organization", "organisation", "employer"}.isdisjoint(words):
            return mentions.companies or mentions.names[-1:]
        if last == "name" and words[0] in ("first", "last"):
            return [person.split()[0 if words[0] == "first" else -1] for person in mentions.people]
        if last in _PEOPLE:
            return mentions.people
        if last in ("name", "entity", "entitie") and "file" not in words:
            return mentions.names or self._next_quoted(words)
        if last in ("keyword", "tag", "topic"):
            return [self._prose.topic] if last == "topic" else self._prompt.keywords
        return mentions.like(_SAME_PATTERN.get(last, last))

    def _listed(self, noun: str) -> list[str]:
        """The agents or tools that are listed in words, the best fit first."""
        listed = listed_under(noun, self.about) or listed_under(noun, self._prompt.instructions)
        fits = {one.name: self._judge.fit_of(one.name, one.description) for one in listed}
        return sorted(fits, key=lambda name: -fits[name])

    def _written(self, words: list[str], nth: int) -> Iterator[str]:
        prompt, prose = self._prompt, self._prose
        if "sentiment" in words:
            yield self._judge.choose(_SENTIMENTS)
        if "sql" in "".join(words):
            yield sql.query(prompt)
        if not _ASKING.isdisjoint(words):
            yield prose.question() if nth else language.clip(prompt.task, 200)
        if not _THINKING.isdisjoint(words):
            yield prose.sentence()
        if not _TELLING.isdisjoint(words):
            yield from [] if nth else self._told(words)
            yield prose.sentence() if nth else prose.join(prose.sentences(2))
        if not {"title", "subject", "headline", "heading"}.isdisjoint(words):
            yield from [] if nth else self._next_quoted(words)
            yield prose.title()

    def _told(self, words: list[str]) -> Iterator[str]:
        if found := answers.found_by_tools(self._prompt):
            yield found
        if not {"text", "message", "content", "body", "note"}.isdisjoint(words):
            yield from self._next_quoted(words)
        if "summary" in words and (sentences := answers.gist(self._prompt, 1)):
            yield sentences[0]
        if self._judge.answer:
            yield self._judge.answer

    def _next_quoted(self, words: list[str]) -> list[str]:
        """A single letter is for a field that takes one."""
        takes_a_letter = not {"letter", "char", "character"}.isdisjoint(words)
        fitting = [text for text in self._quoted if (len(text) == 1) == takes_a_letter]
        for text in (fitting or self._quoted)[:1]:
            self._quoted.remove(text)
            return [text]
        return []

    @lazy
    def _offset(self) -> int:
        return self.random.randrange(12)

    def _from_stock(self, stock: tuple[str, ...], nth: int) -> str:
        value = stock[(self._offset + nth) % len(stock)]
        is_words = " " in value or value.isalpha()
        return f"{value} {nth + 1}" if nth >= len(stock) and is_words else value


def _words(name: str) -> list[str]:
    words = [_SINGULAR.get(word, word) for word in name_words(name.replace(" ", "_"))]
    return [
        word if word in BY_WORD or word == "analysis" else word.removesuffix("s") for word in words
    ]
