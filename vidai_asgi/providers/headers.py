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
    text = text.strip()
    if text.isascii() and text.isprintable():
        return text.encode()
    return quote(text, safe=punctuation + " ", errors="replace").encode()


class HeaderSet:
    def __init__(self, written: Mapping[str, Text], workshop: Workshop) -> None:
        self._steady: list[tuple[bytes, Template]] = []
        self._varying: list[tuple[bytes, Template]] = []
        self._content_type: Template | None = None
        self._last: dict[str, tuple[object, Headers]] = {}
        for name, text in {name.lower(): text for name, text in written.items()}.items():
            if not _NAME.fullmatch(name) or name in _FRAMING:
                raise bad_config(f"{text.where()}: a spec cannot set this header; remove it")
            template = workshop.inline(text)
            if name == "content-type":
                self._content_type = template
            else:
                group = self._steady if template.needs <= _STEADY else self._varying
                group.append((name.encode(), template))

    def render(self, scene: Scene, content_type: str) -> Headers:
        """`content_type` serves unless the spec gives one."""
        key = (scene.seconds, scene.quota, scene.request.stream, scene.latency_ms)
        known, steady = self._last.get(content_type, (None, []))
        if key != known:
            steady = [(b"content-type", header_value(content_type))]
            _add(self._steady, scene, steady)
            if "text/event-stream" in content_type and b"cache-control" not in dict(self._steady):
                steady.append((b"cache-control", b"no-cache"))
            self._last[content_type] = key, steady
        headers = steady.copy()
        if self._content_type and (own := header_value(self._content_type.render(scene))):
            headers[0] = (b"content-type", own)
        _add(self._varying, scene, headers)
        return headers


def _add(templates: list[tuple[bytes, Template]], scene: Scene, headers: Headers) -> None:
    for name, template in templates:
        if value := header_value(template.render(scene)):
            headers.append((name, value))
