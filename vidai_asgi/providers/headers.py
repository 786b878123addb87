"""A spec's response headers. Most are the same for a second at a time, and are rendered once."""

import re
from collections.abc import Mapping
from string import punctuation
from urllib.parse import quote

from ..core.errors import bad_config
from ..wire.outgoing import Headers
from .scene import Scene
from .spec import Text
from .templating.template import Template, Workshop

_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_FRAMING = ("content-length", "transfer-encoding", "connection")
_STEADY = {"quota", "timestamp", "streaming", "latency_ms"}


def header_value(text: str) -> bytes:
    """Any text, as something that can neither end a header nor start another."""
    plain = text.isascii() and text.isprintable()
    return (
        (text if plain else quote(text, safe=punctuation + " ", errors="replace")).strip().encode()
    )


class HeaderSet:
    def __init__(self, written: Mapping[str, Text], workshop: Workshop) -> None:
        self._steady: list[tuple[bytes, Template]] = []
        self._varying: list[tuple[bytes, Template]] = []
        self._last: tuple[object, Headers] = (None, [])
        for name, text in {name.lower(): text for name, text in written.items()}.items():
            if not _NAME.fullmatch(name) or name in _FRAMING:
                raise bad_config(f"{text.where()}: a spec cannot set this header; remove it")
            template = workshop.inline(text)
            steady = template.needs <= _STEADY
            (self._steady if steady else self._varying).append((name.encode(), template))

    def render(self, scene: Scene) -> Headers:
        key = (scene.seconds, scene.quota, scene.request.stream, scene.latency_ms)
        known, steady = self._last
        if key != known:
            steady = _rendered(self._steady, scene)
            self._last = key, steady
        return steady + _rendered(self._varying, scene)


def _rendered(templates: list[tuple[bytes, Template]], scene: Scene) -> Headers:
    return [
        (name, value)
        for name, template in templates
        if (value := header_value(template.render(scene).strip()))
    ]
