"""Anthropic's Messages, which Bedrock and Vertex also carry."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.hosted import CodeExecution, Compaction, McpCall, Page, ToolSearch, WebFetch, WebSearch
from ...core.jsontext import Json
from ...core.kinds import ReplyPart
from ...core.outcome import Usage
from ...core.parts import Citation, RedactedThinking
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
            reply.say("text", text_at(event, "delta.text"), block=index)
            reply.say("reasoning", text_at(event, "delta.thinking"))
            reply.add_arguments(text_at(event, "delta.partial_json"), index)
            if citation := dig(event, "delta.citation"):
                reply.marks().cite(_citation(citation), index)
            if dig(event, "delta.type") == "compaction_delta":
                reply.last().made = Compaction(text_at(event, "delta.content"))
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
            reply.say("text", text_at(block, "text"), block=index)
            for citation in list_at(block, "citations"):
                reply.marks().cite(_citation(citation), index)
        case "thinking":
            reply.open("reasoning")
            reply.say("reasoning", text_at(block, "thinking"))
        case "tool_use":
            reply.call(text_at(block, "name"), text_at(block, "id"), dig(block, "input"), index)
        case "redacted_thinking":
            reply.add(RedactedThinking())
        case "compaction":
            reply.add(Compaction(text_at(block, "content")))
        case "server_tool_use" | "mcp_tool_use":
            reply.begin_hosted(
                text_at(block, "name"), text_at(block, "id"), dig(block, "input"), index
            )
            reply.last().server = text_at(block, "server_name")
        case kind if kind.endswith("_tool_result"):
            call, given = reply.hosted(text_at(block, "tool_use_id"))
            call.made = _hosted_part(
                kind.removesuffix("_tool_result"), call.name, call.server, given, block
            )
            if not call.name:  # the call was in an earlier reply
                reply.leave_out(kind)
        case other:
            reply.leave_out(other)


def _hosted_part(tool: str, name: str, server: str, given: Json, block: Json) -> ReplyPart | None:
    result, failed = dig(block, "content"), bool(dig(block, "content.error_code"))
    match tool:
        case "web_search":
            pages = (
                Page(text_at(p, "url"), text_at(p, "title")) for p in list_at(block, "content")
            )
            return WebSearch(
                text_at(given, "query"), tuple(pages), "unavailable" if failed else None
            )
        case "web_fetch":
            is_text = dig(result, "content.source.type") == "text"
            return WebFetch(
                text_at(given, "url"),
                text_at(result, "content.title"),
                text_at(result, "content.source.data") if is_text else "",
                "url_not_accessible" if failed else None,
            )
        case "code_execution" | "bash_code_execution":
            return CodeExecution(
                text_at(given, "code") or text_at(given, "command"),
                text_at(result, "stdout"),
                text_at(result, "stderr") or text_at(result, "error_code"),
                count_at(result, "return_code") or int(failed),
                "python" if tool == "code_execution" else "bash",
            )
        case "tool_search":
            found = tuple(text_at(one, "tool_name") for one in list_at(result, "tool_references"))
            return ToolSearch(found, text_at(given, "query") or text_at(given, "pattern"))
        case "mcp":
            texts = [text_at(one, "text") for one in list_at(block, "content")]
            said = "\n".join(texts) or text_at(block, "content")
            arguments = given if isinstance(given, dict) else {}
            if dig(block, "is_error"):
                return McpCall(name, arguments, server, error=said or "The call failed.")
            return McpCall(name, arguments, server, said)
    return None


def _citation(given: Json) -> Citation:
    quote = text_at(given, "cited_text")
    if url := text_at(given, "url"):
        return Citation(0, 0, url, title=text_at(given, "title"), quote=quote)
    document = text_at(given, "source") or count_at(given, "document_index")
    return Citation(0, 0, document=document, quote=quote)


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
