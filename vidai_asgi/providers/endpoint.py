"""A spec, ready to serve. A built-in one prepares each of its parts at first use."""

import logging
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from jinja2.utils import missing

from ..core.errors import MockGPTError, bad_config, unknown
from .headers import HeaderSet
from .hooks import Streaming
from .ids import IdMaker, id_maker
from .readers import READERS, Reader
from .readers.inputs import read_anything
from .scenarios import ScenarioFiles
from .scene import Scene
from .spec import Origin, Spec
from .templating.library import Library
from .templating.template import Template, Workshop
from .variables import OF_THE_REPLY, SUPPLIED, VARIABLES

logger = logging.getLogger("vidai_asgi")

Maker = Callable[[Scene], Any]


class Endpoint:
    def __init__(self, spec: Spec, origin: Origin, library: Library) -> None:
        self.spec = spec
        self.origin = origin
        self.name = spec.name
        self.provider = spec.provider or spec.name
        self.methods = [method.upper() for method in spec.methods] or ["POST"]
        self.api = spec.api.text if spec.api else None
        if spec.api and self.api not in READERS:
            raise bad_config(f"{spec.api.where()}: {unknown('api', self.api, READERS)}")
        self.reader: Reader = READERS[self.api] if self.api else read_anything
        self.redefines = not {"model", "request"}.isdisjoint(
            (*spec.variables, *spec.request_mapping)
        )
        self._library = library

    @cached_property
    def workshop(self) -> Workshop:
        spec = self.spec
        known = {*VARIABLES, *SUPPLIED, *spec.ids, *spec.variables, *spec.request_mapping}
        return Workshop(self._library, spec.snippets, known)

    def prepare(self) -> None:
        """Read and compile every template that a user had a hand in, so that mistakes show now."""
        for part in ("action", "error", "status", "headers", "error_headers", "streaming"):
            getattr(self, part)
        _ = self.makers, self.scenarios
        if self.body is None and self.action != "echo" and not self.scenarios.ids:
            problem = "there is nothing to send; add `response_template` or `response_body`"
            raise bad_config(f"{self.origin.where()}: {problem}")
        for template in self.workshop.templates:
            if self.origin.users or template.source.users:
                _ = template.compiled

    @cached_property
    def action(self) -> str:
        action = self.spec.action or ("generate" if self.api else "render")
        return "render" if action == "generate" and self._speaks_for_itself else action

    @property
    def _speaks_for_itself(self) -> bool:
        body = self.body
        return body is not None and body.source.users and body.reads.isdisjoint(OF_THE_REPLY)

    @cached_property
    def body(self) -> Template | None:
        if self.spec.response_template:
            return self.workshop.named(self.spec.response_template)
        return self.workshop.inline(self.spec.response_body) if self.spec.response_body else None

    @cached_property
    def error(self) -> Template:
        assert self.spec.error_template is not None  # every spec inherits one
        return self.workshop.named(self.spec.error_template)

    @cached_property
    def status(self) -> Template | None:
        return self.workshop.inline(self.spec.status_code) if self.spec.status_code else None

    @cached_property
    def headers(self) -> HeaderSet:
        return HeaderSet(self.spec.response_headers, self.workshop)

    @cached_property
    def error_headers(self) -> HeaderSet:
        usual = {k: v for k, v in self.spec.response_headers.items() if k.lower() != "content-type"}
        return HeaderSet(usual | self.spec.error_headers, self.workshop)

    @cached_property
    def streaming(self) -> Streaming | None:
        stream = self.spec.stream
        if stream and not stream.enabled and self.workshop.library.tera:
            logger.warning("%s: `stream.enabled` does nothing in VidaiMock", self.origin.path)
        elif not (stream and stream.enabled):
            return None
        return Streaming(stream, self.workshop)

    @cached_property
    def scenarios(self) -> ScenarioFiles:
        return ScenarioFiles(self.spec, self.workshop)

    @cached_property
    def ids(self) -> dict[str, IdMaker]:
        return {kind: id_maker(kind, pattern) for kind, pattern in self.spec.ids.items()}

    @cached_property
    def globals(self) -> Any:
        return self.workshop.library.environment.globals

    @cached_property
    def makers(self) -> dict[str, Maker]:
        makers: dict[str, Maker] = VARIABLES | self.ids
        for name, value in self.spec.variables.items():
            makers[name] = partial(_constant, value)
        for name, text in self.spec.request_mapping.items():
            makers[name] = partial(_mapped, name, self.workshop.inline(text), makers.get(name))
        return makers


def _constant(value: Any, scene: Scene) -> Any:
    return value


def _mapped(name: str, template: Template, usual: Maker | None, scene: Scene) -> Any:
    """A mapping sees the variable as it would have been, and leaves it so if it fails."""
    scene[name] = usual(scene) if usual else missing
    try:
        return template.render(scene)
    except MockGPTError:
        return scene[name]
