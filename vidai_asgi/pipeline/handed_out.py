"""A provider's replies hand out URLs on its own host. A client must come back to us for those."""

import re

from msgspec.structs import replace

from ..core.outcome import Raw
from .inputs import CallInput

_IN_A_HEADER = (b"x-goog-upload-url", b"x-goog-upload-control-url")
_UPLOAD_BASE = re.compile(rb"\A.*?(?=/upload/v1)")
_RESULTS_BASE = re.compile(rb'("results_url": ?")[^"]*?(?=/v1/messages/batches/)')


def has_urls_in_its_body(given: CallInput) -> bool:
    resource = given.route.endpoint.spec.resource
    is_a_batch = resource is not None and (resource.family, resource.kind) == ("anthropic", "batch")
    return is_a_batch and not given.incoming.path.endswith("/results")


def pointing_here(raw: Raw, given: CallInput) -> Raw:
    base, body = given.base_url.encode(), raw.body
    headers = [
        (name, _UPLOAD_BASE.sub(lambda _: base, value) if name in _IN_A_HEADER else value)
        for name, value in raw.headers
    ]
    if isinstance(body, bytes) and has_urls_in_its_body(given):
        body = _RESULTS_BASE.sub(lambda found: found[1] + base, body)
    return replace(raw, headers=headers, body=body)
