"""A call's record as a store holds it."""

from collections.abc import Iterator, Sequence
from sys import getsizeof

from msgspec import Raw, Struct, json, structs

from ...core import limits
from ...core.jsontext import encode
from ...core.request import ModelRequest
from ..records import CallRecord
from .sizes import decoded_size

_PER_RECORD = 1000
"""It covers a timeline of one frame too."""
_PER_BURST = 160
_PER_FRAME = 48
_BATCH_BYTES = limits.MIB


class KeptRecord(Struct, eq=False):
    record: CallRecord
    request: bytes = b""
    """The recorded request, as JSON: its size is then known, and far less than as objects."""
    size: int = 0
    """What the store counts it for; 0 once the store has let it go."""
    mark: str = ""
    """Tells it from other calls' records in Redis."""

    def measure(self) -> int:
        """The bytes of memory that it takes now."""
        record = self.record
        chars = len(record.model) + len(record.path or "") + len(record.error or "")
        if record.warnings:
            chars += sum(map(len, record.warnings))
        if record.spec:
            chars += sum(
                map(len, (record.prompt or "", record.request_text or "", *record.left_out))
            )
        size = _PER_RECORD + 4 * chars + len(self.request)
        for burst in record.timeline:
            size += _PER_BURST + _PER_FRAME * len(burst.sizes)
            if burst.frames:
                size += sum(map(getsizeof, burst.frames + (burst.rests or ())))
        if record.metadata:
            size += decoded_size(encode(record.metadata))
        if record.headers is not None or record.reply:
            size += decoded_size(encode((record.headers, record.query, record.reply)))
        return size

    def is_plain(self) -> bool:
        """Whether its call has added no more than the allowance that every record has."""
        record = self.record
        if record.spec or record.error or record.metadata or record.warnings:
            return False
        return len(record.timeline) == 1 and len(record.timeline[0].sizes) == 1

    def whole(self) -> CallRecord:
        if not self.request:
            return self.record
        return structs.replace(self.record, request=json.decode(self.request, type=ModelRequest))

    def whole_json(self) -> bytes:
        request = Raw(self.request) if self.request else self.record.request
        return encode(structs.replace(self.record, request=request))

    def brief_json(self) -> bytes:
        details = dict.fromkeys(("request", "headers", "query", "reply", "prompt", "request_text"))
        return encode(structs.replace(self.record, timeline=[], **details))


def in_batches(records: Sequence[KeptRecord]) -> Iterator[list[KeptRecord]]:
    """Groups that are quick to fetch and to encode."""
    batch, size = [], 0
    for kept in records:
        batch.append(kept)
        size += kept.size
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
