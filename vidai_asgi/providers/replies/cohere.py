"""Cohere's two chat APIs. Beside tool calls, the text is their plan."""

from collections.abc import Sequence

from ...core.digging import count_at, dig, list_at, text_at, texts_at
from ...core.jsontext import Json
from ...core.parts import Citation
from .transcript import Transcript


def read_v1(event: dict[str, Json], reply: Transcript) -> None:
    """A stream's last event repeats the whole response, which is what counts."""
    if event.get("event_type") not in (None, "stream-end"):
        if event["event_type"] == "text-generation":
            reply.say("text", text_at(event, "text"))
        return
    response = event.get("response", event)
    reply.start_again()
    reply.id = text_at(response, "response_id")
    reply.say("text", text_at(response, "text"))
    for call in list_at(response, "tool_calls"):
        reply.call(text_at(call, "name"), "", dig(call, "parameters"))
    for citation in list_at(response, "citations"):
        _cite(citation, texts_at(citation, "document_ids"), reply)
    reply.leave_out_any(response, "search_queries", "search_results")
    _read_ending(event, dig(response, "meta"), text_at(response, "text"), reply)


def read_v2(event: dict[str, Json], reply: Transcript) -> None:
    """In a stream, each list of a message is only the item that the event is about."""
    reply.id = reply.id or text_at(event, "id")
    body, index = event.get("delta", event), count_at(event, "index")
    message = dig(body, "message")
    for block in _items(message, "content"):
        reply.say("reasoning", text_at(block, "thinking"))
        reply.say("text", text_at(block, "text"))
    reply.say("text", text_at(message, "tool_plan"))
    for call in _items(message, "tool_calls"):
        arguments = text_at(call, "function.arguments")
        if name := text_at(call, "function.name"):
            reply.call(name, text_at(call, "id"), arguments, index)
        else:
            reply.add_arguments(arguments, index)
    for citation in _items(message, "citations"):
        _cite(citation, [text_at(source, "id") for source in list_at(citation, "sources")], reply)
    _read_ending(body, dig(body, "usage"), text_at(body, "error"), reply)


def _cite(citation: Json, ids: Sequence[str], reply: Transcript) -> None:
    for document in ids:
        start, end = count_at(citation, "start"), count_at(citation, "end")
        reply.marks().cite(Citation(start, end, document=document))


def _items(message: Json, name: str) -> list[Json]:
    found = dig(message, name)
    return [found] if isinstance(found, dict) else list_at(message, name)


def _read_ending(holder: Json, usage: Json, error: str, reply: Transcript) -> None:
    if reason := text_at(holder, "finish_reason"):
        reply.finish_reasons[0] = reason
    if reason == "ERROR":
        reply.fail(error)
    if tokens := dig(usage, "tokens") or dig(usage, "billed_units"):
        read, written = count_at(tokens, "input_tokens"), count_at(tokens, "output_tokens")
        reply.count(read, written, count_at(usage, "cached_tokens"))
