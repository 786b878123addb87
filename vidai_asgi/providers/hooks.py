"""A spec's `stream` block, ready for use: its framings, and a template for each hook."""

from msgspec import Struct

from ..wire.framing import AwsEventStream, Framing, JsonArray, JsonLines
from .incoming import Incoming
from .spec import Hook, Lifecycle, StreamSpec
from .templating.library import Source
from .templating.template import Template, Workshop
from .variables import OF_THE_REPLY

_WITHOUT_LIFECYCLE = {"on_chunk": "{{ chunk|tojson }}", "on_stop": "[DONE]"}


class HookTemplate(Struct, frozen=True):
    template: Template
    raw: bool = False
    event: str | None = None
    replaces: "HookTemplate | None" = None
    """The built-in one whose place a user's has taken."""
    default: bool = False

    @property
    def text_only(self) -> bool:
        """It knows nothing of parts, as in VidaiMock."""
        template = self.template
        return self.default or (template.source.users and template.reads.isdisjoint(OF_THE_REPLY))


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
        """Where spec and template come from different hands, the template's text shows its form."""
        workshop, name = self._workshop, hook.template_path
        if hook.template_body:
            template, one_hand = workshop.inline(hook.template_body), True
        elif name:
            template = workshop.named(name)
            one_hand = template.source.users and name.origin.users
        else:
            return None
        raw = "data:" in template.source.text
        if one_hand and self.spec.encoding != "aws-event-stream":
            raw = self.spec.frame_format == "raw"
        replaced, replaces = hook.replaces or name, None
        if template.source.users and replaced and (own := workshop.library.built_in(replaced.text)):
            replaces = HookTemplate(workshop.of(own), "data:" in own.text)
        return HookTemplate(template, raw, hook.event_name, replaces)
