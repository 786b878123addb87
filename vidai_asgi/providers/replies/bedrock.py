"""Bedrock's Converse, whose shapes Nova also has on InvokeModel; and Titan's text."""

from ...core.digging import count_at, dig, list_at, object_at, text_at
from ...core.jsontext import Json
from ...core.parts import Citation, RedactedThinking
from .transcript import Transcript

_READ = ("text", "reasoningContent", "toolUse", "citationsContent", "citation")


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
    reply.say("text", text_at(block, "text"), block=index)
    thought = block.get("reasoningContent")
    reply.say("reasoning", text_at(thought, "reasoningText.text") or text_at(thought, "text"))
    if dig(thought, "redactedContent"):
        reply.add(RedactedThinking())
    use = block.get("toolUse")
    if dig(use, "type") == "server_tool_use":
        reply.leave_out("server_tool_use")
    elif name := text_at(use, "name"):
        reply.call(name, text_at(use, "toolUseId"), dig(use, "input"), index)
    else:
        reply.add_arguments(text_at(use, "input"), index)
    for cited in list_at(block, "citationsContent.content"):
        reply.say("text", text_at(cited, "text"), block=index)
    for citation in filter(
        None, [*list_at(block, "citationsContent.citations"), block.get("citation")]
    ):
        reply.marks().cite(_citation(citation), index)
    reply.leave_out_any(block, *(name for name in block if name not in _READ))


def _citation(given: Json) -> Citation:
    quote = "".join(text_at(piece, "text") for piece in list_at(given, "sourceContent"))
    if url := text_at(given, "location.web.url"):
        return Citation(0, 0, url, title=text_at(given, "title"), quote=quote)
    place = next(iter(object_at(given, "location").values()), None)
    is_a_result = dig(given, "location.searchResultLocation")
    document = text_at(given, "source") if is_a_result else count_at(place, "documentIndex")
    return Citation(0, 0, document=document, quote=quote)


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
