"""A spec's response headers. Most are the same for a second at a time, and are rendered once."""

import re
from collections.abc import Mapping
from string import punctuation
from urllib.parse import quote

from ...core.errors import bad_config
from ...core.outcome import Headers
from ...core.raw import FRAMING_HEADERS
from ..specs.fields import Spec, SpecText
from ..templating.template import Template, TemplateSet
from .context import Variables

_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_PLAIN_ID = re.compile(r"[\w{}:.-]+", re.ASCII)
_STEADY = frozenset({"quota", "timestamp", "streaming", "latency_ms"})


def header_value(text: str) -> bytes:
    """Any text, as something that can neither end a header nor start another."""
    text = text.strip()
    if text.isascii() and text.isprintable():
        return text.encode()
    return quote(text, safe=punctuation + " ", errors="replace").encode()


class HeaderSet:
    def __init__(self, written: Mapping[str, SpecText], templates: TemplateSet, spec: Spec) -> None:
        self._steady: list[tuple[bytes, Template]] = []
        self._varying: list[tuple[bytes, Template]] = []
        self._ids: list[tuple[bytes, str]] = []
        """Headers that are nothing but one of the spec's ids, with its name."""
        self._content_type: Template | None = None
        self._latest: dict[str, tuple[object, Headers]] = {}
        """By content type: the steady headers, and the values that they were rendered from."""
        steady = _STEADY.difference(spec.request_mapping)
        for name, text in {name.lower(): text for name, text in written.items()}.items():
            if not _NAME.fullmatch(name) or name in FRAMING_HEADERS:
                raise bad_config(f"{text.where()}: a spec cannot set this header; remove it")
            template = templates.inline(text)
            if name == "content-type":
                self._content_type = template
            elif (kind := template.linked.lone_name) and _is_plain_id(kind, spec):
                self._ids.append((name.encode(), kind))
            elif steady.issuperset(template.linked.needs):
                self._steady.append((name.encode(), template))
            else:
                self._varying.append((name.encode(), template))

    def render(self, variables: Variables, content_type: str) -> Headers:
        """`content_type` serves unless the spec gives one."""
        context = variables.context
        values = variables["timestamp"], context.quota, context.request.stream, context.latency_ms
        latest = self._latest.get(content_type)
        if latest is None or latest[0] != values:
            latest = values, self._render_steady(variables, content_type)
            self._latest[content_type] = latest
        headers = latest[1].copy()
        if self._content_type and (own := header_value(self._content_type.render(variables))):
            headers[0] = (b"content-type", own)
        for name, kind in self._ids:
            headers.append((name, variables[kind].encode()))
        if self._varying:
            _add(self._varying, variables, headers)
        return headers

    def _render_steady(self, variables: Variables, content_type: str) -> Headers:
        headers = [(b"content-type", header_value(content_type))]
        _add(self._steady, variables, headers)
        if "text/event-stream" in content_type and b"cache-control" not in dict(self._steady):
            headers.append((b"cache-control", b"no-cache"))
        return headers


def _is_plain_id(name: str, spec: Spec) -> bool:
    """Whether a variable is always made from a pattern that a header can hold as it is."""
    if name == "id" or name not in spec.ids or name in (*spec.variables, *spec.request_mapping):
        return False
    return _PLAIN_ID.fullmatch(spec.ids[name].text) is not None


def _add(templates: list[tuple[bytes, Template]], variables: Variables, headers: Headers) -> None:
    for name, template in templates:
        if value := header_value(template.render(variables)):
            headers.append((name, value))
