"""Mistakes in a user's spec that its fields' types cannot show."""

import re

from ...core.errors import bad_config, unknown
from ...core.kinds import SPEC_KINDS
from ...core.options import compile_regex
from .fields import Origin, Spec
from .files import Document
from .paths import path_regex


def is_served(document: Document) -> bool:
    if document.fields.get("matcher") or document.fields.get("paths"):
        return True
    if document.name.startswith("_"):
        return False
    problem = "add `paths` or `matcher`; or, if it is only extended, start its name with _"
    raise bad_config(f"{document.origin.where()}: {problem}")


def check_spec(spec: Spec, origin: Origin) -> None:
    patterns = [spec.matcher, spec.stream_path, spec.model_path, spec.action_path]
    patterns.append(spec.other_models)
    if spec.match:
        patterns += [spec.match.model, *spec.match.headers.values()]
    try:
        for pattern in filter(None, patterns):
            keys = pattern.keys
            re.compile(pattern.text)
        keys = ("paths",)
        for path in spec.paths:
            path_regex(path)
    except re.error as error:
        name = ".".join(map(str, keys))
        raise bad_config(f"{origin.where(*keys)}: `{name}`: not a valid pattern: {error}") from None
    for model in spec.dimensions:
        compile_regex(f"{origin.where('dimensions')}: dimensions", model)
    for model in (*spec.caching.marked, *spec.caching.repeated) if spec.caching else ():
        compile_regex(f"{origin.where('caching')}: caching", model)
    for kind in spec.parts:
        if kind not in SPEC_KINDS:
            problem = unknown("kind of part", kind, SPEC_KINDS)
            raise bad_config(f"{origin.where('parts')}: `parts`: {problem}")
    for name, snippet in spec.snippets.items():
        if name.startswith("chat.") and snippet.text.strip()[:1] not in ("", "{"):
            raise bad_config(f"{snippet.where()}: write a whole JSON object, with its braces")
