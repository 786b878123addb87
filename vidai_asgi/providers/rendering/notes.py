"""Gathers what providers report for a whole choice, from its parts."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...core.hosted import FileSearch, WebFetch, WebSearch
from ...core.reply import Notes, ShownPart, Source
from .hosted import media_tokens


def notes_of(parts: list[ShownPart], hosted: list[ShownPart]) -> Notes:
    """It also tells each citation in `parts` where in the choice it is."""
    by_kind: dict[str, list[ShownPart]] = {}
    for part in hosted:
        by_kind.setdefault(part.kind, []).append(part)
    image_tokens, audio_tokens = (
        sum(media_tokens(part.said) for part in by_kind.get(kind, ()))
        for kind in ("image", "audio")
    )
    notes = Notes(by_kind, [], [], [], [], image_tokens, audio_tokens)
    numbers: dict[tuple[str, str], int] = {}

    def number_of(source: Source) -> int:
        if (key := (source.url, source.file_id)) not in numbers:
            numbers[key] = len(notes.sources)
            notes.sources.append(source)
        return numbers[key]

    for source in _found(hosted):
        number_of(source)
    before = 0
    for at, part in enumerate(parts):
        if part.citations:
            citations = [
                replace(
                    citation,
                    part_index=at,
                    before=before,
                    index=index,
                    source_index=number_of(
                        Source(citation.url, citation.file_id, citation.title, citation.quote)
                    ),
                )
                for index, citation in enumerate(part.citations)
            ]
            parts[at] = replace(part, citations=citations)
            notes.citations.extend(citations)
        notes.logprobs.extend(part.logprobs)
        notes.token_offsets.extend(before + offset for offset in part.token_offsets)
        before += len(part.text) if part.kind == "text" else 0
    return notes


def _found(hosted: list[ShownPart]) -> Iterator[Source]:
    for said in (part.said for part in hosted):
        if isinstance(said, WebSearch):
            yield from (Source(p.url, "", p.title or p.url, p.content) for p in said.results)
        elif isinstance(said, WebFetch) and not said.error:
            yield Source(said.url, "", said.title or said.url, said.content)
        elif isinstance(said, FileSearch):
            yield from (Source("", p.file_id, p.filename, p.content) for p in said.results)
