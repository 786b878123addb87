"""A vector store, its files and their batches, as they are stored."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Literal

from msgspec import field
from msgspec.structs import replace

from ...core.errors import bad_request
from ...core.jsontext import Json
from ...engine.state.job import Job
from ...providers.readers.resources.openai import Chunks, StoreExpiry
from ..resource import Resource
from ..visit import Visit

Status = Literal["in_progress", "completed", "cancelled", "failed"]


class StoreFile(Resource, frozen=True, kw_only=True):
    """It has its file's id and expiry. Its content is its chunks."""

    kind = "store_file"
    job: Job
    name: str
    size: int
    chunks: Chunks
    attributes: dict[str, Json] = field(default_factory=dict)
    batch: str = ""
    error: tuple[str, str] | None = None
    """A code and a message, if it could not be read."""
    status: Status = "in_progress"
    """A poll fills it in."""


class WithFiles(Resource, frozen=True, kw_only=True):
    """A store or a batch of files. Its totals are worked out from its files when it is shown."""

    counts: dict[str, int] = field(default_factory=dict)
    """By status."""
    size: int = 0
    status: str = "in_progress"


class VectorStore(WithFiles, frozen=True, kw_only=True):
    kind = "vector_store"
    last_active_at: float
    name: str | None = None
    description: str | None = None
    metadata: dict[str, str] | None = None
    expires_after: StoreExpiry | None = None

    @property
    def usable_until(self) -> float | None:
        """After that it is still listed, as expired."""
        after = self.expires_after
        return self.last_active_at + after.days * 24 * 3600 if after else None

    def has_expired(self, now: float) -> bool:
        return self.usable_until is not None and now >= self.usable_until


class FileBatch(WithFiles, frozen=True, kw_only=True):
    kind = "file_batch"
    job: Job


def with_status(visit: Visit, file: StoreFile) -> StoreFile:
    stage = visit.stage(file.job)
    if stage == "completed" and file.error:
        return replace(file, status="failed")
    return replace(file, status="in_progress" if stage == "queued" else stage)


async def files_in(visit: Visit, store_id: str) -> list[StoreFile]:
    return [with_status(visit, file) for file in await visit.shelf.every(StoreFile, store_id)]


def totals(files: Sequence[StoreFile]) -> dict[str, Json]:
    """The fields of a `WithFiles`."""
    counts = Counter[str](file.status for file in files)
    return {
        "counts": dict(counts),
        "size": sum(file.size for file in files if file.status == "completed"),
        "status": "in_progress" if counts["in_progress"] else "completed",
    }


async def use(visit: Visit, store: VectorStore) -> None:
    """Each use puts its expiry off."""
    if store.has_expired(visit.now):
        raise bad_request(f"Vector store {store.id} is expired.")
    await visit.shelf.change(store, partial(replace, last_active_at=visit.now))
