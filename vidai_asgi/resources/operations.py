"""Finds the operation that a request asks for, and has the spec word its result."""

from collections.abc import Mapping

from msgspec.structs import replace

from ..core.errors import no_form
from ..core.outcome import Raw
from ..providers.rendering.templated import from_template
from ..providers.specs.fields import Operation, ResourceKind
from . import background, caches, client_secrets, conversations, files, uploads, videos
from .batches import operations as batches
from .kind import Handler
from .vector_stores import operations as vector_stores
from .visit import Visit

_OPERATIONS: dict[ResourceKind, Mapping[Operation, Handler]] = {
    "file": replace(files.FILES, before_removal=vector_stores.remove_from_all).operations,
    "upload": uploads.OPERATIONS,
    "batch": batches.BATCHES.operations,
    "vector_store": vector_stores.STORES.operations,
    "store_file": vector_stores.STORE_FILES.operations,
    "file_batch": vector_stores.FILE_BATCHES.operations,
    "conversation": conversations.CONVERSATIONS.operations,
    "item": conversations.ITEM_OPERATIONS,
    "response": {"cancel": background.cancel},
    "cache": caches.CACHES.operations,
    "client_secret": {"create": client_secrets.create},
    "video": videos.VIDEOS.operations,
}


async def operate(visit: Visit) -> Raw:
    kind, operation = visit.spec.kind, visit.spec.operation
    if operation is None or operation not in _OPERATIONS[kind]:
        raise no_form(visit.context.spec.name, str(operation), f"a {kind} has no such operation")
    result = await _OPERATIONS[kind][operation](visit)
    if isinstance(result, Raw):
        return result
    supplied = {"stored": replace(result, base_url=visit.given.base_url)}
    worded = await visit.given.budget.run(from_template, visit.renderer, visit.context, supplied)
    assert isinstance(worded, Raw)  # since such a request never streams
    return worded
