"""An open call, and the one writer of its record. Steps tell it what they have found."""

import asyncio
import hashlib
import logging
import zlib
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from functools import lru_cache
from time import perf_counter
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ..core import limits
from ..core.credentials import FrameMask, masked_fields, masked_request
from ..core.entropy import random_bits
from ..core.errors import MockGPTError
from ..core.fault import Fault
from ..core.incoming import Incoming
from ..core.jsontext import encode
from ..core.kinds import ReplyPart
from ..core.outcome import Answer, ErrorReport, LiveBody, Usage
from ..core.request import ModelRequest
from ..engine.engine import Engine
from ..engine.faults import fault_data
from ..engine.matching import Match
from ..engine.records import Burst, CallRecord
from ..engine.rules import NO_HEADERS, Rule, RuleSet
from ..engine.state.collection import StoredResponse
from ..engine.state.conversations import History, save_response
from ..engine.state.kept import KeptRecord
from ..engine.state.scope import ScopeSettings
from ..engine.state.sizes import packed
from .cancellation import Cancellation
from .capacity import Place
from .keeping import (
    HISTORY_LEFT_OUT,
    clipped,
    fields_left_out,
    kept_reply,
    kept_request,
    with_texts,
)

T = TypeVar("T")

logger = logging.getLogger("vidai_asgi")

CANCELLED = ErrorReport("MOCK_CANCELLED", retryable=None)

Keeper = Callable[[str, StoredResponse], Awaitable[None]]


