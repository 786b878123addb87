"""What clients do with vector stores, their files, and batches of those."""

import asyncio
from functools import partial

import msgspec
from msgspec import UNSET
from msgspec.structs import asdict, replace

from ...core.errors import bad_request, missing_field
from ...providers.readers.resources.openai import (
    FilesToAdd,
    FileToAdd,
    NewAttributes,
    Search,
    StoreSettings,
)
from ..files import File
from ..kind import Kind
from ..visit import View, Visit
from . import searching
from .adding import add_file, files_named
from .chunks import Chunk
from .stores import FileBatch, StoreFile, VectorStore, files_in, totals, use, with_status

# Stores


async def create(visit: Visit) -> View:
    store = VectorStore(id=visit.new_id(), created_at=visit.now, last_active_at=visit.now)
    store = replace(store, **_settings(visit))
    files = await files_named(visit, visit.sent(FilesToAdd).each)
    await visit.shelf.add(store)
    try:
        for file, asked in files:
            await add_file(visit, store.id, file, asked)
    except BaseException:  # its client never learns its id
        await remove_contents(visit, store)
        await visit.shelf.remove(store)
        raise
    return View(await polled(visit, store))


async def update(visit: Visit) -> View:
    store = await visit.shelf.get(VectorStore, visit.id)
    changed = await visit.shelf.change(store, partial(replace, **_settings(visit)))
    return View(await polled(visit, changed))


def _settings(visit: Visit) -> dict[str, object]:
    sent = asdict(visit.sent(StoreSettings))
    return {name: value for name, value in sent.items() if value is not UNSET}


async def polled(visit: Visit, store: VectorStore) -> VectorStore:
    store = replace(store, **totals(await files_in(visit, store.id)))
    await asyncio.sleep(0)  # a list polls many
    return replace(store, status="expired") if store.has_expired(visit.now) else store


async def remove_contents(visit: Visit, store: VectorStore) -> None:
    shelf = visit.shelf
    for held in (*await shelf.every(StoreFile, store.id), *await shelf.every(FileBatch, store.id)):
        await shelf.remove(held)
        await asyncio.sleep(0)


async def search(visit: Visit) -> View:
    store, asked = await visit.shelf.get(VectorStore, visit.id), visit.sent(Search)
    if not any(asked.queries):
        raise missing_field("query")
    return View(asked, results=await searching.search(visit, [store], asked), form="search")


# Their files


async def add_one(visit: Visit) -> View:
    store = await visit.shelf.get(VectorStore, visit.parent)
    [(file, asked)] = await files_named(visit, [visit.sent(FileToAdd)])
    await use(visit, store)
    return View(await add_file(visit, store.id, file, asked))


async def polled_file(visit: Visit, file: StoreFile) -> StoreFile:
    return with_status(visit, file)


async def list_files(visit: Visit) -> View:
    store = await visit.shelf.get(VectorStore, visit.parent)
    return await STORE_FILES.page(visit, await files_in(visit, store.id))


async def update_file(visit: Visit) -> View:
    file = await visit.shelf.get(StoreFile, visit.id, visit.parent)
    change = partial(replace, attributes=visit.sent(NewAttributes).attributes or {})
    return View(with_status(visit, await visit.shelf.change(file, change)))


async def file_content(visit: Visit) -> View:
    """Its text, which is its chunks without their overlaps. A long one comes in several parts."""
    file, texts, end = await visit.shelf.get(StoreFile, visit.id, visit.parent), [], 0
    async for piece in visit.shelf.read(file.content):
        parts = []
        for chunk in msgspec.json.decode(piece, type=list[Chunk]):
            parts.append(chunk.text[end - chunk.start :])
            end = chunk.start + len(chunk.text)
        texts.append("".join(parts))
    return View(file, results=texts, form="content")


async def remove_from_all(visit: Visit, file: File) -> None:
    """A file that is deleted leaves every store that it is in."""
    for store in await visit.shelf.every(VectorStore):
        if held := await visit.shelf.find(StoreFile, file.id, store.id):
            await visit.shelf.remove(held)


# Batches of files


async def add_many(visit: Visit) -> View:
    store = await visit.shelf.get(VectorStore, visit.parent)
    if not (files := await files_named(visit, visit.sent(FilesToAdd).each)):
        raise missing_field("file_ids")
    await use(visit, store)
    batch = FileBatch(id=visit.new_id(), parent=store.id, created_at=visit.now, job=visit.new_job())
    await visit.shelf.add(batch)
    for file, asked in files:
        await add_file(visit, store.id, file, asked, batch.id)
    return View(await polled_batch(visit, batch))


async def polled_batch(visit: Visit, batch: FileBatch) -> FileBatch:
    stage = visit.stage(batch.job)
    if stage == "completed" and not batch.job.seen_to_end:
        await visit.shelf.change(batch, partial(replace, job=replace(batch.job, seen_to_end=True)))
    batch = replace(batch, **totals(await _files_of(visit, batch)))
    return replace(batch, status="cancelled") if stage == "cancelled" else batch


async def cancel_batch(visit: Visit) -> View:
    batch = await visit.shelf.get(FileBatch, visit.id, visit.parent)
    if batch.job.is_over(visit.now):
        raise bad_request("Cannot cancel a file batch that has completed.")
    cancel = partial(replace, job=batch.job.cancelled(visit.now))
    for file in await _files_of(visit, batch):
        await visit.shelf.change(file, cancel)
    return View(await polled_batch(visit, await visit.shelf.change(batch, cancel)))


async def list_batch_files(visit: Visit) -> View:
    batch = await visit.shelf.get(FileBatch, visit.id, visit.parent)
    return await STORE_FILES.page(visit, await _files_of(visit, batch))


async def _files_of(visit: Visit, batch: FileBatch) -> list[StoreFile]:
    return [file for file in await files_in(visit, batch.parent) if file.batch == batch.id]


STORES = Kind(
    VectorStore, {"create": create, "update": update, "search": search}, polled, remove_contents
)
STORE_FILES = Kind(
    StoreFile,
    {"create": add_one, "list": list_files, "update": update_file, "content": file_content},
    polled_file,
)
FILE_BATCHES = Kind(
    FileBatch, {"create": add_many, "cancel": cancel_batch, "files": list_batch_files}, polled_batch
)
