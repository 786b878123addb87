"""What clients do with batches."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...core.budget import Budget, spend
from ...core.credentials import MASK, masked_fields
from ...core.errors import ProviderError, bad_request
from ...core.jsontext import encode
from ...core.outcome import Raw
from ...providers.readers.resources import anthropic, google, openai
from ...providers.readers.resources.shapes import BadLine, Line, Lines, NewBatch
from ..files import File, download
from ..kind import Kind
from ..shelf import json_pieces
from ..visit import View, Visit
from .batch import Batch
from .running import advanced

_READERS = {
    "openai": openai.read_batch,
    "anthropic": anthropic.read_batch,
    "google": google.read_batch,
}
_READING_SCALE = 4
"""A file has its own limit, so reading it is not held to one request's budget."""
_NOT_FOR_LINES = ("content-", "transfer-", "x-vidai-fault", "x-mock-status", "x-stainless-retry")


async def create(visit: Visit) -> View:
    spec, config, budget = visit.spec, visit.service.config, Budget(_READING_SCALE)
    reading = budget.run_in_thread if visit.given.budget.is_long else budget.run
    new = await reading(_READERS[spec.family], visit.incoming)
    if new.endpoint not in spec.endpoints:
        supported = ", ".join(f"'{endpoint}'" for endpoint in spec.endpoints)
        message = f"Invalid value: '{new.endpoint}'. Supported values are: {supported}."
        raise bad_request(message, "endpoint")
    read = await _lines_of_its_file(visit, new, budget) if new.file_id else Lines(new.lines)
    errors = read.errors or _mixed_models(visit, read)
    lines = [] if errors else read.lines
    window_ms = config.batch_window_ms or spec.window_hours * 3_600_000
    name, model, expires_at = visit.new_id(), visit.given.route.model, visit.expiry()
    output_file, error_file = _files_for(visit, new, name)
    batch = Batch(
        id=name,
        created_at=visit.now,
        expires_at=expires_at,
        job=visit.new_job(),
        deadline=visit.now + window_ms / 1000,
        endpoint=new.endpoint,
        url=spec.endpoints[new.endpoint].replace("{model}", model),
        headers=_headers_for_lines(visit),
        model=model or next(iter(read.models), ""),
        name=new.name,
        metadata=new.metadata,
        input_file=new.file_id,
        result_seconds=new.result_seconds,
        total=len(lines),
        lines=await visit.shelf.write(await budget.run(_as_pieces, lines), expires_at),
        errors=tuple(errors),
        output_file=output_file,
        error_file=error_file,
    )
    await visit.shelf.add(batch)
    return View(batch)


async def _lines_of_its_file(visit: Visit, new: NewBatch, budget: Budget) -> Lines:
    is_openais, file = visit.spec.family == "openai", await visit.shelf.get(File, new.file_id)
    if is_openais and file.purpose != "batch":
        problem = f"Invalid 'input_file_id': its purpose is '{file.purpose}', and must be 'batch'."
        raise bad_request(problem, "input_file_id")
    pieces = [piece async for piece in visit.shelf.read(file.content)]
    read_lines = openai.read_lines if is_openais else google.read_lines
    run = budget.run_in_thread if len(pieces) > 1 else budget.run
    return await run(lambda: read_lines(b"".join(pieces), new.endpoint, visit.spec.endpoints))


def _mixed_models(visit: Visit, read: Lines) -> list[BadLine]:
    """Like a check, it is only a warning unless the config asks for refusals."""
    checks, others = visit.service.checks, list(read.models.values())[1:2]
    if not (checks and others):
        return []
    message = "Each batch must contain requests for a single model."
    if checks.refuse:
        return [BadLine("mismatched_model", message, others[0], "body.model")]
    visit.call.note_warning(f"{message[:-1]}, and line {others[0]} has another")
    return []


def _as_pieces(lines: list[Line]) -> list[bytes]:
    def each() -> Iterator[bytes]:
        for line in lines:
            spend("the lines of its batch", 2 + len(line.body) // 2000)
            yield encode(line)

    return json_pieces(each())


def _files_for(visit: Visit, new: NewBatch, name: str) -> tuple[str, str]:
    """Results come in files if the lines did. Only OpenAI keeps the errors apart."""
    if not new.file_id:
        return "", ""
    if visit.spec.family == "google":
        return f"batch-{name}", ""
    return visit.new_id("file", "output"), visit.new_id("file", "error")


def _headers_for_lines(visit: Visit) -> dict[str, str]:
    """Rules may match on them."""
    incoming = visit.incoming
    headers = masked_fields(incoming.header_texts, incoming.api_key.decode(errors="replace"))
    return {
        name: value
        for name, value in headers.items()
        if value != MASK and not name.startswith(_NOT_FOR_LINES)
    }


async def get(visit: Visit) -> View:
    """Gemini gives the results of an inline batch with the batch itself."""
    batch = await advanced(visit, await visit.shelf.get(Batch, visit.id))
    if visit.spec.family != "google" or not batch.has_ended:
        return View(batch)
    return View(batch, results=[piece async for piece in visit.shelf.read(batch.content)])


async def cancel(visit: Visit) -> View:
    def cancelled(batch: Batch) -> Batch:
        if batch.has_ended:
            message = f"Cannot cancel a batch with status '{batch.status}'."
            raise ProviderError("batch_ended", message, 409, id=batch.id)
        return replace(batch, job=batch.job.cancelled(visit.now))

    batch = await _ended_if_it_is_over(visit, await visit.shelf.get(Batch, visit.id))
    batch = await visit.shelf.change(batch, cancelled)
    return View(replace(batch, status="cancelling"), form="cancelled")


async def _ended_if_it_is_over(visit: Visit, batch: Batch) -> Batch:
    """With no duration, a batch that nobody has polled has not begun."""
    has_run = batch.job.duration > 0 and batch.job.cancelled_at is None
    return await advanced(visit, batch) if has_run and batch.ending_due(visit.now) else batch


async def before_removal(visit: Visit, batch: Batch) -> None:
    if visit.spec.family == "google":  # which lets go of one that is running
        return
    batch = await _ended_if_it_is_over(visit, batch)
    if batch.job.cancelled_at is None and not batch.has_ended:
        raise bad_request("A batch that is in progress cannot be deleted. Cancel it first.")


async def results(visit: Visit) -> Raw:
    batch = await advanced(visit, await visit.shelf.get(Batch, visit.id))
    if batch.errors:
        raise bad_request(batch.errors[0].message)
    if not batch.has_ended:
        raise bad_request(f"Message Batch {batch.id} has no results yet, since it has not ended.")
    return await download(visit, batch.content, f"{batch.id}_results.jsonl")


BATCHES = Kind(
    Batch,
    {"create": create, "get": get, "cancel": cancel, "content": results},
    advanced,
    before_removal,
)
