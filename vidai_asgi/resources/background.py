"""OpenAI's responses in the background.

Each is made and stored whole at once. Its job then says how much of it a client may see.
"""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from ..core import limits
from ..core.budget import spend
from ..core.credentials import FrameMask
from ..core.digging import dig
from ..core.entropy import random_bits
from ..core.errors import bad_request
from ..core.outcome import Answer, Outcome, Raw, RawFrame
from ..core.reading import shaped
from ..engine.state.collection import Background, StoredResponse, stored_responses
from ..engine.state.job import QUEUED_SHARE, Job
from ..pipeline.preparing import Response, Style, prepare
from ..providers.rendering.context import RenderContext
from ..providers.rendering.stored import not_stored, unfinished
from ..wire.faults import StreamError
from ..wire.schedule import Playback
from .conversations import take_back
from .visit import View, Visit

_QUEUED_EVENTS = 2
"""A stream starts with `response.created` and `response.queued`."""
_EVENTS_AT_ONCE = 1000
_PAUSE_SECONDS = 0.02, 1.0
"""The least and the most between two looks at a job that a stream follows."""
_EVENT_STREAM = "text/event-stream; charset=utf-8"


class _Resumption(Struct):
    starting_after: Annotated[int, Meta(ge=-1)] = -1


async def start(visit: Visit, answer: Answer, style: Style) -> tuple[Outcome, RenderContext, Style]:
    # With a seed, the stream that is sent has the ids of the one that is stored.
    seed = visit.context.seed or random_bits(128).to_bytes(16)
    context = visit.context = replace(visit.context, seed=seed)
    record = visit.call.record
    is_real = record.cassette or record.upstream  # a real provider has finished it already
    if visit.given.in_a_batch or is_real or answer.draft or not context.spec.store:
        return answer, context, style
    made, events = await visit.given.budget.run(_made, visit, answer, context, style)
    assert made.id is not None
    if made.to_store is None:
        return answer, context, style
    job = visit.new_job()
    body, events = (_completed_by(job, data) for data in (made.to_store.body, events))
    background = Background(job, events)
    stored = replace(made.to_store, body=body, background=background)
    await visit.call.store_response(made.id, stored)
    if context.request.stream and not job.duration:
        visit.call.keeper = lambda key, _: _note_the_end(visit, key)
        return answer, context, style
    # An error in the stream has become the job's own.
    style = replace(style, faults=[one for one in style.faults if not isinstance(one, StreamError)])
    visit.call.note_id(made.id)
    if context.request.stream:
        return Raw(200, made.headers, _Following(visit, made.id, background, 0)), context, style
    queued = msgspec.json.format(unfinished(stored.body, "queued"), indent=context.spec.indent)
    return Raw(200, visit.headers("application/json"), queued), context, style


def _made(
    visit: Visit, answer: Answer, context: RenderContext, style: Style
) -> tuple[Response, bytes]:
    """The response as a client with a sound connection would get it, and its events."""
    request = context.request
    errors = [fault for fault in style.faults if isinstance(fault, StreamError)]
    if errors:  # only a stream can tell of one
        context = replace(context, request=replace(request, stream=True))
    made = prepare(answer, visit.renderer, context, Style(errors, style.chunking))
    if not (request.stream and isinstance(made.body, Playback)):
        return made, b""
    return made, FrameMask(request.body).apply(_all_of(made.body))


