"""Loads the built-in specs and a user's, and checks the user's before anything is served."""

import logging
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from ..core.errors import bad_config
from .rendering.renderer import Renderer, templates_of
from .routing.endpoint import Endpoint
from .routing.router import Router
from .specs.fields import Origin, Spec
from .specs.files import BUILT_IN, Document, read_specs, spec_files
from .specs.inheritance import BASE, Family
from .specs.mistakes import check_spec, is_served
from .specs.operations import each_operation
from .templating.library import Library, files_under
from .vidaimock.echoes import echo_spec, streaming_on
from .vidaimock.guesses import declared, with_known_parts
from .vidaimock.implied import Owners, with_parts
from .vidaimock.names import NAMING
from .vidaimock.syntax import syntax

logger = logging.getLogger("vidai_asgi")

FOLDERS = ("providers", "templates", "scenarios")
"""Those of a `config_dir` that are read."""

_ALWAYS = "models"
"""The file that even `isolated` keeps."""

SpecFiles = dict[str, list[Document]]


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
    listed_paths: Collection[str] = (),
) -> Router:
    """`listed_paths` are VidaiMock's endpoints, and `echoes` those that return the request."""
    own_templates = _users_templates(folder) if folder else {}
    built_in_templates = files_under(BUILT_IN / "templates")
    library = Library(built_in_templates, own_templates, NAMING, syntax(tera), isolated)
    built_in = _built_in_specs()
    users = _users_specs(folder, tera, bool(own_templates)) if folder else {}
    family = Family(_all(built_in), _all(users), lenient=tera)

    def served(spec: Spec, origin: Origin, edited: bool, lists_parts: bool) -> list[Endpoint]:
        templates = templates_of(spec, library)
        if edited:
            spec = declared(spec, origin, templates, tera)
            spec = spec if lists_parts else with_known_parts(spec, templates)
        spec = streaming_on(listed_paths, spec, origin)
        renderer = Renderer(spec, templates)
        made = [Endpoint(one, origin, renderer) for one in each_operation(spec)]
        if edited:
            renderer.check(origin)
        for endpoint in made if origin.users else ():
            _ = endpoint.checker  # so that a mistake in a check shows now
        return made

    endpoints: list[Endpoint] = []
    kept = {name: specs for name, specs in built_in.items() if name == _ALWAYS or not isolated}
    for document in filter(is_served, _all(kept | users)):
        spec, origin = family.resolve(document, classic), document.origin
        if origin.users:
            check_spec(spec, origin)
        edited = origin.users or bool(own_templates)
        endpoints += served(spec, origin, edited, family.has_users(document, "parts"))
    [base] = built_in[BASE]
    for path, content_type in (echoes or {}).items():
        spec = echo_spec(family.resolve(base, classic), path, content_type)
        endpoints += served(spec, base.origin, edited=True, lists_parts=False)
    _check_unused(library, endpoints)
    return Router(endpoints)


@cache
def _built_in_specs() -> SpecFiles:
    files = spec_files(BUILT_IN / "providers")
    return {name: read_specs(path, users=False) for name, path in files.items()}


def _users_specs(folder: Path, tera: bool, has_templates: bool) -> SpecFiles:
    files, owners = spec_files(folder / "providers"), Owners(_all(_built_in_specs()))
    if not (files or has_templates) and (stray := next(iter(spec_files(folder).values()), None)):
        logger.warning("%s is not read: specs belong in %s", stray, folder / "providers")
    return {
        name: [
            with_parts(owners.with_implied(document), has_templates)
            for document in read_specs(path, users=True, lenient=tera)
        ]
        for name, path in files.items()
    }


def _users_templates(folder: Path) -> dict[str, Path]:
    scenarios = files_under(folder / "scenarios")
    return files_under(folder / "templates") | {f"scenarios/{n}": p for n, p in scenarios.items()}


def _all(files: SpecFiles) -> list[Document]:
    return [document for name in sorted(files) for document in files[name]]


def _check_unused(library: Library, endpoints: list[Endpoint]) -> None:
    unused = [name for name, path in library.users.items() if path not in library.used]
    if any(library.built_in(name) and library.own(name).users for name in unused):
        for endpoint in endpoints:
            endpoint.renderer.check_includes()
    for name, path in library.users.items():
        if path in library.used or path.suffix != ".j2":
            continue
        if name in NAMING.absent:
            raise bad_config(f"{path}:1: no template here uses this file; {NAMING.absent[name]}")
        if (source := library.own(name)).users:
            library.parse(source)
            logger.warning("%s is not used by any spec", path)
