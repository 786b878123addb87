"""Ollama's chat and generate. Each line of a stream has the shape of a whole response."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.jsontext import Json
from .transcript import Transcript


def read(event: dict[str, Json], reply: Transcript) -> None:
    message = event.get("message", event)
    reply.say("reasoning", text_at(message, "thinking"))
    reply.say("text", text_at(message, "content") or text_at(message, "response"))
    for call in list_at(message, "tool_calls"):
        name, arguments = text_at(call, "function.name"), dig(call, "function.arguments")
        reply.call(name, text_at(call, "id"), arguments)
    reply.leave_out_any(message, "images")
    reply.leave_out_any(event, "logprobs")
    if event.get("done"):
        reply.finish_reasons[0] = text_at(event, "done_reason")
        reply.count(count_at(event, "prompt_eval_count"), count_at(event, "eval_count"))
    if error := event.get("error"):
        reply.fail(error)
