"""Prometheus metrics. Requests only add to plain tallies; prometheus-client words a scrape.

Every label has a bounded set of values. Workers share their tallies through files.
"""

import asyncio
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from msgspec import msgpack

from ..core.incoming import SOCKET
from ..pipeline.call import Call

CONTENT_TYPE = b"text/plain; version=0.0.4; charset=utf-8"

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", SOCKET})
_BOUNDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_RULE_LABELS = 1000
_CLIENT_LEFT = 499
_SHARE_SECONDS = 0.1

Tallies = dict[tuple[Any, ...], list[float]]
"""By kind and labels: a count for each bucket, and last a sum. A counter has only the sum."""


def _zeroes() -> list[float]:
    return [0] * (len(_BOUNDS) + 2)


class Metrics:
    workers = 1
    _file: Path | None = None

    def __init__(self) -> None:
        self._tallies: Tallies = defaultdict(_zeroes)
        self._open_streams = self._tallies["open",]
        self._rules: dict[str | None, list[float]] = {}

    def count_request(self, method: str, label: str, status: int, seconds: float) -> None:
        """`label` is a route's pattern, never a path that a client made up."""
        tally = self._tallies["request", method if method in _METHODS else "other", label, status]
        tally[bisect_left(_BOUNDS, seconds)] += 1
        tally[-1] += seconds

    def count_stream(self, change: int) -> None:
        self._open_streams[-1] += change

    def count_call(self, method: str, label: str, call: Call) -> None:
        record = call.record
        seconds = (record.ttft_ms or record.duration_ms or 0) / 1000
        self.count_request(method, label, record.http_status or _CLIENT_LEFT, seconds)
        if record.stream and record.ttft_ms is not None:
            tally = self._tallies["first token", record.provider]
            tally[bisect_left(_BOUNDS, seconds)] += 1
            tally[-1] += seconds
        for rule in call.hits:
            (self._rules.get(rule.id) or self._new_rule(rule.id))[-1] += 1
        for fault in call.faults:
            self._tallies["fault", fault.name][-1] += 1
        for check in call.failed_checks:
            self._tallies["check", check][-1] += 1

    def _new_rule(self, rule_id: str | None) -> list[float]:
        if len(self._rules) >= _RULE_LABELS:
            return self._tallies["rule", "(other)"]
        return self._rules.setdefault(rule_id, self._tallies["rule", rule_id])

    async def share(self, file: Path, workers: int) -> None:
        """Keep this worker's tallies in `file`, beside those of the others."""
        self._file, self.workers, written = file, workers, b""
        while True:
            if (data := msgpack.encode(list(self._tallies.items()))) != written:
                file.with_suffix(".new").write_bytes(written := data)
                file.with_suffix(".new").replace(file)
            await asyncio.sleep(_SHARE_SECONDS)

    async def exposition(self) -> bytes:
        from prometheus_client import CollectorRegistry, generate_latest

        found = []
        if self._file:
            await asyncio.sleep(2.5 * _SHARE_SECONDS)  # until the others have written what they had
            for file in set(self._file.parent.glob(f"*{self._file.suffix}")) - {self._file}:
                found += msgpack.decode(file.read_bytes())
        registry = CollectorRegistry()
        registry.register(_Collector([*found, *self._tallies.items()]))
        return generate_latest(registry)


class _Collector:
    def __init__(self, tallies: list[Any]) -> None:
        self._tallies = tallies

    def _added_up(self, kind: str, labels: int) -> Iterator[tuple[list[str], list[float]]]:
        totals: Tallies = defaultdict(_zeroes)
        for (own_kind, *values), tally in self._tallies:
            if own_kind == kind:
                key = tuple(map(str, values[:labels]))
                totals[key] = [a + b for a, b in zip(totals[key], tally, strict=True)]
        return ((list(key), tally) for key, tally in totals.items())

    def collect(self) -> Iterator[Any]:
        from prometheus_client import core

        route = ["method", "path", "status"]
        requests = core.CounterMetricFamily("http_requests", "Requests", labels=route)
        for labels, tally in self._added_up("request", len(route)):
            requests.add_metric(labels, sum(tally[:-1]))
        yield requests
        bounds = [*map(str, map(float, _BOUNDS)), "+Inf"]
        for kind, name, about, names in (
            ("request", "http_request_duration_seconds", "Time to the response", route[:2]),
            ("first token", "vidai_time_to_first_token_seconds", "Time to a frame", ["provider"]),
        ):
            times = core.HistogramMetricFamily(name, about, labels=names)
            for labels, (*counts, total) in self._added_up(kind, len(names)):
                times.add_metric(labels, list(zip(bounds, accumulate(counts), strict=True)), total)
            yield times
        for kind, name, about in (
            ("rule", "vidai_rule_hits", "Hits by rule"),
            ("fault", "vidai_faults", "Faults injected"),
            ("check", "vidai_findings", "Requests that the provider would refuse"),
        ):
            counter = core.CounterMetricFamily(name, about, labels=[kind])
            for labels, tally in self._added_up(kind, 1):
                counter.add_metric(labels, tally[-1])
            yield counter
        [(_, streams)] = self._added_up("open", 0)
        yield core.GaugeMetricFamily("vidai_open_streams", "Streams that are open", streams[-1])
