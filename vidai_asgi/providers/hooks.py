"""A spec's `stream` block, ready for use: its framings, and a template for each hook."""

from msgspec import Struct

from ..wire.framing import AwsEventStream, Framing, JsonArray, JsonLines
from .incoming import Incoming
from .spec import Hook, Lifecycle, StreamSpec, Text
from .templating.library import Source
from .templating.template import Template, Workshop
from .variables import OF_THE_REPLY

_WITHOUT_LIFECYCLE = {"on_chunk": "{{ chunk|tojson }}", "on_stop": "[DONE]"}


class HookTemplate(Struct, frozen=True):
    template: Template
    raw: bool = False
    event: str | None = None
    replaces: "HookTemplate | None" = None
    """The built-in one, where a user's file has taken its name."""
    default: bool = False

    @property
    def text_only(self) -> bool:
        """It knows nothing of parts, as in VidaiMock."""
        template = self.template
        return self.default or (template.source.users and template.needs.isdisjoint(OF_THE_REPLY))


class Streaming:
    def __init__(self, spec: StreamSpec, workshop: Workshop) -> None:
        self.spec = spec
        self._workshop = workshop
        self.hooks: dict[str, HookTemplate] = {}
        for name in Lifecycle.__struct_fields__:
            if (hook := getattr(spec.lifecycle, name, None)) and (built := self._build(hook)):
                self.hooks[name] = built
        if spec.format and "on_chunk" not in self.hooks:
            template = workshop.inline(spec.format)
            self.hooks["on_chunk"] = HookTemplate(template, spec.frame_format == "raw")
        for name, text in _WITHOUT_LIFECYCLE.items():
            if spec.lifecycle is None or name == "on_chunk":
                source = Source(text, False, lambda _: "the default hook")
                self.hooks.setdefault(name, HookTemplate(workshop.of(source), default=True))
        self._array = JsonArray()
        self._framing: Framing = Framing(spec.line_end, spec.comments)
        if spec.encoding == "ndjson":
            self._framing = JsonLines()
        elif spec.encoding == "aws-event-stream":
            self._framing = AwsEventStream(wrapped=spec.aws_payload == "bytes")
        self._framing.content_type = spec.content_type or self._framing.content_type

    def framing(self, incoming: Incoming) -> Framing:
        as_array = self.spec.encoding == "sse-or-array" and incoming.query.get("alt") != "sse"
        return self._array if as_array else self._framing

    def _build(self, hook: Hook) -> HookTemplate | None:
        raw = self.spec.frame_format == "raw"
        if hook.template_body:
            return HookTemplate(self._workshop.inline(hook.template_body), raw, hook.event_name)
        return self._named(hook.template_path, raw, hook.event_name) if hook.template_path else None

    def _named(self, name: Text, raw: bool, event: str | None) -> HookTemplate:
        """Where spec and template come from different hands, the template's text shows its form."""
        template = self._workshop.named(name)
        if not (template.source.users and name.origin.users):
            raw = "data:" in template.source.text
        original = self._workshop.library.built_in(name.text) if template.source.users else None
        replaces = None
        if original and not name.origin.users:
            replaces = HookTemplate(self._workshop.of(original), "data:" in original.text)
        return HookTemplate(template, raw, event, replaces)
