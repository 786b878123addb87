"""An open call, and the one writer of its record. Steps tell it what they have found."""

import hashlib
import time
import zlib
from contextlib import suppress
from typing import Any

from ..core import limits
from ..core.entropy import new_nonce
from ..core.errors import MockGPTError
from ..core.fault import Fault
from ..core.incoming import Incoming
from ..core.jsontext import encode
from ..core.outcome import ErrorReport, Usage
from ..core.request import ModelRequest, detached
from ..engine.engine import Engine
from ..engine.matching import Match
from ..engine.records import Burst, CallRecord, Status
from ..engine.rules import Rule, RuleSet
from .cancellation import Cancellation

_CANCELLED = "MOCK_CANCELLED"


class Call:
    __slots__ = (
        *("_aborted", "_frames_left", "_text_left", "added_rules", "began", "cancellation"),
        *("engine", "faults", "hits", "nonce", "record", "scope"),
    )

    def __init__(
        self, engine: Engine, scope: str, index: int, added_rules: RuleSet, request: ModelRequest
    ) -> None:
        self.engine = engine
        self.scope = scope
        self.added_rules = added_rules
        self.began = time.perf_counter()
        self.cancellation = Cancellation()
        self.faults: tuple[Fault, ...] = ()
        self.hits: tuple[Rule, ...] = ()
        settings = engine.settings
        if settings.seed is None:
            self.nonce = new_nonce()
            """The source of the call's ids, which repeat only when a seed was given."""
            name = self.nonce[:8].hex()
        else:
            self.nonce = engine.label(scope, index)
            name = f"{_digest(b'id', self.nonce):x}"
        self.record = CallRecord(
            f"mock-{name}",
            index,
            request.model,
            request.provider,
            engine.clock(),
            None,
            request.stream,
        )
        self._aborted = False
        self._frames_left = limits.RECORDED_FRAMES if settings.record_limit else 0
        self._text_left = limits.RECORDED_BODY_BYTES if settings.record_bodies else 0

    @classmethod
    async def begin(
        cls,
        engine: Engine,
        request: ModelRequest,
        scope: str = "",
        incoming: Incoming | None = None,
    ) -> "Call":
        index, added_rules = await engine.store.begin(scope)
        call = cls(engine, scope, index, added_rules, request)
        if incoming:
            call.record.path = incoming.path
        if engine.settings.record_bodies:
            call._note_request(request, incoming)
        if engine.settings.record_limit:
            await engine.store.add_record(scope, call.record, engine.settings.record_limit)
        engine.active.add(call)
        return call

    def chance(self, purpose: bytes) -> float:
        """A seeded number from 0 up to 1, which is this call's own for each purpose."""
        label = self.engine.label(self.scope, self.record.index)
        return (_digest(purpose, label) >> 16) / 2**48

    def elapsed_ms(self) -> float:
        return (time.perf_counter() - self.began) * 1000

    def _note_request(self, request: ModelRequest, incoming: Incoming | None) -> None:
        record = self.record
        if incoming is None or len(incoming.raw) <= limits.RECORDED_BODY_BYTES:
            record.request = detached(request)
        if incoming is not None:
            # `hash` is salted in each process, so the checksum says nothing about the key.
            record.fingerprint = f"{zlib.crc32(incoming.raw, hash(incoming.api_key) % 2**32):08x}"
            count = incoming.headers.get(b"x-stainless-retry-count", b"")[:9]
            record.retry_count = int(count) if count.isdigit() else None

    def note_history(self, request: ModelRequest) -> None:
        """The request again, now with the stored conversation that it continues."""
        if self.record.request is not None:
            self.record.request = detached(request)

    def note_fault(self, fault: Fault) -> None:
        self.faults += (fault,)
        self.record.fault = ",".join(fault.name for fault in self.faults)

    def note_match(self, match: Match) -> None:
        self.hits = match.hits
        self.record.fallback = match.fallback
        for rule in match.hits:
            self.record.rule_id = rule.id
            if rule.fault is not None:
                self.note_fault(rule.fault)

    def note_metadata(self, facts: dict[str, Any]) -> None:
        merged = self.record.metadata | facts
        if len(encode(merged)) > limits.METADATA_BYTES:
            message = f"A call's metadata is limited to {limits.METADATA_BYTES} bytes."
            raise MockGPTError("MOCK_METADATA_LIMIT", message)
        self.record.metadata = merged

    def note_usage(self, usage: Usage) -> None:
        self.record.usage = usage

    def note_response(self, status: int, response_id: str | None) -> None:
        self.record.http_status = status
        if response_id is not None:
            self.record.id = response_id

    def note_frames(self, frames: list[bytes]) -> None:
        """For frames that are about to be written together."""
        record, elapsed = self.record, self.elapsed_ms()
        if record.ttft_ms is None:
            record.ttft_ms = elapsed
        if self._frames_left > 0:
            kept = frames if len(frames) <= self._frames_left else frames[: self._frames_left]
            self._frames_left -= len(kept)
            texts = self._texts(kept) if self._text_left > 0 else None
            record.timeline.append(Burst(elapsed, tuple(map(len, kept)), texts))

    def _texts(self, frames: list[bytes]) -> tuple[str, ...]:
        texts = [frame[: limits.RECORDED_TEXT_CHARS].decode(errors="replace") for frame in frames]
        self._text_left -= sum(map(len, texts))
        return tuple(texts)

    @property
    def is_open(self) -> bool:
        return self.record.status == "pending"

    async def finish(self, report: ErrorReport | None = None) -> None:
        """Close the record as completed, or with an error. Only the first ending counts."""
        self.cancellation.release()
        if report is None:
            closed = self._close("completed")
        else:
            closed = self._close("error", report.code, report.message, report)
        if self.engine.store.shared:
            await self._share(closed)

    async def finish_cancelled(self) -> None:
        self.cancellation.release()
        closed = self._close("cancelled", _CANCELLED)
        if self.engine.store.shared:
            await self._share(closed)

    def abort(self) -> None:
        """Cancel the call from any thread. It counts as finished at once."""
        if self._close("cancelled", _CANCELLED):
            self._aborted = True
            self.cancellation.cancel_soon()

    def _close(
        self,
        status: Status,
        code: str | None = None,
        message: str | None = None,
        report: ErrorReport | None = None,
    ) -> bool:
        record = self.record
        if record.status != "pending":
            return False
        record.error_code, record.duration_ms = code, self.elapsed_ms()
        record.error = message and message[: limits.RECORDED_TEXT_CHARS]
        if report is not None:
            record.retry_after, record.retryable = report.retry_after, report.retryable
        record.status = status
        self.engine.active.discard(self)
        if status == "error" and self.engine.errors is not None:
            self.engine.errors.append(record)
        return True

    async def _share(self, just_closed: bool) -> None:
        """The client's response does not depend on a record, so a lost one is let go."""
        if (just_closed or self._aborted) and self.engine.settings.record_limit:
            with suppress(MockGPTError):
                await self.engine.store.update_record(self.scope, self.record)


def _digest(purpose: bytes, label: bytes) -> int:
    return int.from_bytes(hashlib.blake2s(purpose + label, digest_size=8).digest())
