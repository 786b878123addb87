"""Cuts a text into chunks that overlap, and scores chunks against a query."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ...core.budget import spend
from ...core.tokens import estimate_tokens
from ...engine import language
from ...providers.readers.resources.openai import Chunks
from ...providers.rendering.media.vectors import ranking

_QUERY_WORDS = 64
_SHORTLIST = 200
_CLOSENESS_SHARE = 0.25


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    text: str
    start: int
    """Its place in the file's text."""
    stems: str
    """Those of its words, with a space on each side, so that a search reads no words again."""


def chunks_of(text: str, sizes: Chunks) -> Iterator[Chunk]:
    """Each starts and ends at a break of the text, if one is near."""
    chars_per_token = len(text) / max(1, estimate_tokens(text))
    size = int(sizes.max_chunk_size_tokens * chars_per_token)
    overlap, start = int(sizes.chunk_overlap_tokens * chars_per_token), 0
    while start < len(text):
        end = (
            len(text) if start + size >= len(text) else _break_before(text, start + size, size // 5)
        )
        part = text[start:end]
        spend("the file to search", 10 + len(part) // 8)
        yield Chunk(part, start, f" {' '.join(language.stems(part))} ")
        if end == len(text):
            return
        start = _break_before(text, end - overlap, size // 5) if overlap else end


def _break_before(text: str, at: int, reach: int) -> int:
    for mark in ("\n", ". ", "。", " "):
        if (found := text.rfind(mark, max(0, at - reach), at)) >= 0:
            return found + len(mark)
    return at


def best(query: str, chunks: Sequence[Chunk], count: int) -> list[tuple[int, float]]:
    """The places of that many, with their scores from 0 to 1.

    Most of a score is the share of the query that a chunk has, in which rare words count for more.
    The rest is the closeness of their embeddings, which by itself would favour any short chunk.
    """
    wanted = [f" {stem} " for stem in sorted(language.stems(query))[:_QUERY_WORDS]]
    shared = []
    for chunk in chunks:
        spend("the files to search", 1 + len(wanted) * len(chunk.stems) // 2000)
        shared.append([stem for stem in wanted if stem in chunk.stems])
    holders = Counter(stem for stems in shared for stem in stems)
    weights = {stem: math.log(1 + len(chunks) / max(1, holders[stem])) for stem in wanted}
    whole = sum(weights.values()) or 1
    shares = [sum(map(weights.__getitem__, stems)) / whole for stems in shared]
    places = heapq.nlargest(_SHORTLIST, range(len(chunks)), key=shares.__getitem__)
    scores = []
    for near in ranking(query, [chunks[at].text for at in places]):
        at, closeness = places[int(near["index"])], near["relevance_score"]
        score = (1 - _CLOSENESS_SHARE) * shares[at] + _CLOSENESS_SHARE * closeness
        scores.append((at, round(score, 6)))
    return heapq.nlargest(count, scores, key=lambda scored: scored[1])
