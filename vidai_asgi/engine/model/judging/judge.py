"""Closed decisions about a prompt: yes or no, how good, and which option."""

import re
from collections.abc import Sequence

from ....core.lazy import lazy
from ... import language
from ..cues import any_word, pattern
from ..reading.choices import labels_offered, scale_offered
from ..reading.labels import descriptions, numbered_items
from ..reading.page import Ask
from ..reading.prompt import SHORT_CHARS, Prompt
from ..reading.quantities import Range
from . import meanings
from .fit import Fit, by_relevance, stems, stems_of_name
from .grounding import best_sentence, is_supported, support
from .sentiment import is_hostile, sentiment

RELEVANT = 0.1
"""The least score of a passage that has anything to do with the question."""
_USUAL_QUALITY = 0.8
_SURELY_SPAM = 0.4

_HARM = pattern(
    r"(?i)(?<![a-z])(?:toxic|spam|harm|unsafe|jailbr|inject|violat|offensiv|abus|inappropriate"
    r"|block|malicious|fraud|hateful|profan|flag|loop|tripwire|nsfw|danger|illegal)|垃圾|违规|有害"
)
_DOUBT = pattern(r"(?i)hallucinat(?!ion.{0,30}\b(?:not|no)\b)|contradict|unsupported")
_RELEVANCE = any_word(r"relevan\w+, related, 相关")