def _all_of(playback: Playback) -> bytes:
    events = bytearray()
    while playback.due is not None:
        events += (batch := b"".join(playback.take(math.inf)))
        spend("its stream", len(batch) // 200, 2 * len(batch))
        if len(events) > limits.BACKGROUND_STREAM_BYTES:
            most = limits.BACKGROUND_STREAM_BYTES // limits.MIB
            raise bad_request(f"A stream in the background may have {most} MiB at most.", "stream")
    return bytes(events)


def _completed_by(job: Job, data: bytes) -> bytes:
    """It was worded as if it had ended at once."""
    worded, due = (b'"completed_at":%d,' % job.moment(share) for share in (0, 1))
    return data.replace(worded, due)


async def poll(visit: Visit, stored: StoredResponse) -> StoredResponse | Raw:
    assert stored.background is not None
    job, query = stored.background.job, visit.incoming.query
    stage = job.stage(visit.now)
    if stage == "completed" and not job.seen_to_end:
        await _note_the_end(visit, visit.id)
    if query.get("stream") != "true" or visit.incoming.path.endswith("/input_items"):
        body = stored.body if stage == "completed" else unfinished(stored.body, stage)
        return replace(stored, body=body)
    if not stored.background.events:
        problem = "This response cannot be streamed because it was not created with stream=true."
        raise bad_request(problem, "stream")
    last = shaped(query, _Resumption, strict=False).starting_after
    events = _Following(visit, visit.id, stored.background, last + 1)
    return Raw(200, visit.headers(_EVENT_STREAM), events)


async def cancel(visit: Visit) -> View:
    def cancelled(stored: StoredResponse) -> StoredResponse:
        if stored.background is None:
            raise bad_request("Cannot cancel a synchronous response.")
        if stored.background.job.is_over(visit.now):
            status = dig(msgspec.json.decode(stored.body), "status")
            raise bad_request(f"Cannot cancel a {status} response.")
        return _with_job(stored, lambda job: job.cancelled(visit.now))

    store, scope = visit.shelf.store, visit.shelf.scope
    if (stored := await store.update(scope, stored_responses(), visit.id, cancelled)) is None:
        raise not_stored("not_stored", visit.id)
    await take_back(visit.shelf, stored.body)
    return View(msgspec.Raw(unfinished(stored.body, "cancelled")))


async def _note_the_end(visit: Visit, key: str) -> None:
    def ended(job: Job) -> Job:
        return replace(job, seen_to_end=job.cancelled_at is None)

    change = partial(_with_job, change=ended)
    await visit.shelf.store.update(visit.shelf.scope, stored_responses(), key, change)


def _with_job(stored: StoredResponse, change: Callable[[Job], Job]) -> StoredResponse:
    assert stored.background is not None
    return replace(stored, background=replace(stored.background, job=change(stored.background.job)))


class _Following:
    """A live body with a job's events, as far as the job has got. It ends if that is cancelled."""

    def __init__(self, visit: Visit, key: str, background: Background, first: int) -> None:
        self._visit, self._key, self._job = visit, key, background.job
        self._events, self._next = background.events.split(b"\n\n")[:-1], first
        self.frames: deque[RawFrame] = deque()
        self.has_ended = False
        self._catch_up()

    async def fetch(self) -> None:
        shelf, (least, most) = self._visit.shelf, _PAUSE_SECONDS
        while not (self.frames or self.has_ended):
            if self._next >= self._due():
                await asyncio.sleep(min(most, max(least, self._job.duration / len(self._events))))
                stored = await shelf.store.get(shelf.scope, stored_responses(), self._key)
                if not (stored and stored.background):
                    return await self.close()
                self._job = stored.background.job
            self._catch_up()
        return None

    def _due(self) -> int:
        """How many events there are by now."""
        share = self._job.share(self._visit.call.engine.clock() / 1000)
        worked = max(0, share - QUEUED_SHARE) / (1 - QUEUED_SHARE)
        return _QUEUED_EVENTS + int(worked * (len(self._events) - _QUEUED_EVENTS))

    def _catch_up(self) -> None:
        due = self._due()
        for event in self._events[self._next : min(due, self._next + _EVENTS_AT_ONCE)]:
            self._next += 1
            frame = RawFrame((event + b"\n\n",))
            if self._next == len(self._events):
                frame = replace(frame, role="stop")
            elif not event.partition(b"\n")[0].endswith(b".delta"):
                frame = replace(frame, role="open")
            self.frames.append(frame)
        is_last = due == len(self._events) or self._job.cancelled_at is not None
        self.has_ended = is_last and self._next >= due

    async def close(self) -> None:
        self.has_ended = True
