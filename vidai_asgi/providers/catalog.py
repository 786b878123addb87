"""Loads the built-in specs and a user's, and checks the user's before anything is served."""

import logging
import re
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from msgspec import structs

from ..core.errors import bad_config
from ..core.options import compile_regex
from .endpoint import Endpoint
from .inheritance import Family
from .router import Router, path_regex
from .spec import StreamSpec
from .spec_files import Document, read_specs, spec_files
from .templating.library import NO_COUNTERPART, Library, Source, files_under

logger = logging.getLogger("vidai_asgi")

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL = _PACKAGE / "provider_specs"
BUILT_IN = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent / "provider_specs"

_ALWAYS = "models"
"""The file that even `isolated` keeps."""


@cache
def _built_in_specs() -> dict[str, list[Document]]:
    files = spec_files(BUILT_IN / "providers")
    return {name: read_specs(path, users=False) for name, path in files.items()}


@cache
def built_in_router(classic: bool = False) -> Router:
    """Holds nothing that a request changes, so every app without specs of its own shares it."""
    return load_router(None, classic=classic)


def load_router(
    folder: Path | None,
    *,
    classic: bool = False,
    tera: bool = False,
    isolated: bool = False,
    echoes: Mapping[str, str | None] | None = None,
    streaming_paths: Collection[str] = (),
) -> Router:
    """`echoes` are paths that return the request's body, each with its content type."""
    library = Library(
        BUILT_IN / "templates", folder and folder / "templates", tera=tera, isolated=isolated
    )
    users: dict[str, list[Document]] = {}
    if folder:
        library.users |= {f"scenarios/{n}": p for n, p in files_under(folder / "scenarios").items()}
        files = spec_files(folder / "providers")
        users = {name: read_specs(path, users=True, lenient=tera) for name, path in files.items()}
        if not (users or library.users) and (
            stray := next(iter(spec_files(folder).values()), None)
        ):
            logger.warning("%s is not read: specs belong in %s", stray, folder / "providers")
    built_in = _built_in_specs()
    family = Family(_all(built_in), _all(users), lenient=tera)
    kept = {name: specs for name, specs in built_in.items() if name == _ALWAYS or not isolated}
    endpoints = [
        Endpoint(family.resolve(document, classic), document.origin, library)
        for document in _all(kept | users)
        if _is_served(document)
    ]
    if folder:
        _check(endpoints, library)
    base = built_in["_base"][0]
    for path, content_type in (echoes or {}).items():
        echo = structs.replace(
            family.resolve(base, classic),
            name="echo",
            action="echo",
            paths=[path],
            methods=["*"],
            priority=1000,
            content_type=content_type or "application/json",
            stream=StreamSpec(),
        )
        endpoints.append(Endpoint(echo, base.origin, library))
    return Router(endpoints, streaming_paths)


def _all(files: Mapping[str, list[Document]]) -> list[Document]:
    return [document for name in sorted(files) for document in files[name]]


def _is_served(document: Document) -> bool:
    if document.fields.get("matcher") or document.fields.get("paths"):
        return True
    if document.name.startswith("_"):
        return False
    problem = "add `paths` or `matcher`; or, if it is only extended, start its name with _"
    raise bad_config(f"{document.origin.where()}: {problem}")


def _check(endpoints: list[Endpoint], library: Library) -> None:
    for endpoint in endpoints:
        if endpoint.origin.users:
            _check_patterns(endpoint)
        if endpoint.origin.users or library.users:
            endpoint.prepare()
    for name, path in library.users.items():
        if path in library.used or path.suffix != ".j2":
            continue
        if name in NO_COUNTERPART:
            raise bad_config(f"{path}:1: no template here uses this file; {NO_COUNTERPART[name]}")
        library.parse(Source.file(path, users=True))
        logger.warning("%s is not used by any spec", path)


def _check_patterns(endpoint: Endpoint) -> None:
    spec, where = endpoint.spec, endpoint.origin.where
    texts = [
        spec.matcher,
        *([spec.match.model, *spec.match.headers.values()] if spec.match else []),
    ]
    try:
        for text in filter(None, texts):
            keys = text.keys
            re.compile(text.text)
        keys = ("paths",)
        for path in spec.paths:
            path_regex(path)
    except re.error as error:
        name = ".".join(map(str, keys))
        raise bad_config(f"{where(*keys)}: `{name}`: not a valid pattern: {error}") from None
    for pattern in spec.dimensions:
        compile_regex(f"{where('dimensions')}: dimensions", pattern)
