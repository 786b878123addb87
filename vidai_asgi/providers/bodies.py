"""The layout of a whole body."""

from msgspec import json

from ..wire.framing import unshield
from .spec import Spec
from .templating.template import Template


def finished(spec: Spec, template: Template, text: str) -> bytes:
    """A compact template gets the provider's layout. Any other is sent as it was written."""
    if not template.compact:
        return unshield(text).encode()
    data = text.strip().encode()
    return (json.format(data, indent=spec.indent) if spec.indent else data) + spec.body_end.encode()
