"""Recorded responses, played back by id."""

import re
from collections.abc import Iterator

from ..core import limits
from ..core.errors import MockGPTError, ProviderError
from ..wire.framing import Framing, split_events
from ..wire.schedule import Step
from .scene import Scene
from .spec import Spec
from .templating.template import Template, Workshop

_FILE = re.compile(r"(.+)\.(sse|body|json|status)(?:\.j2)?")
_DELAY = re.compile(r":vidai-delay\s+([0-9]{1,9})")
_SPLIT = ":vidai-split"
_SPLIT_PAUSE = 0.001  # or TCP would join the two writes up again


class ScenarioFiles:
    """An id is only ever a key into the files that were listed at load."""

    def __init__(self, spec: Spec, workshop: Workshop) -> None:
        given = spec.scenarios
        folder = given.dir.text if given and given.dir else spec.provider or spec.name
        prefix = f"scenarios/{folder.strip('/')}/"
        self._key = workshop.inline(given.key) if given and given.key else None
        self.ids: dict[str, dict[str, Template]] = {}
        for name in workshop.library.users:
            if name.startswith(prefix) and (found := _FILE.fullmatch(name.removeprefix(prefix))):
                source = workshop.library.find(name, str, by_user=True)
                kind = found[2].replace("json", "body")
                self.ids.setdefault(found[1], {}).setdefault(kind, workshop.of(source))

    def choose(self, scene: Scene, asked: str) -> dict[str, Template] | None:
        """The files of the scenario that the header, or else the spec's `key`, names."""
        if not asked and self._key:
            try:
                asked = self._key.render(scene).strip()
            except MockGPTError:
                return None
        if not asked:
            return None
        if not (files := self.ids.get(asked, {})).keys() - {"status"}:
            message = f"There is no scenario {asked!r:.200} for {scene.endpoint.name}."
            raise ProviderError("no_scenario", message, 500, code="MOCK_CONFIG")
        scene["scenario"] = asked
        return files


def played(text: str, framing: Framing, gap: float) -> Iterator[Step]:
    """One write for each event, but for its directives."""
    wait = 0.0
    for lines in split_events(text):
        delays = [int(found[1]) for found in map(_DELAY.fullmatch, lines) if found]
        wait += min(sum(delays), limits.HEADER_DELAY_MS) / 1000 if delays else gap
        lines = [line for line in lines if not _DELAY.fullmatch(line)]
        for frame in framing.frames("\n".join(line for line in lines if line != _SPLIT), raw=True):
            rest, cuts = frame.splitlines(keepends=True), _cuts(lines)
            if framing.pack:
                rest, cuts = [frame], []
            for start, end in zip([0, *cuts], [*cuts, None], strict=True):
                yield Step(wait, b"".join(rest[start:end]), "delta")
                wait = 0.0 if end is None else gap or _SPLIT_PAUSE


def _cuts(lines: list[str]) -> list[int]:
    """How many real lines come before each split."""
    places = [at for at, line in enumerate(lines) if line == _SPLIT]
    return [at - earlier for earlier, at in enumerate(places)]
