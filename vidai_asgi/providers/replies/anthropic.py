"""Anthropic's Messages, which Bedrock and Vertex also carry."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.jsontext import Json
from ...core.outcome import Usage
from .bedrock import read_exception
from .transcript import Transcript


def read(event: dict[str, Json], reply: Transcript) -> None:
    index = count_at(event, "index")
    match event.get("type", "message" if "content" in event else None):
        case "message":
            _read_message(event, reply)
        case "message_start":
            _read_message(event.get("message"), reply)
        case "content_block_start":
            _read_block(event.get("content_block"), reply, index)
        case "content_block_delta":
            reply.say("text", text_at(event, "delta.text"))
            reply.say("reasoning", text_at(event, "delta.thinking"))
            reply.add_arguments(text_at(event, "delta.partial_json"), index)
            if dig(event, "delta.citation"):
                reply.leave_out("citations")
        case "message_delta":
            _read_ending(event.get("delta"), event.get("usage"), reply)
        case "error":
            reply.fail(event.get("error"))
        case _:
            read_exception(event, reply)


def _read_message(message: Json, reply: Transcript) -> None:
    reply.id = text_at(message, "id")
    for index, block in enumerate(list_at(message, "content")):
        _read_block(block, reply, index)
    _read_ending(message, dig(message, "usage"), reply)


def _read_block(block: Json, reply: Transcript, index: int) -> None:
    match text_at(block, "type"):
        case "text":
            reply.say("text", text_at(block, "text"))
            reply.leave_out_any(block, "citations")
        case "thinking":
            reply.open("reasoning")
            reply.say("reasoning", text_at(block, "thinking"))
        case "tool_use":
            reply.call(text_at(block, "name"), text_at(block, "id"), dig(block, "input"), index)
        case other:
            reply.leave_out(other)


def _read_ending(holder: Json, usage: Json, reply: Transcript) -> None:
    if reason := text_at(holder, "stop_reason"):
        reply.finish_reasons[0] = reason
        reply.stop_sequence = text_at(holder, "stop_sequence") or None
    if not usage:
        return
    written = count_at(usage, "output_tokens")
    if dig(usage, "input_tokens") is None:  # a stream may give the input's only at its start
        earlier = reply.usage or Usage()
        reply.count(earlier.input, written, earlier.cached, earlier.cache_write)
    else:
        cached = count_at(usage, "cache_read_input_tokens")
        saved = count_at(usage, "cache_creation_input_tokens")
        reply.count(count_at(usage, "input_tokens") + cached + saved, written, cached, saved)
