"""A text file that a request names becomes one of its documents, which are counted and quoted."""

from msgspec.structs import replace

from ..core import limits
from ..core.errors import bad_request
from ..core.extras import Document
from ..core.request import ModelRequest, file_ids
from .files import File, text_of
from .visit import Visit


async def with_files(visit: Visit, request: ModelRequest) -> ModelRequest:
    if len(ids := file_ids(request)) > limits.NAMED_FILES:
        raise bad_request(f"One request may name {limits.NAMED_FILES:,} files at most.")
    read = {name: document for name in ids if (document := await _document(visit, name))}
    if not read:
        return request
    # Anthropic's blocks are documents already, with a place that citations count by.
    listed = [_filled_in(one, read.get(one.file_id)) for one in request.extras.documents]
    known = {one.file_id for one in listed}
    documents = (*listed, *(one for name, one in read.items() if name not in known))
    return replace(request, extras=replace(request.extras, documents=documents))


async def _document(visit: Visit, file_id: str) -> Document | None:
    file = await visit.shelf.find(File, file_id)
    start = await anext(visit.shelf.read(file.content), b"") if file else b""
    if file is None or not (text := (text_of(start) or "")[: limits.DOCUMENT_CHARS]):
        return None
    visit.given.budget.spend("its files", len(text) // 500, len(start))
    unread = (file.content.size - len(text.encode())) // 4
    return Document("text", (text,), file.name, False, file_id=file_id, unread_tokens=unread)


def _filled_in(listed: Document, read: Document | None) -> Document:
    return replace(read, title=listed.title, citable=listed.citable) if read else listed
