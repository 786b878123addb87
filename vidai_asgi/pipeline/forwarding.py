"""An upstream's response as a decision. It is relayed as it arrives, unless a fault needs all."""

import asyncio
from functools import partial
from urllib.parse import unquote, urlsplit

from ..cassettes.exchange import Exchange, passed_on
from ..cassettes.meaning import Meaning
from ..cassettes.recorders import Recorder, as_saved
from ..cassettes.recording import read_reply
from ..core import limits
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.outcome import Raw
from ..core.threads import waiting_threads
from ..providers.rendering.context import RenderContext
from ..providers.replies import transcript_for
from ..upstreams.addresses import Upstream
from ..upstreams.arrival import Arrival
from .call import Call
from .decision import Decision
from .handed_out import has_urls_in_its_body
from .inputs import CallInput
from .replaying import error_report, needs_wording, note_reply, translation
from .service import Service
from .timing import NO_WAIT, Wait, has_own_latency


async def forwarded(
    service: Service,
    call: Call,
    given: CallInput,
    context: RenderContext,
    wait: Wait,
    upstream: Upstream,
    meaning: Meaning | None,
) -> Decision:
    call.note_source(upstream=upstream.provider)
    wait = wait if has_own_latency(service.conditions_of(call), given.overrides) else NO_WAIT
    endpoint = given.route.endpoint if given.generates else None
    arrival = call.upstream_body = Arrival(
        _request(service, given, upstream),
        service.config.upstream_timeout_ms / 1000,
        transcript_for(endpoint) if endpoint else None,
        given.request.stream,
        bool(service.sources and service.sources.recorder),
        partial(_has_arrived, service, call, context, meaning),
    )
    await arrival.begin()
    status, encoding = arrival.exchange.status, arrival.encoding
    is_worded = status == 200 and needs_wording(call.faults, given, encoding)
    is_needed_whole = is_worded or has_urls_in_its_body(given)
    if status < 300 and not is_needed_whole and (encoding or not call.faults):
        headers = passed_on(arrival.exchange.headers) + arrival.length_header
        return Decision(Raw(status, headers, arrival), context, wait, call.faults)
    exchange = await arrival.whole()
    reply = await given.budget.run(read_reply, exchange, endpoint, given.request.stream)
    if is_worded:
        return await translation(service, call, given, context, wait, reply)
    raw = Raw(status, reply.headers, exchange.body, error_report(reply))
    return Decision(raw, context, wait, call.faults)


def _request(service: Service, given: CallInput, upstream: Upstream) -> Exchange:
    """An exchange that has no response yet."""
    incoming, sources = given.incoming, service.sources
    assert sources is not None
    if sources.via in incoming.headers.get(b"via", b""):
        message = f"The upstream of {upstream.provider} leads back to this mock."
        raise MockGPTError("MOCK_UPSTREAM", message)
    url = upstream.url_for(incoming, given.route)
    headers = dict(upstream.headers_for(incoming))
    headers[b"via"] = b", ".join(filter(None, [headers.get(b"via"), sources.via]))
    return Exchange(
        method=incoming.method,
        url=url,
        request_headers=list(headers.items()),
        request_body=incoming.raw,
        provider=upstream.provider,
        path=None if unquote(urlsplit(url).path) == incoming.path else incoming.path,
    )


async def _has_arrived(
    service: Service, call: Call, context: RenderContext, meaning: Meaning | None, arrival: Arrival
) -> None:
    if arrival.transcript:
        await note_reply(service, call, context, arrival.transcript)
    recorder = service.sources.recorder if service.sources else None
    if recorder and meaning and (service.config.record_failures or not arrival.has_failed):
        await _save(recorder, call, arrival.collected(), context.incoming, meaning)


async def _save(
    recorder: Recorder, call: Call, exchange: Exchange | None, incoming: Incoming, meaning: Meaning
) -> None:
    """The client gets its response even if it cannot be saved."""
    if exchange is None:
        size = limits.RECORDING_BYTES // limits.MIB
        return call.note_warning(f"Not recorded: the response has over {size} MiB")
    try:
        work = partial(_write, recorder, exchange, incoming, meaning)
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(waiting_threads(), work))
    except (OSError, ValueError, MockGPTError) as error:
        call.note_warning(f"Not recorded: {error}")


def _write(recorder: Recorder, exchange: Exchange, incoming: Incoming, meaning: Meaning) -> None:
    recorder.save(as_saved(exchange, incoming), meaning)
