"""The render step: any outcome, in the words of one spec."""

from collections.abc import Iterator, Sequence

from ...core.errors import bad_request, no_form
from ...core.outcome import Answer, ErrorReport, Failure, LongBody, Outcome, Raw, RawFrame
from ...engine.faults.request import status_error
from ...wire.frames import Run, Stream
from ...wire.framing import JsonArray
from ...wire.schedule import SPLIT_PAUSE
from .bodies import reply_body, status_from
from .context import RenderContext, Variables
from .envelopes import render_failure
from .forms import StreamForms
from .rendered import NO_CONTENT, Rendered
from .renderer import Renderer
from .streams import Chunking, runs_of


def render(
    outcome: Outcome, renderer: Renderer, context: RenderContext, chunking: Chunking
) -> Rendered:
    if isinstance(outcome, Answer):
        return _answer(outcome, renderer, context, chunking)
    if isinstance(outcome, Failure):
        return render_failure(outcome, renderer, context)
    if isinstance(outcome, Raw):
        return _raw(outcome, renderer, context, chunking)
    return Rendered(0, [], None, ErrorReport("MOCK_NETWORK", outcome.message))


def _answer(
    answer: Answer, renderer: Renderer, context: RenderContext, chunking: Chunking
) -> Rendered:
    variables, status = renderer.variables(context, answer), 200
    if answer.draft:
        variables = variables.having(answer.draft.variables)
        status = variables["status_code"]
    elif context.overrides.status or renderer.spec.status_code:
        status = context.overrides.status or status_from(renderer.status, variables)
        variables = variables.having({"status_code": status})
        if status >= 400:
            raise status_error(status)
    if status in NO_CONTENT:
        body: bytes | LongBody = b""
    elif context.request.stream or answer.draft:
        return _streamed(answer, renderer, variables, chunking, status)
    else:
        body = reply_body(renderer, variables)
    headers = renderer.headers.render(variables, renderer.spec.content_type)
    return Rendered(status, headers, body, None, variables)


def _streamed(
    answer: Answer, renderer: Renderer, variables: Variables, chunking: Chunking, status: int
) -> Rendered:
    if (hooks := renderer.hooks(variables.context.incoming)) is None:
        raise bad_request(f"{renderer.spec.name} does not stream.", "stream")
    runs, starts = runs_of(answer, hooks, variables, chunking)
    forms = StreamForms(renderer, hooks, variables, starts)
    stream = Stream(runs, forms, isinstance(hooks.framing, JsonArray))
    headers = renderer.headers.render(variables, hooks.framing.content_type)
    return Rendered(status, headers, stream, None, variables)


def _raw(raw: Raw, renderer: Renderer, context: RenderContext, chunking: Chunking) -> Rendered:
    if isinstance(raw.body, bytes | LongBody):
        return Rendered(raw.status, raw.headers, raw.body, raw.error)
    if chunking.fragments_for:
        raise no_form(renderer.spec.name, chunking.fragments_for, "these frames are recorded")
    hooks = renderer.event_hooks(context.incoming)
    forms = StreamForms(renderer, hooks, renderer.variables(context))
    if isinstance(raw.body, tuple):
        stream = Stream(list(_runs(raw.body)), forms, batched=raw.batched)
    else:
        stream = Stream([], forms, live=raw.body)
    return Rendered(raw.status, raw.headers, stream, raw.error)


def _runs(frames: Sequence[RawFrame]) -> Iterator[Run]:
    """The last frame is never a delta, so that a fault always comes before the end."""
    yield Run("start", (), cost=0)
    for number, frame in enumerate(frames, 1):
        *pieces, end = frame.writes
        paced, pause = frame.delay is None, frame.delay or 0.0
        for piece in pieces:
            yield Run("open", [piece], paced=paced, pause=pause)
            paced, pause = True, SPLIT_PAUSE
        if number == len(frames) or frame.role == "stop":
            yield Run("stop", [end], paced=paced, pause=pause)
        elif frame.role == "delta":
            yield Run("delta", [end], [frame.text], paced=paced, pause=pause)
        else:
            yield Run("open", [end], cost=0, pause=pause)
