"""The items of OpenAI's own tools, in a Responses reply."""

import re
import shlex
from collections.abc import Iterator

from ...core import hosted
from ...core.digging import dig, list_at, object_at, text_at, texts_at
from ...core.jsontext import Json, dumps, parse_or
from ...core.kinds import ReplyPart
from ...core.parts import ComputerCall, PatchCall, ShellCall
from .marks import media


def hosted_part(item: Json) -> ReplyPart | None:
    """None if no kind of part can hold it."""
    call_id, server = text_at(item, "call_id") or None, text_at(item, "server_label")
    match dig(item, "type"):
        case "web_search_call":
            return _web_part(item)
        case "file_search_call":
            passages = tuple(map(_passage, list_at(item, "results")))
            return hosted.FileSearch(text_at(item, "queries.0"), passages)
        case "code_interpreter_call":
            logs = "".join(text_at(output, "logs") for output in list_at(item, "outputs"))
            return hosted.CodeExecution(text_at(item, "code"), logs)
        case "mcp_list_tools":
            return hosted.McpTools(tuple(map(_mcp_tool, list_at(item, "tools"))), server)
        case "mcp_approval_request":
            return hosted.McpApproval(text_at(item, "name"), _arguments(item), server)
        case "mcp_call":
            error = dig(item, "error")
            if error and not isinstance(error, str):
                error = text_at(error, "message") or dumps(error)
            name, output = text_at(item, "name"), text_at(item, "output")
            return hosted.McpCall(name, _arguments(item), server, output, error or None)
        case "tool_search_call" if dig(item, "execution") == "client":
            return hosted.ToolSearch(arguments=object_at(item, "arguments"))
        case "tool_search_call":
            return hosted.ToolSearch(texts_at(item, "arguments.paths"))
        case "compaction":
            return hosted.Compaction()
        case "image_generation_call":
            return _image(item)
        case "shell_call" if dig(item, "environment.type") != "container_reference":
            return ShellCall("shell", {"commands": texts_at(item, "action.commands")}, call_id)
        case "local_shell_call":
            commands = [shlex.join(texts_at(item, "action.command"))]
            return ShellCall("local_shell", {"commands": commands}, call_id)
        case "apply_patch_call":
            return PatchCall("apply_patch", object_at(item, "operation"), call_id)
        case "computer_call":
            actions = list_at(item, "actions") or [object_at(item, "action")]
            return ComputerCall("computer", {"actions": actions}, call_id)
    return None


def _web_part(item: Json) -> ReplyPart:
    failed = dig(item, "status") == "failed"
    if url := text_at(item, "action.url"):
        return hosted.WebFetch(url, error="unavailable" if failed else None)
    found = list_at(item, "results") or list_at(item, "action.sources")
    pages = [hosted.Page(*(text_at(one, k) for k in ("url", "title", "snippet"))) for one in found]
    query = text_at(item, "action.query") or text_at(item, "action.queries.0")
    return hosted.WebSearch(
        query, tuple(p for p in pages if p.url), "unavailable" if failed else None
    )


def _image(item: Json) -> hosted.Image:
    prompt, data = text_at(item, "revised_prompt"), media(text_at(item, "result"))
    size = text_at(item, "size")
    is_in_pixels = re.match(hosted.IMAGE_SIZE_PATTERN, size)  # it may also be `auto`
    return hosted.Image(prompt, data, size=size if is_in_pixels else None)


def _passage(result: Json) -> hosted.Passage:
    score = dig(result, "score")
    texts = (text_at(result, key) for key in ("filename", "text", "file_id"))
    filename, content, file_id = texts
    is_a_score = isinstance(score, int | float) and 0 <= score <= 1
    return hosted.Passage(filename, content, file_id, score if is_a_score else 0.0)


def _mcp_tool(tool: Json) -> hosted.McpTool:
    schema = object_at(tool, "input_schema")
    return hosted.McpTool(text_at(tool, "name"), text_at(tool, "description"), schema)


def _arguments(item: Json) -> dict[str, Json]:
    arguments = parse_or(text_at(item, "arguments"), None)
    return arguments if isinstance(arguments, dict) else {}


def loaded_names(tools: list[Json]) -> Iterator[str]:
    for tool in tools:
        if dig(tool, "type") == "namespace":
            yield from loaded_names(list_at(tool, "tools"))
        else:
            yield text_at(tool, "name")
