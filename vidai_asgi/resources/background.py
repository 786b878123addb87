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

from ..core.budget import spend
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
_PAUSE_SECONDS = 0.02, 1.0
"""The least and the most between two looks at a job that a stream follows."""
_EVENT_STREAM = "text/event-stream; charset=utf-8"


class _Resumption(Struct):
    starting_after: Annotated[int, Meta(ge=-1)] = -1


async def start(visit: Visit, answer: Answer, style: Style) -> tuple[Outcome, RenderContext, Style]:
    # With a seed, the stream that is sent has the ids of the one that is stored.
    context = replace(visit.context, seed=visit.context.seed or random_bits(128).to_bytes(16))
    record = visit.call.record
    is_a_providers = record.cassette or record.upstream  # which has finished it already
    if visit.given.in_a_batch or is_a_providers or answer.draft or not context.spec.store:
        return answer, context, style
    made, events = await visit.given.budget.run(_made, visit, answer, context, style)
    assert made.id is not None
    if made.to_store is None:
        return answer, context, style
    job = visit.new_job()
    body, events = (_completed_by(job, data) for data in (made.to_store.body, events))
    stored = replace(made.to_store, body=body, background=Background(job, events))
    await visit.call.store_response(made.id, stored)
    if context.request.stream and not job.duration:
        visit.call.keeper = lambda key, _: _note_the_end(visit, key)
        return answer, context, style
    # An error in the stream has become the job's own.
    style = replace(style, faults=[one for one in style.faults if not isinstance(one, StreamError)])
    visit.call.note_id(made.id)
    if context.request.stream:
        return Raw(200, made.headers, _Following(visit, made.id, stored, 0)), context, style
    queued = msgspec.json.format(unfinished(stored.body, "queued"), indent=context.spec.indent)
    headers = visit.renderer.headers.render(visit.renderer.variables(context), "application/json")
    return Raw(200, headers, queued), context, style


def _made(
    visit: Visit, answer: Answer, context: RenderContext, style: Style
) -> tuple[Response, bytes]:
    """The response as a client with a sound connection would get it, and its events."""
    errors, streams = (
        [f for f in style.faults if isinstance(f, StreamError)],
        context.request.stream,
    )
    if errors:  # only a stream can tell of one
        context = replace(context, request=replace(context.request, stream=True))
    made = prepare(answer, visit.renderer, context, Style(errors, style.chunking))
    events: list[bytes] = []
    while streams and isinstance(made.body, Playback) and made.body.due is not None:
        events.append(batch := b"".join(made.body.take(math.inf)))
        spend("its stream", len(batch) // 200, 2 * len(batch))
    return made, b"".join(events)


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
        return (
            stored if stage == "completed" else replace(stored, body=unfinished(stored.body, stage))
        )
    if not stored.background.events:
        problem = "This response cannot be streamed because it was not created with stream=true."
        raise bad_request(problem, "stream")
    last = shaped(query, _Resumption, strict=False).starting_after
    headers = visit.renderer.headers.render(visit.renderer.variables(visit.context), _EVENT_STREAM)
    return Raw(200, headers, _Following(visit, visit.id, stored, last + 1))


async def cancel(visit: Visit) -> View:
    def cancelled(stored: StoredResponse) -> StoredResponse:
        if stored.background is None:
            raise bad_request("Cannot cancel a synchronous response.")
        if stored.background.job.is_over(visit.now):
            status = dig(msgspec.json.decode(stored.body), "status")
            raise bad_request(f"Cannot cancel a {status} response.")
        return _with_job(
            stored, lambda job: replace(job, cancelled_at=job.cancelled_at or visit.now)
        )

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

    def __init__(self, visit: Visit, key: str, stored: StoredResponse, first: int) -> None:
        assert stored.background is not None
        self._visit, self._key, self._next = visit, key, first
        self._events = stored.background.events.split(b"\n\n")[:-1]
        self.frames: deque[RawFrame] = deque()
        self.has_ended = False
        self._catch_up(stored.background.job)

    async def fetch(self) -> None:
        shelf, (least, most) = self._visit.shelf, _PAUSE_SECONDS
        while not (self.frames or self.has_ended):
            await asyncio.sleep(min(most, max(least, self._duration / len(self._events))))
            stored = await shelf.store.get(shelf.scope, stored_responses(), self._key)
            if stored and stored.background:
                self._catch_up(stored.background.job)
            else:
                self.has_ended = True

    def _catch_up(self, job: Job) -> None:
        now, total = self._visit.call.engine.clock() / 1000, len(self._events)
        worked = (job.share(now) - QUEUED_SHARE) / (1 - QUEUED_SHARE)
        due = _QUEUED_EVENTS + int(max(0, worked) * (total - _QUEUED_EVENTS))
        for number, event in enumerate(self._events[self._next : due], self._next + 1):
            frame = RawFrame((event + b"\n\n",))
            if number == total:
                frame = replace(frame, role="stop")
            elif not event.partition(b"\n")[0].endswith(b".delta"):
                frame = replace(frame, role="open")
            self.frames.append(frame)
        self._next, self._duration = max(self._next, due), job.duration
        self.has_ended = job.stage(now) in ("completed", "cancelled")

    async def close(self) -> None:
        self.has_ended = True
