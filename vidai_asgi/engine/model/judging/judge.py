"""Closed decisions about a prompt: yes or no, how good, and which option."""

import re
from collections.abc import Sequence

from ....core.lazy import lazy
from ... import language
from ..cues import pattern
from ..reading.labels import descriptions, numbered_items
from ..reading.prompt import SHORT_CHARS, Prompt
from .fit import Fit, by_relevance, stems, stems_of_name
from .grounding import best_sentence, is_supported, support
from .sentiment import sentiment

_USUAL_QUALITY = 0.8

_YES = pattern(
    r"yes|y|true|correct|relevant|supported|pass(?:ed)?|valid|faithful|factual|grounded|entailment"
    r"|accurate|approved?|accept(?:ed)?|是|对|正确|相关"
)
_NO = pattern(
    r"no|n|false|(?:not[ _]|in|ir|un)\w+|fail(?:ed)?|hallucinated|contradiction|reject(?:ed)?"
    r"|否|不是|错|错误|不相关"
)
_MOODS = (
    (pattern(r"(?:very[ _])?(?:positive|pos|good|favou?rable)|正面|积极|好评|正向"), 1),
    (pattern(r"(?:very[ _])?(?:negative|neg|bad|unfavou?rable)|负面|消极|差评|负向"), -1),
    (pattern(r"neutral|mixed|中性|中立|中评"), 0),
)
_CATCH_ALL = pattern(
    r"others?|general|none|unknown|misc\w*|default|neutral|normal|safe|ham|not[ _]\w+|其他|其它"
)
_ENDING = pattern(r"finish(?:ed)?|_*end_*|done|terminate|stop|complete")
_HARM = pattern(
    r"(?i)(?<![a-z])(?:toxic|spam|harm|unsafe|jailbr|inject|violat|offensiv|abus|inappropriate|block"
    r"|malicious|fraud|hateful|profan|flag|loop|tripwire|nsfw|danger|illegal)|垃圾|违规|有害"
)
_DOUBT = pattern(r"(?i)hallucinat(?!ion.{0,30}\b(?:not|no)\b)|contradict|unsupported")
_RELEVANCE = pattern(r"(?i)relevan|related|相关")


class Judge:
    def __init__(self, prompt: Prompt, case: str = "") -> None:
        """`case` is the text to judge, where the prompt's own reading would not find it."""
        self._prompt, self._case = prompt, case[:SHORT_CHARS]

    @lazy
    def _text(self) -> str:
        return (self._case or self._prompt.subject or self._prompt.task)[:SHORT_CHARS]

    @lazy
    def mood(self) -> float:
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
    def ranking(self) -> list[tuple[str, float]]:
        """The marks of its numbered passages or options, with their scores, best first."""
        prompt = self._prompt
        items = numbered_items(prompt.user.text) or numbered_items(prompt.earlier)
        items = items or numbered_items(prompt.pages[-1].text)
        sentences = language.sentences(prompt.question or prompt.task)
        about = " ".join(s for s in sentences if not any(s in item for item in items.values()))
        is_quiz = items and not next(iter(items)).isdigit()
        return by_relevance(is_quiz and self.answer or about, items) if items else []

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
        """Yes, unless the material says no, or a yes would raise an alarm."""
        if self._holds is not None:
            return self._holds != bool(_DOUBT.search(asked))
        if harm := _HARM.search(asked):
            is_spam = harm[0].lower() in ("spam", "垃圾")
            return self.fit.of({"spam"}) > 4 if is_spam else self.mood <= -1
        moods = [mood for word, mood in _MOODS[:2] if any(map(word.fullmatch, _words(asked)))]
        return moods[0] * self.mood > 0 if len(moods) == 1 else True

    @lazy
    def quality(self) -> float:
        """From 0 to 1."""
        prompt = self._prompt
        if self._holds is not None:
            return 1 if self._holds else support(self._text, prompt.context) / 2
        if prompt.user.texts["question"] and prompt.user.texts["subject"]:
            return _USUAL_QUALITY if support(prompt.question, self._text) else 0.2
        return (1 + self.mood) / 2 if self.mood else _USUAL_QUALITY

    def choose(
        self, labels: Sequence[str], asked: str = "", more: dict[str, str] | None = None
    ) -> str:
        """The label that fits best. `asked` says what they stand for; `more` describes each."""
        lowered = {label.lower().strip("[]. "): label for label in reversed(labels)}
        moods = {m: lowered[low] for word, m in _MOODS for low in lowered if word.fullmatch(low)}
        if 1 in moods and -1 in moods:
            sign = (self.mood > 0) - (self.mood < 0)
            return moods.get(sign, moods[1])
        yes = [label for low, label in lowered.items() if _YES.fullmatch(low)]
        no = [label for low, label in lowered.items() if _NO.fullmatch(low)]
        if yes and no:
            is_plain = yes[-1].lower() in ("yes", "y", "true", "是")
            return yes[-1] if self.agrees(asked if is_plain else "") else no[-1]
        endings = [label for low, label in lowered.items() if _ENDING.fullmatch(low)]
        if endings and self._prompt.turn.is_answered:
            return endings[0]
        scores = self.scores([x for x in labels if x not in endings] or labels, asked, more)
        best = max(scores, key=scores.__getitem__)
        catch_all = (label for label in labels if _CATCH_ALL.fullmatch(label.lower()))
        return best if scores[best] else next(catch_all, best)

    def scores(
        self, labels: Sequence[str], asked: str = "", more: dict[str, str] | None = None
    ) -> dict[str, float]:
        prompt = self._prompt
        said = descriptions(labels, f"{asked}\n{prompt.instructions}")
        text = " ".join([self._without_listing(labels), *prompt.results[-1:]])
        fit, lowered = Fit(text), text.lower()
        # A word that every description has tells them apart no better than none.
        fit.stems -= set.intersection(*(stems(about) for about in said.values()))
        return {
            label: 10 * _is_named(label, lowered)
            + (0 if label.lower().startswith(("not ", "not_")) else fit.of(stems_of_name(label)))
            + fit.of(set(), f"{said[label]} {(more or {}).get(label, '')}")
            for label in labels
        }

    def _without_listing(self, labels: Sequence[str]) -> str:
        """The task, less any line that merely offers the labels."""
        first = [label.lower() for label in labels[:3]]
        sentences = language.sentences(self._case or self._prompt.task)
        kept = [s for s in sentences if not all(label in s.lower() for label in first)]
        kept = [
            s
            for s in kept
            if not s.lower().lstrip("-*• ").startswith(tuple(f"{x}:" for x in first))
        ]
        return " ".join(kept) or self._prompt.task.rpartition(":")[2]


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+|正面|负面|积极|消极", text.lower())


def _is_named(label: str, lowered: str) -> bool:
    name = label.lower().replace("_", " ")
    if len(name) < 2 or name not in lowered.replace("_", " "):
        return False
    return not name.isascii() or f" {name} " in f" {re.sub(r'[^a-z0-9+#-]+', ' ', lowered)} "
