"""Whether a socket is let in. One that is refused is a call, with its record."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from ..core import limits
from ..core.budget import Budget
from ..core.digging import text_at
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.jsontext import parse_or
from ..core.outcome import Failure, Headers, Outcome
from ..core.request import HANDSHAKE
from ..engine.engine import REPEATS
from ..engine.faults.request import InvalidKey, RequestFault
from ..engine.matching import Match
from ..pipeline.call import Call
from ..pipeline.chaos import forced_status
from ..pipeline.decision import Decision
from ..pipeline.generating import striking_fault
from ..pipeline.inputs import CallInput
from ..pipeline.overrides import read_overrides
from ..pipeline.service import Service
from ..pipeline.serving import serve
from ..pipeline.writing import Gone
from ..providers.rendering.context import RenderContext
from ..providers.routing.router import Route
from ..resources import client_secrets
from .asking import ask, side_request
from .holding import hold
from .live import LiveSession, closing_for
from .outbox import Outbox, Peer
from .realtime import RealtimeSession
from .responses import ResponsesSession
from .session import Admitted, CallCounter, Session
from .wording import Wording

_SESSIONS: dict[str, Callable[[Admitted], Session]] = {
    "realtime": RealtimeSession,
    "responses": ResponsesSession,
    "live": LiveSession,
}


class Handshake:
    def __init__(
        self, service: Service, route: Route, head: Incoming, peer: Peer, count_call: CallCounter
    ) -> None:
        assert route.endpoint.spec.socket is not None
        named = head.query.get("deployment") or head.query.get("model") or route.model
        self._route = replace(route, model=named[: limits.PATH_CHARS])
        self._service, self._head, self._peer, self._count_call = service, head, peer, count_call
        self._socket = route.endpoint.spec.socket
        self._request = side_request(route.endpoint, HANDSHAKE, self._route.model)
        self._scope = ""
        self._settings = b""

    async def is_let_in(self, scope: str) -> bool:
        """If not, it has been answered. It raises where there is no room for a call."""
        service, engine, self._scope = self._service, self._service.engine, scope
        engine.require_room(service.config.max_streams)
        match = Match(self._request, ())
        try:
            await self._check_key()
            if service.models and self._route.model:
                service.models.check(self._route.model)
            if (fault := self._fault_in_the_headers()) is None:
                match = await ask(engine, self._scope, self._request, self._head)
                if not match.hits:
                    return True
        except MockGPTError as error:
            await self._refuse(match, None, error)
        else:
            await self._refuse(match, fault, None)
        return False

    async def _check_key(self) -> None:
        """A client secret brings its scope and its settings."""
        key, keys = self._head.api_key, self._service.keys
        text = key[: limits.PATH_CHARS].decode("latin-1")
        is_a_secret = self._socket.protocol == "realtime" and client_secrets.has_our_form(text)
        if is_a_secret and key not in keys:
            if (found := await client_secrets.find(self._service.engine, text)) is None:
                raise InvalidKey().error()
            self._scope, self._settings = found[0], found[1].session
        elif keys and key not in keys:
            raise InvalidKey().error()

    def _fault_in_the_headers(self) -> RequestFault | None:
        """Any other fault in them is for each turn."""
        overrides = read_overrides(self._head)
        if isinstance(overrides.fault, RequestFault):
            return overrides.fault
        return forced_status(overrides)

    async def _refuse(
        self, match: Match, fault: RequestFault | None, error: MockGPTError | None
    ) -> None:
        service, route, head, request = self._service, self._route, self._head, self._request
        call = await Call.begin(service.engine, request, self._scope, head)
        call.note_match(match)
        if fault:
            call.note_fault(fault)
        outcome: Outcome
        if error:
            outcome = Failure(error)
        else:
            strike = striking_fault(call)
            assert strike is not None  # a handshake's rule may have no other kind of fault
            outcome = strike.strike()
        now_ms = call.record.started_at
        context = RenderContext(route.endpoint.spec, head, route.params, request, now_ms, call.seed)
        given = CallInput(route, head, request, Budget(), on_a_socket=True)
        client = RefusedClient(self._peer, self._socket.close_codes, service.config.socket_idle_ms)
        try:
            await serve(service, call, given, client, Decision(outcome, context))
        finally:
            self._count_call(head.method, route, call)

    async def serve(self, message_bytes: int, on_open: Callable[[Outbox], None]) -> None:
        """Accept the socket, and hold it until it ends."""
        service, engine = self._service, self._service.engine
        wording = Wording(engine, self._route, self._head, await self._seed())
        engine.require_room(service.config.max_streams)  # others may have come in meanwhile
        outbox = Outbox(self._scope)
        admitted = Admitted(
            service, self._route, self._head, outbox, wording, self._count_call, self._settings
        )
        session = _SESSIONS[self._socket.protocol](admitted)
        engine.sockets.add(outbox)
        engine.idle_sockets.add(outbox)
        try:
            await self._peer.accept()
            on_open(outbox)
            await hold(session, self._peer, message_bytes)
        finally:
            engine.sockets.discard(outbox)
            engine.idle_sockets.discard(outbox)

    async def _seed(self) -> bytes | None:
        engine = self._service.engine
        if engine.settings.seed is None:
            return None
        number = await engine.store.claim(self._scope, REPEATS + "sockets", None)
        return b"socket:" + engine.label(self._scope, number)


class RefusedClient:
    """The pipeline's Client for a handshake that is not let in."""

    def __init__(self, peer: Peer, close_codes: dict[str, int], patience_ms: float) -> None:
        self.started = False
        self._peer, self._close_codes, self._patience_ms = peer, close_codes, patience_ms
        self._head: tuple[int, Headers] = 500, []

    async def reply(self, status: int, headers: Headers, body: bytes) -> None:
        """Google accepts any socket, and then closes it with its error."""
        self.started = True
        if not (self._close_codes and (message := text_at(parse_or(body, None), "error.message"))):
            return await self._peer.refuse(status, headers, body)
        await self._peer.accept()
        await closing_for(self._close_codes, status, message).carry_out(self._peer)
        return await self._until_gone(seconds=1)

    async def start(self, status: int, headers: Headers) -> None:
        self._head = status, headers

    async def write(self, data: bytes, last: bool = False) -> None:
        if last:
            await self.reply(*self._head, data)

    async def cut(self) -> None:
        with suppress(Gone):
            await self._peer.drop()

    async def disconnected(self) -> None:
        await self._until_gone(self._patience_ms / 1000)

    async def _until_gone(self, seconds: float) -> None:
        with suppress(Gone, TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    await self._peer.receive()

    def queued_until(self, moment: float) -> float:
        return 0.0
