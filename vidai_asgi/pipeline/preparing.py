"""The middle steps: render a decision, and then give its frames their faults and deadlines."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..core import limits
from ..core.errors import ProviderError
from ..core.fault import Fault
from ..core.outcome import Answer, ErrorReport, Failure, Headers, LongBody, Outcome
from ..core.output import ModelOutput
from ..engine.state.collection import StoredResponse
from ..providers.rendering.context import RenderContext, Variables
from ..providers.rendering.outcomes import render
from ..providers.rendering.rendered import NO_CONTENT
from ..providers.rendering.renderer import Renderer
from ..providers.rendering.stored import completed_response, failed_response
from ..providers.rendering.streams import Chunking
from ..wire.faults import Interruption, WireFault
from ..wire.frames import Stream
from ..wire.relay import Relay
from ..wire.schedule import Playback
from ..wire.sending import COMPLETE, UNPACED, Pacing, schedule_body, schedule_stream
from ..wire.transmission import Ending

_NO_OPTIONS = ModelOutput()


class Style(Struct, frozen=True):
    """How a response is delivered."""

    faults: Sequence[WireFault] = ()
    chunking: Chunking = Chunking()
    pacing: Pacing = UNPACED


PLAIN = Style()


class Response(Struct, frozen=True):
    """Ready to be written."""

    status: int
    headers: Headers
    body: bytes | Playback | None
    """None drops the connection in place of a response."""
    report: ErrorReport | None = None
    """How the call is recorded once all of this has been delivered."""
    id: str | None = None
    to_store: StoredResponse | None = None
    """What later requests can fetch by that id, if it is delivered to its end."""
    store_first: bool = False
    """It will tell of an error, and SDKs leave at that point, so it is stored before it starts."""
    made_slowly: bool = False
    """Whether taking from its body is long work."""
    first_frames: list[bytes] | None = None
    """Those that `begun` has taken from the body."""

    def begun(self) -> "Response":
        """With the frames that are due at once rendered, while a failure can still be an error."""
        if not isinstance(self.body, Playback) or isinstance(self.body, Relay):
            return self
        return replace(self, first_frames=self.body.take(0.0))

    def slow_if_large(self) -> "Response":
        """A stream whose first frame repeats a large request will repeat it again."""
        is_large = any(len(frame) > limits.MIB for frame in self.first_frames or ())
        return replace(self, made_slowly=True) if is_large else self


def options_of(outcome: Outcome) -> ModelOutput:
    """The choice whose delivery options hold for the whole response."""
    return outcome.options if isinstance(outcome, Answer) else _NO_OPTIONS


def wire_faults(
    faults: Sequence[Fault], options: ModelOutput, context: RenderContext
) -> list[WireFault]:
    found = [fault for fault in faults if isinstance(fault, WireFault)]
    if options.interrupt_after is not None and context.request.stream:
        found.append(Interruption(options.interrupt_after, context.request.include_usage))
    return found


def prepare(
    outcome: Outcome, renderer: Renderer, context: RenderContext, style: Style = PLAIN
) -> Response:
    rendered = render(outcome, renderer, context, style.chunking)
    status, variables = rendered.status, rendered.variables
    body: bytes | Playback | None
    if isinstance(rendered.body, Stream):
        body, ending = schedule_stream(rendered.body, style.faults, style.pacing)
    elif isinstance(rendered.body, LongBody) or (
        style.faults and rendered.body is not None and status not in NO_CONTENT
    ):
        try:
            body, ending = schedule_body(rendered.body, style.faults)
        except ProviderError as error:  # a whole body has no way to tell of one
            return prepare(Failure(error), renderer, context)
    else:
        body, ending = rendered.body, COMPLETE
    report = ending.report or rendered.report
    slow = isinstance(rendered.body, LongBody)
    if variables is None:
        return Response(status, rendered.headers, body, report, made_slowly=slow)
    stores = renderer.spec.store and context.request.keep != "nothing"
    to_store = _to_store(outcome, renderer, variables, ending) if stores else None
    fails = ending.error is not None
    return Response(status, rendered.headers, body, report, variables["id"], to_store, fails, slow)


def _to_store(
    outcome: Outcome, renderer: Renderer, variables: Variables, ending: Ending
) -> StoredResponse | None:
    """What is fetched later must agree with how the client saw the response end."""
    if not isinstance(outcome, Answer) or outcome.draft:
        return None
    if ending.error:
        return failed_response(renderer, variables, ending.error)
    return completed_response(variables) if ending.complete else None
