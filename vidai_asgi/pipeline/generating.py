"""The engine's share of a decision: match a rule, and run its generator."""

from typing import Any

from ..core.errors import MockGPTError
from ..core.output import ResponseDescription, describe
from ..core.request import ModelRequest
from ..engine.context import GenerationContext
from ..engine.faults.request import RequestFault
from ..engine.matching import Match, find_match
from ..engine.user_code import run_generator
from .call import Call


async def match_rules(call: Call, request: ModelRequest, replies: bool = True) -> Match:
    """Without `replies`, only rules with nothing but a fault are tried."""
    match = await find_match(call.engine, call.scope, call.added_rules, request, replies)
    call.note_match(match)
    if match.error:
        raise match.error
    return match


def striking_fault(call: Call) -> RequestFault | None:
    """Such a fault ends the decision, so it is the last that the call was given."""
    last = call.faults[-1] if call.faults else None
    return last if isinstance(last, RequestFault) else None


async def generate(call: Call, request: ModelRequest, match: Match) -> list[Any]:
    """The generator's result for each choice, until one is not a model's reply."""
    if not callable(match.generator):
        return [match.generator] * request.n
    engine, index = call.engine, call.record.index
    context = GenerationContext(
        request,
        match.prompt,
        match.found,
        index,
        match.hit_number,
        engine.seed,
        engine.clock,
        call.note_metadata,
    )
    owner = None if match.fallback else match.hits[-1].id
    results = []
    for _ in range(request.n):
        results.append(result := await run_generator(match.generator, context, owner))
        if isinstance(result, ResponseDescription) and result.kind != "model":
            break
    return results


def within_limit(result: Any, max_chars: int) -> ResponseDescription:
    """A generator's result as a description, unless it says too much."""
    description = describe(result)
    if description.kind == "model" and (size := description.value.size) > max_chars:
        message = f"The reply has {size:,} characters; max_output_chars is {max_chars:,}."
        raise MockGPTError("MOCK_OUTPUT_LIMIT", message)
    return description
