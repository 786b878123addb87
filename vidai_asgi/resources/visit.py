"""One request that is about resources, and what it is to be shown of them."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ..core.jsontext import Json
from ..core.reading import shaped
from ..engine.state.job import Job, Stage
from ..pipeline.call import Call
from ..pipeline.inputs import CallInput
from ..pipeline.service import Service
from ..providers.rendering.context import RenderContext
from ..providers.specs.fields import Family, ResourceSpec
from .shelf import Shelf

T = TypeVar("T")

_FAMILIES: dict[str, Family] = {
    "anthropic": "anthropic",
    "anthropic_count": "anthropic",
    "gemini": "google",
    "interactions": "google",
}
"""By a spec's `api`. The others name OpenAI's resources."""


def shelf_for(call: Call, given: CallInput) -> Shelf:
    spec = given.route.endpoint.spec
    usual = _FAMILIES.get(spec.api.text if spec.api else "", "openai")
    family = spec.resource.family if spec.resource else usual
    return Shelf(call.engine.store, call.scope, family, call.record.started_at / 1000)


class Visit:
    def __init__(
        self, service: Service, call: Call, given: CallInput, context: RenderContext
    ) -> None:
        self.service, self.call, self.given, self.context = service, call, given, context
        self.incoming, self.renderer = given.incoming, given.route.endpoint.renderer
        self.spec = context.spec.resource or ResourceSpec()
        self.shelf = shelf_for(call, given)
        self.now = self.shelf.now
        self.id, self.parent = context.params.get("id", ""), context.params.get("parent", "")
        """As the path has them."""

    def sent(self, shape: type[T]) -> T:
        body = self.incoming.body
        return shaped({} if body is None else body, shape)

    def new_id(self, kind: str = "id", use: str = "") -> str:
        """In the spec's format. Where a call needs several of one kind, `use` tells them apart."""
        return self.renderer.ids[kind].make(self.context, use.encode())

    def headers(self, content_type: str) -> list[tuple[bytes, bytes]]:
        """The spec's response headers, for a body that no template writes."""
        return self.renderer.headers.render(self.renderer.variables(self.context), content_type)

    def new_job(self) -> Job:
        return Job(self.now, self.service.config.job_duration_ms / 1000)

    def expiry(self, seconds: float | None = None) -> float | None:
        """After that long, or else after the spec's `days`."""
        seconds = seconds or (self.spec.days and self.spec.days * 24 * 3600)
        return self.now + seconds if seconds else None

    def stage(self, job: Job) -> Stage:
        """The response that creates a job always shows it as queued, even with no duration."""
        is_new = self.spec.operation == "create"
        return "queued" if is_new and job.started_at == self.now else job.stage(self.now)

    async def check(self, facts: Json) -> None:
        """Run the spec's checks on what we know of a resource, as on a request's body."""
        if checks := self.service.checks:
            given = replace(self.given, incoming=replace(self.incoming, raw=b"", body=facts))
            findings = await checks.run(self.call, given, self.context.request)
            checks.tell(self.call, findings)
            if findings and checks.refuse:
                raise findings[0].error()


class View(Struct, frozen=True):
    """What a resource's templates have as `stored`."""

    item: Any = None
    page: Sequence[Any] | None = None
    has_more: bool = False
    results: Sequence[Any] = ()
    """What an operation has found or read, beside its `item`."""
    form: str = "one"
    """Which of the spec's shapes is wanted, such as `deleted`."""
    base_url: str = ""

    @property
    def result_lines(self) -> Iterator[str]:
        """Where the `results` are the pieces of a JSONL file."""
        return (line.decode().rstrip("\n") for line in io.BytesIO(b"".join(self.results)))
