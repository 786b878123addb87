"""The documents that a reply may cite."""

import base64
import binascii
from collections.abc import Iterator

from ....core.budget import spend
from ....core.digging import dig, list_at, object_at, text_at
from ....core.extras import Document
from ....core.jsontext import Json
from ....core.reading import Object

_PURPOSE = "its documents"
_TEXT_FORMATS = ("txt", "md", "csv", "html")
_NOT_TEXT = ("id", "title", "url", "_excludes")


def anthropic_document(block: Json) -> Document | None:
    kind = dig(block, "type")
    if kind not in ("document", "search_result"):
        return None
    title, citable = text_at(block, "title"), bool(dig(block, "citations.enabled"))
    if kind == "search_result":
        blocks = _texts(list_at(block, "content"))
        return Document("search_result", blocks, title, citable, text_at(block, "source"))
    match dig(block, "source.type"):
        case "text":
            return Document("text", (text_at(block, "source.data"),), title, citable)
        case "content":
            blocks = _texts(list_at(block, "source.content")) or (text_at(block, "source.content"),)
            return Document("blocks", blocks, title, citable)
    return Document("pages", (), title, citable, file_id=text_at(block, "source.file_id"))


def converse_documents(body: Object) -> Iterator[Document]:
    for message in list_at(body, "messages"):
        for outer in list_at(message, "content"):
            spend(_PURPOSE, 4)
            blocks = list_at(outer, "toolResult.content") or [outer]
            yield from filter(None, map(converse_document, blocks))


def converse_document(block: Json) -> Document | None:
    if result := object_at(block, "searchResult"):
        blocks, title = _texts(list_at(result, "content")), text_at(result, "title")
        citable = bool(dig(result, "citations.enabled"))
        return Document("search_result", blocks, title, citable, text_at(result, "source"))
    if not (document := object_at(block, "document")):
        return None
    title, citable = text_at(document, "name"), bool(dig(document, "citations.enabled"))
    if blocks := _texts(list_at(document, "source.content")):
        return Document("blocks", blocks, title, citable)
    text = text_at(document, "source.text")
    if not text and document.get("format") in _TEXT_FORMATS:
        text = _decoded(text_at(document, "source.bytes"))
    return Document("text" if text else "pages", (text,) if text else (), title, citable)


def _decoded(data: str) -> str:
    spend(_PURPOSE, len(data) // 200, 2 * len(data))
    try:
        return base64.b64decode(data).decode(errors="replace")
    except (binascii.Error, ValueError):
        return ""


def cohere_documents(body: Object, id_prefix: str) -> tuple[Document, ...]:
    """Each is text, or an object of texts; in version 2, under `data`."""
    mode = text_at(body, "citation_options.mode") or text_at(body, "citation_quality")
    documents = []
    for number, given in enumerate(list_at(body, "documents")):
        data = given.get("data", given) if isinstance(given, dict) else given
        fields = data if isinstance(data, dict) else {"content": data}
        spend(_PURPOSE, 10 + len(fields))
        own_id = text_at(given, "id") or f"{id_prefix}{number}"
        texts = [v for key, v in fields.items() if key not in _NOT_TEXT and isinstance(v, str)]
        title, citable = text_at(fields, "title"), mode.upper() not in ("OFF", "DISABLED")
        text = "\n".join(texts) or title
        documents.append(Document("text", (text,), title, citable, own_id, fields | {"id": own_id}))
    return tuple(documents)


def _texts(blocks: list[Json]) -> tuple[str, ...]:
    spend(_PURPOSE, len(blocks))
    return tuple(text_at(block, "text") for block in blocks)
