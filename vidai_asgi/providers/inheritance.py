"""Works out what each spec inherits, by `extends` or by naming a built-in template."""

from collections.abc import Iterator, Sequence

import msgspec

from ..core.errors import bad_config, unknown
from .spec import Lifecycle, Spec, Text
from .spec_files import Document, Fields
from .templating.library import canonical_name, normal_name

_BASE = "_base"
_OWN = ("name", "provider", "description", "extends", "matcher", "paths", "methods", "priority")
_NOT_INHERITED = (*_OWN, "match")
_FOR_ERRORS = ("errors", "error_headers", "ids")
_FOR_BODIES = ("api", "action", "required", "store", "response_template", "response_headers")


class Family:
    """Every spec that can be extended. Built-in ones only ever extend each other."""

    def __init__(
        self, built_in: Sequence[Document], users: Sequence[Document], lenient: bool
    ) -> None:
        """With `lenient`, specs may share a name, as they may in VidaiMock."""
        self._built_in = {document.name: document for document in built_in}
        self._users: dict[str, Document] = {}
        for document in users:
            first = self._users.setdefault(document.name, document)
            if first is not document and not lenient:
                problem = f"`name`: {first.origin.path.name} also has {document.name!r}; change one"
                raise bad_config(f"{document.origin.where('name')}: {problem}")
        self._owners: dict[str, Document] = {}
        for document in sorted(built_in, key=lambda d: -d.fields.get("priority", 0)):
            for name in _templates_named(document.fields) if document.name != _BASE else ():
                if document.name.startswith(("_", name.partition("/")[0], "embeddings")):
                    self._owners.setdefault(name, document)

    def resolve(self, document: Document, classic: bool) -> Spec:
        fields = _merged(self._built_in[_BASE].fields, self._whole(document, ()))
        if classic:
            fields = _merged(fields, fields.get("classic") or {})
        return msgspec.convert(fields, Spec)

    def _whole(self, document: Document, heirs: tuple[Document, ...]) -> Fields:
        if any(document is heir for heir in heirs):
            raise bad_config(
                f"{document.origin.where('extends')}: `extends` goes round in a circle"
            )
        names = document.fields.get("extends", [])
        fields: Fields = {}
        for name in [names] if isinstance(names, str) else names:
            fields = _merged(fields, self._whole(self._find(name, document), (*heirs, document)))
        if document.origin.users and not names:
            fields = self._implied(document.fields)
        return _merged(
            {k: v for k, v in fields.items() if k not in _NOT_INHERITED}, document.fields
        )

    def _find(self, name: str, heir: Document) -> Document:
        found = self._users.get(name) if heir.origin.users and name != heir.name else None
        if found := found or self._built_in.get(name):
            return found
        problem = unknown("spec", name, {*self._built_in, *self._users})
        raise bad_config(f"{heir.origin.where('extends')}: `extends`: {problem}")

    def _implied(self, own: Fields) -> Fields:
        """A built-in template needs the ids, snippets and sibling hooks of the spec it is from."""
        body, error = (
            self._owner(own.get("response_template")),
            self._owner(own.get("error_template")),
        )
        hooks = filter(None, (self._owner(hook.get("template_path")) for hook in _hooks(own)))
        fields = {key: value for key, value in error.items() if key in _FOR_ERRORS}
        streaming = {k: v for k, v in next(hooks, {}).items() if k not in _FOR_BODIES}
        fields = _merged(_merged(streaming, body), fields)
        if own.get("stream") and fields.get("stream"):
            fields = _merged(fields, {"stream": {"frame_format": "data"}})
        return fields

    def _owner(self, name: Text | None) -> Fields:
        spellings = (normal_name(name.text), canonical_name(name.text)) if name else ()
        owner = next(filter(None, map(self._owners.get, spellings)), None)
        return self._whole(owner, ()) if owner else {}


def _hooks(fields: Fields) -> list[Fields]:
    return list(filter(None, ((fields.get("stream") or {}).get("lifecycle") or {}).values()))


def _templates_named(fields: Fields) -> Iterator[str]:
    names = [hook.get("template_path") for hook in _hooks(fields)]
    names += [fields.get("response_template"), fields.get("error_template")]
    return (name.text for name in names if name)


def _merged(parent: Fields, child: Fields) -> Fields:
    """Mappings merge key by key, but a hook or a body replaces the inherited one whole."""
    merged = parent | child
    if "response_body" in child and "response_template" not in child:
        merged.pop("response_template", None)
    for key, value in child.items():
        mappings = isinstance(value, dict) and isinstance(parent.get(key), dict)
        if mappings and key not in Lifecycle.__struct_fields__:
            merged[key] = _merged(parent[key], value)
        elif mappings and (name := parent[key].get("template_path")) and not name.origin.users:
            merged[key] = value | {"replaces": name}
    return merged
