"""Runs the lines of a batch that are due, and ends it when it is time.

One poll at a time holds a batch, and any other waits. Results are stored a few at a time. If the
holder dies, its hold runs out, and the next poll goes on from the last results that were stored.
"""

import asyncio
import math
import time
from collections import Counter
from contextlib import suppress

import msgspec
from msgspec.structs import astuple, replace

from ...core.entropy import random_bits
from ...core.errors import MockGPTError
from ...core.outcome import Usage
from ...engine.state.collection import NoRoom
from ...providers.readers.resources.shapes import BadLine, Line
from ..files import File
from ..resource import Content
from ..shelf import PIECE_BYTES, byte_pieces
from ..visit import Visit
from .batch import Batch, Counts, Ending
from .lines import Result, head_for, result_of, run_line

_HOLD_SECONDS = 3.0
_WAIT_SECONDS = 0.05
_UNSTORED_LINES, _UNSTORED_SECONDS = 500, 0.5
"""How much work is done again, at most, after a death."""


async def advanced(visit: Visit, batch: Batch) -> Batch:
    """The batch with all done that was due when the poll began."""
    while batch.is_due(visit.now):
        runner = _Runner(visit, batch)
        if await runner.take_hold():
            batch = await runner.run()
        else:
            await asyncio.sleep(_WAIT_SECONDS)
            batch = await visit.shelf.get(Batch, batch.id)
    return replace(batch, status=batch.status_at(visit.now))


