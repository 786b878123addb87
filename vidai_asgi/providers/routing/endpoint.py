"""A spec, ready to serve: how its requests are read, and how its responses are rendered."""

from ...core.errors import bad_config, unknown
from ...core.lazy import lazy
from ...core.request import CHAT, HANDSHAKE, TRANSCRIPTION
from ...core.results import WANTED
from ..checks.checker import Checker
from ..readers import READERS, Reader, reader_of
from ..readers.tasks import read_operation, reader_for
from ..rendering.renderer import Renderer
from ..specs.fields import Origin, Spec


class Endpoint:
    def __init__(self, spec: Spec, origin: Origin, renderer: Renderer) -> None:
        self.spec = spec
        self.origin = origin
        self.name = spec.name
        self.provider = spec.provider or spec.name
        self.methods = [method.upper() for method in spec.methods] or ["POST"]
        self.side_tasks: tuple[str, ...] = ()
        """What a socket asks of the rules, beside its turns."""
        if spec.socket:
            self.methods = []
            self.side_tasks = (HANDSHAKE, TRANSCRIPTION) if spec.api else (HANDSHAKE,)
        usual_action = spec.action or ("generate" if spec.api else "render")
        self.action = "resource" if spec.resource else usual_action
        self.task = CHAT if self.action == "generate" else spec.endpoint or spec.name
        is_the_users_model = origin.users and self.action == "render" and "POST" in self.methods
        self.runs_a_model = self.task == CHAT or self.task in WANTED or is_the_users_model
        if spec.api and spec.api.text not in READERS:
            raise bad_config(f"{spec.api.where()}: {unknown('api', spec.api.text, READERS)}")
        self.renderer = renderer

    @lazy
    def reader(self) -> Reader:
        if self.spec.api:
            return reader_of(self.spec.api.text)
        return read_operation if self.spec.resource else reader_for(self.task)

    @lazy
    def checker(self) -> Checker:
        return Checker(self.spec, self.origin)
