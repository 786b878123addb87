"""Varied sentences, titles and phrases on a topic."""

from itertools import count

from ....core.budget import spend
from .phrases import CHINESE, ENGLISH

MOST_WORDS = 20_000
MOST_ITEMS = 1000
"""Of sentences, paragraphs, rows or the items of a list. A prompt that asks for more gets these."""

_TRIES = 10


class Prose:
    """Each call gives something new. The same `variant` gives the same run of them."""

    def __init__(self, topic: str, is_chinese: bool, variant: int) -> None:
        self.phrases = CHINESE if is_chinese else ENGLISH
        self.topic = topic or self.phrases.no_topic
        self._has_topic, self._variant = bool(topic), variant
        self._sentences, self._noun_phrases, self._questions = count(), count(), count()
        self._said: set[str] = set()

    def _pick(self, parts: list[str], nth: int) -> str:
        """A list's length is prime, so any stride reaches all of it before it repeats."""
        stride = 1 + self._variant // 1000 % (len(parts) - 1)
        return parts[(self._variant + nth * stride) % len(parts)]

    def opening(self) -> str:
        return self._pick(self.phrases.openings, 0).format(self.topic)

    def sentence(self, is_linked: bool = False) -> str:
        """One that `is_linked` may start with words such as `Even so`."""
        candidates = (self._sentence(is_linked) for _ in range(_TRIES))
        sentence = next((one for one in candidates if one not in self._said), None)
        self._said.add(sentence := sentence or self._sentence(is_linked))
        return sentence

    def _sentence(self, is_linked: bool) -> str:
        spend("the length of its reply", 4)
        phrases, nth = self.phrases, next(self._sentences)
        lists = (phrases.links, phrases.subjects, phrases.predicates, phrases.endings)
        parts = [self._pick(choices, nth) for choices in lists[0 if is_linked else 1 :]]
        return capitalised(phrases.space.join(filter(None, parts))) + phrases.full_stop

    def sentences(self, number: int) -> list[str]:
        return [self.opening(), *(self.sentence(is_linked=n > 0) for n in range(number - 1))][
            :number
        ]

    def join(self, sentences: list[str]) -> str:
        return self.phrases.space.join(sentences)

    def in_paragraphs(self, sentences: list[str], number: int) -> list[str]:
        size, number = len(sentences), min(number, len(sentences))
        return [
            self.join(sentences[size * n // number : size * (n + 1) // number])
            for n in range(number)
        ]

    def size(self, text: str) -> int:
        """In words; in Chinese, in characters."""
        return len(text.split()) if self.phrases.space else len(text)

    def of_size(self, words: int, opens: bool = True) -> list[str]:
        """Sentences that have exactly that many words between them."""
        sentences: list[str] = []
        sentence = self.opening() if opens else self.sentence()
        while self.size(sentence) <= words:
            sentences.append(sentence)
            words -= self.size(sentence)
            sentence = self.sentence(is_linked=True)
        for brief in reversed(self.phrases.brief):
            if self.size(brief) <= words:
                sentences.append(brief)
                words -= self.size(brief)
        return sentences

    def noun_phrase(self) -> str:
        spend("the length of its reply", 2)
        phrases, nth = self.phrases, next(self._noun_phrases)
        phrase = phrases.space.join(
            [self._pick(phrases.qualities, nth), self._pick(phrases.things, nth)]
        )
        laps = nth // (len(phrases.qualities) * len(phrases.things))
        return f"{phrase} {laps + 1}" if laps else phrase

    def question(self) -> str:
        nth = next(self._questions)
        about = self.topic if nth < len(self.phrases.questions) else self.noun_phrase()
        return self._pick(self.phrases.questions, nth).format(about)

    def title(self, words: int | None = None) -> str:
        """With exactly that many words, if it is given."""
        if not self.phrases.space:
            return (self.topic + self.noun_phrase())[:words]
        parts = self.topic.split() if self._has_topic else []
        while parts[:1] in (["the"], ["a"], ["an"]):
            parts.pop(0)
        while len(parts) < (words or 4):
            parts += self.noun_phrase().split()
        return " ".join(map(capitalised, parts[:words]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
