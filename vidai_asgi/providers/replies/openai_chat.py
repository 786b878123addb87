"""Chat Completions in every provider's dialect, and legacy completions."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.jsontext import Json
from .transcript import Transcript


def read(event: dict[str, Json], reply: Transcript) -> None:
    reply.id = reply.id or text_at(event, "id")
    for place, entry in enumerate(list_at(event, "choices")):
        choice = place if dig(entry, "index") is None else count_at(entry, "index")
        reply.say("text", text_at(entry, "text"), choice)
        _read_message(dig(entry, "message") or dig(entry, "delta"), reply, choice)
        reply.leave_out_any(entry, "logprobs")
        if reason := text_at(entry, "finish_reason"):
            reply.finish_reasons[choice] = reason
    reply.leave_out_any(event, "citations")
    if usage := event.get("usage") or dig(event, "x_groq.usage"):
        reply.count(
            count_at(usage, "prompt_tokens"),
            count_at(usage, "completion_tokens"),
            cached=count_at(usage, "prompt_tokens_details.cached_tokens"),
            reasoning=count_at(usage, "completion_tokens_details.reasoning_tokens"),
        )
    if error := event.get("error") or dig(event, "choices.0.error"):
        reply.fail(error)


def _read_message(message: Json, reply: Transcript, choice: int) -> None:
    thoughts = text_at(message, "reasoning") or text_at(message, "reasoning_content")
    reply.say("reasoning", thoughts, choice)
    reply.say("text", text_at(message, "content"), choice)
    for block in list_at(message, "content"):
        _read_block(block, reply, choice)
    reply.say("refusal", text_at(message, "refusal"), choice)
    for entry in list_at(message, "tool_calls"):
        _read_call(entry, reply, choice)
    if function := dig(message, "function_call"):
        _read_call({"function": function}, reply, choice)
    reply.leave_out_any(message, "annotations", "audio", "images", "executed_tools")


def _read_block(block: Json, reply: Transcript, choice: int) -> None:
    """Mistral's content may be a list."""
    match text_at(block, "type"):
        case "text":
            reply.say("text", text_at(block, "text"), choice)
        case "thinking":
            for inner in list_at(block, "thinking"):
                reply.say("reasoning", text_at(inner, "text"), choice)
        case other:
            reply.leave_out(other)


def _read_call(entry: Json, reply: Transcript, choice: int) -> None:
    """Some servers give every call the index 0, and some repeat the id in every fragment."""
    called = dig(entry, "function") or dig(entry, "custom")
    name, call_id, key = text_at(called, "name"), text_at(entry, "id"), count_at(entry, "index")
    arguments = dig(called, "arguments") or dig(called, "input")
    begun = reply.call_id(key, choice)
    if begun is None or (name and (not call_id or call_id != begun)):
        reply.call(name, call_id, arguments, key, choice)
    elif isinstance(arguments, str):
        reply.add_arguments(arguments, key, choice)
