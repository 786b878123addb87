"""What a check is given, and what it finds."""

from collections.abc import Mapping

from msgspec import Struct

from ...core.errors import PLACEHOLDER, MockGPTError, ProviderError
from ...core.incoming import Incoming
from ...core.jsontext import Json, dumps
from ...core.request import ModelRequest
from ..specs.fields import CheckSpec
from .paths import Place, snake_case

Facts = dict[str, Json]
"""What fills the `{placeholders}` of a check's wording."""

USUAL_FACTS = (
    *("path", "key", "value", "length", "limit", "count", "model"),
    *("dotted", "snake", "members", "i", "j", "before", "name", "type"),  # provisional
)
_NOTATIONS = ("path", "dotted", "snake", "members")
_FACT_CHARS = 200
_TYPE_NAMES = {
    str: "a string",
    int: "an integer",
    float: "a decimal",
    bool: "a boolean",
    dict: "an object",
    list: "an array",
}


class Sent(Struct, frozen=True):
    incoming: Incoming
    request: ModelRequest
    unreadable: MockGPTError | None = None
    """Why the request could not be read. It then has no messages."""


class Finding(Struct, frozen=True):
    """One reason why the provider would refuse a request."""

    check: str
    """The check's id."""
    spec: CheckSpec
    facts: Facts

    @property
    def text(self) -> str:
        """For our own messages, which say where the value is if the provider's do not."""
        message, path = self._message.strip(), self.facts["path"]
        if not any(self.facts[notation] in message for notation in _NOTATIONS):
            message += f" (at {path:.200})"
        return f"{self.check}: {message}"

    @property
    def subject(self) -> str:
        """The id, of a call or an item, that the finding is about."""
        return _shown(self.facts.get("id", self.facts["value"]))

    @property
    def _message(self) -> str:
        return str(self._filled(f"{self.spec.prefix} {self.spec.message}".lstrip()) or "")

    def error(self) -> ProviderError:
        spec = self.spec
        words = {"code": spec.code, "param": spec.param, **spec.error}
        if spec.type:
            words["type"] = spec.type
        words = {key: self._filled(wording) for key, wording in words.items()}
        words |= {"message": self._message, "trail": self.facts["trail"]}
        return ProviderError("check", self.text, spec.status, words=words)

    def _filled(self, wording: Json) -> Json:
        if not isinstance(wording, str):
            return wording
        return PLACEHOLDER.sub(lambda m: _shown(self.facts.get(m[1], m[0])), wording) or None


def _shown(fact: Json) -> str:
    """A list or an object may be huge, so only a short one of plain values is written out."""
    if isinstance(fact, dict):
        return "{...}" if fact else "{}"
    if isinstance(fact, list):
        return f"[{', '.join('...' if isinstance(f, list) else _shown(f) for f in fact[:8])}]"
    return (fact if isinstance(fact, str) else dumps(fact))[:_FACT_CHARS]


def facts_at(place: Place, more: Mapping[str, Json]) -> Facts:
    """`more` may have a `trail` that goes on from the place, and the `value` that is there.

    Each provider writes a place in its own way: as `path`, `dotted`, `snake` or `members`.
    """
    trail = [*place.trail, *more.get("trail", ())]
    trail = [step[:_FACT_CHARS] if isinstance(step, str) else step for step in trail]
    value = more.get("value", place.value)
    i, j, *_ = *(step for step in trail if isinstance(step, int)), 0, 0
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in trail)
    members = (f"{step + 1}.member" if isinstance(step, int) else step for step in trail)
    return {
        "path": path.removeprefix("."),
        "snake": snake_case(path.removeprefix(".")),
        "members": ".".join(members),
        "dotted": ".".join(map(str, trail)),
        "key": next((step for step in reversed(trail) if isinstance(step, str)), ""),
        "i": i,
        "j": j,
        "before": i - 1,
        "name": place.name,
        "value": value,
        "length": len(value) if isinstance(value, str | list | dict) else 0,
        "type": _TYPE_NAMES.get(type(value), "null"),
        **more,
        "trail": trail,
    }
