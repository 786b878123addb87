"""What a user's spec has without saying so. VidaiMock's have no `extends` and no `parts`."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..specs.fields import SpecText
from ..specs.files import Document, Fields
from ..specs.inheritance import BASE, Family, merged
from .names import NAMING

_FOR_ERRORS = ("errors", "error_headers", "ids")
_FOR_KINDS = ("reasoning", "refusal", "tool_input")
_INLINE_TEMPLATES = ("response_body", "stream", "snippets")
_FOR_BODIES = ("api", "action", "required", "store", "response_template", "response_headers")


class Owners:
    """A built-in template needs the ids, snippets and sibling hooks of the spec that it is from."""

    def __init__(self, built_in: Sequence[Document]) -> None:
        self._family = Family(built_in, (), lenient=False)
        self._owners: dict[str, Document] = {}
        for document in sorted(built_in, key=lambda d: -d.fields.get("priority", 0)):
            for name in _templates_named(document.fields) if document.name != BASE else ():
                if document.name.startswith(("_", name.partition("/")[0], "embeddings")):
                    self._owners.setdefault(name, document)

    def with_implied(self, document: Document) -> Document:
        own = document.fields
        if own.get("extends"):
            return document
        body = self._fields(own.get("response_template"))
        error = self._fields(own.get("error_template"))
        hooks = filter(None, (self._fields(hook.get("template_path")) for hook in _hooks(own)))
        for_streams = {k: v for k, v in next(hooks, {}).items() if k not in _FOR_BODIES}
        for_errors = {key: value for key, value in error.items() if key in _FOR_ERRORS}
        fields = merged(merged(for_streams, body), for_errors)
        if own.get("stream") and fields.get("stream"):
            fields = merged(fields, {"stream": {"frame_format": "data"}})
        return replace(document, implied=fields)

    def _fields(self, template: SpecText | None) -> Fields:
        name = NAMING.normal(template.text) if template else ""
        owner = self._owners.get(name) or self._owners.get(NAMING.aliases.get(name, ""))
        fields = self._family.whole(owner) if owner else {}
        return {key: value for key, value in fields.items() if key != "resource"}


def with_parts(document: Document, has_template_files: bool) -> Document:
    """A spec that says how its own templates word a kind of part need not also list the kinds."""
    own = document.fields
    has_templates = has_template_files or not own.keys().isdisjoint(_INLINE_TEMPLATES)
    if "parts" in own or own.keys().isdisjoint(_FOR_KINDS) or not has_templates:
        return document
    return replace(document, fields=own | {"parts": ["text", "reasoning", "refusal", "tool"]})


def _hooks(fields: Fields) -> list[Fields]:
    return list(filter(None, ((fields.get("stream") or {}).get("lifecycle") or {}).values()))


def _templates_named(fields: Fields) -> Iterator[str]:
    names = [hook.get("template_path") for hook in _hooks(fields)]
    names += [fields.get("response_template"), fields.get("error_template")]
    return (name.text for name in names if name)
