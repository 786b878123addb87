"""Picks the sentences that best represent a text, without saying anything twice."""

import math
from collections import Counter

from . import language

ANALYSED_CHARS = 30_000
_CANDIDATES = 180
_REPETITION_COST = 0.6
_SAME = 0.8

Vector = dict[str, float]


def representative(text: str, count: int, max_chars: int, overhead: int) -> list[str]:
    """Up to `count` sentences, in source order, that fit with `overhead` characters each.

    A sentence scores by its likeness to the whole text, less its likeness to those chosen.
    """
    candidates = _spread(list(dict.fromkeys(_sampled_sentences(text))))
    bags = [Counter(language.words(sentence)) for sentence in candidates]
    vectors = [_unit(bag) for bag in bags]
    centre = _unit(Counter(word for bag in bags for word in bag))
    scores = {at: _likeness(vector, centre) + 0.1 / (1 + at) for at, vector in enumerate(vectors)}
    overlap = dict.fromkeys(scores, 0.0)
    chosen: dict[int, str] = {}
    room = max_chars
    while scores and len(chosen) < count:
        best = max(scores, key=lambda at: scores[at] - _REPETITION_COST * overlap[at])
        del scores[best]
        sentence = candidates[best]
        if overlap[best] >= _SAME or (chosen and len(sentence) + overhead > room):
            continue
        chosen[best] = language.clip(sentence, max(1, room - overhead + 1))
        room -= len(chosen[best]) + overhead
        for at in scores:
            overlap[at] = max(overlap[at], _likeness(vectors[at], vectors[best]))
    return [chosen[at] for at in sorted(chosen)]


def _sampled_sentences(text: str) -> list[str]:
    """All sentences; of a long text, the whole ones in its beginning, middle and end."""
    if len(text) <= ANALYSED_CHARS:
        return language.sentences(text)
    size = ANALYSED_CHARS // 3
    start = (len(text) - size) // 2
    first, middle, last = map(
        language.sentences, (text[:size], text[start : start + size], text[-size:])
    )
    return [*first[:-1], *middle[1:-1], *last[1:]] or first


def _spread(sentences: list[str]) -> list[str]:
    if len(sentences) <= _CANDIDATES:
        return sentences
    step = (len(sentences) - 1) / (_CANDIDATES - 1)
    return [sentences[round(n * step)] for n in range(_CANDIDATES)]


def _unit(counts: Counter[str]) -> Vector:
    length = math.hypot(*counts.values())
    return {word: n / length for word, n in counts.items()}


def _likeness(one: Vector, other: Vector) -> float:
    return sum(weight * other.get(word, 0.0) for word, weight in one.items())
