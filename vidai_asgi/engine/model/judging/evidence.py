"""The sentence that best answers a request's question, from its documents or its files."""

import heapq
import re
from collections.abc import Iterator

from msgspec import Struct

from ....core.budget import spend
from ....core.hosted import Passage
from ..reading.prompt import SHORT_CHARS, Prompt
from .fit import stems
from .grounding import best_of, sharing_words, statements

_READ_CHARS = 200_000
_DOCUMENTS = 200
_NEAR_CHARS, _NEAR_SENTENCES = 4 * SHORT_CHARS, 40
_SOUGHT = 100
_SENTENCE_END = re.compile(r"(?<=[.!?]) +|(?<=[。！？])|\n")

Source = int | Passage
"""One of the request's documents, by its place; or what a search of files has found."""


class Evidence(Struct, frozen=True):
    source: Source
    sentence: str
    """Empty if the document cannot be read."""
    quote: str
    """The sentence with the document's own spacing."""


def passages_for(prompt: Prompt) -> tuple[Passage, ...]:
    """Those that the model has before it, if it searches its files in this reply."""
    tool, turn = prompt.request.extras.hosted("file_search"), prompt.turn
    if tool is None or turn.calls or turn.results or turn.prefill:
        return ()
    return tool.found or ()


def evidence_for(prompt: Prompt) -> Evidence | None:
    question, homes = prompt.question or prompt.task, dict[str, tuple[Source, str]]()
    wanted = stems(question)
    for source, text in _texts(prompt):
        for statement in statements(_nearest(text, wanted) or text[:500]):
            homes.setdefault(statement, (source, text))
    if sentence := best_of(question, list(homes)):
        source, text = homes.get(sentence) or next(
            home for whole, home in homes.items() if whole[:50] == sentence[:50]
        )
        spend("its documents", len(text) // 200)
        written = re.search(r"[^\S\n]+".join(map(re.escape, sentence.split())), text)
        return Evidence(source, sentence, written[0] if written else "")
    for at, document in enumerate(prompt.request.extras.documents):
        if document.citable and (document.form == "pages" or any(document.blocks)):
            return Evidence(at, "", "")
    return None


def _nearest(text: str, wanted: set[str]) -> str:
    """The lines that share words with the question; or, of many, those with its rarest words."""
    near = sharing_words(text, wanted)
    if len(near) <= _NEAR_CHARS:
        return near
    spend("its documents", len(near) // 20)
    sentences = list(dict.fromkeys(_SENTENCE_END.split(near)))
    sought, lowered = sorted(wanted)[:_SOUGHT], near.lower()
    rarity = {stem: 1 / count for stem in sought if (count := lowered.count(stem))}

    def worth(sentence: str) -> float:
        spend("its documents", 1 + len(rarity) // 10)
        return sum(share for stem, share in rarity.items() if stem in sentence.lower())

    best = set(heapq.nlargest(_NEAR_SENTENCES, sentences, key=worth))
    return "\n".join(sentence for sentence in sentences if sentence in best)[:_NEAR_CHARS]


def _texts(prompt: Prompt) -> Iterator[tuple[Source, str]]:
    """Where some documents may be cited, the others do not count."""
    documents = list(enumerate(prompt.request.extras.documents))[-_DOCUMENTS:]
    citable = [(at, document) for at, document in documents if document.citable]
    for at, document in citable or documents:
        yield at, "\n".join(document.blocks)[:_READ_CHARS]
    yield from ((passage, passage.content) for passage in passages_for(prompt))
