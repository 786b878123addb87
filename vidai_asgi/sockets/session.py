"""What every protocol's session has: its outbox, its wording, and its turns."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..core.budget import Budget
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.jsontext import parse_or
from ..core.reading import Object
from ..core.request import TRANSCRIPTION, ModelRequest
from ..pipeline.call import Call
from ..pipeline.inputs import CallInput
from ..pipeline.reading import Unserved, read_call
from ..pipeline.service import Service
from ..pipeline.serving import serve
from ..providers.checks.findings import Finding, Sent
from ..providers.routing.router import Route
from .asking import scripted_transcript, side_request
from .outbox import Closing, Outbox
from .turn import Turn
from .wording import Problem, Wording

logger = logging.getLogger("vidai_asgi")

_INTERNAL_ERROR = 1011

CallCounter = Callable[[str, Route, Call], None]
"""It is told the method, the route and the call, after each call."""


class Admitted(Struct, frozen=True):
    """A handshake that has been let in."""

    service: Service
    route: Route
    head: Incoming
    outbox: Outbox
    wording: Wording
    count_call: CallCounter
    settings: bytes = b""
    """Those of the client secret that it came with, as JSON."""


class Session:
    """A protocol gives `open`, `handle` and `tell`."""

    def __init__(self, admitted: Admitted) -> None:
        self.service, self.route, self.head = admitted.service, admitted.route, admitted.head
        self.outbox, self.wording = admitted.outbox, admitted.wording
        self.engine, self.spec = self.service.engine, self.route.endpoint.spec
        self.id = self.wording.new_id("session")
        self._count_call = admitted.count_call
        self._findings: dict[str, Finding] = {}
        """Of the events since the last turn, whose record is to show them."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._open_calls = 0

    async def open(self) -> None:
        """Say whatever comes before the client's first event."""

    async def handle(self, event: Object, budget: Budget) -> None:
        """Act on one of the client's events, or raise what is wrong with it."""
        raise NotImplementedError

    def tell(self, problem: Problem, cause: Object | None = None) -> None:
        """Tell the client of an error, in the protocol's form. `cause` is the client's event."""
        raise NotImplementedError

    def let_go(self) -> None:
        """It is over. Drop whatever refers back to it, so that its history is freed at once."""

    def end(self, error: MockGPTError, code: int) -> None:
        """Tell of an error after which the session cannot go on."""
        problem = self.wording.problem(error)
        self.tell(problem)
        self.outbox.close(Closing(code, problem.message))

    def say(self, event: str, **facts: Any) -> None:
        for message in self.wording.messages({"event": event, **facts}):
            self.outbox.put(message)

    def new_budget(self) -> Budget:
        return Budget(self.engine.settings.budget_scale)

    async def check(self, event: Object, budget: Budget) -> None:
        """Run the spec's checks on an event. As for a request, a finding warns or refuses."""
        if (checks := self.service.checks) is None:
            return
        endpoint = self.route.endpoint
        sent = Sent(replace(self.head, body=event), ModelRequest(self.wording.model))
        for finding in await budget.run(checks.of_an_event, endpoint, sent):
            checks.log(endpoint.provider, finding)
            self._findings.setdefault(finding.check, finding)

    async def transcript(self, model: str, prompt: str = "") -> str:
        """What the user has just said. It raises if a rule makes the transcription fail."""
        request = side_request(self.route.endpoint, TRANSCRIPTION, model, prompt)
        scope = self.outbox.scope
        text = await scripted_transcript(self.engine, scope, request, self.head, self.id)
        return self.spec.variables["heard"] if text is None else text

    # Turns

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Do `work` while the client's next events are read."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("A turn on %s failed", self.spec.name, exc_info=error)
            self.outbox.close(Closing(_INTERNAL_ERROR, "The mock has failed; see its log."))

    async def cancel_all(self) -> None:
        for task in (tasks := list(self._tasks)):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def read_turn(self, head: Incoming, raw: bytes, route: Route | None) -> CallInput:
        budget = self.new_budget()
        given = await budget.run(read_call, self.service, head, raw, budget, route)
        if isinstance(given, Unserved):
            raise given.error
        return replace(given, on_a_socket=True)

    async def begin(self, given: CallInput) -> Call:
        """A socket counts as one stream, and each further turn that it has open as another."""
        if self._open_calls:
            self.engine.require_room(self.service.config.max_streams)
        call = await Call.begin(self.engine, given.request, self.outbox.scope, given.incoming)
        call.note_metadata({"socket": self.id})
        if self.service.checks and self._findings:
            self.service.checks.tell(call, list(self._findings.values()))
            self._findings.clear()
        sources = self.service.sources
        if sources and given.route.endpoint.spec.socket and sources.upstream_for(given):
            call.note_warning("This socket's turns stay here, since an upstream takes only HTTP")
        return call

    async def serve(self, call: Call, given: CallInput, turn: Turn) -> Problem | None:
        """Gives the error that came in place of a reply, if one did."""
        turn.call = call
        self._open_calls += 1
        self.engine.idle_sockets.discard(self.outbox)
        try:
            await serve(self.service, call, given, turn)
        finally:
            turn.let_go()
            call.keeper = None
            self._open_calls -= 1
            if not self._open_calls and self.outbox in self.engine.sockets:
                self.engine.idle_sockets.add(self.outbox)
            self._count_call(given.incoming.method, given.route, call)
        turn.end_as_its_faults_say()
        if turn.status < 400 or turn.is_stopped:
            return None
        return self.wording.problem_in(turn.status, parse_or(turn.error_body, None))

    async def take_turn(self, raw: bytes, turn: Turn) -> Problem | None:
        """For a protocol whose turns are served by the socket's own spec."""
        try:
            route = replace(self.route, model=self.wording.model)
            given = await self.read_turn(self.head, raw, route)
            call = await self.begin(given)
        except MockGPTError as error:
            return self.wording.problem(error)
        return await self.serve(call, given, turn)
