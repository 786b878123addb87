"""OpenAI's Responses. A stream's last event repeats the whole response, which is what counts."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.hosted import ToolSearch
from ...core.jsontext import Json
from ...core.parts import Citation
from .openai_tools import hosted_part, loaded_names
from .transcript import Kind, Transcript

_DELTAS: dict[str, Kind] = {
    "response.output_text.delta": "text",
    "response.refusal.delta": "refusal",
    "response.reasoning_text.delta": "reasoning",
    "response.reasoning_summary_text.delta": "reasoning",
}
_FRAGMENTS = ("response.function_call_arguments.delta", "response.custom_tool_call_input.delta")
_CALLS = ("function_call", "custom_tool_call")
_STREAMED = ("message", "reasoning", *_CALLS)
"""Items that are read from their deltas. Any other is read when it is done."""
_ENDED = ("completed", "incomplete", "failed", "cancelled")


def read(event: dict[str, Json], reply: Transcript) -> None:
    kind, place = text_at(event, "type"), count_at(event, "output_index")
    if kind in _DELTAS:
        reply.say(_DELTAS[kind], text_at(event, "delta"))
    elif kind in _FRAGMENTS:
        reply.add_arguments(text_at(event, "delta"), place)
    elif kind == "response.output_item.added":
        if dig(event, "item.type") in _STREAMED:
            _read_item(event.get("item"), reply, place)
    elif kind == "response.output_item.done":
        if dig(event, "item.type") not in _STREAMED:
            _read_item(event.get("item"), reply, place)
    elif kind == "error":
        reply.fail(event.get("error") or event)
    else:
        _read_response(event.get("response", event), reply)


def _read_response(response: Json, reply: Transcript) -> None:
    reply.id = reply.id or text_at(response, "id")
    if dig(response, "status") not in _ENDED:
        return
    if items := list_at(response, "output"):
        reply.start_again()
    for place, item in enumerate(items):
        _read_item(item, reply, place)
    reply.finish_reasons[0] = text_at(response, "incomplete_details.reason")
    if usage := dig(response, "usage"):
        reply.count(
            count_at(usage, "input_tokens"),
            count_at(usage, "output_tokens"),
            cached=count_at(usage, "input_tokens_details.cached_tokens"),
            cache_write=count_at(usage, "input_tokens_details.cache_write_tokens"),
            reasoning=count_at(usage, "output_tokens_details.reasoning_tokens"),
        )
    if error := dig(response, "error"):
        reply.fail(error)


def _read_item(item: Json, reply: Transcript, place: int) -> None:
    kind = text_at(item, "type")
    if kind == "message":
        for block in list_at(item, "content"):
            before = reply.marks().length
            reply.say("text", text_at(block, "text"))
            reply.say("refusal", text_at(block, "refusal"))
            reply.marks().weigh_as_openai(list_at(block, "logprobs"))
            for annotation in list_at(block, "annotations"):
                _read_annotation(annotation, before, reply)
    elif kind == "reasoning":
        reply.open("reasoning")
        blocks = list_at(item, "summary") or list_at(item, "content")
        reply.say("reasoning", "\n\n".join(text_at(block, "text") for block in blocks))
    elif kind in _CALLS:
        arguments = dig(item, "arguments") or dig(item, "input")
        reply.call(text_at(item, "name"), text_at(item, "call_id"), arguments, place)
    elif kind == "tool_search_output" and isinstance(search := reply.last().made, ToolSearch):
        loaded = tuple(loaded_names(list_at(item, "tools")))
        reply.last().made = ToolSearch(loaded or search.tools, search.query)
    elif part := hosted_part(item):
        reply.add(part)
    else:
        reply.leave_out(kind)


def _read_annotation(annotation: Json, before: int, reply: Transcript) -> None:
    kind = text_at(annotation, "type")
    if kind == "url_citation":
        start, end = (before + count_at(annotation, key) for key in ("start_index", "end_index"))
        url, title = text_at(annotation, "url"), text_at(annotation, "title")
        reply.marks().cite(Citation(start, end, url, title=title))
    elif kind == "file_citation":  # it marks only where the words that it backs end
        end, title = before + count_at(annotation, "index"), text_at(annotation, "filename")
        reply.marks().cite(
            Citation(before, end, file_id=text_at(annotation, "file_id"), title=title)
        )
    else:
        reply.leave_out(kind)
