"""A driver of the pipeline with no connection: it makes a call of one line of a batch."""

import asyncio
from urllib.parse import parse_qsl

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...core.budget import Budget
from ...core.digging import text_at
from ...core.errors import bad_request
from ...core.incoming import KEY_HEADERS, Incoming
from ...core.jsonpieces import PIECE_BYTES
from ...core.jsontext import on_one_line, parse_or
from ...core.outcome import Failure, Headers, Usage
from ...engine.faults.request import status_error
from ...pipeline.call import Call
from ...pipeline.inputs import CallInput
from ...pipeline.preparing import prepare
from ...pipeline.reading import Unserved, read_call
from ...pipeline.serving import serve
from ...providers.readers.resources.shapes import Line
from ...providers.rendering.context import RenderContext
from ..visit import Visit
from .batch import Batch, Verdict

_LONG_AGO_SECONDS = 1e7


class Result(Struct, frozen=True):
    """What a batch's `result_template` has as `stored`."""

    custom_id: str
    metadata: str
    """JSON, as the line had it."""
    verdict: Verdict
    status: int = 0
    body: str = ""
    """JSON, on one line."""
    request_id: str = ""
    usage: Usage = Usage()
    id: str = ""

    @property
    def message(self) -> str:
        """Of an error."""
        return text_at(parse_or(self.body, None), "error.message") or self.body


def result_of(line: Line, verdict: Verdict) -> Result:
    return Result(line.custom_id, _on_one_line(bytes(line.metadata)) or "null", verdict)


def head_for(visit: Visit, batch: Batch) -> Incoming:
    """The batch's headers, with the key of whoever is polling it, since no key is stored."""
    polling, (path, _, query) = visit.incoming, batch.url.partition("?")
    headers = {name.encode("latin-1"): value.encode() for name, value in batch.headers.items()}
    headers |= {name: polling.headers[name] for name in KEY_HEADERS if name in polling.headers}
    headers[b"content-type"] = b"application/json"
    parameters, scheme = dict(parse_qsl(query)), polling.scheme
    return Incoming("POST", path, headers, parameters, scheme, polling.prefix, None, query.encode())


async def run_line(visit: Visit, batch_id: str, head: Incoming, line: Line) -> Result:
    service, budget = visit.service, Budget(visit.call.engine.settings.budget_scale)
    given = await budget.run(read_call, service, head, bytes(line.body), budget)
    if isinstance(given, Unserved):
        raise given.error
    given = replace(given, in_a_batch=True)
    if given.request.stream:
        refusal = bad_request("A request in a batch cannot stream.", "stream")
        request = replace(given.request, stream=False)
        given = replace(given, request=request, refusal=refusal, asks_badly=True)
    call = await Call.begin(service.engine, given.request, visit.call.scope, given.incoming)
    call.note_metadata({"batch": batch_id, "custom_id": line.custom_id})
    client = _Collector()
    await serve(service, call, given, client)
    data = b"".join(client.pieces)
    is_long = len(data) > PIECE_BYTES
    body = await Budget().run_in_thread(_on_one_line, data) if is_long else _on_one_line(data)
    status, headers = client.status, dict(client.headers)
    if body is None:  # it was cut or dropped, or is not the provider's at all
        status = status if status >= 400 else 500
        body = _error_body(given, call, status)
    return replace(
        result_of(line, "succeeded" if status < 300 else "errored"),
        status=status,
        body=body,
        request_id=headers.get(b"x-request-id", b"").decode("latin-1"),
        usage=(call.record.usage if status < 300 else None) or Usage(),
    )


def _on_one_line(data: bytes) -> str | None:
    """None if it is not JSON."""
    try:
        return on_one_line(msgspec.json.format(data, indent=-1)).decode()
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def _error_body(given: CallInput, call: Call, status: int) -> str:
    endpoint, now_ms = given.route.endpoint, call.record.started_at
    context = RenderContext(endpoint.spec, given.incoming, {}, given.request, now_ms, call.seed)
    body = prepare(Failure(status_error(status)), endpoint.renderer, context).body
    assert isinstance(body, bytes)
    return _on_one_line(body) or "{}"


class _Collector:
    """The pipeline's Client. It keeps what it is sent."""

    def __init__(self) -> None:
        self.started = False
        self.status = 0
        self.headers: Headers = []
        self.pieces: list[bytes] = []

    async def reply(self, status: int, headers: Headers, body: bytes) -> None:
        await self.start(status, headers)
        await self.write(body)

    async def start(self, status: int, headers: Headers) -> None:
        self.started, self.status, self.headers = True, status, headers

    async def write(self, data: bytes, last: bool = False) -> None:
        self.pieces.append(data)

    async def cut(self) -> None:
        """What has arrived is then not JSON."""

    async def disconnected(self) -> None:
        await asyncio.Event().wait()

    def queued_until(self, moment: float) -> float:
        """A job has its own duration, so all of a line's waits count as over."""
        return _LONG_AGO_SECONDS
