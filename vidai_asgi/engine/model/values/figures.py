"""Numbers for fields: a passage's number, a verdict, or a number that was mentioned."""

from collections.abc import Iterator

from ....core.budget import spend
from ....core.lazy import lazy
from ..cues import pattern
from ..judging.judge import RELEVANT, Judge
from ..reading.mentions import Figure, numbers_in
from ..reading.prompt import Prompt
from .names import field_words
from .stock import RANGES

_JUDGING = {"score", "rating", "star", "grade", "relevance", "quality"}
_NUMBERING = {"index", "indice", "idx", "choice", "selection", "ranking", "doc", "document"}
_NUMBERING |= {"passage", "option"}
_NO_VALUE = pattern(r"(?s)\d+ ?(?:-|to) ?\d+|\d+ (?!years)(?:\w+ )?\w+s\b|\d+[个条]|\{.*")
"""In an order, these are a scale, a count and an example."""


def usual_range(name: str) -> tuple[float, float]:
    return next((RANGES[word] for word in reversed(field_words(name)) if word in RANGES), (1, 100))


class Figures:
    """Each number that is mentioned is used once."""

    def __init__(self, prompt: Prompt, judge: Judge) -> None:
        self._prompt, self._judge = prompt, judge

    @lazy
    def _mentioned(self) -> list[Figure]:
        prompt = self._prompt
        if prompt.results:
            return numbers_in(prompt.results[-1])
        return numbers_in(prompt.task if prompt.has_material else _NO_VALUE.sub("", prompt.task))

    def numbers_a_passage(self, name: str) -> bool:
        words = [w for w in field_words(name) if w not in ("number", "id", "best", "relevant")]
        if not words or words[-1] not in _NUMBERING:
            return False
        return any(mark.isdigit() for mark, _ in self._judge.ranking[:1])

    def relevant_passages(self) -> int:
        return max(1, sum(score >= RELEVANT for _, score in self._judge.ranking))

    def candidates(
        self, name: str, nth: int, low: float | None, high: float | None
    ) -> Iterator[float]:
        words = field_words(name)
        if self.numbers_a_passage(name):
            yield from (int(mark) for mark, _ in self._judge.ranking[nth : nth + 1])
        elif not _JUDGING.isdisjoint(words[-1:]) and not self._prompt.results:
            yield from self._verdict(name, nth, low, high)
        elif "confidence" not in words and (not nth or words[-1:] == ["age"]):
            yield from self.take(name)

    def _verdict(self, name: str, nth: int, low: float | None, high: float | None) -> list[float]:
        judge = self._judge
        usual = (judge.scale[0].low, judge.scale[0].high) if judge.scale else usual_range(name)
        low, high = usual[0] if low is None else low, usual[1] if high is None else high
        ranked = judge.ranking[nth : nth + 1] if "relevance" in name.lower() else []
        share = (1 + ranked[0][1]) / 2 if ranked else judge.quality / (1 + nth / 4)
        if not -1e15 < low <= high < 1e15:
            return []
        value = low + share * (high - low)
        return [round(value)] if high > 1 else [round(value, 2), round(value)]

    def take(self, name: str) -> list[float]:
        """One that stands by the field's name; or the next, unless it is clearly something else."""
        spend("the numbers in its schema", len(self._mentioned) // 2)
        words = field_words(name)
        low, high = usual_range(name)
        low, high = (1500, 2000) if words[-1:] == ["year"] else (low, high)
        is_typed = words[-1:] != ["id"] and any(word in RANGES for word in words[-1:])
        named = [f for f in self._mentioned if any(len(w) > 2 and w in f.beside for w in words)]
        likely = [
            figure
            for figure in self._mentioned
            if figure.is_plain
            and (not is_typed or 2 * low - high <= figure.value <= 2 * high - low)
        ]
        taken = (named or likely)[:1]
        for figure in taken:
            self._mentioned.remove(figure)
        return [figure.value for figure in taken]
