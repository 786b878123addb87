"""What the `vidai` fixture gives a test."""

import threading
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import pytest

from ..asgi.app import VidaiASGI, site_of
from ..asgi.types import Receive, Scope, Send
from ..config import Config
from ..config.loading import ConfigLike, as_config
from ..core.errors import MockGPTError
from ..core.faults import Fault
from ..core.options import check_keys
from ..engine.mock import engine_of, run_blocking
from ..engine.records import CallRecord
from ..engine.rule_data import parse_rules
from ..engine.rules import Rule
from ..server import MockServer
from .retries import bad_retries

if TYPE_CHECKING:
    from ..testing import Transport

_RECORDING: dict[str, Any] = {"record_bodies": True, "record_limit": 10_000}
_OWN_FAILURES = (
    *("MOCK_RULE_NOT_FOUND", "MOCK_SEQUENCE_EXHAUSTED", "MOCK_INTERNAL", "MOCK_GENERATION"),
    *("MOCK_OUTPUT_LIMIT", "MOCK_METADATA_LIMIT", "MOCK_CONFIG", "MOCK_SOURCE", "MOCK_TEMPLATE"),
)
_PATIENCE_SECONDS = 10
_LISTED = 50


class Vidai:
    def __init__(self, app: VidaiASGI, url: str, fault: Fault | None) -> None:
        self.url = url
        self.mock = app.mock
        self.fault = fault and fault.name
        """The fault that `vidai_faults` has set for this run of the test."""
        self._app = app
        self._engine = engine_of(app.mock)
        self._errors = self._engine.errors = deque[CallRecord](maxlen=10_000)

    def add(self, *rules: Rule | Mapping[str, Any]) -> None:
        """Add rules, after those added earlier and before the configured ones."""
        parsed = parse_rules(rules)
        site_of(self._app).check_providers(parsed)
        run_blocking(self._engine.add_rules(parsed))

    @property
    def records(self) -> list[CallRecord]:
        return self.mock.records

    @property
    def counts(self) -> Counter[str]:
        return self.mock.counts

    @cached_property
    def transport(self) -> "Transport":
        from ..testing import Transport

        return Transport(self._app)

    def reset(self) -> None:
        """Cancel open calls, and forget added rules, counts, records and failures."""
        self._errors.clear()
        run_blocking(self._engine.reset())

    def assert_good_retries(self, *, max_attempts: int = 10, max_per_second: int = 3) -> None:
        """Fail if the client retried too early, in vain, or in a storm."""
        __tracebackhide__ = True
        if found := list(bad_retries(self.records, max_attempts, max_per_second)):
            raise AssertionError("\n".join(found[:_LISTED]))

    def problems(self) -> str:
        """Failures of the test's own rules, which the application may have swallowed."""
        failed = [record for record in self._errors.copy() if record.error_code in _OWN_FAILURES]
        return "\n".join(f"Call {r.index}: {r.error_code}: {r.error}" for r in failed[:_LISTED])

    def listing(self) -> str:
        return "\n".join(map(_line, self._live_records()[-_LISTED:])) or "No calls."

    def _live_records(self) -> list[CallRecord]:
        return run_blocking(self._engine.store.records(""))


def _line(record: CallRecord) -> str:
    rule = "fallback" if record.fallback else record.rule_id
    facts = {"rule": rule, "fault": record.fault, "error": record.error_code}
    prompt = f" {record.request.prompt!r:.80}" if record.request else ""
    said = "".join(f" {key}={value}" for key, value in facts.items() if value)
    outcome = f"{record.http_status or '-'} {record.status}"
    return f"{record.index}. {record.path} {record.model}{prompt} -> {outcome}{said}"


class Stage(VidaiASGI):
    """One server for the whole run, which hands each request to the current test's mock."""

    def __enter__(self) -> Self:
        self._current: VidaiASGI | None = None
        self._server = MockServer(self, port=0).__enter__()
        return self

    @property
    def url(self) -> str:
        return self._server.url

    def __exit__(self, *_: object) -> None:
        self._server.close_sync()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._current or super().__call__)(scope, receive, send)

    @contextmanager
    def test(
        self, config: ConfigLike, settings: dict[str, Any], fault: Fault | None, times: int | None
    ) -> Iterator[Vidai]:
        try:
            check_keys(settings, Config.__struct_fields__)
            app = VidaiASGI(Config(**_RECORDING | as_config(config).changes() | settings))
            fixture = Vidai(app, self._server.url, fault)
            if fault:
                fixture.add(Rule(id="vidai_faults", fault=fault, times=times))
        except MockGPTError as error:
            raise pytest.fail.Exception(f"vidai: {error}", pytrace=False) from None
        engine, over = engine_of(app.mock), threading.Event()

        def cut_endless_waits() -> None:
            while not over.wait(_PATIENCE_SECONDS):
                engine.abort("")

        if fault and fault.name in ("hang", "stall") and fault.seconds is None:
            threading.Thread(target=cut_endless_waits, daemon=True).start()
        self._current = app
        try:
            yield fixture
        finally:
            self._current = None
            over.set()
            for call in engine.active.copy():
                call.abort()
