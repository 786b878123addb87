"""Prometheus metrics. Requests only add to plain tallies, and a scrape has them worded.

Every label has a bounded set of values. Workers share their tallies through files.
"""

import asyncio
from collections import defaultdict
from pathlib import Path
from typing import Any

from msgspec import msgpack

from ..core import limits
from ..core.incoming import SOCKET
from ..engine.engine import Engine
from ..pipeline.call import Call, open_calls
from ..providers.rendering.usage import counted_whole
from ..providers.routing.router import Route
from .tallies import Tallies, observe, zeroes

CONTENT_TYPE = b"text/plain; version=0.0.4; charset=utf-8"

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", SOCKET})
_OTHER = "(other)"
_CLIENT_LEFT = 499
_SHARE_SECONDS = 0.1


class Metrics:
    workers = 1
    _file: Path | None = None

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._tallies: Tallies = defaultdict(zeroes)
        self._open_streams = self._tallies["open",]
        self._rules: dict[str | None, list[float]] = {}
        self._tokens: dict[str, list[float]] = {}
        self._models: set[str] = set()

    def count_request(self, method: str, label: str, status: int, seconds: float) -> None:
        """`label` is a route's pattern, never a path that a client made up."""
        method = method if method in _METHODS else "other"
        observe(self._tallies["request", method, label, status], seconds)

    def count_stream(self, change: int) -> None:
        self._open_streams[-1] += change

    def count_call(self, method: str, route: Route, call: Call) -> None:
        record = call.record
        seconds = (record.ttft_ms or record.duration_ms or 0) / 1000
        self.count_request(method, route.label, record.http_status or _CLIENT_LEFT, seconds)
        if record.stream and record.ttft_ms is not None:
            observe(self._tallies["first token", record.provider], seconds)
        if record.queued_ms is not None:
            observe(self._tallies["queue", self._label(record.model)], record.queued_ms / 1000)
        if (usage := record.usage) and record.status == "completed":
            if usage.input + usage.output != usage.total:  # its provider counts some apart
                usage = counted_whole(route.endpoint.spec, usage)
            tokens = self._tokens.get(record.model) or self._tokens_of(self._label(record.model))
            tokens[0] += usage.input
            tokens[1] += usage.output
            tokens[2] += usage.cached
        for rule in call.hits:
            (self._rules.get(rule.id) or self._new_rule(rule.id))[-1] += 1
        for fault in call.faults:
            self._tallies["fault", fault.name][-1] += 1
        for check in call.failed_checks:
            self._tallies["check", check][-1] += 1

    def _new_rule(self, rule_id: str | None) -> list[float]:
        if len(self._rules) >= limits.RULE_LABELS:
            return self._tallies["rule", _OTHER]
        return self._rules.setdefault(rule_id, self._tallies["rule", rule_id])

    def _tokens_of(self, label: str) -> list[float]:
        return self._tokens.setdefault(label, self._tallies["tokens", label])

    def _label(self, model: str) -> str:
        if model not in self._models:
            if len(self._models) >= limits.MODEL_LABELS or len(model) > limits.MODEL_LABEL_CHARS:
                return _OTHER
            self._models.add(model)
        return model

    def _as_now(self) -> list[Any]:
        """The tallies, with the open calls counted. So those cost nothing until someone looks."""
        gauges: Tallies = defaultdict(zeroes)
        for call in open_calls(self._engine):
            if call.uses_the_model:
                stage = "waiting" if call.is_queued else "running"
                gauges[stage, self._label(call.record.model)][-1] += 1
        # An autoscaler takes a metric that is missing for an error, so an idle model shows 0.
        for model in self._models.copy() or [""]:
            for stage in ("running", "waiting"):
                gauges.setdefault((stage, model), zeroes())
        return [*self._tallies.copy().items(), *gauges.items()]

    async def share(self, file: Path, workers: int) -> None:
        """Keep this worker's tallies in `file`, beside those of the others."""
        self._file, self.workers, written = file, workers, b""
        while True:
            if (data := msgpack.encode(self._as_now())) != written:
                file.with_suffix(".new").write_bytes(written := data)
                file.with_suffix(".new").replace(file)
            await asyncio.sleep(_SHARE_SECONDS)

    async def exposition(self) -> bytes:
        from .exposition import exposition

        found = []
        if self._file:
            await asyncio.sleep(2.5 * _SHARE_SECONDS)  # until the others have written what they had
            for file in set(self._file.parent.glob(f"*{self._file.suffix}")) - {self._file}:
                found += msgpack.decode(file.read_bytes())
        return exposition([*found, *self._as_now()])
