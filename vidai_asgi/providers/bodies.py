"""The last touches to a whole body: its layout and its content type."""

from msgspec import json

from ..wire.framing import unshield
from ..wire.outgoing import Headers
from .headers import header_value
from .spec import Spec
from .templating.template import Template


def finished(spec: Spec, template: Template, text: str) -> bytes:
    """A compact template gets the provider's layout. Any other is sent as it was written."""
    if not template.compact:
        return unshield(text).encode()
    data = text.strip().encode()
    return (json.format(data, indent=spec.indent) if spec.indent else data) + spec.body_end.encode()


def with_content_type(headers: Headers, content_type: str) -> Headers:
    """Add it, unless the spec's headers have one."""
    if b"content-type" not in dict(headers):
        headers.append((b"content-type", header_value(content_type)))
    return headers