class _Runner:
    def __init__(self, visit: Visit, batch: Batch) -> None:
        self._visit, self._shelf, self._batch = visit, visit.shelf, batch
        self._name = f"{random_bits(64):x}"
        self._head = head_for(visit, batch)
        self._variables = visit.renderer.variables(visit.context)

    async def take_hold(self) -> bool:
        self._batch = await self._shelf.change(self._batch, self._held)
        return self._batch.runner == self._name

    def _held(self, batch: Batch) -> Batch:
        if batch.runner != self._name and time.time() < batch.held_until:
            return batch
        return replace(batch, runner=self._name, held_until=time.time() + _HOLD_SECONDS)

    def _let_go(self, batch: Batch) -> Batch:
        return replace(batch, runner="", held_until=0) if batch.runner == self._name else batch

    async def run(self) -> Batch:
        holding = asyncio.create_task(self._keep_hold())
        try:
            while self._batch.is_due(self._visit.now) and self._batch.runner == self._name:
                await self._step()
        finally:
            holding.cancel()
            with suppress(MockGPTError):
                await asyncio.shield(self._shelf.change(self._batch, self._let_go))
        return self._batch

    async def _keep_hold(self) -> None:
        while True:
            await asyncio.sleep(_HOLD_SECONDS / 3)
            with suppress(MockGPTError):  # the runner will meet the same trouble
                await self._shelf.change(self._batch, self._held)

    async def _step(self) -> None:
        batch = self._batch
        ending = batch.ending_due(self._visit.now)
        try:
            if ending and (batch.done == batch.total or batch.errors):
                await self._end(ending)
            else:
                await self._run_some(ending)
        except NoRoom as error:
            await self._fail(BadLine(error.code, f"Its results do not fit. {error.message}"))

    async def _run_some(self, ending: Ending | None) -> None:
        """Within one piece. What was done is stored even if the poll is given up."""
        batch, (piece, start) = self._batch, self._batch.position
        data = await self._shelf.piece(batch.lines.pieces[piece])
        lines, due = msgspec.json.decode(data, type=list[Line]), batch.lines_due(self._visit.now)
        results: list[Result] = []
        size, stop_at = 0, time.monotonic() + _UNSTORED_SECONDS
        try:
            for number, line in enumerate(lines[start:], batch.done):
                if number < due:
                    results.append(await run_line(self._visit, batch.id, self._head, line))
                elif ending in ("cancelled", "expired"):
                    results.append(result_of(line, ending))
                else:
                    break
                size += len(results[-1].body)
                is_enough = size > PIECE_BYTES or len(results) == _UNSTORED_LINES
                if is_enough or time.monotonic() > stop_at:
                    break
                await asyncio.sleep(0)
        except asyncio.CancelledError:
            with suppress(MockGPTError):  # if it was a reset, the batch has gone
                await asyncio.shield(self._store(results, len(lines)))
            raise
        await asyncio.shield(self._store(results, len(lines)))

    async def _store(self, results: list[Result], lines_in_piece: int) -> None:
        """Nothing is stored if another runner has got further meanwhile."""
        batch, shelf = self._batch, self._shelf
        piece, end = batch.position[0], batch.position[1] + len(results)
        position = (piece + 1, 0) if end == lines_in_piece else (piece, end)
        worded: tuple[list[str], list[str]] = [], []
        for number, result in enumerate(results, batch.done):
            is_apart = bool(batch.error_file) and result.verdict != "succeeded"
            worded[is_apart].append(self._worded(result, number))
        added: list[Content] = []
        is_stored = False

        def extended(latest: Batch) -> Batch:
            nonlocal is_stored
            if not (is_stored := latest.done == batch.done and not latest.has_ended):
                return latest
            latest = replace(_with_totals(latest, results), position=position)
            output, failures = latest.content + added[0], latest.failures + added[1]
            return replace(latest, content=output, failures=failures)

        try:
            for texts in worded:
                pieces = byte_pieces("".join(texts).encode())
                added.append(await shelf.write(pieces, batch.expires_at))
            self._batch = await shelf.change(batch, extended)
        finally:
            if not is_stored:
                await shelf.discard(*added)

    def _worded(self, result: Result, number: int) -> str:
        visit, template = self._visit, self._visit.renderer.batch_result
        assert template is not None
        if "result" in visit.renderer.ids:
            result = replace(result, id=visit.new_id("result", str(number)))
        return template.render_plainly(self._variables, {"stored": result}).strip() + "\n"

    async def _end(self, ending: Ending) -> None:
        """The files come first, so that a death between the two steps loses nothing."""
        batch = self._batch
        output = await self._as_file(batch.output_file, batch.content, "output")
        errors = await self._as_file(batch.error_file, batch.failures, "error")
        kept = Content() if output else batch.content
        await self._close(
            replace(batch, content=kept, output_file=output, error_file=errors), ending
        )

    async def _fail(self, error: BadLine) -> None:
        """For want of room, so it gives back all that it has taken."""
        batch = self._batch
        if output := await self._shelf.find(File, batch.output_file):
            await self._shelf.remove(output)
        await self._shelf.discard(*batch.contents)
        emptied = replace(batch, content=Content(), output_file="", error_file="", headers={})
        await self._close(
            replace(emptied, errors=(error,), counts=Counts(errored=batch.total)), "failed"
        )

    async def _close(self, batch: Batch, ending: Ending) -> None:
        ended_at = batch.moment_of(ending, self._visit.now)
        ended = replace(
            batch, status=ending, ended_at=ended_at, lines=Content(), failures=Content()
        )
        self._batch = await self._shelf.change(
            batch, lambda latest: latest if latest.has_ended else ended
        )
        await self._shelf.discard(batch.lines)

    async def _as_file(self, file_id: str, content: Content, what: str) -> str:
        """The file's id, if there is to be one."""
        batch, now = self._batch, self._visit.now
        if not (file_id and content.size):
            return ""
        assert batch.expires_at is not None  # when its results are freed
        asked_until = now + (batch.result_seconds or math.inf)
        file = File(
            id=file_id,
            created_at=now,
            expires_at=min(batch.expires_at, asked_until),
            content=content,
            name=f"{batch.id}_{what}.jsonl",
            media_type="application/jsonl",
            purpose="batch_output",
            is_generated=True,
        )
        await self._shelf.add(file)
        return file_id


def _with_totals(batch: Batch, results: list[Result]) -> Batch:
    verdicts = Counter[str](result.verdict for result in results)
    counts = [getattr(batch.counts, one) + verdicts[one] for one in Counts.__struct_fields__]
    usages = map(astuple, [batch.usage, *(result.usage for result in results)])
    usage = Usage(*map(sum, zip(*usages, strict=True)))
    return replace(batch, done=batch.done + len(results), counts=Counts(*counts), usage=usage)
