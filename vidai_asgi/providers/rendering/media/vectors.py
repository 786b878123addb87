"""Embeddings and relevance scores in which shared words mean closeness."""

import math
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import shake_128
from itertools import zip_longest

from ....core import limits
from ....core.budget import may_pause, spend
from ....core.errors import bad_request
from ....engine import language

_READ_CHARS = 32_000
_PLACES = struct.Struct("<16H")
_OWN_SHARE = 0.25
"""How much of a vector comes from the exact text, so that no two texts are quite alike."""


class Embeddings:
    """Each vector is made when it is read, so that few are in memory at a time."""

    def __init__(
        self, texts: Sequence[str], size: int, given: Sequence[Sequence[float] | None]
    ) -> None:
        """A text that is `given` a vector gets that one."""
        if (
            numbers := len(texts) * size + sum(len(one or ()) for one in given)
        ) > limits.EMBEDDING_VALUES:
            most = limits.EMBEDDING_VALUES
            raise bad_request(f"One request may ask for {most:,} numbers at most.")
        spend("the texts to embed", _cost_of_reading(texts) + numbers // 8)
        self._texts, self._size, self._given = texts, size, given

    def __iter__(self) -> Iterator[Sequence[float]]:
        pairs = zip_longest(self._texts, self._given)
        return (given or _embedding(text, self._size) for text, given in pairs)


def _cost_of_reading(texts: Sequence[str]) -> int:
    return sum(10 + min(len(text), _READ_CHARS) // 8 for text in texts)


def _embedding(text: str, size: int) -> Sequence[float]:
    """Each word adds to a few places chosen by its hash. The result is float32, of length 1."""
    vector = [byte - 127.5 for byte in shake_128(text.encode()).digest(size)]
    weights = _weights(text)
    strength = math.hypot(*vector) / _OWN_SHARE / 4
    for word, weight in weights.items():
        for place in _PLACES.unpack(shake_128(word.encode()).digest(_PLACES.size)):
            vector[(place >> 1) % size] += strength * (weight if place & 1 else -weight)
    length = math.hypot(*vector) or 1.0
    return struct.unpack(f"<{size}f", packed([value / length for value in vector]))


def packed(vector: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(vector)}f", *vector)


def quantised(vector: Sequence[float], kind: str) -> Sequence[float]:
    """One of the integer forms that Cohere and Titan offer, or else the vector itself."""
    if kind in ("int8", "uint8"):
        peak = max(map(abs, vector)) or 1.0
        return [round(value / peak * 127) + 128 * (kind == "uint8") for value in vector]
    if kind == "bits":
        return [int(value > 0) for value in vector]
    if kind in ("binary", "ubinary"):
        bits = "".join("01"[value > 0] for value in vector)
        return [
            int(bits[at : at + 8], 2) - 128 * (kind == "binary") for at in range(0, len(bits), 8)
        ]
    return vector


def ranking(query: str, documents: Sequence[str]) -> list[dict[str, float]]:
    """Each document's index and its score from 0 to 1, best first."""
    spend("the documents to rank", _cost_of_reading(documents))
    wanted = _weights(query)
    scores = [
        sum(weight * wanted.get(word, 0) for word, weight in _weights(document).items())
        for document in documents
    ]
    order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
    return [{"index": at, "relevance_score": round(0.001 + 0.998 * scores[at], 6)} for at in order]


def _weights(text: str) -> dict[str, float]:
    may_pause("the words in its texts")
    text = text[:_READ_CHARS]
    counts = Counter(word.removesuffix("s") for word in language.words(text) or text.split())
    total = counts.total()
    return {word: math.sqrt(count / total) for word, count in counts.items()}