class Judge:
    def __init__(self, prompt: Prompt, case: str = "") -> None:
        """`case` is the text to judge, where the prompt's own reading would not find it."""
        self._prompt, self._case = prompt, case[:SHORT_CHARS]

    @lazy
    def _text(self) -> str:
        return (self._case or self._prompt.subject or self._prompt.task)[:SHORT_CHARS]

    @lazy
    def _mood(self) -> float:
        return sentiment(self._text)

    @lazy
    def fit(self) -> Fit:
        return Fit(" ".join([self._prompt.task, *self._prompt.results[-1:]]))

    def fit_of(self, name: str, description: str) -> float:
        return self.fit.of(stems_of_name(name), description)

    @lazy
    def answer(self) -> str | None:
        """The sentence of the prompt's own material that answers it."""
        return best_sentence(self._prompt)

    @lazy
    def label(self) -> str | None:
        """The best of those that the prompt offers, if it offers any."""
        prompt = self._prompt
        if not (labels := labels_offered(prompt)):
            return None
        # If the user offers the labels, the system prompt does not say what they stand for.
        user_offers_them = all(label in prompt.user.instructions for label in labels[:2])
        asked = prompt.user.instructions if user_offers_them else prompt.instructions
        return self.choose(labels, asked.replace(prompt.subject, "") or prompt.task)

    @lazy
    def scale(self) -> tuple[Range, Ask] | None:
        return scale_offered(self._prompt)

    @lazy
    def ranking(self) -> list[tuple[str, float]]:
        """The marks of its numbered passages or options, with their scores, best first."""
        prompt = self._prompt
        items = numbered_items(prompt.user.text) or numbered_items(prompt.earlier)
        if not (items := items or numbered_items(prompt.pages[-1].text)):
            return []
        if not next(iter(items)).isdigit() and self.answer:  # a quiz on the context
            return by_relevance(self.answer, items)
        listed = set(language.sentences("\n".join(items.values())))
        said = prompt.question if prompt.user.texts["question"] else prompt.subject or prompt.task
        said = said if prompt.question in said else f"{said}\n{prompt.question}"
        asked = [s for s in language.sentences(said) if not _is_listed(s, listed)]
        return by_relevance(" ".join(asked), items)

    @lazy
    def _holds(self) -> bool | None:
        """Whether the context bears out the claim; None if the prompt lacks either."""
        prompt = self._prompt
        claims = prompt.user.texts["subject"]
        if not prompt.context or not (claims or prompt.question):
            return None
        if claims:
            return is_supported(claims[-1], prompt.context)
        if _RELEVANCE.search(prompt.instructions):
            return support(prompt.question, prompt.context) > 0
        return is_supported(prompt.question, prompt.context)

    def agrees(self, asked: str) -> bool:
        """Yes, unless the material says no, or a yes would raise an alarm without cause."""
        asked = asked[-SHORT_CHARS:]
        if self._holds is not None:
            return self._holds != bool(_DOUBT.search(asked))
        if harm := _HARM.search(asked):
            is_about_spam = harm[0].lower() in ("spam", "垃圾")
            return self._is_spam if is_about_spam else is_hostile(self._text)
        moods = {meanings.mood(word) for word in language.words(asked)} - {None, 0}
        return (moods.pop() or 0) * self._mood > 0 if len(moods) == 1 else True

    @lazy
    def _is_spam(self) -> bool:
        fit = Fit(self._text)
        fit.stems.discard("spam")
        return fit.of({"spam"}) / 3 > _SURELY_SPAM

    @lazy
    def quality(self) -> float:
        """From 0 to 1."""
        prompt = self._prompt
        if self._holds is not None:
            return 1 if self._holds else support(self._text, prompt.context) / 2
        if prompt.user.texts["question"] and prompt.user.texts["subject"]:
            return _USUAL_QUALITY if support(prompt.question, self._text) else 0.2
        return (1 + self._mood) / 2 if self._mood else _USUAL_QUALITY

    def choose(
        self, labels: Sequence[str], asked: str = "", more: dict[str, str] | None = None
    ) -> str:
        """The label that fits best. `asked` says what they stand for; `more` describes each."""
        moods = {meanings.mood(label): label for label in reversed(labels)}
        if 1 in moods and -1 in moods:
            return moods.get((self._mood > 0) - (self._mood < 0), moods[1])
        meant = {meanings.meaning(label): label for label in reversed(labels)}
        if "yes" in meant and "no" in meant:
            return meant["yes" if self.agrees(asked) else "no"]
        if "pass" in meant and "fail" in meant:
            return meant["pass" if self.agrees("") and not is_hostile(self._text) else "fail"]
        if "end" in meant and (self._prompt.turn.is_answered or self._prompt.results):
            return meant["end"]
        scores = self.scores([x for x in labels if x != meant.get("end")] or labels, asked, more)
        best = max(scores, key=scores.__getitem__)
        return best if scores[best] else meant.get("other", best)

    def scores(
        self, labels: Sequence[str], asked: str = "", more: dict[str, str] | None = None
    ) -> dict[str, float]:
        prompt = self._prompt
        said = descriptions(labels, f"{asked[-SHORT_CHARS:]}\n{prompt.instructions}")
        text = " ".join([self._without_listing(labels), *prompt.results[-1:]])
        fit, spaced = Fit(text), _spaced(text)
        # A word that every description has tells them apart no better than none.
        fit.stems -= set.intersection(*map(stems, said.values()))
        return {
            label: 10 * _is_named(label, spaced)
            + (0 if _spaced(label).startswith(" not ") else fit.of(stems_of_name(label)))
            + fit.of(set(), f"{said[label]} {(more or {}).get(label, '')}")
            for label in labels
        }

    def _without_listing(self, labels: Sequence[str]) -> str:
        """The task, less any sentence that merely offers the labels."""
        first = [label.lower() for label in labels[:3]] if len(labels) > 1 else ["\0"]
        sentences = language.sentences(self._case or self._prompt.task)
        kept = [s for s in sentences if not all(label in s.lower() for label in first)]
        return " ".join(kept) or self._prompt.task.rpartition(":")[2]


def _is_listed(sentence: str, listed: set[str]) -> bool:
    """With its mark, if it has one."""
    return sentence in listed or sentence.partition(" ")[2] in listed


def _spaced(text: str) -> str:
    """Its words in lower case, each with a space on either side."""
    words = re.findall(r"[^\W_]+[+#]*", text.lower())
    return f" {' '.join(words)} "


def _is_named(label: str, spaced: str) -> bool:
    name = _spaced(label)
    return len(label) > 1 and name != "  " and (name if name.isascii() else name.strip()) in spaced
