"""Words an error as a provider would, from its spec's `errors` table."""

import logging
from typing import Any

from msgspec import DecodeError
from msgspec.structs import replace

from ...core.errors import PLACEHOLDER, MockGPTError, ParticularError, ProviderError, no_form
from ...core.jsontext import dumps
from ...core.outcome import ErrorReport, Failure, Headers, is_transient
from ...engine.quota import UNLIMITED, exhausted
from ...wire.framing import JsonArray
from ..templating.environment import minify
from .context import RenderContext, Variables
from .hooks import Hooks
from .rendered import Rendered, laid_out
from .renderer import Renderer

logger = logging.getLogger("vidai_asgi")

_HOPELESS = ("quota_exhausted", "too_large")
_USUAL_WINDOW = 128_000


def worded(error: MockGPTError, context: RenderContext) -> dict[str, Any]:
    """The `error` variable: the row for the class of status, then the status's, then the kind's."""
    table = context.spec.errors
    own = not isinstance(error, ProviderError)
    kind = getattr(error, "kind", "mock")
    specific = table.get(kind, {})
    status = specific.get("status", error.status)
    general = table.get(f"{status // 100}xx", {}) | table.get(str(status), {})
    if kind != "status":
        general.pop("message", None)
    facts = {"model": context.request.model, "limit": _USUAL_WINDOW, "tokens": _USUAL_WINDOW + 1}
    facts |= {"resource": "requests", "message": error.message, **getattr(error, "facts", {})}
    words = {
        key: PLACEHOLDER.sub(lambda m: str(facts.get(m[1], m[0])), value)
        if isinstance(value, str)
        else value
        for key, value in (general | specific).items()
    }
    return {
        "message": f"{error.code}: {error.message}" if own else error.message,
        "type": "server_error" if status >= 500 else "invalid_request_error",
        "code": None,
        "param": facts.get("param"),
        "retry_after": getattr(error, "retry_after", None),
        "details": error.details,
        **words,
        **getattr(error, "words", {}),
        "status": status,
        "kind": kind,
        "mock_code": error.code if own else None,
    }


def envelope(renderer: Renderer, variables: Variables) -> str:
    """For variables that have `error`. An error is never lost to a template that fails."""
    try:
        return renderer.error.render(variables)
    except MockGPTError as failure:
        logger.error("%s", failure)
        words = variables["error"]
        return dumps({"error": {"message": words["message"], "type": words["type"]}})


def render_failure(failure: Failure, renderer: Renderer, context: RenderContext) -> Rendered:
    error = failure.error
    if isinstance(error, ParticularError) and not context.spec.errors.get(error.kind):
        raise no_form(context.spec.name, error.kind, "it is not known to send that")
    words = worded(error, context)
    status, wait = words["status"], words["retry_after"]
    if status == 429 and wait is not None and context.quota is UNLIMITED:
        context = replace(context, quota=exhausted(UNLIMITED, wait))
    variables = renderer.variables(context).having({"error": words, "status_code": status})
    body = _body(renderer, variables) if failure.body is None else failure.body
    headers = _headers(renderer, variables)
    simulated = error.code == "MOCK_HTTP"
    our_own_500 = status == 500 and not simulated
    if not simulated:
        headers.append((b"x-vidai-error", error.code.encode()))
    if our_own_500:
        headers.append((b"x-should-retry", b"false"))
    if error.code == "MOCK_METHOD":
        headers.append((b"allow", ", ".join(error.details["allow"]).encode()))
    retryable = is_transient(status) and not our_own_500 and words["kind"] not in _HOPELESS
    message = words["message"] if simulated else error.message
    report = ErrorReport(error.code, message, wait, retryable)
    if "event" in words and context.request.stream and (hooks := renderer.hooks(context.incoming)):
        return Rendered(200, *_as_a_stream(renderer, hooks, variables), report)
    return Rendered(words.get("http_status", status), headers, body, report)


def _as_a_stream(renderer: Renderer, hooks: Hooks, variables: Variables) -> tuple[Headers, bytes]:
    """Some errors are found only once a stream has begun. This one is all that it holds."""
    framing, event = hooks.framing, variables["error"]["event"]
    data = b"".join(framing.frames(minify(envelope(renderer, variables)), event=event))
    if isinstance(framing, JsonArray):
        data = b"[%b]" % data.removeprefix(JsonArray.SEPARATOR)
    return renderer.headers.render(variables, framing.content_type), data


def _body(renderer: Renderer, variables: Variables) -> bytes:
    text = envelope(renderer, variables)
    try:
        return laid_out(renderer.spec, renderer.error, text)
    except DecodeError:
        return text.encode()


def _headers(renderer: Renderer, variables: Variables) -> Headers:
    usual = renderer.spec.content_type
    try:
        return renderer.error_headers.render(
            variables, usual if "json" in usual else "application/json"
        )
    except MockGPTError:
        return [(b"content-type", b"application/json")]
