"""From what generators and templates have said to an outcome, with any model faults."""

from collections.abc import Sequence

from ..core.fault import Fault
from ..core.jsontext import encode
from ..core.outcome import Answer, Draft, Drop, Failure, Outcome
from ..core.output import HttpFault, ModelOutput, ResponseDescription
from ..engine.faults.model import Abilities, ModelFault
from ..engine.faults.request import status_error
from ..providers.rendering.context import RenderContext
from ..providers.rendering.kinds import carried
from ..providers.rendering.templated import Drafted
from ..providers.rendering.usage import usage_of


def outcome_of(
    descriptions: Sequence[ResponseDescription], faults: Sequence[Fault], context: RenderContext
) -> Outcome:
    """There is a description for each choice. One that is not a model's reply decides the call."""
    outputs = []
    for description in descriptions:
        if description.kind == "reject":
            return Drop(description.value)
        if description.kind == "http":
            return _scripted_error(description.value)
        output = description.value
        outputs.append(_distorted(output, faults, context) if faults else output)
    return _answer(outputs, context)


def drafted_answer(drafted: Drafted, faults: Sequence[Fault], context: RenderContext) -> Answer:
    output, draft = _distorted(drafted.output, faults, context), drafted.draft
    if output is not drafted.output:  # it is no longer what the template wrote
        draft = Draft(draft.variables)
    return _answer([output], context, draft)


def _answer(
    outputs: Sequence[ModelOutput], context: RenderContext, draft: Draft | None = None
) -> Answer:
    """All that the model said is paid for, even what its provider does not send."""
    choices = [carried(output, context.spec, context.request) for output in outputs]
    return Answer(tuple(choices), usage_of(outputs, context), draft)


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
