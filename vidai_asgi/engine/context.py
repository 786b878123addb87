"""What a generator is, and what it is given."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import count
from random import Random
from typing import Any

from msgspec import Struct

from ..core.budget import Budget
from ..core.errors import MockGPTError, bad_config
from ..core.jsontext import Json, snapshot
from ..core.output import ResponseDescription
from ..core.request import ModelRequest, detached

Generator = Any
"""A string, JSON data, a ResponseDescription, or a sync or async function that returns one."""
Clock = Callable[[], float]


class CallRandom(Random):
    """A `random.Random`. Calling it gives the next float from 0 to 1."""

    def __call__(self) -> float:
        return self.random()


class GenerationContext:
    """What a generator is given. docs/generators.md describes each attribute."""

    def __init__(
        self,
        request: ModelRequest,
        prompt: str,
        match: re.Match[str] | None,
        call_index: int,
        rule_index: int,
        seed: int,
        clock: Clock,
        on_report: Callable[[dict[str, Any]], None],
        budget: Budget,
    ) -> None:
        self._request = request
        self.prompt = prompt
        self.match = match
        self.call_index = call_index
        self.rule_index = rule_index
        self.clock = clock
        self._on_report = on_report
        self._seed = seed
        self._budget = budget
        self._choice_numbers = count()

    @cached_property
    def request(self) -> ModelRequest:
        return detached(self._request)

    @cached_property
    def random(self) -> CallRandom:
        """This call's own random stream, which depends only on the seed and `call_index`."""
        return CallRandom(self.call_index << 32 | self._seed)

    @cached_property
    def signal(self) -> threading.Event:
        """Set when the call is cancelled, for work in a thread, which cancellation cannot reach."""
        return threading.Event()

    def report(self, metadata: Mapping[str, Any]) -> None:
        """Add JSON facts to the call's record."""
        facts = snapshot(metadata, "MOCK_GENERATION")
        if not isinstance(facts, dict):
            raise MockGPTError("MOCK_GENERATION", "report() takes a mapping")
        self._on_report(facts)


class Written(Struct, frozen=True):
    """A generator that remembers how it was written, so that it can be listed and shared."""

    data: Json
    generator: Generator

    def __call__(self, context: GenerationContext) -> Any:
        return evaluate(self.generator, context)


class InTurn(Struct, frozen=True):
    """A generator that hands each of its rule's hits to the next of some others."""

    steps: list[Generator]

    def step(self, hit: int) -> Generator:
        if hit > len(self.steps):
            message = f"The sequence has {len(self.steps)} items; this is hit {hit}."
            raise MockGPTError("MOCK_SEQUENCE_EXHAUSTED", message)
        return self.steps[hit - 1]

    def __call__(self, context: GenerationContext) -> Any:
        return evaluate(self.step(context.rule_index), context)


class ByHistory(Struct, frozen=True):
    """A generator that hands each request to the step that its conversation has reached."""

    steps: list[Generator]
    position: Callable[[ModelRequest], int]

    def step(self, request: ModelRequest) -> Generator:
        if (at := self.position(request)) >= len(self.steps):
            message = (
                f"The script ends at step {len(self.steps)}; this request is at step {at + 1}."
            )
            raise MockGPTError("MOCK_SEQUENCE_EXHAUSTED", message)
        return self.steps[at]

    def __call__(self, context: GenerationContext) -> Any:
        return evaluate(budget_of(context).charge_for(self.step, shared_request(context)), context)


class Pure(Struct, frozen=True):
    """A built-in generator that may take long. It has no effects, so it can run in any thread."""

    choices: Callable[[GenerationContext, int], Iterator[Any]]
    """Its result for each choice, from the one with that number on."""

    def __call__(self, context: GenerationContext) -> Any:
        """A user's function calls it once for each choice."""
        first = next(context._choice_numbers)
        return budget_of(context).charge_for(lambda: next(self.choices(context, first)))


def innermost(generator: Generator, hit: int, request: ModelRequest) -> Generator:
    """The generator that this one comes to, for that request and that hit of its rule."""
    while isinstance(generator, Written | InTurn | ByHistory):
        if isinstance(generator, Written):
            generator = generator.generator
        else:
            generator = (
                generator.step(hit) if isinstance(generator, InTurn) else generator.step(request)
            )
    return generator


def is_fixed(generator: Generator) -> bool:
    """Whether it gives the same result for every call."""
    return not callable(generator.generator if isinstance(generator, Written) else generator)


def shared_request(context: GenerationContext) -> ModelRequest:
    """The request itself, for built-in generators, which change nothing in it."""
    return context._request


def budget_of(context: GenerationContext) -> Budget:
    return context._budget


def seed_of(context: GenerationContext) -> int:
    """The mock's, which unlike `random` does not depend on how many calls came before."""
    return context._seed


def prepare(generator: Generator) -> Generator:
    """A generator that later changes to the caller's data cannot affect."""
    if getattr(generator, "builds_generators", False):
        raise bad_config(f"call it, as in generators.{generator.__name__}()")
    if callable(generator) or isinstance(generator, ResponseDescription):
        return generator
    return snapshot(generator, "MOCK_CONFIG")


def evaluate(generator: Generator, context: GenerationContext) -> Any:
    """The generator's result, which may be awaitable."""
    return generator(context) if callable(generator) else generator
