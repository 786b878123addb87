"""Recorded responses, played back by id."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ...core import limits
from ...core.errors import MockGPTError, ProviderError
from ...core.outcome import RawFrame
from ...wire.framing import Framing, split_events
from ..specs.fields import Spec
from ..templating.template import Template, TemplateSet
from .context import Variables

_FILE = re.compile(r"(.+)\.(sse|body|json|status)(?:\.j2)?")
_DELAY = re.compile(r":vidai-delay\s+([0-9]{1,9})")
_SPLIT = ":vidai-split"


class Scenario(Struct, frozen=True):
    id: str
    files: dict[str, Template]
    """By kind: `sse`, `body` and `status`."""


class Scenarios:
    """An id is only ever a key into the files that were listed at load."""

    def __init__(self, spec: Spec, templates: TemplateSet) -> None:
        given = spec.scenarios
        folder = given.dir.text if given and given.dir else spec.provider or spec.name
        prefix = f"scenarios/{folder.strip('/')}/"
        self._name = spec.name
        self._key = templates.inline(given.key) if given and given.key else None
        self.ids: dict[str, dict[str, Template]] = {}
        for name in templates.library.users:
            if name.startswith(prefix) and (found := _FILE.fullmatch(name.removeprefix(prefix))):
                source = templates.library.find(name, str, by_user=True)
                kind = found[2].replace("json", "body")
                self.ids.setdefault(found[1], {}).setdefault(kind, templates.of(source))

    def choose(self, named: str, variables: Variables) -> Scenario | None:
        """The one that the header has `named`, or else the one that the spec's `key` names."""
        if not named and self._key:
            try:
                named = self._key.render(variables).strip()
            except MockGPTError:
                return None
        if not named:
            return None
        files = self.ids.get(named, {})
        if not ("sse" in files or "body" in files):
            message = f"There is no scenario {named!r:.200} for {self._name}."
            raise ProviderError("no_scenario", message, 500, code="MOCK_CONFIG")
        return Scenario(named, files)


def recorded_frames(text: str, framing: Framing) -> Iterator[RawFrame]:
    """One for each event of an `.sse` file. A delay that stands alone goes to the next event."""
    delays: list[int] = []
    for lines in split_events(text):
        delays += (int(found[1]) for found in map(_DELAY.fullmatch, lines) if found)
        lines = [line for line in lines if not _DELAY.fullmatch(line)]
        for frame in framing.frames("\n".join(line for line in lines if line != _SPLIT), raw=True):
            delay = min(sum(delays), limits.HEADER_DELAY_MS) / 1000 if delays else None
            yield RawFrame((frame,) if framing.pack else _split(frame, lines), delay)
            delays = []


def _split(frame: bytes, lines: list[str]) -> tuple[bytes, ...]:
    """The frame, in a piece for each split among the `lines` that it was written as."""
    places = [at for at, line in enumerate(lines) if line == _SPLIT]
    cuts = [at - earlier_splits for earlier_splits, at in enumerate(places)]
    real = frame.splitlines(keepends=True)
    spans = zip([0, *cuts], [*cuts, None], strict=True)
    return tuple(b"".join(real[start:end]) for start, end in spans)
