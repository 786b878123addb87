"""OpenAI's Responses. A stream's last event repeats the whole response, which is what counts."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.jsontext import Json
from .transcript import Kind, Transcript

_DELTAS: dict[str, Kind] = {
    "response.output_text.delta": "text",
    "response.refusal.delta": "refusal",
    "response.reasoning_text.delta": "reasoning",
    "response.reasoning_summary_text.delta": "reasoning",
}
_FRAGMENTS = ("response.function_call_arguments.delta", "response.custom_tool_call_input.delta")
_CALLS = ("function_call", "custom_tool_call")
_ENDED = ("completed", "incomplete", "failed", "cancelled")


def read(event: dict[str, Json], reply: Transcript) -> None:
    kind, place = text_at(event, "type"), count_at(event, "output_index")
    if kind in _DELTAS:
        reply.say(_DELTAS[kind], text_at(event, "delta"))
    elif kind in _FRAGMENTS:
        reply.add_arguments(text_at(event, "delta"), place)
    elif kind == "response.output_item.added":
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
            reasoning=count_at(usage, "output_tokens_details.reasoning_tokens"),
        )
    if error := dig(response, "error"):
        reply.fail(error)


def _read_item(item: Json, reply: Transcript, place: int) -> None:
    kind = text_at(item, "type")
    if kind == "message":
        for block in list_at(item, "content"):
            reply.say("text", text_at(block, "text"))
            reply.say("refusal", text_at(block, "refusal"))
            reply.leave_out_any(block, "annotations", "logprobs")
    elif kind == "reasoning":
        reply.open("reasoning")
        blocks = list_at(item, "summary") or list_at(item, "content")
        reply.say("reasoning", "\n\n".join(text_at(block, "text") for block in blocks))
    elif kind in _CALLS:
        arguments = dig(item, "arguments") or dig(item, "input")
        reply.call(text_at(item, "name"), text_at(item, "call_id"), arguments, place)
    else:
        reply.leave_out(kind)
