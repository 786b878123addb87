"""Chat Completions and Responses."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ....core import limits
from ....core.budget import spend
from ....core.digging import count_at, dig, list_at, object_at, text_at, texts_at
from ....core.extras import Extras, HostedTool, settled
from ....core.jsontext import Json
from ....core.reading import Object
from .documents import cohere_documents

CHAT_KEYS = frozenset({"logprobs", "modalities", "web_search_options", "plugins", "documents"})
"""Without one of these, a tool of the provider's or a model that searches, a chat is plain."""
_CLIENTS_TOOLS = ("function", "custom", "namespace")
_DATE = re.compile(r"_\d{4}_\d\d_\d\d$")
_KINDS = {
    "web_search": "web_search",
    "web_search_preview": "web_search",
    "openrouter:web_search": "web_search",
    "file_search": "file_search",
    "code_interpreter": "code_execution",
    "image_generation": "image",
    "mcp": "mcp_call",
    "tool_search": "tool_search",
    "shell": "shell",
    "local_shell": "shell",
    "apply_patch": "patch",
    "computer": "computer",
    "computer_use_preview": "computer",
}


def always_searches(model: str) -> bool:
    return "-search-" in model or ":online" in model


def chat_extras(body: Object, model: str) -> Extras:
    tools = list(_hosted_tools(body))
    has_plugin = any(dig(plugin, "id") == "web" for plugin in list_at(body, "plugins"))
    if has_plugin or body.get("web_search_options") is not None or always_searches(model):
        tools.append(HostedTool("web_search", "web_search", forced=True))
    modalities = list_at(body, "modalities")
    if "image" in modalities:
        tools.append(HostedTool("image", "images", forced=True))
    return settled(
        Extras(
            tuple(tools),
            cohere_documents(body, "doc:"),
            top_logprobs(body, "top_logprobs") if body.get("logprobs") else None,
            (text_at(body, "audio.format") or "wav") if "audio" in modalities else None,
        )
    )


def top_logprobs(holder: Json, key: str) -> int:
    return min(count_at(holder, key), limits.TOP_LOGPROBS)


def response_extras(body: Object) -> Extras:
    items = list_at(body, "input")
    tools = list(_hosted_tools(body))
    for entry in list_at(body, "context_management"):
        if dig(entry, "type") == "compaction":
            threshold = count_at(entry, "compact_threshold") or 200_000
            tools.append(HostedTool("compaction", "compaction", threshold=threshold))
    wants_logprobs = "message.output_text.logprobs" in list_at(body, "include")
    return settled(
        Extras(
            tuple(tools),
            top_logprobs=top_logprobs(body, "top_logprobs") if wants_logprobs else None,
            approvals=tuple(_approvals(items))[::-1],
            conversation=text_at(body, "conversation") or text_at(body, "conversation.id"),
            background=bool(body.get("background")),
        )
    )


def _hosted_tools(body: Object) -> Iterator[HostedTool]:
    choice, entries = body.get("tool_choice"), list_at(body, "tools")
    allowed = None
    if dig(choice, "type") == "allowed_tools":
        allowed = {_KINDS.get(_type_of(entry)) for entry in list_at(choice, "tools")}
    for entry in entries:
        if (name := _type_of(entry)) in _CLIENTS_TOOLS or not name:
            continue
        spend("its tools", 10)
        tool = HostedTool(_kind_of(name, entry), name[:80])
        is_chosen = _KINDS.get(_type_of(choice), _type_of(choice)) == (tool.kind or name)
        if allowed is not None and tool.kind not in allowed:
            continue
        if tool.kind == "mcp_call":
            tool = _mcp_server(entry, body)
            is_chosen = is_chosen and dig(choice, "server_label") in (None, tool.name)
            if is_chosen and (called := text_at(choice, "name")):
                tool = replace(tool, tools=(called,))
        elif tool.kind == "tool_search":
            tool = _tool_search(entry, body)
        elif tool.kind == "file_search":
            tool = replace(tool, search=entry)
        elif tool.kind == "image":
            size, format = text_at(entry, "size"), text_at(entry, "output_format")
            tool = replace(tool, size=size or None, format=format or None)
        yield replace(tool, forced=is_chosen)


def _type_of(entry: Json) -> str:
    return _DATE.sub("", text_at(entry, "type")[:200])


def _kind_of(name: str, entry: Json) -> str:
    """We have no part for a shell that the provider runs."""
    in_a_container = text_at(entry, "environment.type").startswith("container")
    return "" if in_a_container else _KINDS.get(name, "")


def _mcp_server(entry: Json, body: Object) -> HostedTool:
    """Unless the request says otherwise, each call needs approval."""
    label, approval = text_at(entry, "server_label"), dig(entry, "require_approval")
    listings = _of_type("mcp_list_tools", list_at(body, "input"))
    is_known = any(dig(item, "server_label") == label for item in listings)
    return HostedTool(
        "mcp_call",
        label,
        tools=texts_at(entry, "allowed_tools") or texts_at(entry, "allowed_tools.tool_names"),
        unattended=approval == "never" or texts_at(approval, "never.tool_names"),
        listed=not (is_known or body.get("previous_response_id")),
    )


def _tool_search(entry: Json, body: Object) -> HostedTool:
    by_client = dig(entry, "execution") == "client"
    return HostedTool(
        "tool_search",
        "tool_search",
        tools=tuple(_deferred(list_at(body, "tools"))),
        client_schema=object_at(entry, "parameters") if by_client else None,
        answered=bool(_of_type("tool_search_output", list_at(body, "input")[-1:])),
    )


def _deferred(entries: list[Json]) -> Iterator[str]:
    spend("its tools", len(entries))
    for entry in entries:
        if dig(entry, "type") == "namespace":
            yield from _deferred(list_at(entry, "tools"))
        elif dig(entry, "defer_loading"):
            yield text_at(entry, "name")


def _of_type(kind: str, items: list[Json]) -> list[Json]:
    spend("its messages", len(items) // 4)
    return [item for item in items if dig(item, "type") == kind]


def _approvals(items: list[Json]) -> Iterator[str]:
    """Those at the end of the input, from the last."""
    for item in reversed(items):
        if dig(item, "type") != "mcp_approval_response":
            break
        if dig(item, "approve"):
            yield text_at(item, "approval_request_id")
