"""Backs the default model's words with the request's documents, and with what its tools found."""

from collections.abc import Iterator, Sequence

from ...core import limits
from ...core.hosted import FileSearch, Passage, WebFetch, WebSearch
from ...core.kinds import ReplyPart
from ...core.parts import Citation, Text
from .writer import Writer


def with_citations(part: Text, finding: str, used: Sequence[ReplyPart], writer: Writer) -> Text:
    """`finding` is what the tools' results say. A text that lacks it is cited as a whole."""
    if writer.prompt.request.output_schema is not None or not part.text:
        return part
    fetch = writer.prompt.request.extras.hosted("web_fetch")
    if fetch and not fetch.citable:
        used = [one for one in used if not isinstance(one, WebFetch)]
    evidence, documents = writer.evidence, writer.prompt.request.extras.documents
    source = evidence.source if evidence else None
    if (search := writer.prompt.request.extras.hosted("file_search")) and search.found is not None:
        # Of a real search, only what the answer was taken from is cited.
        used = [one for one in used if not isinstance(one, FileSearch)]
        if isinstance(source, Passage):
            used = [*used, FileSearch("", (source,))]
    citations = list(_of_tools(*_span(part.text, finding), used))
    if evidence and isinstance(source, int) and documents[source].citable:
        start, end = _span(part.text, evidence.sentence)
        citations.append(Citation(start, end, document=source, quote=evidence.quote))
    return Text(part.text, tuple(citations))


def _span(text: str, words: str) -> tuple[int, int]:
    start = text.find(words) if words else -1
    return (0, len(text)) if start < 0 else (start, start + len(words))


def _of_tools(start: int, end: int, used: Sequence[ReplyPart]) -> Iterator[Citation]:
    for part in used:
        if isinstance(part, WebSearch | WebFetch):
            page = part.results[0] if isinstance(part, WebSearch) else part
            quote = page.content[: limits.QUOTED_CHARS]
            yield Citation(start, end, page.url, title=page.title, quote=quote)
        elif isinstance(part, FileSearch):
            found = part.results[0]
            yield Citation(start, end, "", None, found.file_id, found.filename, found.content)
