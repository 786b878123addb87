"""Requests that are read only for the text on which rules match, and for whether they stream."""

from collections.abc import Callable

from msgspec.structs import replace

from ...core import limits
from ...core.digging import dig, list_at, text_at
from ...core.jsontext import Json
from ...core.request import Message, ModelRequest
from .inputs import read_anything
from .target import Target

_DOCUMENT_NAMES = ("document_name", "document_url", "image_url.url", "image_url", "file_id")


def _with_texts(request: ModelRequest, *texts: str) -> ModelRequest:
    return replace(request, messages=tuple(Message("user", text) for text in texts))


def _transcription(body: Json, target: Target) -> ModelRequest:
    """Its text is its `prompt`, or else its file's name. Whisper ignores `stream`."""
    request = read_anything(body, target)
    named = text_at(body, "file.filename") or text_at(body, "file_url") or text_at(body, "url")
    request = _with_texts(request, request.prompt or named)
    return replace(request, stream=False) if request.model == "whisper-1" else request


def _speech(body: Json, target: Target) -> ModelRequest:
    request = read_anything(body, target)
    return replace(request, stream=True) if dig(body, "stream_format") == "sse" else request


def _moderation(body: Json, target: Target) -> ModelRequest:
    """A list of texts is that many inputs. A list of blocks is one."""
    request, inputs = read_anything(body, target), list_at(body, "input")
    if not 0 < len(inputs) <= limits.EMBEDDING_INPUTS:
        return request
    if isinstance(inputs[0], str):
        return _with_texts(request, *map(str, inputs))
    return _with_texts(request, "\n".join(filter(None, (text_at(b, "text") for b in inputs))))


def _image(body: Json, target: Target) -> ModelRequest:
    request = read_anything(body, target)
    return _with_texts(request, request.prompt or text_at(body, "instances.0.prompt"))


def _ocr(body: Json, target: Target) -> ModelRequest:
    """Its text is its document's name, or else its URL, unless that holds the document itself."""
    names = (text_at(body, f"document.{path}") for path in _DOCUMENT_NAMES)
    named = next((name for name in names if name and not name.startswith("data:")), "")
    return _with_texts(read_anything(body, target), named)


def read_operation(body: Json, target: Target) -> ModelRequest:
    """For a request about a resource. It never streams, whatever an uploaded file says."""
    return replace(read_anything(body, target), stream=False)


_BY_TASK = {
    "transcription": _transcription,
    "speech": _speech,
    "moderation": _moderation,
    "image": _image,
    "ocr": _ocr,
}


def reader_for(task: str) -> Callable[[Json, Target], ModelRequest]:
    return _BY_TASK.get(task, read_anything)
