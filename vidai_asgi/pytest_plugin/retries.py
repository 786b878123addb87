"""Judges a client's retries. A retry is the same body, path and key again, after a failure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..engine.records import CallRecord

_TOLERANCE_MS = 15


def bad_retries(
    records: Sequence[CallRecord], max_attempts: int, max_per_second: int
) -> Iterator[str]:
    repeats = defaultdict(list)
    for record in records:
        repeats[record.path, record.fingerprint].append(record)
    for same in repeats.values():
        for attempts in _chains(same):
            yield from _judge(attempts, max_attempts, max_per_second)


def _waited(failed: CallRecord, retry: CallRecord) -> float:
    return retry.started_at - failed.started_at - (failed.duration_ms or 0)


def _chains(records: list[CallRecord]) -> Iterator[list[CallRecord]]:
    """Tell concurrent callers apart: each retry follows the oldest failure that it can.

    Retries that an SDK has numbered choose first.
    """
    failures = [record for record in records if record.status in ("error", "cancelled")]
    retries: dict[int, CallRecord] = {}
    for retry in sorted(records, key=lambda record: not record.retry_count):
        for failed in failures:
            numbered = not retry.retry_count or failed.retry_count == retry.retry_count - 1
            over = failed.status == "cancelled" or _waited(failed, retry) > -_TOLERANCE_MS
            if failed.index < retry.index and numbered and over:
                retries[failed.index] = retry
                failures.remove(failed)
                break
    later = {retry.index for retry in retries.values()}
    for chain in ([record] for record in records if record.index not in later):
        while chain[-1].index in retries:
            chain.append(retries[chain[-1].index])
        yield chain


def _judge(attempts: list[CallRecord], max_attempts: int, max_per_second: int) -> Iterator[str]:
    recent: list[float] = []
    for failed, retry in pairwise(attempts):
        said, waited = f"Call {retry.index} retried call {failed.index}", _waited(failed, retry)
        if failed.retryable is False:
            yield f"{said}, whose error ({failed.http_status}) cannot succeed: {failed.error}"
        elif failed.retry_after is None:
            recent = [at for at in (*recent, retry.started_at) if retry.started_at - at < 1000]
            if len(recent) == max_per_second + 1:
                yield f"{said} in a storm: {len(recent)} retries within a second."
        elif waited < failed.retry_after * 1000 - _TOLERANCE_MS:
            hint = f"the hinted wait of {failed.retry_after:g} s"
            yield f"{said} after {max(waited, 0):.0f} ms, before {hint}."
    if len(attempts) > max_attempts:
        yield f"Call {attempts[0].index} began a storm: {len(attempts)} attempts at one request."
