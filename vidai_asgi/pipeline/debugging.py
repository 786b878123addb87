"""What `mode: debug` logs."""

import logging

from ..core.credentials import FrameMask
from ..engine.records import CallRecord
from ..providers.routing.endpoint import Endpoint
from .call import Call
from .inputs import CallInput

logger = logging.getLogger("vidai_asgi")

_LOGGED_BYTES = 8000
"""Enough for the 2,000 characters that are shown of a frame."""


def log_choices(call: Call, given: CallInput, status: int) -> None:
    endpoint, record = given.route.endpoint, call.record
    call.log_mask = FrameMask(given.request.body)
    logger.info(
        "call %d: %s %r, spec %s (%s), rule %r, fault %s, status %d, %s",
        record.index,
        given.incoming.method,
        given.incoming.path,
        endpoint.name,
        endpoint.origin.path.name,
        "fallback" if record.fallback else record.rule_id,
        record.fault,
        status,
        _real_source(record) or f"templates {_templates(endpoint, given, status)}",
    )


def _real_source(record: CallRecord) -> str | None:
    if record.cassette:
        return f"cassette {record.cassette!r}"
    return record.upstream and f"upstream {record.upstream}"


def _templates(endpoint: Endpoint, given: CallInput, status: int) -> str:
    renderer = endpoint.renderer
    templates = [renderer.error if status >= 400 else renderer.body]
    if given.request.stream and status < 400 and (hooks := renderer.hooks(given.incoming)):
        templates = [hook.template for hook in hooks.named.values()]
    return ", ".join(template.source.where(1) for template in templates if template)


def log_frames(call: Call, frames: list[bytes], secret: bytes) -> None:
    for frame in map(call.log_mask.apply, frames) if call.log_mask else frames:
        shown = frame.replace(secret, b"[key]") if secret else frame
        text = shown[:_LOGGED_BYTES].decode(errors="replace")
        logger.info("call %d sends %.2000r", call.record.index, text)
