"""The last steps: send a response on its deadlines, and finish its call."""

import asyncio
from functools import lru_cache
from typing import Protocol
from urllib.parse import quote

from ..core import limits
from ..core.budget import Budget
from ..core.outcome import Headers
from ..engine.records import CallRecord
from ..engine.state.collection import StoredResponse
from ..providers.rendering.headers import header_value
from ..wire.schedule import BATCH_BYTES, Playback
from .alarm import alarm_of_this_loop
from .call import Call
from .debugging import log_frames
from .preparing import Response
from .timing import NO_WAIT, Wait

_ONE_WRITE_BYTES = 4 * BATCH_BYTES


class Gone(Exception):
    """The client has left."""


class Client(Protocol):
    """A driver's connection to whoever made the call. Any write may raise Gone."""

    started: bool

    async def reply(self, status: int, headers: Headers, body: bytes) -> None:
        """Send a whole response."""

    async def start(self, status: int, headers: Headers) -> None:
        """Begin a response whose body is written in pieces."""

    async def write(self, data: bytes, last: bool = False) -> None: ...

    async def cut(self) -> None:
        """Break the connection."""

    async def disconnected(self) -> None:
        """Wait until the client has left."""

    def queued_until(self, moment: float) -> float:
        """How many seconds the request had waited for its turn, by that `perf_counter` time."""


async def write(
    call: Call, client: Client, response: Response, wait: Wait, secret: bytes | None = None
) -> None:
    """The call is finished before the last byte goes, so all is ready when the client looks.

    With a `secret`, each frame is logged, without it.
    """
    body, headers, record = response.body, response.headers, call.record
    if rule := "fallback" if record.fallback else record.rule_id:
        headers = [*headers, _rule_header(rule)]
    if record.cassette or record.upstream or record.warnings:
        headers = [*headers, *_source_and_warning_headers(record)]
    if isinstance(body, Playback):
        return await _write_stream(call, client, response, headers, body, wait, secret)
    if wait is not NO_WAIT:
        await _wait(call, client, wait)
    if body is None:
        await call.finish(response.report)
        return await client.cut()
    call.note_response(response.status, response.id)
    _note(call, [body], secret)
    if response.to_store:
        await _store(call, str(response.id), response.to_store)
    if len(body) <= _ONE_WRITE_BYTES:
        await call.finish(response.report)
        return await client.reply(response.status, headers, body)
    await client.start(response.status, [*headers, (b"content-length", b"%d" % len(body))])
    last = await _write_all_but_the_end(client, body)
    await call.finish(response.report)
    return await client.write(last, last=True)


async def _write_all_but_the_end(client: Client, body: bytes) -> bytes:
    """A server would buffer all of one write, however slow its client is."""
    *starts, last = range(0, len(body), BATCH_BYTES)
    for at in starts:
        await client.write(body[at : at + BATCH_BYTES])
        await asyncio.sleep(0)
    return body[last:]


async def _write_large(client: Client, frames: list[bytes]) -> bytes:
    """All frames but the last, which is returned. Even joining such frames would take long."""
    for frame in frames[:-1]:
        await client.write(await _write_all_but_the_end(client, frame))
    return frames[-1] if frames else b""


async def _write_stream(
    call: Call,
    client: Client,
    response: Response,
    headers: Headers,
    playback: Playback,
    wait: Wait,
    secret: bytes | None,
) -> None:
    batch = response.first_frames or []
    has_deadlines = wait is not NO_WAIT or playback.due is not None
    late = await _wait(call, client, wait) if has_deadlines else 0.0
    if response.to_store and response.store_first:
        await _store(call, str(response.id), response.to_store)
    call.note_response(response.status, response.id)
    await client.start(response.status, headers)
    if playback.due is not None:
        batch = await _play(call, client, playback, batch, late, secret, response.made_slowly)
    if batch:
        _note(call, batch, secret)
    end = await _write_large(client, batch) if response.made_slowly else b"".join(batch)
    if len(end) > _ONE_WRITE_BYTES:
        end = await _write_all_but_the_end(client, end)
    if response.to_store and not response.store_first:
        await _store(call, str(response.id), response.to_store)
    await call.finish(response.report)
    if batch or not playback.cut:
        await client.write(end, last=not playback.cut)
    if playback.cut:
        await client.cut()


async def _wait(call: Call, client: Client, wait: Wait) -> float:
    """Time that was lost in a server's queue counts. Gives what is left of it for later waits.

    A call that then had to wait for a slot has lost nothing by it.
    """
    late = 0.0 if call.record.queued_ms else client.queued_until(call.began)
    if wait.seconds > late:
        await asyncio.sleep(wait.seconds - late)
    late = max(0.0, late - wait.seconds)
    if wait.writing > late:
        clock = call.place or alarm_of_this_loop()
        await clock.sleep_until(clock.time() + wait.writing - late)
    return max(0.0, late - wait.writing)


async def _play(
    call: Call,
    client: Client,
    playback: Playback,
    batch: list[bytes],
    late: float,
    secret: bytes | None,
    made_slowly: bool,
) -> list[bytes]:
    """Send `batch`, and each later one as it falls due. The last is returned, and not sent."""
    alarm = alarm_of_this_loop()
    start = (call.place or alarm).time() - late
    while (due := playback.due) is not None:
        if batch:
            _note(call, batch, secret)
            data = await _write_large(client, batch) if made_slowly else b"".join(batch)
            batch.clear()  # a stream that waits holds nothing that it has sent
            if len(data) > _ONE_WRITE_BYTES:
                data = await _write_all_but_the_end(client, data)
            await client.write(data)
            del data
        clock = call.place or alarm  # it gets a place if its scope is given a capacity meanwhile
        if playback.waits_for:
            await playback.waits_for.fetch()
            start = clock.time() - due  # a pause counts from the arrival of what it follows
        # Even with no time to wait this lets other tasks run, which a write alone does not.
        await clock.sleep_until(start + due)
        elapsed = max(due, clock.time() - start)
        if made_slowly:  # it was paid for before it started, so that it cannot be refused now
            batch = await Budget().run_in_thread(playback.take, elapsed)
        else:
            batch = playback.take(elapsed)
    return batch


def _note(call: Call, frames: list[bytes], secret: bytes | None) -> None:
    call.note_frames(frames)
    if secret is not None:
        log_frames(call, frames, secret)


async def _store(call: Call, key: str, stored: StoredResponse) -> None:
    if call.is_open:  # or a reset has cancelled it
        await call.store_response(key, stored)


@lru_cache(1024)
def _rule_header(rule: str) -> tuple[bytes, bytes]:
    return b"x-vidai-rule", quote(rule).encode()


def _source_and_warning_headers(record: CallRecord) -> Headers:
    named = {
        b"x-vidai-cassette": record.cassette and quote(record.cassette, errors="replace"),
        b"x-vidai-upstream": record.upstream,
    }
    headers = [(name, header_value(text)) for name, text in named.items() if text]
    if record.warnings:
        warnings = header_value("; ".join(record.warnings))[: limits.WARNING_HEADER_BYTES]
        headers.append((b"x-vidai-warning", warnings.rstrip()))
    return headers
