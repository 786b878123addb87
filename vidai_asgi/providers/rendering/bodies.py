"""The status and the whole body that a spec's templates give."""

import base64
import binascii

from msgspec import DecodeError

from ...core.errors import MockGPTError
from ..templating.template import Template
from .context import Variables
from .rendered import laid_out
from .renderer import BODY_TEXT, Renderer


def status_from(template: Template | None, variables: Variables) -> int:
    """A template that fails, or that gives what is not a status, leaves it at 200."""
    try:
        status = int(template.render(variables)) if template else 200
    except (ValueError, MockGPTError):
        return 200
    return status if 200 <= status <= 599 else 200


def whole_body(renderer: Renderer, variables: Variables) -> bytes:
    if renderer.indented_body and (body := renderer.indented_body.fill(variables)):
        return body
    text, template = variables[BODY_TEXT], renderer.body
    assert template is not None  # or there would be no text
    try:
        if renderer.spec.body_encoding == "base64":
            return base64.b64decode("".join(text.split()), validate=True)
        return laid_out(renderer.spec, template, text)
    except (binascii.Error, ValueError, DecodeError) as error:
        message = f"{template.source.where(1)} did not give what its spec expects: {error}"
        raise MockGPTError("MOCK_TEMPLATE", message) from None