class Call(Struct, eq=False):
    engine: Engine
    scope: str
    added_rules: RuleSet
    settings: ScopeSettings
    """The scope's own, as they were when the call began."""
    record: CallRecord
    kept: KeptRecord
    """The record as the store holds it, with its request."""
    seed: bytes | None
    """The source of the call's ids, if they are to repeat."""
    began: float
    cancellation: Cancellation
    sent: Incoming
    hits: tuple[Rule, ...] = ()
    keeps_bodies: bool = False
    uses_the_model: bool = False
    """Whether it is generating, or waiting for a slot in which to generate."""
    place: Place | None = None
    """Its slot, or its place in the queue. None if no capacity applies to it."""
    faults: tuple[Fault, ...] = ()
    failed_checks: tuple[str, ...] = ()
    history: History | None = None
    """The stored conversation that the call continues."""
    answer: Answer | None = None
    """What the model says, for a socket to add to its conversation."""
    log_mask: FrameMask | None = None
    """In debug mode, it takes the request's credentials out of the frames that are logged."""
    upstream_body: LiveBody | None = None
    """It is closed however the call ends."""
    keeper: Keeper | None = None
    """Where the response goes once it has been delivered, if not only to the store."""
    _record_mask: FrameMask | None = None
    _request_bytes: int = 0
    _update: Future[None] | None = None
    """Shows when a shared store has been told how the call ended."""
    _text_left: int = limits.RECORDED_BODY_BYTES

    @staticmethod
    async def begin(
        engine: Engine,
        request: ModelRequest,
        scope: str = "",
        incoming: Incoming | None = None,
    ) -> "Call":
        settings = engine.settings
        index, added_rules, own_settings = await engine.store.begin(scope)
        seed = None if settings.seed is None else engine.label(scope, index)
        name = random_bits(64) if seed is None else _digest(b"id", seed)
        path = incoming.path if incoming else None
        record = CallRecord(
            f"mock-{name:x}",
            index,
            request.model,
            request.provider,
            engine.clock(),
            path,
            request.stream,
        )
        record.method = incoming.method if incoming else None
        kept = KeptRecord(record)
        sent, began = incoming or NO_HEADERS, perf_counter()
        call = Call(
            engine,
            scope,
            added_rules,
            own_settings,
            record,
            kept,
            seed,
            began,
            Cancellation(),
            sent,
        )
        if own_settings.keeps_bodies(settings.record_bodies):
            call._note_request(request, incoming)
        if settings.record_limit:
            try:
                await engine.store.add_record(scope, kept, settings.record_limit)
            except MockGPTError as error:  # the record may reach Redis even so
                call._close(ErrorReport(error.code, error.message))
                raise
            except asyncio.CancelledError:
                call._close(CANCELLED)
                raise
        engine.active.add(call)
        return call

    def chance(self, purpose: bytes) -> float:
        """A seeded number from 0 up to 1, which is this call's own for each purpose."""
        label = self.engine.label(self.scope, self.record.index)
        return (_digest(purpose, label) >> 16) / 2**48

    def _note_request(self, request: ModelRequest, incoming: Incoming | None) -> None:
        if incoming and request.body is None:  # it was refused before it was read
            request = replace(request, body=incoming.body)
        record, kept = self.record, kept_request(request, incoming)
        self.keeps_bodies, self._record_mask = True, FrameMask(request.body)
        self.kept.request, self._request_bytes = kept.json, kept.size
        record.spec, record.request_text = request.endpoint, kept.text
        record.prompt = clipped(request.prompt, limits.RECORDED_PROMPT_CHARS)
        record.left_out = kept.left_out
        if incoming is not None:
            # `hash` is salted in each process, so the checksum says nothing about the key.
            record.fingerprint = f"{zlib.crc32(incoming.raw, hash(incoming.api_key) % 2**32):08x}"
            count = incoming.headers.get(b"x-stainless-retry-count", b"")[:9]
            record.retry_count = int(count) if count.isdigit() else None
            key = incoming.api_key.decode(errors="replace")
            record.headers = masked_fields(headers := incoming.header_texts, key)
            record.query = masked_fields(incoming.query, key)
            record.left_out += fields_left_out(headers, incoming.query)

    def note_history(self, history: History, joined: ModelRequest) -> None:
        """A history that is too large to record leaves the record with the request as it came."""
        self.history = history
        if self.kept.request and self._request_bytes + history.size <= limits.RECORDED_BODY_BYTES:
            self.kept.request = packed(masked_request(joined))
        elif self.kept.request:
            self.record.left_out += (HISTORY_LEFT_OUT,)

    def note_fault(self, fault: Fault) -> None:
        self.faults += (fault,)
        self.record.fault = ",".join(fault.name for fault in self.faults)
        if self.keeps_bodies:
            self.record.fault_data += (fault_data(fault),)

    def note_match(self, match: Match) -> None:
        for rule in match.hits:
            self.record.rule_id = rule.id
            # In a batch, several prompts may hit one rule. Its fault is for the whole response.
            if rule.fault is not None and rule not in self.hits:
                self.note_fault(rule.fault)
        self.hits += match.hits

    async def wait_for_a_slot(self, place: Place) -> None:
        self.place, self.record.queued_ms = place, 0.0
        if not place.is_running:
            now = asyncio.get_running_loop().time
            since = now()
            try:
                await place.turn()
            finally:
                self.record.queued_ms = (now() - since) * 1000

    @property
    def is_queued(self) -> bool:
        place = self.place
        return place is not None and not place.is_running

    def leave_the_model(self) -> None:
        place, self.place, self.uses_the_model = self.place, None, False
        if place:
            place.leave()

    def note_fallback(self) -> None:
        self.record.fallback = True

    def note_source(self, cassette: str | None = None, upstream: str | None = None) -> None:
        self.record.cassette, self.record.upstream = cassette, upstream

    def note_warning(self, warning: str) -> None:
        warning = clipped(warning)
        self.record.warnings += (warning,)
        _log_once(self.record.cassette or self.record.upstream or self.record.provider, warning)

    def note_finding(self, check: str, warning: str | None) -> None:
        """It has no warning if the request is refused for it."""
        self.failed_checks += (check,)
        if warning:
            self.record.warnings += (clipped(warning),)
            if self.engine.warnings is not None:
                self.engine.warnings.setdefault(check, warning)

    def note_id(self, response_id: str) -> None:
        """The id in a response whose bytes are given."""
        self.record.id = response_id[: limits.SCOPE_CHARS] or self.record.id

    def note_metadata(self, facts: dict[str, Any]) -> None:
        merged = self.record.metadata | facts
        if len(encode(merged)) > limits.METADATA_BYTES:
            message = f"A call's metadata is limited to {limits.METADATA_BYTES} bytes."
            raise MockGPTError("MOCK_METADATA_LIMIT", message)
        self.record.metadata = merged

    def note_reply(self, parts: Sequence[ReplyPart]) -> None:
        self.record.reply, left_out = kept_reply(parts)
        self.record.left_out += left_out

    def note_answer(self, answer: Answer) -> None:
        self.answer, self.record.usage = answer, answer.usage
        if self.keeps_bodies:
            self.note_reply(answer.said)

    def note_usage(self, usage: Usage) -> None:
        self.record.usage = usage

    def note_response(self, status: int, response_id: str | None) -> None:
        self.record.http_status = status
        if response_id is not None:
            self.record.id = response_id

    def note_frames(self, frames: list[bytes]) -> None:
        """For frames that are about to be written together."""
        record = self.record
        elapsed = (perf_counter() - self.began) * 1000
        if record.ttft_ms is None:
            record.ttft_ms = elapsed
        room = limits.RECORDED_FRAMES - record.frame_count
        record.frame_count += len(frames)
        if room > 0 and self.engine.settings.record_limit and (kept := frames[:room]):
            burst = Burst(elapsed, tuple(map(len, kept)))
            if self._record_mask and self._text_left > 0:
                burst = with_texts(burst, list(map(self._record_mask.apply, kept)))
                self._text_left -= sum(map(len, burst.texts))
            record.timeline.append(burst)

    async def store_response(self, key: str, response: StoredResponse) -> None:
        await (self.keeper or self.save_response)(key, response)

    async def save_response(self, key: str, response: StoredResponse) -> None:
        await save_response(self.engine.store, self.scope, key, response, self.history)

    @property
    def is_open(self) -> bool:
        return self.record.status == "pending"

    async def finish(self, report: ErrorReport | None = None) -> None:
        """Close the record as completed, or with an error. Only the first ending counts."""
        self.cancellation.release()
        self._close(report)
        if self.place:
            self.leave_the_model()
        if self._update:
            await self._updated()

    async def finished_after(self, work: Awaitable[T], retryable: bool | None = True) -> T:
        """For a call that has no response to write. It ends as `work` does."""
        try:
            result = await work
            await self.finish()
        except MockGPTError as error:
            await self.finish(ErrorReport(error.code, error.message, retryable=retryable))
            raise
        finally:
            await self.finish(CANCELLED)
        return result

    async def undelivered(self) -> None:
        """The last write failed, so a call that was finished as completed is cancelled after all.

        A call that ended with an error keeps it.
        """
        if self.record.status == "completed":
            self._note_error(CANCELLED)
            self._tell_store()
            await self._updated()

    def abort(self) -> None:
        """Cancel the call from any thread. It counts as finished at once."""
        if self._close(CANCELLED):
            self.cancellation.cancel_soon()

    def _close(self, report: ErrorReport | None) -> bool:
        record = self.record
        if not self.is_open:
            return False
        record.duration_ms = (perf_counter() - self.began) * 1000
        if report is None:
            record.status = "completed"
        else:
            self._note_error(report)
        self._tell_store()
        self.engine.active.discard(self)
        return True

    def _note_error(self, report: ErrorReport) -> None:
        record = self.record
        record.error_code = report.code
        record.error = report.message and clipped(report.message)
        record.retry_after, record.retryable = report.retry_after, report.retryable
        record.status = "cancelled" if report is CANCELLED else "error"
        if record.status == "error" and self.engine.errors is not None:
            self.engine.errors.append(record)

    def _tell_store(self) -> None:
        if self.engine.settings.record_limit:
            self._update = self.engine.store.update_record(self.scope, self.kept)

    async def _updated(self) -> None:
        """The update goes ahead even if this wait is cancelled."""
        update, self._update = self._update, None
        if update:
            await asyncio.shield(asyncio.wrap_future(update))


def open_calls(engine: Engine) -> list[Call]:
    return [call for call in engine.active.copy() if isinstance(call, Call)]


@lru_cache(1024)
def _log_once(source: str | None, warning: str) -> None:
    logger.warning("%r: %s.", source, ascii(warning)[1:-1])


def _digest(purpose: bytes, label: bytes) -> int:
    return int.from_bytes(hashlib.blake2s(purpose + label, digest_size=8).digest())
