"""The sentence that best answers a request's question, from its documents or its files."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ....core import limits
from ....core.budget import spend
from ....core.hosted import Passage
from ... import language
from ..reading.prompt import Prompt
from .fit import stems
from .grounding import best_at
from .sections import candidates, opening

_DOCUMENTS = 200
_LONGEST_QUOTE = 1000
_LEAST_SCORE, _SHARE_OF_THE_BEST = 0.02, 0.7

Source = int | Passage
"""One of the request's documents, by its place; or what a search of files has found."""


class Evidence(Struct, frozen=True):
    source: Source
    sentence: str
    """Empty if the document cannot be read."""
    quote: str
    """The sentence with the document's own spacing."""


def passages_for(prompt: Prompt) -> list[Passage]:
    """Those that the model goes by, if it searches its files in this reply."""
    tool, turn = prompt.request.extras.hosted("file_search"), prompt.turn
    if tool is None or not tool.found or turn.calls or turn.results or turn.prefill:
        return []
    if any(other.forced for other in prompt.request.extras.hosted_tools) and not tool.forced:
        return []
    best = tool.found[0].score
    if prompt.question and best < _LEAST_SCORE:  # an order, such as to summarise, needs no match
        return []
    return [passage for passage in tool.found if passage.score >= _SHARE_OF_THE_BEST * best]


def evidence_for(prompt: Prompt) -> Evidence | None:
    question, texts = prompt.question or prompt.task, list(_texts(prompt))
    wanted = stems(question)
    found = [(one, source, text) for source, text in texts for one in candidates(text, wanted)]
    found = found or [(one, source, text) for source, text in texts for one in opening(text)]
    if found:
        sentences, headings = (
            [one.sentence for one, *_ in found],
            [one.heading for one, *_ in found],
        )
        best, source, text = found[best_at(question, sentences, headings)]
        sentence = language.clip(best.sentence, _LONGEST_QUOTE)
        spend("its documents", len(text) // 200)
        written = re.search(r"\s+".join(map(re.escape, sentence.split())), text)
        return Evidence(source, sentence, written[0] if written else "")
    for at, document in enumerate(prompt.request.extras.documents):
        if document.citable and (document.form == "pages" or any(document.blocks)):
            return Evidence(at, "", "")
    return None


def _texts(prompt: Prompt) -> Iterator[tuple[Source, str]]:
    """Where some documents may be cited, the others do not count."""
    documents = list(enumerate(prompt.request.extras.documents))[-_DOCUMENTS:]
    citable = [(at, document) for at, document in documents if document.citable]
    for at, document in citable or documents:
        yield at, "\n".join(document.blocks)[: limits.DOCUMENT_CHARS]
    yield from ((passage, passage.content) for passage in passages_for(prompt))
