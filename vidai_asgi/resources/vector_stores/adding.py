"""Reads files into a vector store. That is done at once, and a job says when it is to show."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...core import limits
from ...core.budget import Budget
from ...core.jsontext import encode
from ...providers.readers.resources.openai import Chunking, Chunks, FileToAdd
from ..files import File, text_of
from ..shelf import json_pieces
from ..visit import Visit
from .chunks import chunks_of
from .stores import StoreFile

_DOCUMENTS = (".pdf", ".doc", ".docx", ".pptx")
"""OpenAI reads these, and we do not."""
_READING_SCALE = 4


async def files_named(visit: Visit, asked: Sequence[FileToAdd]) -> list[tuple[File, FileToAdd]]:
    """All are found before any is added."""
    return [(await visit.shelf.get(File, one.file_id), one) for one in asked]


async def add_file(
    visit: Visit, store_id: str, file: File, asked: FileToAdd, batch: str = ""
) -> StoreFile:
    """In place of any earlier reading of it."""
    shelf, sizes = visit.shelf, (asked.chunking_strategy or Chunking()).static
    added = StoreFile(
        id=file.id,
        parent=store_id,
        created_at=visit.now,
        expires_at=file.expires_at,
        job=visit.new_job(),
        name=file.name,
        size=file.content.size,
        chunks=sizes,
        attributes=asked.attributes or {},
        batch=batch,
    )
    text = await _text(visit, file)
    if isinstance(text, str):
        pieces = await Budget(_READING_SCALE).run(_as_pieces, text, sizes)
        added = replace(added, content=await shelf.write(pieces, file.expires_at))
    else:
        added = replace(added, error=text)
    earlier = await shelf.find(StoreFile, file.id, store_id)
    await shelf.add(added)
    await shelf.discard(*earlier.contents if earlier else ())
    return added


async def _text(visit: Visit, file: File) -> str | tuple[str, str]:
    """The text to search; or, for a file that cannot be read, an error's code and message."""
    is_a_document = file.name.lower().endswith(_DOCUMENTS)
    fits, text = file.content.size <= limits.INDEXED_FILE_BYTES, None
    if fits:
        text = text_of(await visit.shelf.whole(file.content))
    if text is None and is_a_document:
        if not visit.call.record.warnings:
            visit.call.note_warning(
                "PDF and Office files are not read, so only their names are searched"
            )
        return file.name
    if not fits:
        most = limits.INDEXED_FILE_BYTES // limits.MIB
        return "invalid_file", f"A text file in a vector store may have {most} MiB at most."
    if text is None:
        return "unsupported_file", "The file type is not supported: it is not UTF-8 text."
    if not text or text.isspace():
        return "invalid_file", "The file could not be parsed because it is empty."
    return text


def _as_pieces(text: str, sizes: Chunks) -> list[bytes]:
    return json_pieces(map(encode, chunks_of(text, sizes)))
