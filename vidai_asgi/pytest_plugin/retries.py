"""Judges a client's retries. A retry is the same body sent to the same path after a failure."""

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
    for attempts in repeats.values():
        yield from _judge(attempts, max_attempts, max_per_second)


def _judge(records: list[CallRecord], max_attempts: int, max_per_second: int) -> Iterator[str]:
    attempts, unprompted = 1, list[float]()
    for failed, retry in pairwise(records):
        waited = retry.started_at - failed.started_at - (failed.duration_ms or 0)
        if failed.status not in ("error", "cancelled"):
            attempts, unprompted = 1, []
            continue
        if failed.status == "error" and waited < -_TOLERANCE_MS:
            continue  # they overlap, so one is no retry of the other
        attempts += 1
        said = f"Call {retry.index} retried call {failed.index}"
        if failed.retryable is False:
            yield f"{said}, whose error ({failed.http_status}) cannot succeed: {failed.error}"
        elif failed.retry_after is None:
            unprompted = [
                at for at in (*unprompted, retry.started_at) if retry.started_at - at < 1000
            ]
            if len(unprompted) == max_per_second + 1:
                yield f"{said} in a storm: {len(unprompted)} retries within a second."
        elif waited < failed.retry_after * 1000 - _TOLERANCE_MS:
            hint = f"the hinted wait of {failed.retry_after:g} s"
            yield f"{said} after {max(waited, 0):.0f} ms, before {hint}."
        if attempts == max_attempts + 1:
            yield f"{said} in a storm: more than {max_attempts} attempts at one request."
