"""Google's resumable upload: one request opens a session, and others send the file in pieces."""

import hashlib
from collections.abc import Mapping
from urllib.parse import urlencode

from msgspec.structs import replace

from ..core.errors import ProviderError, bad_request
from ..core.outcome import Raw
from ..pipeline.overrides import SCOPE_PARAMETER
from ..providers.readers.resources import google
from ..providers.specs.fields import Operation
from .files import File, check_size
from .kind import Handler
from .resource import Resource
from .shelf import byte_pieces
from .visit import View, Visit

_GRANULARITY = b"8388608"


class Upload(Resource, frozen=True, kw_only=True):
    """Its content is what has arrived so far."""

    kind = "upload"
    file: File
    expected_size: int | None = None


async def create(visit: Visit) -> Raw:
    new = google.read_file(visit.incoming)
    check_size(new.size or 0)
    file = File(
        id=new.id or visit.new_id("file"),
        created_at=visit.now,
        expires_at=visit.expiry(),
        name=new.name,
        media_type=new.media_type,
    )
    await _check_unused(visit, file.id)
    upload = Upload(
        id=visit.new_id(),
        created_at=visit.now,
        expires_at=file.expires_at,
        file=file,
        expected_size=new.size,
    )
    await visit.shelf.add(upload)
    url = _session_url(visit, upload).encode()
    return _status(
        b"active",
        (b"x-goog-upload-url", url),
        (b"x-goog-upload-control-url", url),
        (b"x-goog-upload-chunk-granularity", _GRANULARITY),
    )


def _session_url(visit: Visit, upload: Upload) -> str:
    query = {"upload_id": upload.id, "upload_protocol": "resumable"}
    query |= {SCOPE_PARAMETER: visit.call.scope} if visit.call.scope else {}
    return f"{visit.given.base_url}/upload/v1beta/files?{urlencode(query)}"


async def _check_unused(visit: Visit, file_id: str) -> None:
    if await visit.shelf.find(File, file_id):
        raise ProviderError("file_exists", f"files/{file_id} already exists.", 409)


async def append(visit: Visit) -> View | Raw:
    headers = visit.incoming.header_texts
    commands = set(headers.get("x-goog-upload-command", "").lower().replace(",", " ").split())
    upload = await visit.shelf.get(Upload, visit.incoming.query.get("upload_id", ""))
    if commands == {"cancel"}:
        await visit.shelf.remove(upload)
        return _status(b"cancelled")
    if not commands or not (commands == {"query"} or commands <= {"upload", "finalize"}):
        raise bad_request("X-Goog-Upload-Command must be upload, finalize, query or cancel.")
    if "upload" in commands:
        upload = await _with_piece(visit, upload, google.size_in(headers, "X-Goog-Upload-Offset"))
    if "finalize" in commands:
        return View(await _finish(visit, upload))
    return _status(b"active", (b"x-goog-upload-size-received", b"%d" % upload.content.size))


async def _with_piece(visit: Visit, upload: Upload, offset: int | None) -> Upload:
    """A client that had no answer sends a piece again, so what has arrived is passed over."""
    received = upload.content.size
    if offset is None or offset > received:
        raise bad_request(f"X-Goog-Upload-Offset must be {received}, which is what has arrived.")
    data = visit.incoming.raw[received - offset :]
    check_size(received + len(data))
    more = await visit.shelf.write(byte_pieces(data), upload.expires_at)

    def extended(latest: Upload) -> Upload:
        if latest.content.size != received:
            raise ProviderError("conflict", "Another piece arrived at the same time.", 409)
        return replace(latest, content=latest.content + more)

    try:
        return await visit.shelf.change(upload, extended)
    except ProviderError:
        await visit.shelf.discard(more)
        raise


async def _finish(visit: Visit, upload: Upload) -> File:
    size, expected = upload.content.size, upload.expected_size
    if expected is not None and size != expected:
        raise bad_request(
            f"The upload has {size} bytes, and was started with a size of {expected}."
        )
    await _check_unused(visit, upload.file.id)
    digest = hashlib.sha256()
    async for piece in visit.shelf.read(upload.content):
        digest.update(piece)
    file = replace(upload.file, content=upload.content, sha256=digest.hexdigest())
    await visit.shelf.remove(upload, with_content=False)
    await visit.shelf.add(file)
    return file


def _status(status: bytes, *headers: tuple[bytes, bytes]) -> Raw:
    usual = [(b"content-type", b"text/plain; charset=utf-8"), (b"x-goog-upload-status", status)]
    return Raw(200, [*usual, *headers], b"")


OPERATIONS: Mapping[Operation, Handler] = {"create": create, "append": append}
