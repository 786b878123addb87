"""Chat Completions in every provider's dialect, and legacy completions."""

from itertools import zip_longest

from ...core.digging import count_at, dig, list_at, text_at
from ...core.hosted import WebSearch
from ...core.jsontext import Json
from ...core.parts import Citation
from .marks import Marks, media
from .transcript import Transcript


def read(event: dict[str, Json], reply: Transcript) -> None:
    reply.id = reply.id or text_at(event, "id")
    for place, entry in enumerate(list_at(event, "choices")):
        choice = place if dig(entry, "index") is None else count_at(entry, "index")
        reply.say("text", text_at(entry, "text"), choice)
        _read_message(dig(entry, "message") or dig(entry, "delta"), reply, choice)
        _read_logprobs(dig(entry, "logprobs"), reply.marks(choice))
        if reason := text_at(entry, "finish_reason"):
            reply.finish_reasons[choice] = reason
    reply.leave_out_any(event, "citations")
    if usage := event.get("usage") or dig(event, "x_groq.usage"):
        if count_at(usage, "server_tool_use_details.web_search_requests"):  # OpenRouter's
            reply.add(WebSearch(""), first=True)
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
    for annotation in list_at(message, "annotations"):
        if page := dig(annotation, "url_citation"):
            start, end = count_at(page, "start_index"), count_at(page, "end_index")
            title, quote = text_at(page, "title"), text_at(page, "content")
            reply.marks(choice).cite(
                Citation(start, end, text_at(page, "url"), None, "", title, quote)
            )
        else:
            reply.leave_out("annotations")
    if audio := dig(message, "audio"):
        reply.speak(text_at(audio, "transcript"), media(text_at(audio, "data")), choice)
    reply.leave_out_any(message, "images", "executed_tools")


def _read_logprobs(logprobs: Json, marks: Marks) -> None:
    """Legacy completions have a list for each field."""
    marks.weigh_as_openai(list_at(logprobs, "content"))
    fields = (list_at(logprobs, key) for key in ("tokens", "token_logprobs", "top_logprobs"))
    for token, logprob, top in zip_longest(*fields):
        marks.weigh(str(token or ""), logprob, list(top.items()) if isinstance(top, dict) else [])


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
