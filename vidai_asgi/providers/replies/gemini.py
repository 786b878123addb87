"""Gemini and Vertex AI. Each event of a stream has the shape of a whole response."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.jsontext import Json
from .transcript import Transcript

_READ = ("text", "thought", "thoughtSignature", "functionCall")


def read(event: dict[str, Json], reply: Transcript) -> None:
    reply.id = reply.id or text_at(event, "responseId")
    for candidate in list_at(event, "candidates"):
        choice = count_at(candidate, "index")
        for part in list_at(candidate, "content.parts"):
            _read_part(part, reply, choice)
        reply.leave_out_any(
            candidate,
            "groundingMetadata",
            "urlContextMetadata",
            "citationMetadata",
            "logprobsResult",
        )
        if reason := text_at(candidate, "finishReason"):
            reply.finish_reasons[choice] = reason
    if reason := text_at(event, "promptFeedback.blockReason"):
        reply.finish_reasons[0] = reason
    if read := count_at(usage := event.get("usageMetadata"), "promptTokenCount"):
        thought = count_at(usage, "thoughtsTokenCount")
        written = count_at(usage, "candidatesTokenCount") + thought
        reply.count(read, written, count_at(usage, "cachedContentTokenCount"), reasoning=thought)
    if error := event.get("error"):
        reply.fail(error)


def _read_part(part: Json, reply: Transcript, choice: int) -> None:
    if not isinstance(part, dict):
        return
    reply.say("reasoning" if part.get("thought") else "text", text_at(part, "text"), choice)
    if call := part.get("functionCall"):
        reply.call(text_at(call, "name"), text_at(call, "id"), dig(call, "args"), choice=choice)
    reply.leave_out_any(part, *(name for name in part if name not in _READ))
