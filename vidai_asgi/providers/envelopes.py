"""Words an error as a provider would, from its spec's `errors` table."""

import logging
import re
from http import HTTPStatus
from typing import Any

from msgspec import DecodeError

from ..core.errors import MockGPTError, ProviderError
from ..core.faults import forced_status
from ..core.jsontext import dumps, encode
from ..core.output import HttpFault
from ..engine.quota import UNLIMITED, exhausted
from ..wire.outgoing import Outgoing
from .bodies import finished
from .scene import Scene

logger = logging.getLogger("vidai_asgi")

_FACT = re.compile(r"\{(\w+)\}")
_HOPELESS = ("quota_exhausted", "too_large")
_USUAL_WINDOW = 128_000
_GATEWAY_PAGE = (
    "<html>\r\n<head><title>{0}</title></head>\r\n<body>\r\n<center><h1>{0}</h1></center>\r\n"
    "<hr><center>cloudflare</center>\r\n</body>\r\n</html>\r\n"
)


def worded(scene: Scene, error: MockGPTError) -> dict[str, Any]:
    """The `error` variable: the row for the class of status, then the status's, then the kind's."""
    table = scene.endpoint.spec.errors
    own = not isinstance(error, ProviderError)
    kind = getattr(error, "kind", "mock")
    specific = table.get(kind, {})
    status = specific.get("status", error.status)
    general = table.get(f"{status // 100}xx", {}) | table.get(str(status), {})
    if kind != "status":
        general.pop("message", None)
    facts = {"model": scene.request.model, "limit": _USUAL_WINDOW, "tokens": _USUAL_WINDOW + 1}
    facts |= {"resource": "requests", "message": error.message, **getattr(error, "facts", {})}
    words = {
        key: _FACT.sub(lambda m: str(facts.get(m[1], m[0])), value)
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
        "status": status,
        "kind": kind,
        "mock_code": error.code if own else None,
    }


def envelope(scene: Scene, error: MockGPTError) -> str:
    words = worded(scene, error)
    scene.update(error=words, status_code=words["status"])
    try:
        return scene.endpoint.error.render(scene)
    except MockGPTError as failure:
        logger.error("%s", failure)
        return dumps({"error": {"message": words["message"], "type": words["type"]}})


def error_response(scene: Scene, error: MockGPTError, body: bytes | None = None) -> Outgoing:
    """The error in the provider's envelope, or with `body` in its place."""
    text = envelope(scene, error)
    words = scene["error"]
    status, wait = words["status"], words["retry_after"]
    if status == 429 and wait is not None and scene.quota is UNLIMITED:
        scene.quota = scene["quota"] = exhausted(UNLIMITED, wait)
    usual = scene.endpoint.spec.content_type
    usual = usual if "json" in usual else "application/json"
    try:
        headers = scene.endpoint.error_headers.render(scene, usual)
    except MockGPTError:
        headers = [(b"content-type", b"application/json")]
    simulated = error.code == "MOCK_HTTP"
    if not simulated:
        headers.append((b"x-vidai-error", error.code.encode()))
    if final := status == 500 and not simulated:
        headers.append((b"x-should-retry", b"false"))
    if error.code == "MOCK_METHOD":
        headers.append((b"allow", ", ".join(error.details["allow"]).encode()))
    if body is None:
        try:
            body = finished(scene.endpoint.spec, scene.endpoint.error, text)
        except DecodeError:
            body = text.encode()
    passing = status in (408, 409, 429) or status >= 500
    return Outgoing(
        status,
        headers,
        body,
        error_code=error.code,
        error=words["message"] if simulated else error.message,
        retry_after=wait,
        retryable=passing and not final and words["kind"] not in _HOPELESS,
    )


def scripted_error(scene: Scene, fault: HttpFault) -> Outgoing:
    """`responses.http_error`: text is a message for the envelope, and other data is the body."""
    error = forced_status(fault.status).error
    if isinstance(fault.body, str):
        error.kind, error.message = "scripted", fault.body
    own_body = fault.body is not None and not isinstance(fault.body, str)
    return error_response(scene, error, encode(fault.body) if own_body else None)


def gateway_page(status: int) -> Outgoing:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "Error")
    page = _GATEWAY_PAGE.format(f"{status} {phrase}").encode()
    headers = [(b"content-type", b"text/html")]
    retryable = status in (408, 409, 429) or status >= 500
    return Outgoing(
        status, headers, page, error_code="MOCK_HTTP", error=phrase, retryable=retryable
    )
