"""Works out what each spec inherits, by `extends`."""

from collections.abc import Sequence

import msgspec

from ...core.errors import bad_config, unknown
from .fields import Lifecycle, Spec
from .files import Document, Fields

BASE = "_base"
_OWN = ("name", "provider", "description", "extends", "matcher", "paths", "methods", "priority")
_NOT_INHERITED = (*_OWN, "match")


class Family:
    """Every spec that can be extended. Built-in ones only ever extend each other."""

    def __init__(
        self, built_in: Sequence[Document], users: Sequence[Document], lenient: bool
    ) -> None:
        """With `lenient`, specs may share a name, as they may in VidaiMock."""
        self._built_in = {document.name: document for document in built_in}
        self._users: dict[str, Document] = {}
        self._wholes: dict[int, Fields] = {}
        """By the `id` of each document. Many extend the same few."""
        for document in users:
            first = self._users.setdefault(document.name, document)
            if first is not document and not lenient:
                problem = f"`name`: {first.origin.path.name} also has {document.name!r}; change one"
                raise bad_config(f"{document.origin.where('name')}: {problem}")

    def resolve(self, document: Document, classic: bool) -> Spec:
        fields = merged(self._built_in[BASE].fields, self.whole(document))
        if classic:
            fields = merged(fields, fields.get("classic") or {})
        return msgspec.convert(fields | {"check_sets": self._check_sets(document, fields)}, Spec)

    def _check_sets(self, document: Document, fields: Fields) -> list[str]:
        """Its own; or else those of a spec of the same provider that it extends or replaces."""
        if "check_sets" in document.fields:
            return list(document.fields["check_sets"])
        replaced = self._built_in.get(document.name) if document.origin.users else None
        if replaced and _api(self.whole(replaced)) == _api(fields):
            return self._check_sets(replaced, fields)
        for name in _parents(document):
            parent = self._find(name, document)
            if _provider(parent) == _provider(document):
                return self._check_sets(parent, fields)
        return []

    def has_users(self, document: Document, key: str) -> bool:
        """Whether a user wrote that field, in the document or in one that it extends."""
        parents = (self._find(name, document) for name in _parents(document))
        inherits = any(self.has_users(parent, key) for parent in parents)
        return document.origin.users and (key in document.fields or inherits)

    def whole(self, document: Document, heirs: tuple[Document, ...] = ()) -> Fields:
        """Its fields, over those that it inherits from all but the base."""
        if any(document is heir for heir in heirs):
            raise bad_config(
                f"{document.origin.where('extends')}: `extends` goes round in a circle"
            )
        if id(document) in self._wholes:
            return self._wholes[id(document)]
        fields = document.implied
        for name in _parents(document):
            fields = merged(fields, self.whole(self._find(name, document), (*heirs, document)))
        inherited = {key: value for key, value in fields.items() if key not in _NOT_INHERITED}
        return self._wholes.setdefault(id(document), merged(inherited, document.fields))

    def _find(self, name: str, heir: Document) -> Document:
        found = self._users.get(name) if heir.origin.users and name != heir.name else None
        if found := found or self._built_in.get(name):
            return found
        problem = unknown("spec", name, {*self._built_in, *self._users})
        raise bad_config(f"{heir.origin.where('extends')}: `extends`: {problem}")


def _parents(document: Document) -> list[str]:
    names = document.fields.get("extends", [])
    return [names] if isinstance(names, str) else list(names)


def _provider(document: Document) -> str:
    return str(document.fields.get("provider") or document.name)


def _api(fields: Fields) -> str | None:
    return fields["api"].text if fields.get("api") else None


def merged(parent: Fields, child: Fields) -> Fields:
    """Mappings merge key by key, but a hook or a body replaces the inherited one whole."""
    fields = parent | child
    if "response_body" in child and "response_template" not in child:
        fields.pop("response_template", None)
    for key in child.keys() & parent.keys():
        value = child[key]
        mappings = isinstance(value, dict) and isinstance(parent[key], dict)
        if mappings and key not in Lifecycle.__struct_fields__:
            fields[key] = merged(parent[key], value)
        elif mappings and (name := parent[key].get("template_path")) and not name.origin.users:
            fields[key] = value | {"replaces": name}
    return fields
