"""Reads a document as people write one, for the sentences that may answer a question.

A heading, a question in a list of questions, or a table's first row is no answer. It says what the
lines under it are about.
"""

import heapq
import re
from collections.abc import Iterator

from msgspec import Struct

from ....core.budget import spend
from .grounding import sharing_words, statements

_PURPOSE = "its documents"
_START_CHARS = 600
_NEAR_CHARS, _NEAR_SENTENCES = 16_000, 40
_SOUGHT = 100

_WRAPPED = re.compile(r"\n(?<=[^\n]{39}[A-Za-z,;]\n)(?=[a-z])(?![^\n ]{0,80},\S)")
"""The end of a long line that breaks a sentence, and not a row of values."""
_HEADINGS = (
    r"#{1,6} [^\n]{1,200}",
    r"\*\*[^\n*]{1,200}\*\*:?",
    r"[^\n.!?。]{1,200}[?？]\**",  # a question by itself
    r"[A-Z][A-Za-z -]{1,40}(?=\n{1,3}[^\n]{0,400}[.!](?:\s|\Z))",  # a few words above a sentence
    r"\|[^\n]{1,500}\|(?=\n\|[ :|-]+\n)",  # the head of a table
    r"\A[A-Za-z_ ]{1,40}(?:,[A-Za-z_][A-Za-z_ ]{0,40})+",  # and of a CSV file
)
_HEADING = re.compile(rf"(?m)^({'|'.join(_HEADINGS)}) *$")
_SENTENCE_END = re.compile(r"(?<=[.!?]) +|(?<=[。！？])|\n")
_RULED_LINE = re.compile(r"[ :|=-]+")


class Candidate(Struct, frozen=True):
    sentence: str
    heading: str


def candidates(text: str, wanted: set[str]) -> list[Candidate]:
    """Those that share a stem with the question, or whose heading does."""
    found: list[Candidate] = []
    for heading, body in _sections(text):
        near = sharing_words(body, wanted)
        if heading and sharing_words(heading, wanted):
            near = f"{_start_of(body)}\n{near}"
        found += _in(_narrowed(near, wanted), heading) if near else ()
    return found


def opening(text: str) -> list[Candidate]:
    """For a request that shares no word with any document."""
    for heading, body in _sections(text[: 4 * _START_CHARS]):
        if found := _in(_start_of(body), heading):
            return found
    return _in(_start_of(text), "")


def _sections(text: str) -> Iterator[tuple[str, str]]:
    spend(_PURPOSE, len(text) // 100)
    first, *rest = _HEADING.split(_WRAPPED.sub(" ", text.replace("\r\n", "\n")))
    spend(_PURPOSE, 2 * len(rest))
    yield "", first
    yield from zip(rest[::2], rest[1::2], strict=True)


def _start_of(body: str) -> str:
    """It does not end within a sentence, unless the first is very long."""
    start = body.lstrip()[:_START_CHARS]
    *whole, _ = _SENTENCE_END.split(start)
    return "\n".join(whole) if whole and len(start) == _START_CHARS else start


def _in(text: str, heading: str) -> list[Candidate]:
    sentences = dict.fromkeys(statements(text))
    return [Candidate(one, heading) for one in sentences if not _RULED_LINE.fullmatch(one)]


def _narrowed(near: str, wanted: set[str]) -> str:
    """Of many lines, the sentences that have the question's rarest words."""
    if len(near) <= _NEAR_CHARS:
        return near
    spend(_PURPOSE, len(near) // 50)
    sentences, lowered = list(dict.fromkeys(_SENTENCE_END.split(near))), near.lower()
    counts = {stem: lowered.count(stem) for stem in sorted(wanted)[:_SOUGHT]}
    rarity = {stem: 1 / count for stem, count in counts.items() if count}

    def worth(sentence: str) -> float:
        spend(_PURPOSE, 1 + len(rarity) // 10)
        return sum(share for stem, share in rarity.items() if stem in sentence.lower())

    best = set(heapq.nlargest(_NEAR_SENTENCES, sentences, key=worth))
    return "\n".join(sentence for sentence in sentences if sentence in best)[:_NEAR_CHARS]
