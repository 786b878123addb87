"""Checks of Mistral's requests."""

import re
from collections.abc import Iterator

from ....core.digging import dig
from ....core.errors import ProviderError
from ....core.jsontext import Json
from ..findings import Facts, Sent

_STEP = re.compile(r"[^.\[\]]+")


def says_nothing(_: Json, message: Json) -> bool:
    return not any(dig(message, key) for key in ("content", "tool_calls", "prefix"))


def unreadable_field(_: Json, sent: Sent) -> Iterator[Facts]:
    """What our reader could not take, as Pydantic would tell of it."""
    error = sent.unreadable
    if isinstance(error, ProviderError) and (param := error.facts.get("param")):
        trail = [int(step) if step.isdecimal() else step for step in _STEP.findall(str(param))]
        if error.kind == "missing_field":
            yield {"trail": trail, "kind": "missing", "problem": "Field required"}
        else:
            yield {"trail": trail, "kind": "value_error", "problem": error.message}
