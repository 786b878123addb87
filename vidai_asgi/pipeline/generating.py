"""The engine's share of a decision: match a rule, and run its generator."""

import asyncio
from itertools import repeat
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from ..core.budget import Budget, Forecast
from ..core.errors import MockGPTError
from ..core.output import ResponseDescription, describe
from ..core.request import ModelRequest, detached
from ..engine.context import GenerationContext, Pure, innermost
from ..engine.faults.request import RequestFault
from ..engine.matching import Match, find_match, with_fallback
from ..engine.user_code import run_generator
from .call import Call
from .filling import filled

# What a reply costs later, when it is encoded and laid out. One of the usual longest is brief work.
_CHARS_PER_STEP = 200
_BYTES_PER_CHAR = 16

_BITS_OF_A_SEED = 96
"""Those of the mock's seed and of a call's index."""


class Generated(Struct, frozen=True):
    result: Any
    """As the generator gave it."""
    description: ResponseDescription


async def match_rules(
    call: Call, request: ModelRequest, budget: Budget, replies: bool = True
) -> Match:
    """Without `replies`, only rules with nothing but a fault are tried."""
    match = await find_match(
        call.engine, call.scope, call.added_rules, request, call.sent, replies, budget
    )
    call.note_match(match)
    if match.error:
        raise match.error
    return match


async def or_the_fallback(call: Call, match: Match, budget: Budget) -> Match:
    if match.generator is not UNSET:
        return match
    match = await with_fallback(call.engine, call.scope, call.added_rules, match, call.sent, budget)
    if match.error:
        raise match.error
    call.note_fallback()
    return match


def striking_fault(call: Call) -> RequestFault | None:
    """Such a fault ends the decision, so it is the last that the call was given."""
    last = call.faults[-1] if call.faults else None
    return last if isinstance(last, RequestFault) else None


async def generate(call: Call, match: Match, budget: Budget, number: int = 0) -> list[Generated]:
    """The generator's result for each choice, until one is not a model's reply.

    `number` is the prompt's place in its batch, so that each has its own random stream.
    """
    engine, request, generator = call.engine, match.request, match.generator
    max_chars = engine.settings.max_output_chars

    def new_context() -> GenerationContext:
        return GenerationContext(
            request,
            match.prompt,
            match.found,
            call.record.index,
            match.hit_number,
            number << _BITS_OF_A_SEED | engine.seed,
            engine.clock,
            call.note_metadata,
            budget,
        )

    def all_at_once() -> list[Generated]:
        choices = _Choices(request, max_chars, budget)
        is_pure = isinstance(generator, Pure)
        results = generator.choices(new_context(), 0) if is_pure else repeat(generator)
        while not choices.are_complete:
            choices.add(next(results))
        return choices.made

    if callable(generator) and not isinstance(generator, Pure):
        generator = await budget.run(innermost, generator, match.hit_number, request)
    if isinstance(generator, Pure) or not callable(generator):
        return await budget.run(all_at_once)

    # A user's function runs once for each choice, and where the user expects: on the loop.
    choices, context = _Choices(request, max_chars, budget), new_context()
    if budget.is_long:  # so its copy of the request would take long to make there
        context.request = await budget.run(detached, request)
    owner = None if match.fallback else match.hits[-1].id
    while not choices.are_complete:
        if choices.made:
            await asyncio.sleep(0)
        choices.add(await run_generator(generator, context, owner))
    return choices.made


class _Choices:
    """Collects a request's choices, and refuses it as soon as the rest would be over its budget."""

    def __init__(self, request: ModelRequest, max_chars: int, budget: Budget) -> None:
        self._request, wanted = request, request.n
        self.made: list[Generated] = []
        self.are_complete = False
        self._wanted, self._max_chars, self._budget = wanted, max_chars, budget
        self._forecast = Forecast(f"its {wanted} choices", wanted, budget) if wanted > 1 else None

    def add(self, result: Any) -> None:
        description = describe(result)
        if self._request.extras.min_tokens and description.kind == "model":
            description = replace(description, value=filled(description.value, self._request))
        self.made.append(Generated(result, description))
        self.are_complete = len(self.made) == self._wanted or description.kind != "model"
        if description.kind == "model":
            self._pay_for(description.value.size)

    def _pay_for(self, chars: int) -> None:
        if chars > self._max_chars:
            message = (
                f"The reply has {chars:,} characters; max_output_chars is {self._max_chars:,}."
            )
            raise MockGPTError("MOCK_OUTPUT_LIMIT", message)
        steps, size = chars // _CHARS_PER_STEP, chars * _BYTES_PER_CHAR
        self._budget.spend("the length of its reply", steps, size)
        if self._forecast:
            self._forecast.after(len(self.made))
