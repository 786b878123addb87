"""The middle of the order of answers: after the rules, the cassettes and then an upstream."""

import asyncio

from msgspec.structs import replace

from ..cassettes.library import Found
from ..cassettes.meaning import Meaning
from ..cassettes.recorders import Recorder
from ..cassettes.recording import Recording
from ..core.budget import Budget
from ..core.errors import MockGPTError
from ..core.outcome import Raw
from ..core.threads import waiting_threads
from ..engine.engine import REPEATS
from ..engine.matching import Match, with_fallback
from ..engine.state.collection import stored_responses
from ..providers.rendering.context import RenderContext
from .call import Call
from .decision import Decision
from .forwarding import forwarded
from .handed_out import pointing_here
from .inputs import CallInput
from .replaying import replayed
from .service import Service
from .sources import Sources
from .timing import Wait
from .translating import Untranslatable

_READING_SCALE = 10
"""A recording has its own limit, so reading it is not held to one request's budget."""


async def consult(
    service: Service,
    call: Call,
    given: CallInput,
    context: RenderContext,
    wait: Wait,
    match: Match,
    objection: MockGPTError | None,
) -> Decision | None:
    """None leaves the request to the fallback, or to our `objection` to it."""
    sources = service.sources
    assert sources is not None
    upstream, meaning = sources.upstream_for(given), None
    if sources.replays:
        meaning = await given.budget.run(sources.library.interpreter.meaning_of, given.incoming)
        # Another provider's answer is no stand-in for one that is about to be recorded, and
        # it says nothing of whether this provider would take the request.
        recorder = sources.recorder if upstream else None
        found = own = await _in_its_own_api(sources, given, meaning)
        if not (found or objection or recorder):
            found = await _in_another_api(sources, call, given, context, meaning)
        recording = await _whose_turn(call, found, recorder) if found else None
        if found and recording and not (upstream and recording.exchange.refuses_the_key):
            reply = await Budget(_READING_SCALE).run(recording.reply)
            call.note_source(cassette=recording.place.cassette)
            try:
                is_exact = found.in_the_same_form
                decision = await replayed(service, call, given, context, wait, reply, is_exact)
                return _passed_on(decision, given, from_the_provider=own is not None)
            except Untranslatable:
                if upstream is None:
                    raise
    if await _is_stored_here(call, given):
        return None
    if upstream:
        decision = await forwarded(service, call, given, context, wait, upstream, meaning)
        return _passed_on(decision, given, from_the_provider=True)
    if sources.upstreams and given.route.served:
        sources.note_no_upstream(given)
    if meaning and call.engine.fallback is None:
        await _explain_miss(sources, call, given, meaning, match, objection)
    return None


def _passed_on(decision: Decision, given: CallInput, from_the_provider: bool) -> Decision:
    outcome = decision.outcome
    if isinstance(outcome, Raw) and given.route.endpoint.action == "resource":
        outcome = pointing_here(outcome, given)
    return replace(decision, outcome=outcome, from_the_provider=from_the_provider)


async def _whose_turn(call: Call, found: Found, recorder: Recorder | None) -> Recording | None:
    """The last one repeats, unless the recorder wants the next answer too."""
    recordings, turn = found.recordings, 1
    wants_more = recorder and found.in_the_same_form and recorder.adds_to(recordings[-1].place)
    if len(recordings) > 1 or wants_more:
        turn = await call.engine.store.claim(call.scope, REPEATS + found.key, None)
    if turn <= len(recordings):
        return recordings[turn - 1]
    return None if wants_more else recordings[-1]


async def _in_its_own_api(sources: Sources, given: CallInput, meaning: Meaning) -> Found | None:
    found = sources.library.find(meaning)
    if found is None and sources.recorder:
        provider, loop = sources.provider_for(given), asyncio.get_running_loop()
        await loop.run_in_executor(waiting_threads(), sources.recorder.look_for, meaning, provider)
        found = sources.library.find(meaning)
    return found


async def _in_another_api(
    sources: Sources, call: Call, given: CallInput, context: RenderContext, meaning: Meaning
) -> Found | None:
    if (chat := meaning.chat) is None:
        return None
    found = sources.library.find_elsewhere(chat, chat.same_conversation)
    if found is None and call.history:  # other APIs are sent the turns that this one stores
        whole = replace(chat.request, messages=context.request.messages, previous_id=None)
        key = await given.budget.run(sources.library.interpreter.conversation_key, whole)
        found = sources.library.find_elsewhere(chat, key)
    return found


async def _is_stored_here(call: Call, given: CallInput) -> bool:
    """A response that we made up is one that no provider knows."""
    route, resource = given.route, given.route.endpoint.spec.resource
    cancels = resource is not None and resource.kind == "response"
    if not (route.served and (cancels or route.endpoint.action in ("load", "delete"))):
        return False
    stored = await call.engine.store.get(call.scope, stored_responses(), route.params.get("id", ""))
    return bool(stored and stored.body)


async def _explain_miss(
    sources: Sources,
    call: Call,
    given: CallInput,
    meaning: Meaning,
    match: Match,
    objection: MockGPTError | None,
) -> None:
    """In strict mode, nothing is made up in place of a recording. A resource is not made up."""
    route, endpoint, engine = given.route, given.route.endpoint, call.engine
    is_the_users = endpoint.action == "echo" or (
        endpoint.origin.users and endpoint.action != "generate"
    )
    if route.served and (objection or is_the_users or endpoint.action == "resource"):
        return
    quotes, advice = call.keeps_bodies, sources.advice_for(given)
    told = [await given.budget.run(sources.library.explain_miss, meaning, quotes)]
    if objection:
        message = " ".join([objection.message, *told, advice]).strip()
        raise MockGPTError(objection.code, message, objection.status, objection.details)
    details = None
    if endpoint.action == "generate":
        of_rules = await with_fallback(
            engine, call.scope, call.added_rules, match, call.sent, given.budget
        )
        if of_rules.error and (details := of_rules.error.details)["nearest"]:
            told.append(of_rules.error.message)
    raise MockGPTError("MOCK_RULE_NOT_FOUND", " ".join([*told, advice]).strip(), None, details)
