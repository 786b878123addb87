"""Uploaded files, and those that batches write."""

import codecs
from collections import deque
from urllib.parse import quote

from ..core import limits
from ..core.errors import MockGPTError
from ..core.outcome import Raw, RawFrame
from ..providers.readers.resources import anthropic, openai
from ..providers.rendering.templated import NOT_A_PAGE
from .kind import Kind
from .resource import Content, Resource
from .shelf import Shelf, byte_pieces
from .visit import View, Visit

_SENT_WHOLE_BYTES = 4 * limits.MIB


class File(Resource, frozen=True, kw_only=True):
    kind = "file"
    name: str
    media_type: str = ""
    purpose: str = ""
    is_generated: bool = False
    sha256: str = ""


async def create(visit: Visit) -> View:
    """From a form. Gemini's come in pieces: see uploads.py."""
    read_file = anthropic.read_file if visit.spec.family == "anthropic" else openai.read_file
    new, data = read_file(visit.incoming), visit.incoming.upload
    check_size(len(data))
    expires_at = visit.expiry(new.seconds)
    file = File(
        id=visit.new_id(),
        created_at=visit.now,
        expires_at=expires_at,
        content=await visit.shelf.write(byte_pieces(data), expires_at),
        name=new.name,
        media_type=new.media_type,
        purpose=new.purpose,
    )
    await visit.shelf.add(file)
    return View(file)


def check_size(size: int) -> None:
    if size > limits.FILE_CONTENT_BYTES:
        most = limits.FILE_CONTENT_BYTES // limits.MIB
        raise MockGPTError("MOCK_BODY_LIMIT", f"A file may have {most} MiB at most.")


async def content(visit: Visit) -> Raw:
    file = await visit.shelf.get(File, visit.id)
    await visit.check(
        {"stored": {"id": file.id, "purpose": file.purpose, "generated": file.is_generated}}
    )
    return await download(visit, file.content, file.name or file.id)


async def download(visit: Visit, content: Content, name: str) -> Raw:
    headers = visit.headers("application/octet-stream") + NOT_A_PAGE
    disposition = f"attachment; filename*=UTF-8''{quote(name[:100], safe='')}"
    headers.append((b"content-disposition", disposition.encode()))
    if content.size <= _SENT_WHOLE_BYTES:
        return Raw(200, headers, await visit.shelf.whole(content))
    headers.append((b"content-length", b"%d" % content.size))
    return Raw(200, headers, _PieceByPiece(visit.shelf, content))


class _PieceByPiece:
    """A live body, so that a large file is read no faster than its client takes it."""

    def __init__(self, shelf: Shelf, content: Content) -> None:
        self._shelf, self._keys = shelf, deque(content.pieces)
        self.frames: deque[RawFrame] = deque()
        self.has_ended = False

    async def fetch(self) -> None:
        piece = await self._shelf.piece(self._keys.popleft())
        self.has_ended = not self._keys
        self.frames.append(RawFrame((piece,), role="stop" if self.has_ended else "delta"))

    async def close(self) -> None:
        self._keys.clear()


def text_of(start: bytes) -> str | None:
    """None if a file that starts so is not UTF-8 text. It may end within a character."""
    if start.startswith(b"%PDF") or b"\0" in start:
        return None
    try:
        return codecs.getincrementaldecoder("utf-8-sig")().decode(start)
    except UnicodeDecodeError:
        return None


FILES = Kind(File, {"create": create, "content": content})
