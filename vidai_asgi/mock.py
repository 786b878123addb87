"""`MockGPT`: the engine as its users see it."""

import asyncio
import copy
from collections import Counter
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from msgspec import structs

from .core.budget import Budget
from .core.chat import read_chat
from .core.errors import MockGPTError, bad_request
from .core.jsontext import snapshot
from .core.options import check
from .core.output import StreamOptions
from .core.request import ModelRequest
from .engine.context import Generator
from .engine.engine import Engine
from .engine.records import CallRecord
from .engine.rules import Rule
from .engine.settings import EngineSettings
from .pipeline.call import Call
from .pipeline.generating import generate, match_rules, or_the_fallback, striking_fault

T = TypeVar("T")

_CHUNK_SIZE = 24


class MockGPT:
    """Answers requests by ordered rules. docs/rules.md describes each option."""

    def __init__(
        self,
        rules: Sequence[Rule | Mapping[str, Any]] = (),
        *,
        fallback: Generator = None,
        select_prompt: Callable[[ModelRequest], str] | None = None,
        stream: Mapping[str, float | None] | None = None,
        seed: int | None = None,
        clock: Callable[[], float] | None = None,
        record_limit: int = 100,
        record_bodies: bool = False,
        max_body_bytes: int = 1_048_576,
        max_output_chars: int = 1_000_000,
        state: str | None = None,
    ) -> None:
        pacing = {"chunk_size": _CHUNK_SIZE, **check("stream", stream or {}, dict[str, Any])}
        self._engine = Engine(
            EngineSettings(
                rules=rules,
                fallback=fallback,
                select_prompt=select_prompt,
                stream=check("stream", pacing, StreamOptions),
                seed=seed,
                clock=clock,
                record_limit=record_limit,
                record_bodies=record_bodies,
                max_body_bytes=max_body_bytes,
                max_output_chars=max_output_chars,
                state=state,
            )
        )

    async def generate(self, request: Mapping[str, Any]) -> Any:
        """The result for chat-shaped input: a string, JSON data or a ResponseDescription.

        Delays and faults are described, not performed.
        """
        read = read_chat(snapshot(request, "MOCK_REQUEST"))
        if read.n != 1:
            raise bad_request("generate() returns one result, so `n` must be 1.", "n")
        call = await Call.begin(self._engine, read)
        work = call.cancellation.watching(_described(call, read), None)
        return await call.finished_after(work, retryable=None)

    def generate_sync(self, request: Mapping[str, Any]) -> Any:
        return run_blocking(self.generate(request))

    @property
    def records(self) -> list[CallRecord]:
        """Copies of the latest calls' records, oldest first."""
        return copy.deepcopy(run_blocking(self._engine.store.records("")))

    @property
    def counts(self) -> Counter[str]:
        """Hits by rule id."""
        return run_blocking(self._engine.counts())

    @property
    def active_requests(self) -> int:
        """Calls in this process that have not finished, open streams included."""
        return len(self._engine.active)

    def reset(self) -> None:
        """Clear records, counts, random state and whatever was added or stored at run time."""
        if active := self.active_requests:
            raise MockGPTError("MOCK_ACTIVE", f"Cannot reset while calls are active ({active}).")
        run_blocking(self._engine.reset())


def engine_of(mock: MockGPT) -> Engine:
    return mock._engine


def mock_around(engine: Engine) -> MockGPT:
    mock = MockGPT.__new__(MockGPT)
    mock._engine = engine
    return mock


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    """Wait for a coroutine from sync code, whether or not this thread has a running loop."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        # With a factory, the runner leaves this thread's current loop as it is.
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            return runner.run(coroutine)
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


async def _described(call: Call, request: ModelRequest) -> Any:
    """The generator's own result; or with faults, a description that names them."""
    budget = Budget(call.engine.settings.budget_scale)
    match = await match_rules(call, request, budget)
    if fault := striking_fault(call):
        return structs.replace(fault.describe(), faults=call.faults)
    [made] = await generate(call, await or_the_fallback(call, match, budget), budget)
    if call.keeps_bodies and made.description.kind == "model":
        call.note_reply(made.description.value.parts)
    return copy.deepcopy(
        structs.replace(made.description, faults=call.faults) if call.faults else made.result
    )
