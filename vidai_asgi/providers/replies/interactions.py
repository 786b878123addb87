"""Google's Interactions API."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.jsontext import Json
from .transcript import Transcript

_ENDINGS = {"completed": "", "requires_action": "", "incomplete": "length"}
_UNFINISHED = ("", "queued", "in_progress")
_STATUSES = {
    **dict.fromkeys(("invalid_request", "safety", "prohibited_content", "content_blocked"), 400),
    **dict.fromkeys(("too_many_requests", "rate_limit_exceeded", "quota_exceeded"), 429),
    **dict.fromkeys(("deadline_exceeded", "gateway_timeout"), 504),
    "not_found": 404,
    "service_unavailable": 503,
}


def read(event: dict[str, Json], reply: Transcript) -> None:
    index = count_at(event, "index")
    match event.get("event_type"):
        case None:
            for place, step in enumerate(list_at(event, "steps")):
                _read_step(step, reply, place)
            for place, output in enumerate(list_at(event, "outputs")):  # the first revision's
                _read_step(output, reply, place)
            _read_interaction(event, reply)
        case "interaction.created" | "interaction.completed":
            _read_interaction(event.get("interaction"), reply)
        case "step.start":
            _read_step(event.get("step"), reply, index)
        case "step.delta":
            _read_delta(event.get("delta"), reply, index)
        case "error":
            _fail(event.get("error"), reply)


def _read_interaction(interaction: Json, reply: Transcript) -> None:
    reply.id = reply.id or text_at(interaction, "id")
    if (status := text_at(interaction, "status")) in _UNFINISHED:
        return
    reply.finish_reasons[0] = _ENDINGS.get(status, status)
    if usage := dig(interaction, "usage"):
        thought = count_at(usage, "total_thought_tokens")
        reply.count(
            count_at(usage, "total_input_tokens"),
            count_at(usage, "total_output_tokens") + thought,
            cached=count_at(usage, "total_cached_tokens"),
            reasoning=thought,
        )
    if status == "failed":
        _fail(dig(interaction, "errors.0"), reply)


def _read_step(step: Json, reply: Transcript, index: int) -> None:
    match text_at(step, "type"):
        case "model_output":
            for block in list_at(step, "content"):
                _read_content(block, reply)
        case "thought":
            reply.open("reasoning")
            for block in list_at(step, "summary"):
                reply.say("reasoning", text_at(block, "text"))
        case "function_call":
            reply.call(text_at(step, "name"), text_at(step, "id"), dig(step, "arguments"), index)
        case _:
            _read_content(step, reply)


def _read_delta(delta: Json, reply: Transcript, index: int) -> None:
    match text_at(delta, "type"):
        case "thought_summary":
            reply.say("reasoning", text_at(delta, "content.text"))
        case "arguments_delta":
            reply.add_arguments(text_at(delta, "arguments"), index)
        case "text_annotation_delta":
            reply.leave_out("annotations")
        case "thought_signature":
            pass
        case _:
            _read_content(delta, reply)


def _read_content(block: Json, reply: Transcript) -> None:
    """An agent's text deltas have no type."""
    if (kind := text_at(block, "type") or "text") == "text":
        reply.say("text", text_at(block, "text"))
        reply.leave_out_any(block, "annotations")
    else:
        reply.leave_out(kind)


def _fail(error: Json, reply: Transcript) -> None:
    """Its code is a word, where a transcript has a status."""
    status = _STATUSES.get(text_at(error, "code"), 500)
    reply.fail({"code": status, "message": text_at(error, "message")})
