"""OpenAI's Responses on a socket. Each turn is the streamed POST that its event stands for."""

import asyncio
import re
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace

from ..core import limits
from ..core.budget import Budget
from ..core.errors import MockGPTError, ProviderError
from ..core.jsontext import Json, encode
from ..core.reading import Object
from ..engine.state.collection import StoredResponse
from ..engine.state.conversations import History
from ..pipeline.call import Call
from ..pipeline.inputs import CallInput
from ..providers.readers.realtime import Event, checked, unsupported
from .history import require_room
from .session import Admitted, Session
from .turn import Turn
from .wording import Problem, with_members

_LANE = re.compile(r"[A-Za-z0-9_.-]{1,256}")
_NOT_FOR_HTTP = ("type", "event_id", "stream_id", "generate", "background")


class _Create(Struct):
    generate: bool | None = None


class _Steer(Struct):
    previous_response_id: str
    input: str | list[Object]


class _Lane(Struct):
    """The turns of one `stream_id`, which are taken in order."""

    name: str | None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_id: str = ""
    """Its last response can be continued even if that was not stored."""
    history: History = History()


class ResponsesSession(Session):
    def __init__(self, admitted: Admitted) -> None:
        super().__init__(admitted)
        headers = self.head.headers | {b"content-type": b"application/json"}
        self._post = replace(self.head, method="POST", headers=headers)
        self._lanes: dict[str | None, _Lane] = {None: _Lane(None)}
        self._places = asyncio.Semaphore(limits.SOCKET_TURNS)
        self._unfinished = self._unfinished_bytes = 0

    async def handle(self, event: Object, budget: Budget) -> None:
        kind = checked(event, Event).type
        if kind == "response.steer":
            return self.say("response.steer.failed", steer=checked(event, _Steer))
        if kind != "response.create":
            raise unsupported(kind, ("response.create", "response.steer"), "type")
        lane, generates = self._lane(event.get("stream_id")), checked(event, _Create).generate
        body = {key: value for key, value in event.items() if key not in _NOT_FOR_HTTP}
        raw = await budget.run(encode, body | {"stream": True})
        is_full = self._unfinished and self._unfinished_bytes + len(raw) > limits.WAITING_BYTES
        if is_full or self._unfinished >= limits.WAITING_TURNS:
            most = f"{limits.WAITING_TURNS} responses, of {limits.WAITING_BYTES // limits.MIB} MiB"
            raise MockGPTError("MOCK_LIMIT", f"A socket may be asked for {most}, at once.")
        self._unfinished += 1
        self._unfinished_bytes += len(raw)
        self.start(self._in_its_turn(lane, raw, generates is not False))
        return None

    def _lane(self, name: Json) -> _Lane:
        if name is not None and not _is_a_lane(name):
            raise ProviderError("bad_lane", "The stream_id is not valid.")
        if name not in self._lanes and len(self._lanes) > limits.SOCKET_LANES:
            raise ProviderError("too_many_lanes", "Too many streams.", limit=limits.SOCKET_LANES)
        return self._lanes.setdefault(name, _Lane(name))

    def tell(self, problem: Problem, cause: Object | None = None) -> None:
        name = cause.get("stream_id") if cause else None
        facts = {"event": "error", "status": problem.status, "error": problem.error}
        for message in self.wording.messages(facts):
            self._send(name if _is_a_lane(name) else None, message)

    def _send(self, lane: str | None, message: bytes) -> None:
        self.outbox.put(with_members(message, {"stream_id": lane}) if lane else message)

    async def _in_its_turn(self, lane: _Lane, raw: bytes, generates: bool) -> None:
        try:
            async with lane.lock, self._places:
                await self.outbox.room(limits.MIB)
                try:
                    problem = await self._respond(lane, raw, generates)
                except MockGPTError as error:
                    problem = self.wording.problem(error)
                if problem:
                    self.tell(problem, {"stream_id": lane.name})
        finally:
            self._unfinished -= 1
            self._unfinished_bytes -= len(raw)

    async def _respond(self, lane: _Lane, raw: bytes, generates: bool) -> Problem | None:
        given = self._continuing(await self.read_turn(self._post, raw, None), lane)
        if not generates:  # a warm-up, which spends no rule
            nothing = replace(given.overrides, output_tokens=0, usage={"output": 0})
            given = replace(given, overrides=nothing)
        call = await self.begin(given)
        if given.request.keep == "socket":
            call.keeper = partial(self._remember, lane, given, call)
        problem = await self.serve(call, given, Turn(self.outbox, partial(self._send, lane.name)))
        if call.record.status != "completed" and given.request.previous_id == lane.last_id:
            lane.last_id, lane.history = "", History()  # as OpenAI forgets it after a failure
        return problem

    def _continuing(self, given: CallInput, lane: _Lane) -> CallInput:
        """With the history that a lane remembers for it. It is refused if there is no room."""
        request, lanes = given.request, self._lanes.values()
        earlier = next((one.history for one in lanes if one.last_id == request.previous_id), None)
        if request.keep == "nothing":
            request = replace(request, keep="socket")
            held = [one.history for one in lanes if one is not lane] + [earlier or History()]
            items = len(request.messages) + len(held[-1].messages)
            require_room(items, sum(one.size for one in held) + len(given.incoming.raw))
        return replace(given, request=request, earlier=earlier)

    async def _remember(
        self, lane: _Lane, given: CallInput, call: Call, key: str, response: StoredResponse
    ) -> None:
        """A request's tools and instructions do not carry over, so they do not count."""
        size = (given.earlier.size if given.earlier else 0) + len(response.input)
        size += call.answer.options.size if call.answer else 0
        lane.last_id, lane.history = key, History(response.history, size=size)


def _is_a_lane(name: Json) -> bool:
    return isinstance(name, str) and _LANE.fullmatch(name) is not None
