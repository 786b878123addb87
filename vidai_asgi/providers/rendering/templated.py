"""Outcomes that templates give by themselves: template-only specs, echoes and scenarios."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from ...core.budget import spend
from ...core.jsontext import Json, parse_or
from ...core.outcome import Draft, ErrorReport, LongBody, Raw, is_transient
from ...core.output import ModelOutput
from ...core.parts import Text
from ...core.raw import SANDBOX
from ...engine.faults.request import status_error
from ...wire.framing import unshield
from ..readers.replies import read_reply
from ..templating.environment import pick
from .bodies import body_as_it_is_made, status_from, whole_body
from .context import RenderContext, Variables
from .rendered import NO_CONTENT
from .renderer import Renderer
from .scenarios import Scenario, recorded_frames
from .variables import OF_THE_REPLY

_FEW_INPUTS = 8
# Whatever a client's bytes are, a browser must not run them as a page of this origin.
NOT_A_PAGE = [SANDBOX, (b"x-content-type-options", b"nosniff")]


class Drafted(Struct, frozen=True):
    """The reply that was found in a template's body, to be streamed as a model's would be."""

    output: ModelOutput
    draft: Draft


def from_template(
    renderer: Renderer, context: RenderContext, given: Mapping[str, Any]
) -> Raw | Drafted:
    spec, variables = context.spec, renderer.variables(context).having(given)
    status = context.overrides.status or status_from(renderer.status, variables)
    has_own_errors = spec.error_template and spec.error_template.origin.path.stem != "_base"
    if status >= 400 and has_own_errors:
        raise status_error(status)
    variables = variables.having({"status_code": status})
    if spec.action == "echo":
        return _echo(renderer, variables, status)
    streams = context.request.stream and status < 400 and status not in NO_CONTENT
    if streams and renderer.chunks:
        return _in_its_own_chunks(parse_or(renderer.chunks.render(variables), []), variables)
    if not streams and (spec.resource or len(context.request.messages) > _FEW_INPUTS):
        return _whole(renderer, variables, status, body_as_it_is_made(renderer, variables))
    body = whole_body(renderer, variables)
    if not streams:
        return _whole(renderer, variables, status, body)
    spend("the length of its reply", len(body) // 10)
    output, pieces = read_reply(body.decode(errors="replace"))
    seen = _seen(variables)
    if isinstance(own_id := pick(parse_or(body, None), "id"), str):
        seen["id"] = own_id
    return Drafted(output, Draft(seen, pieces))


def _in_its_own_chunks(chunks: Json, variables: Variables) -> Drafted:
    """Text is cut up as a model's is. A list needs some text too, or it would get no deltas."""
    if isinstance(chunks, str):
        return Drafted(ModelOutput((Text(chunks),)), Draft(_seen(variables)))
    return Drafted(ModelOutput((Text("."),)), Draft(_seen(variables), chunks=chunks))


def _seen(variables: Variables) -> dict[str, Any]:
    return {name: value for name, value in variables.items() if name not in OF_THE_REPLY}


def _echo(renderer: Renderer, variables: Variables, status: int) -> Raw | Drafted:
    incoming = variables.context.incoming
    if "stream" in incoming.path:
        spend("the length of its reply", len(incoming.raw) // 10)
        output = ModelOutput((Text(incoming.raw.decode(errors="replace")),))
        return Drafted(output, Draft({"status_code": status}))
    whole = _whole(renderer, variables, status, incoming.raw)
    return Raw(status, whole.headers + NOT_A_PAGE, whole.body)


def from_scenario(scenario: Scenario, renderer: Renderer, context: RenderContext) -> Raw:
    """A stream gets the `.sse` file and any other request the body, if there is one of each."""
    files, variables = scenario.files, renderer.variables(context).having({"scenario": scenario.id})
    status = status_from(files.get("status"), variables)
    variables = variables.having({"status_code": status})
    streams = context.request.stream and status < 400
    wanted, other = ("sse", "body") if streams else ("body", "sse")
    text = (files.get(wanted) or files[other]).render(variables)
    if not streams:
        return _whole(renderer, variables, status, unshield(text).encode())
    framing = renderer.event_hooks(context.incoming).framing
    headers = renderer.headers.render(variables, framing.content_type)
    return Raw(status, headers, tuple(recorded_frames(text, framing)))


def _whole(renderer: Renderer, variables: Variables, status: int, body: bytes | LongBody) -> Raw:
    headers = renderer.headers.render(variables, renderer.spec.content_type)
    report = ErrorReport("MOCK_HTTP", retryable=is_transient(status)) if status >= 400 else None
    return Raw(status, headers, b"" if status in NO_CONTENT else body, report)
