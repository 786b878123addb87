"""Bedrock's Converse, whose shapes Nova also has on InvokeModel; and Titan's text."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.jsontext import Json
from .transcript import Transcript

_READ = ("text", "reasoningContent", "toolUse")


def read_converse(event: dict[str, Json], reply: Transcript) -> None:
    for index, block in enumerate(list_at(event, "output.message.content")):
        _read_block(block, reply, index)
    for name, key in (("contentBlockStart", "start"), ("contentBlockDelta", "delta")):
        if data := event.get(name):
            _read_block(dig(data, key), reply, count_at(data, "contentBlockIndex"))
    if reason := text_at(event, "stopReason") or text_at(event, "messageStop.stopReason"):
        reply.finish_reasons[0] = reason
    if usage := event.get("usage") or dig(event, "metadata.usage"):
        cached, saved = _cache_tokens(usage, "Read"), _cache_tokens(usage, "Write")
        read = count_at(usage, "inputTokens") + cached + saved
        reply.count(read, count_at(usage, "outputTokens"), cached, saved)
    read_exception(event, reply)


def _cache_tokens(usage: Json, action: str) -> int:
    name = f"cache{action}InputToken"
    return count_at(usage, f"{name}s") or count_at(usage, f"{name}Count")


def _read_block(block: Json, reply: Transcript, index: int) -> None:
    """A whole block, its start and its deltas all have one shape."""
    if not isinstance(block, dict):
        return
    reply.say("text", text_at(block, "text"))
    thought = block.get("reasoningContent")
    reply.say("reasoning", text_at(thought, "reasoningText.text") or text_at(thought, "text"))
    reply.leave_out_any(thought, "redactedContent")
    use = block.get("toolUse")
    if dig(use, "type") == "server_tool_use":
        reply.leave_out("server_tool_use")
    elif name := text_at(use, "name"):
        reply.call(name, text_at(use, "toolUseId"), dig(use, "input"), index)
    else:
        reply.add_arguments(text_at(use, "input"), index)
    for cited in list_at(block, "citationsContent.content"):
        reply.say("text", text_at(cited, "text"))
    reply.leave_out_any(block, *(name for name in block if name not in _READ))


def read_titan(event: dict[str, Json], reply: Transcript) -> None:
    result = dig(event, "results.0") or event
    reply.say("text", text_at(result, "outputText"))
    if reason := text_at(result, "completionReason"):
        reply.finish_reasons[0] = reason
        written = count_at(result, "tokenCount") or count_at(result, "totalOutputTextTokenCount")
        read = count_at(event, "amazon-bedrock-invocationMetrics.inputTokenCount")
        reply.count(read or count_at(event, "inputTextTokenCount"), written)
    read_exception(event, reply)


def read_exception(event: dict[str, Json], reply: Transcript) -> None:
    for name, data in event.items():
        if name.endswith("Exception"):
            reply.fail(data)
