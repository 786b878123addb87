"""A spec's templates, ready for use. A built-in spec prepares each of them at first use."""

from functools import cached_property, partial
from typing import Any

from ...core.budget import OverBudget
from ...core.errors import MockGPTError, bad_config
from ...core.incoming import Incoming
from ...core.outcome import Answer
from ...wire.framing import AwsEventStream, Framing, JsonArray, JsonLines
from ..specs.fields import Origin, Spec, StreamSpec
from ..templating.environment import Missing, minify
from ..templating.expressions import Inputs
from ..templating.library import Library
from ..templating.plans import Planner
from ..templating.printing import Layout
from ..templating.rewriting import CALLED
from ..templating.template import Template, TemplateSet
from .context import Maker, Makers, RenderContext, Variables
from .functions import FUNCTIONS, RANDOM, random_of, uuid_function
from .headers import HeaderSet
from .hooks import IN_HOOKS, Hooks
from .ids import IdFormat
from .layout import indented
from .scenarios import Scenarios
from .variables import SUPPLIED, VARIABLES

BODY_TEXT = "body text"
"""The variable that holds the body as its template wrote it. No template can write this name."""

BUILT_IN_NAMES = frozenset(
    {*VARIABLES, *SUPPLIED, *IN_HOOKS, *(CALLED + name for name in (*FUNCTIONS, "uuid"))}
)


def templates_of(spec: Spec, library: Library) -> TemplateSet:
    known = BUILT_IN_NAMES.union(spec.ids, spec.variables, spec.request_mapping)
    changing = BUILT_IN_NAMES.union(spec.ids, spec.request_mapping)
    constants = {name: value for name, value in spec.variables.items() if name not in changing}
    return TemplateSet(library, spec.snippets, known, constants)


