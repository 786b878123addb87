"""What a request for a reply names. One that we never made is left out, and a check tells of it."""

from ..core.reading import GOOGLE_FILE
from ..core.request import ModelRequest
from ..pipeline.call import Call
from ..pipeline.inputs import CallInput
from . import caches
from .conversations import Conversation, with_conversation
from .documents import with_files
from .files import File
from .resource import Resource
from .vector_stores.searching import with_searches
from .vector_stores.stores import VectorStore
from .visit import Visit, shelf_for

_SHAPES: dict[str, type[Resource]] = {"vector_store": VectorStore, "conversation": Conversation}


async def with_what_it_names(visit: Visit) -> ModelRequest:
    """Files come after what may bring more of them."""
    request = visit.context.request
    if request.extras.conversation:
        request = await with_conversation(visit, request)
    if request.extras.cache:
        request = await caches.with_cache(visit, request)
    return await with_searches(visit, await with_files(visit, request))


async def has(call: Call, given: CallInput, kind: str, name: str) -> bool:
    shelf = shelf_for(call, given)
    if kind == "cache":
        return await caches.find(shelf, name) is not None
    if shelf.family == "google" and (uri := GOOGLE_FILE.search(name)):
        name = uri["id"]
    return await shelf.find(_SHAPES.get(kind, File), name) is not None
