"""Declares, for a spec that a user had a hand in, what its files leave to be inferred."""

import logging
import re

from jinja2 import nodes
from msgspec.structs import astuple, replace

from ...core.kinds import BASIC_KINDS
from ..specs.fields import Hook, Lifecycle, Origin, Spec, SpecText, StreamSpec
from ..templating.template import Template, TemplateSet

logger = logging.getLogger("vidai_asgi")

_STREAMING_PATH = (
    r"/stream$|:streamGenerateContent|:streamRawPredict|/converse-stream|-with-response-stream"
)
_OF_THE_REPLY = frozenset({"choices", "choice", "parts", "part"})
"""A user's template that reads none of these knows nothing of the engine's reply."""
_DEFAULT_HOOKS = {"on_chunk": "{{ chunk|tojson }}", "on_stop": "[DONE]"}

# The events with which providers open and close a part.
_OPENS_TEXT = re.compile(r"content_block_start|output_item\.added|content-start|contentBlockStart")
_OPENS_A_CALL = re.compile(r'"(tool_use|function_call|toolUse)"')
_CLOSES = re.compile(r"content_block_stop|output_item\.done|content-end|contentBlockStop")
_EVENT_NAME = re.compile(r"^event: *([\w.-]+)$", re.MULTILINE)


def declared(spec: Spec, origin: Origin, templates: TemplateSet, tera: bool) -> Spec:
    """`spec`, with a field for each thing that its templates only show."""
    if origin.users and not (spec.stream_path and spec.stream_path.origin.users):
        spec = replace(spec, stream_path=SpecText(_STREAMING_PATH, origin))
    body = templates.either(spec.response_template, spec.response_body)
    if body and spec.action in (None, "generate") and _ignores_the_reply(body):
        spec = replace(spec, action="render")
    if (stream := spec.stream) is None:
        return spec
    if tera and not stream.enabled:
        logger.warning("%s: `stream.enabled` does nothing in VidaiMock", origin.path)
    elif not stream.enabled:
        return spec
    return replace(spec, stream=_declared_stream(replace(stream, enabled=True), origin, templates))


def with_known_parts(spec: Spec, templates: TemplateSet) -> Spec:
    """A user's templates word only the basic kinds of part, unless their spec lists others."""
    if set(spec.parts) <= set(BASIC_KINDS):
        return spec
    lifecycle = spec.stream and spec.stream.lifecycle
    hooks = filter(None, astuple(lifecycle)) if lifecycle else ()
    used = [templates.either(hook.template_path, hook.template_body) for hook in hooks]
    used.append(templates.either(spec.response_template, spec.response_body))
    if not any(one.has_users_text for one in used if one):
        return spec
    return replace(spec, parts=[kind for kind in spec.parts if kind in BASIC_KINDS])


def _ignores_the_reply(template: Template) -> bool:
    return template.source.users and template.linked.reads.isdisjoint(_OF_THE_REPLY)


def _declared_stream(stream: StreamSpec, origin: Origin, templates: TemplateSet) -> StreamSpec:
    hooks: dict[str, Hook] = {}
    found: dict[str, Template] = {}
    for name, hook in _with_defaults(stream, origin).items():
        if template := templates.either(hook.template_path, hook.template_body):
            hooks[name], found[name] = _declared_hook(hook, template, stream, templates), template
    stream = replace(stream, lifecycle=Lifecycle(**hooks))
    chunk = found["on_chunk"].source
    if chunk.users or origin.users:
        named = _EVENT_NAME.search(chunk.text)
        stream = replace(stream, delta_event=named[1] if named else None)

    def does_the_work_of(part_hook: str, own: str) -> str:
        """The text of hooks that may send what a built-in `part_hook` would send again."""
        if part_hook not in found or found[part_hook].source.users:
            return ""
        if not (own in hooks and hooks[own].text_only):
            return ""
        names = [name for name in (own, "on_chunk") if hooks[name].text_only]
        return "".join(_fixed_text(found[name]) for name in names)

    opening, closing = (
        does_the_work_of("on_part_start", "on_start"),
        does_the_work_of("on_part_stop", "on_stop"),
    )
    opens = {"text": _OPENS_TEXT, "tool": _OPENS_A_CALL}
    return replace(
        stream,
        start_opens=stream.start_opens or [kind for kind in opens if opens[kind].search(opening)],
        stop_closes=stream.stop_closes or bool(_CLOSES.search(closing)),
    )


def _with_defaults(stream: StreamSpec, origin: Origin) -> dict[str, Hook]:
    """Without a lifecycle, chunks go as JSON strings, and then `[DONE]`."""
    hooks = {
        name: hook
        for name in Lifecycle.__struct_fields__
        if (hook := getattr(stream.lifecycle, name, None))
        and (hook.template_path or hook.template_body)
    }
    if stream.format:
        hooks.setdefault("on_chunk", Hook(None, stream.format, frame_format=stream.frame_format))
    ours = replace(origin, users=False)
    for name in _DEFAULT_HOOKS if stream.lifecycle is None else ["on_chunk"]:
        text = SpecText(_DEFAULT_HOOKS[name], ours)
        hooks.setdefault(name, Hook(None, text, frame_format="data", text_only=True))
    # An inline template takes the place of a path.
    return {
        name: replace(hook, template_path=None, replaces=hook.replaces or hook.template_path)
        if hook.template_body
        else hook
        for name, hook in hooks.items()
    }


def _declared_hook(
    hook: Hook, template: Template, stream: StreamSpec, templates: TemplateSet
) -> Hook:
    """A spec says how its own templates are framed. Any other's text has to show it."""
    path = hook.template_path
    one_author = hook.template_body or (path and path.origin.users and template.source.users)
    if not one_author or stream.encoding == "aws-event-stream":
        hook = replace(hook, frame_format="raw" if "data:" in template.source.text else "data")
    if not _ignores_the_reply(template):
        return hook
    replaced = hook.replaces or path
    if replaced and (source := templates.library.built_in(replaced.text)):
        text = SpecText(source.text, replace(replaced.origin, users=False), replaced.keys)
        other = Hook(None, text, frame_format="raw" if "data:" in source.text else "data")
        hook = replace(hook, other_parts=other)
    return replace(hook, text_only=True)


def _fixed_text(template: Template) -> str:
    """All that it may print as it stands, includes and string constants too."""
    tree = template.linked.tree
    constants = [repr(node.value).replace("'", '"') for node in tree.find_all(nodes.Const)]
    return "".join([*(node.data for node in tree.find_all(nodes.TemplateData)), *constants])