class Renderer:
    def __init__(self, spec: Spec, templates: TemplateSet) -> None:
        self.spec = spec
        self._templates = templates
        usual = {"request", "model", "choices", "choice", "usage"}
        self._keeps_the_usual_names = usual.isdisjoint(
            [*spec.ids, *spec.variables, *spec.request_mapping]
        )

    def variables(self, context: RenderContext, answer: Answer | None = None) -> Variables:
        """Those that nearly every template reads are there from the start."""
        variables = Variables(timestamp=context.timestamp)
        variables.makers, variables.context, variables.answer = self._makers, context, answer
        if answer and self._keeps_the_usual_names:
            variables["request"], variables["model"] = context.request, context.request.model
            variables["choices"], variables["choice"] = answer.choices, answer.choices[0]
            variables["usage"] = answer.usage
        if context.id:
            variables["id"] = context.id
        return variables

    def check(self, origin: Origin) -> None:
        """Read and compile every template that a user had a hand in, so that mistakes show now."""
        from_files = (
            "body",
            "failed_body",
            "events",
            "batch_result",
            "error",
            "_hooks",
            "scenarios",
        )
        inline = ("status", "chunks", "headers", "error_headers", "_makers")
        for part in from_files + inline if origin.users else from_files:
            getattr(self, part)
        if not (self.body or self.events or self.spec.action == "echo" or self.scenarios.ids):
            problem = "there is nothing to send; add `response_template` or `response_body`"
            raise bad_config(f"{origin.where()}: {problem}")
        for template in self._templates.made.values():
            if origin.users or template.source.users:
                template.check()

    def check_includes(self) -> None:
        """Read each template that includes a user's file, as even a built-in one may."""
        _ = self._makers
        for template in self._templates.made.values():
            if template.has_users_text:
                _ = template.linked

    @cached_property
    def body(self) -> Template | None:
        return self._templates.either(self.spec.response_template, self.spec.response_body)

    @cached_property
    def indented_body(self) -> Planner | None:
        """Plans for a body that needs the provider's indents, with those already in place."""
        spec = self.spec
        if not (self.body and self.body.compact and spec.indent) or spec.body_encoding:
            return None
        arrange = partial(indented, indent=spec.indent, end=spec.body_end)
        return self.body.planner(Inputs(), Layout(arrange, scalars_only=True))

    @cached_property
    def failed_body(self) -> Template | None:
        return self._templates.either(self.spec.failed_template, None)

    @cached_property
    def batch_result(self) -> Template | None:
        resource = self.spec.resource
        return self._templates.either(resource.result_template, None) if resource else None

    @cached_property
    def events(self) -> Template | None:
        socket = self.spec.socket
        return self._templates.either(socket.events_template, None) if socket else None

    @cached_property
    def error(self) -> Template:
        assert self.spec.error_template is not None  # every spec inherits one
        return self._templates.named(self.spec.error_template)

    @cached_property
    def status(self) -> Template | None:
        return self._templates.either(None, self.spec.status_code)

    @cached_property
    def chunks(self) -> Template | None:
        stream = self.spec.stream
        return self._templates.either(None, stream.chunks) if stream and stream.enabled else None

    @cached_property
    def headers(self) -> HeaderSet:
        return HeaderSet(self.spec.response_headers, self._templates, self.spec)

    @cached_property
    def error_headers(self) -> HeaderSet:
        usual = {k: v for k, v in self.spec.response_headers.items() if k.lower() != "content-type"}
        return HeaderSet(usual | self.spec.error_headers, self._templates, self.spec)

    @cached_property
    def scenarios(self) -> Scenarios:
        return Scenarios(self.spec, self._templates)

    @cached_property
    def ids(self) -> dict[str, IdFormat]:
        return {kind: IdFormat(kind, pattern) for kind, pattern in self.spec.ids.items()}

    def hooks(self, incoming: Incoming) -> Hooks | None:
        """In the framing that the request asks for. None if the spec does not stream."""
        usual, as_array = self._hooks
        return as_array if as_array and incoming.query.get("alt") != "sse" else usual

    def event_hooks(self, incoming: Incoming) -> Hooks:
        """For events that are written out already, which no array can hold."""
        hooks = self.hooks(incoming)
        if hooks is None or isinstance(hooks.framing, JsonArray):
            return Hooks(StreamSpec(), Framing(comments=True), self._templates)
        return hooks

    @cached_property
    def _hooks(self) -> tuple[Hooks | None, Hooks | None]:
        stream = self.spec.stream
        if stream is None or not stream.enabled:
            return None, None
        usual = Hooks(stream, _framing(stream), self._templates)
        if stream.encoding != "sse-or-array":
            return usual, None
        return usual, Hooks(stream, JsonArray(), self._templates)

    @cached_property
    def _makers(self) -> Makers:
        makers: dict[str, Maker] = {
            **VARIABLES,
            **{CALLED + name: make for name, make in FUNCTIONS.items()},
            **{kind: made.as_variable() for kind, made in self.ids.items()},
            CALLED + "uuid": partial(uuid_function, self.ids["uuid"]),
            RANDOM: random_of,
            BODY_TEXT: self._body_text,
            "body": self._body_on_one_line,
        }
        for name, value in self.spec.variables.items():
            makers[name] = partial(_constant, value)
        for name, text in self.spec.request_mapping.items():
            makers[name] = partial(_mapped, name, self._templates.inline(text), makers.get(name))
        names = self._templates.library.environment.globals
        return Makers(makers, lambda name: names[name] if name in names else Missing(name=name))

    def _body_text(self, variables: Variables) -> str:
        if self.body is None:
            raise MockGPTError("MOCK_ROUTE", f"{self.spec.name} has only scenarios; name one.")
        return self.body.render(variables)

    def _body_on_one_line(self, variables: Variables) -> str:
        text: str = variables[BODY_TEXT]
        return text.strip() if self.body and self.body.compact else minify(text)


def _framing(stream: StreamSpec) -> Framing:
    framing = Framing(stream.line_end, stream.comments)
    if stream.encoding == "ndjson":
        framing = JsonLines()
    elif stream.encoding == "aws-event-stream":
        framing = AwsEventStream(wrapped=stream.aws_payload == "bytes")
    framing.content_type = stream.content_type or framing.content_type
    return framing


def _constant(value: Any, variables: Variables) -> Any:
    return value


def _mapped(name: str, template: Template, usual: Maker | None, variables: Variables) -> Any:
    """A mapping sees its variable as it would have been, and leaves it so if it fails."""
    unmapped = usual(variables) if usual else Missing(name=name)
    try:
        return variables.while_being(name, unmapped, template.render)
    except OverBudget:
        raise
    except MockGPTError:
        return unmapped
