"""The sentence of the request's documents that best answers its question."""

import re

from msgspec import Struct

from ....core.budget import spend
from ..reading.prompt import SHORT_CHARS, Prompt
from .fit import stems
from .grounding import best_of, sharing_words, statements

_READ_CHARS = 200_000
_DOCUMENTS = 200


class Evidence(Struct, frozen=True):
    document: int
    sentence: str
    """Empty if the document cannot be read."""
    quote: str
    """The sentence with the document's own spacing."""


def evidence_for(prompt: Prompt) -> Evidence | None:
    """Only a document that may be cited counts."""
    documents = prompt.request.extras.documents[-_DOCUMENTS:]
    first = len(prompt.request.extras.documents) - len(documents)
    question, homes = prompt.question or prompt.task, dict[str, tuple[int, str]]()
    wanted = stems(question)
    for at, document in enumerate(documents, first):
        if document.citable:
            text = "\n".join(document.blocks)[:_READ_CHARS]
            near = sharing_words(text, wanted)[: 4 * SHORT_CHARS]
            for statement in statements(near or text[:500]):
                homes.setdefault(statement, (at, text))
    if sentence := best_of(question, list(homes)):
        at, text = homes.get(sentence) or next(
            h for s, h in homes.items() if s[:50] == sentence[:50]
        )
        spend("its documents", len(text) // 200)
        written = re.search(r"[^\S\n]+".join(map(re.escape, sentence.split())), text)
        return Evidence(at, sentence, written[0] if written else "")
    for at, document in enumerate(documents, first):
        if document.citable and (document.form == "pages" or any(document.blocks)):
            return Evidence(at, "", "")
    return None
