"""Gives citations their offsets: into the reply's text, and into the request's documents."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from msgspec.structs import replace

from ...core import limits
from ...core.budget import spend
from ...core.errors import no_form
from ...core.extras import Document
from ...core.kinds import ReplyPart
from ...core.parts import Citation, Text
from ...core.reply import Place, ShownCitation
from .context import RenderContext

_PURPOSE = "its citations"


def joined_texts(said: Sequence[ReplyPart]) -> list[ReplyPart]:
    """Texts that stand side by side become one."""
    joined: list[ReplyPart] = []
    for part in said:
        if not (isinstance(part, Text) and joined and isinstance(first := joined[-1], Text)):
            joined.append(part)
            continue
        shift = len(first.text)
        moved = [replace(c, start=c.start + shift, end=c.end + shift) for c in part.citations]
        logprobs = first.logprobs + part.logprobs if first.logprobs and part.logprobs else ()
        joined[-1] = Text(first.text + part.text, (*first.citations, *moved), logprobs)
    return joined


def cited(part: Text, context: RenderContext) -> Iterator[tuple[str, list[ShownCitation]]]:
    """The text with its citations: in one piece, or cut wherever a citation starts or ends."""
    text, citations = part.text, sorted(part.citations, key=lambda citation: citation.end)
    spend(_PURPOSE, len(citations) * (20 + len(text) // 500))
    if context.spec.cited_text != "split":
        yield text, [_shown(citation, text, context) for citation in citations]
        return
    # One that backs no words marks a point, which a block cannot. It backs the whole text.
    citations = [c if c.start < c.end else replace(c, start=0, end=len(text)) for c in citations]
    shown = [_shown(citation, text, context) for citation in citations]
    cuts = sorted({0, len(text), *(c.start for c in shown), *(c.end for c in shown)})
    for start, end in pairwise(cuts):
        here = [c for c in shown if c.start <= start and end <= c.end]
        spend(_PURPOSE, len(shown) // 10 + 20 * len(here))
        yield text[start:end], here


def _shown(citation: Citation, text: str, context: RenderContext) -> ShownCitation:
    start, end, title = citation.start, citation.end, citation.title
    words, quote, place = text[start:end], citation.quote, None
    if citation.document is not None:
        documents = context.request.extras.documents
        if (found := located(citation, words, documents)) is None:
            raise no_form(context.spec.name, "this citation", _why_not(citation, documents))
        place, quote = found
        title = place.document.title
    start_byte = len(text[:start].encode())
    return ShownCitation(
        citation.kind,
        citation.url,
        citation.file_id,
        title or citation.url or citation.file_id,
        quote or words[: limits.QUOTED_CHARS],
        place,
        words,
        start,
        end,
        start_byte,
        start_byte + len(words.encode()),
    )


def located(
    citation: Citation, words: str, documents: Sequence[Document]
) -> tuple[Place, str] | None:
    """Where the quote is, and the document's text there.

    With no quote, that is the reply's own `words` if the document has them, or else its start.
    """
    if (at := _index_of(citation.document, documents)) is None or not documents[at].citable:
        return None
    document = documents[at]
    is_a_result = document.form == "search_result"
    number = sum((other.form == "search_result") == is_a_result for other in documents[:at])
    if document.form == "pages":
        return Place(document, number, 1, 2), citation.quote or words
    text = "".join(document.blocks)
    spend(_PURPOSE, len(documents) // 10 + len(text) // 2000)
    quote = citation.quote or (words if words and words in text else text[: limits.QUOTED_CHARS])
    if not quote or (start := text.find(quote)) < 0:
        return None
    if document.form == "text":
        return Place(document, number, start, start + len(quote)), quote
    ends = list(accumulate(map(len, document.blocks)))
    first, last = bisect_right(ends, start), bisect_left(ends, start + len(quote))
    return Place(document, number, first, last + 1), "".join(document.blocks[first : last + 1])


def _index_of(name: int | str | None, documents: Sequence[Document]) -> int | None:
    if isinstance(name, int):
        return name if name < len(documents) else None
    return next((at for at, one in enumerate(documents) if name in (one.title, one.id)), None)


def _why_not(citation: Citation, documents: Sequence[Document]) -> str:
    name = f"{citation.document!r:.80}"
    if (at := _index_of(citation.document, documents)) is None:
        return f"the request has no document {name}; it has {len(documents)}, counted from 0"
    if not documents[at].citable:
        return f"the request has not turned citations on for document {name}"
    return f"the quote {citation.quote!r:.80} is not in the request's document {name}"
