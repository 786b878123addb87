"""One call's life: begin, match a rule, generate, finish."""

import asyncio
import hashlib
import inspect
import logging
import re
import time
import traceback
from contextlib import suppress
from typing import Any

from msgspec import UNSET, structs

from ..core import limits
from ..core.entropy import entropy
from ..core.errors import MockGPTError, bad_config
from ..core.faults import Fault
from ..core.jsontext import checked_text, snapshot
from ..core.output import ResponseDescription, describe
from ..core.request import ModelRequest, detached
from .context import GenerationContext, Generator
from .engine import FALLBACK, Engine
from .records import CallRecord, Status
from .rules import Rule, RuleSet, applies, explain_miss
from .state import Stored

logger = logging.getLogger("vidai_asgi")

_PASSING = (MockGPTError, asyncio.CancelledError, KeyboardInterrupt, GeneratorExit)
"""All else from a user's function is its failure, `pytest.fail()` and `sys.exit()` included."""


class Call:
    __slots__ = (
        *("_context", "_rule_sets", "_task", "aborted", "began", "engine", "faults", "generator"),
        *("hits", "index", "now", "record", "request", "scope", "token"),
    )

    def __init__(
        self, engine: Engine, scope: str, index: int, added: RuleSet, request: ModelRequest
    ) -> None:
        self.engine = engine
        self.scope = scope
        self.index = index
        self.request = request
        self.token = None if engine.settings.seed is None else engine.label(scope, index)
        """The source of the call's ids, which repeat only when a seed was given."""
        self.generator: Generator = UNSET
        self._context: GenerationContext | None = None
        self.aborted = False
        """Whether the engine, and not the caller, cancelled it."""
        self.now = engine.clock()
        self.began = time.perf_counter()
        self.faults: list[Fault] = []
        self.hits: list[Rule] = []
        name = entropy.getrandbits(64) if self.token is None else self._draw(b"id")
        self.record = CallRecord(
            f"mock-{name:x}", index, request.model, request.provider, self.now, None, request.stream
        )
        self._rule_sets = (added, engine.rules) if added.rules else (engine.rules,)
        self._task = asyncio.current_task()

    @classmethod
    async def begin(
        cls,
        engine: Engine,
        request: ModelRequest,
        scope: str = "",
        path: str | None = None,
        body_bytes: int = 0,
    ) -> "Call":
        call = cls(engine, scope, *await engine.store.begin(scope), request)
        call.record.path = path
        if engine.settings.record_bodies and body_bytes <= limits.RECORDED_BODY_BYTES:
            call.record.request = detached(request)
        if engine.settings.record_limit:
            await engine.store.add_record(scope, call.record, engine.settings.record_limit)
        engine.active.add(call)
        return call

    def roll(self) -> float:
        """This call's one roll, from 0 up to 100, against which every chance is set."""
        return (self._draw(b"chance") >> 16) / 2**48 * 100

    def jitter(self) -> float:
        return self._draw(b"jitter") / 2**63 - 1

    def _draw(self, purpose: bytes) -> int:
        label = self.engine.label(self.scope, self.index)
        return int.from_bytes(hashlib.blake2s(purpose + label, digest_size=8).digest())

    def add_fault(self, fault: Fault) -> None:
        self.faults.append(fault)
        self.record.fault = ",".join(fault.name for fault in self.faults)

    async def match(self, *, replies: bool = True) -> None:
        """Claim the first rule that applies, and before it at most one that only has a fault.

        A fault that strikes in place of the reply ends the search, so it spends no later rule.
        Without `replies`, the reply comes from elsewhere and only fault rules are tried.
        """
        request, claim = self.request, self.engine.store.claim
        spent: list[Rule] = []
        try:
            prompt = self._select_prompt()
            for rules in self._rule_sets:
                for rule in rules.candidates(prompt):
                    if rule.when is not None and request is self.request:
                        request = detached(request)
                    if not (self._open_to(rule, replies) and applies(rule, request, prompt)):
                        continue
                    if not (hit := await claim(self.scope, str(rule.id), rule.times)):
                        spent.append(rule)
                    elif self._hit(rule, prompt, hit):
                        return
        except _PASSING:
            raise
        except BaseException as error:
            raise self._failure("A `when` or `select_prompt` function", error) from error
        if not replies:
            return
        if self.engine.fallback is None:
            everything = [rule for rules in self._rule_sets for rule in rules.rules]
            raise explain_miss(everything, spent, request, prompt)
        self.record.fallback = True
        self._use(self.engine.fallback, prompt, None, await claim(self.scope, FALLBACK, None))

    def _select_prompt(self) -> str:
        select = self.engine.settings.select_prompt
        prompt: object = select(detached(self.request)) if select else self.request.prompt
        if not isinstance(prompt, str):
            raise bad_config(f"`select_prompt`: must return a string, not {prompt!r:.80}")
        return prompt

    def _open_to(self, rule: Rule, replies: bool) -> bool:
        if rule.generator is not UNSET:
            return replies
        return not self.hits and (replies or rule.fault.stage != "model")

    def _hit(self, rule: Rule, prompt: str, number: int) -> bool:
        """Take what a rule offers, and say whether the search is over."""
        self.hits.append(rule)
        self.record.rule_id = rule.id
        if rule.fault is not None:
            self.add_fault(rule.fault)
            if rule.fault.stage == "request":
                return True
        if rule.generator is UNSET:
            return False
        match = rule.prompt.search(prompt) if isinstance(rule.prompt, re.Pattern) else None
        self._use(rule.generator, prompt, match, number)
        return True

    def _use(
        self, generator: Generator, prompt: str, match: re.Match[str] | None, hit: int
    ) -> None:
        self.generator = generator
        if callable(generator):
            self._context = GenerationContext(
                self.request, prompt, match, hit, self.record, self.engine.seed, self.engine.clock
            )

    async def generate(self) -> Any:
        """Run the generator that `match` chose, once."""
        result = self.generator
        if self._context is None:
            return result
        try:
            result = result(self._context)
            if not isinstance(result, str) and inspect.isawaitable(result):
                result = await result
        except BaseException as error:
            # A generator that awaits something cancelled has failed; its call goes on.
            if self._task is None or self._task.cancelling():
                self._context.signal.set()
                raise
            if isinstance(error, _PASSING) and not isinstance(error, asyncio.CancelledError):
                raise
            owner = "the fallback" if self.record.fallback else f"rule {self.record.rule_id!r}"
            raise self._failure(f"The generator of {owner}", error) from error
        if isinstance(result, str):
            return checked_text(result, "MOCK_GENERATION")
        if isinstance(result, ResponseDescription):
            return result
        return snapshot(result, "MOCK_GENERATION")

    def described(self, generated: Any) -> ResponseDescription:
        """A generator's result as a description, if it is within the output limit."""
        description = describe(generated)
        if description.kind == "model":
            output, limit = description.value, self.engine.settings.max_output_chars
            size = len(output.content or "") + len(output.reasoning or "")
            for call in output.tool_calls:
                size += len(call.name) + len(call.arguments_text)
            if size > limit:
                message = f"The reply has {size:,} characters; max_output_chars is {limit:,}."
                raise MockGPTError("MOCK_OUTPUT_LIMIT", message)
        return description

    def continue_from(self, earlier: Stored) -> None:
        """Put a stored response's history after the request's own instructions."""
        messages = self.request.messages
        lead = next((i for i, m in enumerate(messages) if m.role != "system"), len(messages))
        joined = messages[:lead] + earlier.history + messages[lead:]
        self.request = structs.replace(
            self.request, messages=joined, tools=self.request.tools or earlier.tools
        )
        if self.record.request is not None:
            self.record.request = detached(self.request)

    def _failure(self, culprit: str, error: BaseException) -> MockGPTError:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        said = f"{culprit} raised {error!r:.500}"
        logger.error("%s at %s:%s", said, frame.filename, frame.lineno)
        return MockGPTError("MOCK_INTERNAL", said)

    def elapsed_ms(self) -> float:
        return (time.perf_counter() - self.began) * 1000

    async def finish(
        self, status: Status, code: str | None = None, error: str | None = None
    ) -> None:
        """Close the record. Only the first outcome counts."""
        closed = self._close(status, code, error)
        if (
            (closed or self.aborted)
            and self.engine.store.shared
            and self.engine.settings.record_limit
        ):
            # The client's response does not depend on a record, so a lost one is let go.
            with suppress(MockGPTError):
                await self.engine.store.update_record(self.scope, self.record)

    def abort(self) -> None:
        """Cancel the call from any thread. It counts as finished at once."""
        if self._close("cancelled", "MOCK_CANCELLED", None) and (task := self._task):
            self.aborted = True
            with suppress(RuntimeError):  # its loop has closed
                task.get_loop().call_soon_threadsafe(self._cancel_task)

    def _cancel_task(self) -> None:
        if self._task is not None:
            self._task.cancel()

    def release(self) -> None:
        """The task has left this call, so a late `abort` must not cancel it."""
        self._task = None

    def _close(self, status: Status, code: str | None, error: str | None) -> bool:
        record = self.record
        if record.status != "pending":
            return False
        record.error_code, record.duration_ms = code, self.elapsed_ms()
        record.error = error and error[: limits.RECORDED_TEXT_CHARS]
        record.status = status
        self.engine.active.discard(self)
        if status == "error" and self.engine.errors is not None:
            self.engine.errors.append(record)
        return True
