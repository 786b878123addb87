"""A real provider's reply, as the neutral one that any spec can word."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..core.budget import spend
from ..core.errors import MockGPTError
from ..core.fault import Fault
from ..core.hosted import Audio, HostedPart
from ..core.jsontext import parse_or
from ..core.kinds import BASIC_KINDS, ReplyPart
from ..core.outcome import Failure, Outcome
from ..core.output import ModelOutput, ResponseDescription
from ..core.parts import Citation, Reasoning, RedactedThinking, Refusal, Text, ToolCall
from ..engine.faults.model import ModelFault
from ..engine.faults.request import status_error
from ..providers.rendering.citations import located
from ..providers.rendering.context import RenderContext
from ..providers.rendering.usage import recorded_usage
from ..providers.replies.transcript import Transcript
from ..providers.specs.fields import Spec
from .answering import Wording, word
from .inputs import CallInput

_WORDS_FOR = {
    "length": ("length", "max_tokens", "max_output_tokens", "model_length"),
    "refusal": ("refusal", "prohibited_content", "guardrail_intervened"),
    "content_filter": (
        *("content_filter", "content_filtered", "error_toxic"),
        *("safety", "recitation", "blocklist", "spii", "image_safety"),
    ),
}
_FINISH_REASONS = {word: reason for reason, words in _WORDS_FOR.items() for word in words}
_USUAL_ENDINGS = (
    *("stop", "end_turn", "complete", "finish", "stop_sequence", "stop_criteria_met", "endoftext"),
    *("tool_calls", "tool_call", "tool_use", "function_call"),
)
_CHARS_PER_STEP = 200


class Untranslatable(MockGPTError):
    def __init__(self, spec: Spec, why: str) -> None:
        super().__init__("MOCK_FAULT", f"{spec.name} has no form for this recording: {why}.")


def translated(
    transcript: Transcript | None,
    is_own: bool,
    faults: Sequence[Fault],
    given: CallInput,
    context: RenderContext,
) -> tuple[Outcome, list[str]]:
    """The outcome, and the names of what it lacks. `is_own` if this spec's provider said it."""
    spec = context.spec
    if transcript is None or not given.generates:
        raise Untranslatable(spec, "it is not a model's reply in a format that is known")
    if transcript.error:
        return Failure(status_error(*transcript.error)), []
    outputs = transcript.outputs()
    spend("the length of its reply", sum(output.size for output in outputs) // _CHARS_PER_STEP)
    left_out = transcript.all_left_out
    outputs = [_within_the_spec(output, context, left_out) for output in outputs]
    holds_more = bool(left_out)
    left_out += (name for output in outputs for name in _without_a_form(output, spec, is_own))
    outputs = [_carried(output, spec, is_own) for output in outputs]
    if not outputs or (holds_more and not any(map(_says_something, outputs))):
        raise Untranslatable(spec, f"it holds only {', '.join(left_out) or 'an unfinished reply'}")
    descriptions = [ResponseDescription("model", output) for output in outputs]
    wording = word(descriptions, faults, given.route.endpoint.renderer, context)
    assert isinstance(wording, Wording)
    answer = wording.answer(context)
    if transcript.usage and not any(isinstance(fault, ModelFault) for fault in faults):
        answer = replace(answer, usage=recorded_usage(transcript.usage, context))
    return answer, list(dict.fromkeys(left_out))


def _says_something(output: ModelOutput) -> bool:
    return bool(output.size) or any(isinstance(part, HostedPart) for part in output.parts)


def _within_the_spec(
    output: ModelOutput, context: RenderContext, left_out: list[str]
) -> ModelOutput:
    """Without the tools' parts and the citations that it has no form for, which join `left_out`."""
    kinds, documents = context.spec.parts, context.request.extras.documents

    def fits(citation: Citation, text: str) -> bool:
        words = text[citation.start : citation.end]
        is_there = citation.document is None or located(citation, words, documents) is not None
        return citation.kind in kinds and is_there

    parts: list[ReplyPart] = []
    for part in output.parts:
        if isinstance(part, Text) and part.citations:
            kept = tuple(citation for citation in part.citations if fits(citation, part.text))
            left_out += ["citations"] if len(kept) < len(part.citations) else []
            parts.append(replace(part, citations=kept))
        elif part.kind in kinds or part.kind in BASIC_KINDS or isinstance(part, Reasoning):
            parts.append(part)
        elif isinstance(part, Audio) and part.transcript:
            parts.append(Text(part.transcript))
            left_out.append(part.kind)
        else:
            left_out.append(part.kind)
    return replace(output, parts=tuple(parts))


def _carried(output: ModelOutput, spec: Spec, is_own: bool) -> ModelOutput:
    """Another provider's ids, its hidden reasoning and its word for the ending stay behind."""
    if is_own:
        return output
    parts: list[ReplyPart] = [
        replace(part, id=None) if isinstance(part, ToolCall) else part
        for part in output.parts
        if not (isinstance(part, Reasoning) and part.hidden)
    ]
    refuses = any(isinstance(part, Refusal) for part in parts)
    reason = _finish_reason(output, spec) or ("refusal" if refuses else None)
    return replace(output, parts=tuple(parts), finish_reason=reason)


def _finish_reason(output: ModelOutput, spec: Spec) -> str | None:
    """None for the usual ones, which follow from the parts; and if the spec has no word for it."""
    reason = _FINISH_REASONS.get((output.finish_reason or "").lower())
    return reason if reason and spec.finish_reasons.get(reason, reason) else None


def _without_a_form(output: ModelOutput, spec: Spec, is_own: bool) -> Iterator[str]:
    if not is_own and any(isinstance(part, RedactedThinking) for part in output.parts):
        yield RedactedThinking.kind
    if output.reasoning and spec.reasoning == "none":
        yield "reasoning"
    if spec.tool_input == "object":
        for call in output.tool_calls:
            if not isinstance(parse_or(call.text, None), dict):
                yield "arguments that are not a JSON object"
    ending = output.finish_reason or "stop"
    if not (is_own or ending.lower() in _USUAL_ENDINGS or _finish_reason(output, spec)):
        yield f"the finish reason {ending:.40}"
