"""Prometheus metrics. Each app has its own registry, and every label's values are bounded."""

import os
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from ..engine.call import Call

CONTENT_TYPE = b"text/plain; version=0.0.4; charset=utf-8"
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_RULE_LABELS = 1000
_CLIENT_LEFT = 499


class Metrics:
    workers = 1
    """With more, a scrape adds up the files that all of them write."""

    def __init__(self) -> None:
        own = self._registry = CollectorRegistry()
        route = ["method", "path"]
        self._requests = Counter("http_requests", "Requests", [*route, "status"], registry=own)
        self._duration = Histogram(
            "http_request_duration_seconds",
            "Time to the response",
            route,
            registry=own,
            buckets=_BUCKETS,
        )
        self._first_token = Histogram(
            "vidai_time_to_first_token_seconds",
            "Time to a stream's first frame",
            ["provider"],
            registry=own,
            buckets=_BUCKETS,
        )
        self.open_streams = Gauge(
            "vidai_open_streams",
            "Streams that have not ended",
            registry=own,
            multiprocess_mode="livesum",
        )
        self._hits = Counter("vidai_rule_hits", "Hits by rule", ["rule"], registry=own)
        self._faults = Counter("vidai_faults", "Faults injected", ["fault"], registry=own)
        self._by_route: dict[tuple[str, str, int], tuple[Any, Any]] = {}
        self._by_provider: dict[str, Any] = {}
        self._by_rule: dict[str | None, Any] = {}

    def count_request(self, method: str, label: str, status: int, seconds: float) -> None:
        """`label` is a route's pattern, never a path that a client made up."""
        key = (method if method in _METHODS else "other", label, status)
        if (children := self._by_route.get(key)) is None:
            children = self._requests.labels(*key), self._duration.labels(*key[:2])
            self._by_route[key] = children
        children[0].inc()
        children[1].observe(seconds)

    def count_call(self, method: str, label: str, call: Call) -> None:
        record = call.record
        seconds = (record.ttft_ms or record.duration_ms or 0) / 1000
        self.count_request(method, label, record.http_status or _CLIENT_LEFT, seconds)
        if record.stream and record.ttft_ms is not None:
            if record.provider not in self._by_provider:
                self._by_provider[record.provider] = self._first_token.labels(record.provider)
            self._by_provider[record.provider].observe(seconds)
        for rule in call.hits:
            (self._by_rule.get(rule.id) or self._new_rule(rule.id)).inc()
        for fault in call.faults:
            self._faults.labels(fault.name).inc()

    def _new_rule(self, rule_id: str | None) -> Any:
        if len(self._by_rule) >= _RULE_LABELS:
            return self._hits.labels("(other)")
        return self._by_rule.setdefault(rule_id, self._hits.labels(rule_id))

    def exposition(self) -> bytes:
        if self.workers == 1:
            return generate_latest(self._registry)
        from prometheus_client.multiprocess import MultiProcessCollector

        registry = CollectorRegistry()
        MultiProcessCollector(registry, os.environ[SHARED_FOLDER])  # type: ignore[no-untyped-call]
        return generate_latest(registry)
