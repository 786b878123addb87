"""What a socket asks of the rules beside its turns: its handshake's fate, and what the user said.

Only a rule that names that `endpoint` applies, so that no other is spent on it. If none does,
there is no call, and no record.
"""

from msgspec import UNSET

from ..core.budget import Budget
from ..core.incoming import Incoming
from ..core.outcome import Failure
from ..core.request import TRANSCRIPTION, Message, ModelRequest
from ..core.results import result_for
from ..engine.engine import Engine
from ..engine.faults.request import status_error
from ..engine.matching import Match, find_match
from ..pipeline.call import Call
from ..pipeline.generating import generate, striking_fault
from ..providers.routing.endpoint import Endpoint


def side_request(endpoint: Endpoint, task: str, model: str, prompt: str = "") -> ModelRequest:
    messages = (Message("user", prompt),) if prompt else ()
    return ModelRequest(model, messages, False, {}, endpoint.provider, endpoint.name, task=task)


async def ask(engine: Engine, scope: str, request: ModelRequest, head: Incoming) -> Match:
    added, budget = await engine.store.rules(scope), Budget(engine.settings.budget_scale)
    match = await find_match(engine, scope, added, request, head, True, budget, named_only=True)
    if match.error:
        raise match.error
    return match


async def scripted_transcript(
    engine: Engine, scope: str, request: ModelRequest, head: Incoming, socket_id: str
) -> str | None:
    """None if no rule gives one. It raises if a rule makes the transcription fail."""
    match = await ask(engine, scope, request, head)
    if not match.hits:
        return None
    call = await Call.begin(engine, request, scope, head)
    call.note_metadata({"socket": socket_id})
    return await call.finished_after(_transcript(call, match))


async def _transcript(call: Call, match: Match) -> str | None:
    call.note_match(match)
    if fault := striking_fault(call):
        outcome = fault.strike()
        raise outcome.error if isinstance(outcome, Failure) else status_error(500)
    if call.faults:
        call.note_warning(f"A socket's transcript has no form for {call.faults[0].name}")
    if match.generator is UNSET:
        return None
    [made] = await generate(call, match, Budget(call.engine.settings.budget_scale))
    if made.description.kind == "http":
        raise status_error(made.description.value.status)
    text: str = result_for(TRANSCRIPTION, made.result)
    if call.keeps_bodies:
        call.note_reply(made.description.value.parts)
    return text
