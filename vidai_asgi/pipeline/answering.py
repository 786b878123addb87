"""From what generators and templates have said to an outcome, with any model faults."""

from collections.abc import Sequence

from msgspec import Struct

from ..core.errors import no_form
from ..core.fault import Fault
from ..core.jsontext import encode
from ..core.outcome import Answer, Draft, Drop, Failure, Outcome, Raw
from ..core.output import HttpFault, ModelOutput, ResponseDescription
from ..core.reply import Choice
from ..engine.faults.model import Abilities, ModelFault
from ..engine.faults.request import status_error
from ..providers.rendering.choices import choice_of
from ..providers.rendering.context import RenderContext
from ..providers.rendering.raw import raw_outcome
from ..providers.rendering.renderer import Renderer
from ..providers.rendering.templated import Drafted
from ..providers.rendering.usage import OutputTokens, output_tokens, usage_of, with_speech


class Wording(Struct, frozen=True):
    """The reply's choices and output tokens. Input tokens are counted for each request."""

    choices: list[Choice]
    tokens: OutputTokens
    options: ModelOutput

    @property
    def is_reusable(self) -> bool:
        """Whether it has nothing of the call in it: no id, and nothing fitted to its request."""
        if any(choice.notes for choice in self.choices):
            return False
        return not any(part.id or part.call_id for choice in self.choices for part in choice.parts)

    def answer(self, context: RenderContext, draft: Draft | None = None) -> Answer:
        return Answer(self.choices, usage_of(self.tokens, context), self.options, draft)


def word(
    descriptions: Sequence[ResponseDescription],
    faults: Sequence[Fault],
    renderer: Renderer,
    context: RenderContext,
) -> Wording | Failure | Drop | Raw:
    """There is a description for each choice. One that is not a model's reply decides the call."""
    outputs = []
    for description in descriptions:
        if description.kind != "model":
            return in_place_of_a_reply(description, faults, context)
        output = description.value
        outputs.append(_distorted(output, faults, context) if faults else output)
    return _wording(outputs, renderer, context)


def in_place_of_a_reply(
    description: ResponseDescription, faults: Sequence[Fault], context: RenderContext
) -> Failure | Drop | Raw:
    if description.kind == "reject":
        return Drop(description.value)
    if description.kind == "http":
        return _scripted_error(description.value)
    if description.kind == "raw":
        refuse_model_faults(faults, context.spec.name)
        return raw_outcome(description.value)
    raise no_form(context.spec.name, f"a result for {description.value.task}", "it is for chat")


def refuse_model_faults(faults: Sequence[Fault], spec_name: str) -> None:
    for fault in faults:
        if isinstance(fault, ModelFault):
            raise no_form(spec_name, fault.name, "its reply is not a model's")


def drafted_answer(
    drafted: Drafted, faults: Sequence[Fault], renderer: Renderer, context: RenderContext
) -> Outcome:
    output, draft = _distorted(drafted.output, faults, context), drafted.draft
    if output is not drafted.output:  # it is no longer what the template wrote
        draft = Draft(draft.variables)
    return _wording([output], renderer, context).answer(context, draft)


def _wording(outputs: Sequence[ModelOutput], renderer: Renderer, context: RenderContext) -> Wording:
    choices: list[Choice] = []
    for output in outputs:
        choices.append(choice_of(len(choices), output, context, renderer.ids))
    tokens = output_tokens(outputs, context.spec)
    if context.spec.socket and choices[0].notes:
        tokens = with_speech(tokens, outputs[0], choices[0].notes.audio_tokens, context.request)
    return Wording(choices, tokens, outputs[0])


def _scripted_error(scripted: HttpFault) -> Failure:
    """`responses.http_error`: text is a message for the envelope, and other data is the body."""
    if scripted.body is None or isinstance(scripted.body, str):
        return Failure(status_error(scripted.status, scripted.body))
    return Failure(status_error(scripted.status), encode(scripted.body))


def _distorted(output: ModelOutput, faults: Sequence[Fault], context: RenderContext) -> ModelOutput:
    spec, request = context.spec, context.request
    in_fragments = request.stream and spec.stream and spec.stream.tool_arguments == "fragments"
    abilities = Abilities(spec.finish_reasons, spec.tool_input != "object" or bool(in_fragments))
    for fault in faults:
        if isinstance(fault, ModelFault):
            output = fault.distort(output, request, abilities)
    return output
