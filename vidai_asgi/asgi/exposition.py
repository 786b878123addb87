"""Words the tallies of one or more workers for a Prometheus scrape."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from .tallies import BOUNDS, TOKEN_KINDS, Tallies, zeroes

_ROUTE = ["method", "path", "status"]

# The kind of tally, and the metric's name, description and labels
_HISTOGRAMS = (
    ("request", "http_request_duration_seconds", "Time to the response", _ROUTE[:2]),
    ("first token", "vidai_time_to_first_token_seconds", "Time to a frame", ["provider"]),
    ("queue", "vidai_queue_time_seconds", "Time that calls waited for a slot", ["model"]),
)
_COUNTERS = (
    ("rule", "vidai_rule_hits", "Hits by rule", ["rule"]),
    ("fault", "vidai_faults", "Faults injected", ["fault"]),
    ("check", "vidai_findings", "Requests that the provider would refuse", ["check"]),
)
_GAUGES: tuple[tuple[str, str, str, list[str]], ...] = (
    ("open", "vidai_open_streams", "Streams that are open", []),
    ("running", "vidai_running_calls", "Calls that are generating", ["model"]),
    ("waiting", "vidai_waiting_calls", "Calls that are waiting for a slot", ["model"]),
    ("running", "vllm:num_requests_running", "As vidai_running_calls", ["model_name"]),
    ("waiting", "vllm:num_requests_waiting", "As vidai_waiting_calls", ["model_name"]),
)


def exposition(tallies: list[Any]) -> bytes:
    """`tallies` are the items of each worker's Tallies."""
    registry = CollectorRegistry()
    registry.register(_Collector(tallies))
    return generate_latest(registry)


class _Collector:
    def __init__(self, tallies: list[Any]) -> None:
        self._tallies = tallies

    def _added_up(self, kind: str, labels: int) -> Iterator[tuple[list[str], list[float]]]:
        totals: Tallies = defaultdict(zeroes)
        for (own_kind, *values), tally in self._tallies:
            if own_kind == kind:
                key = tuple(map(str, values[:labels]))
                totals[key] = [a + b for a, b in zip(totals[key], tally, strict=True)]
        return ((list(key), tally) for key, tally in totals.items())

    def collect(self) -> Iterator[Any]:
        requests = CounterMetricFamily("http_requests", "Requests", labels=_ROUTE)
        for labels, tally in self._added_up("request", len(_ROUTE)):
            requests.add_metric(labels, sum(tally[:-1]))
        yield requests
        tokens = CounterMetricFamily("vidai_tokens", "Of completed calls", labels=["model", "kind"])
        for [model], tally in self._added_up("tokens", 1):
            for kind, count in zip(TOKEN_KINDS, tally, strict=False):
                tokens.add_metric([model, kind], count)
        yield tokens
        bounds = [*map(str, map(float, BOUNDS)), "+Inf"]
        for kind, name, about, names in _HISTOGRAMS:
            times = HistogramMetricFamily(name, about, labels=names)
            for labels, (*counts, total) in self._added_up(kind, len(names)):
                times.add_metric(labels, list(zip(bounds, accumulate(counts), strict=True)), total)
            yield times
        for family, table in ((CounterMetricFamily, _COUNTERS), (GaugeMetricFamily, _GAUGES)):
            for kind, name, about, names in table:
                metric = family(name, about, labels=names)
                for labels, tally in self._added_up(kind, len(names)):
                    metric.add_metric(labels, tally[-1])
                yield metric
