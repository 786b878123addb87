"""Anthropic's Messages."""

from collections.abc import Iterator

from ....core.budget import spend
from ....core.digging import count_at, dig, list_at, object_at, text_at, texts_at
from ....core.extras import Extras, HostedTool, settled
from ....core.jsontext import Json
from ....core.reading import Object
from .documents import anthropic_document

_KINDS = {
    "web_search": "web_search",
    "web_fetch": "web_fetch",
    "code_execution": "code_execution",
    "tool_search_tool": "tool_search",
}
_NOT_HOSTED = ("custom", "bash", "computer", "browser", "memory", "text_editor", "mcp_toolset")
_ONLY_PYTHON = "code_execution_20250522"
_USUAL_THRESHOLD = 150_000


def messages_extras(body: Object) -> Extras:
    tools = (*_hosted_tools(body), *_mcp_servers(body), *_compactions(body))
    return settled(Extras(tools, tuple(filter(None, map(anthropic_document, _blocks(body))))))


def _compactions(body: Object) -> Iterator[HostedTool]:
    for edit in list_at(body, "context_management.edits"):
        if text_at(edit, "type").startswith("compact_"):
            threshold = count_at(edit, "trigger.value") or _USUAL_THRESHOLD
            pauses = bool(dig(edit, "pause_after_compaction"))
            yield HostedTool("compaction", "compaction", threshold=threshold, pauses=pauses)


def _blocks(body: Object) -> Iterator[Json]:
    """Those of each message, and of each tool's result in it."""
    for message in list_at(body, "messages"):
        spend("its messages", 2 + 2 * len(content := list_at(message, "content")))
        for block in content:
            is_a_result = dig(block, "type") == "tool_result"
            yield from list_at(block, "content") if is_a_result else [block]


def _hosted_tools(body: Object) -> Iterator[HostedTool]:
    entries, chosen = list_at(body, "tools"), text_at(body, "tool_choice.name")
    spend("its tools", 3 * len(entries))
    deferred = tuple(text_at(entry, "name") for entry in entries if dig(entry, "defer_loading"))
    for entry in entries:
        version, name = text_at(entry, "type"), text_at(entry, "name")
        if not version or version.startswith(_NOT_HOSTED):
            continue
        kind = next((kind for start, kind in _KINDS.items() if version.startswith(start)), "")
        yield HostedTool(
            kind,
            (name or version)[:80],
            forced=bool(name) and name == chosen,
            tools=deferred if kind == "tool_search" else (),
            format="bash" if kind == "code_execution" and version != _ONLY_PYTHON else None,
            citable=kind != "web_fetch" or bool(dig(entry, "citations.enabled")),
        )


def _mcp_servers(body: Object) -> Iterator[HostedTool]:
    """A server names its tools itself, or a toolset does."""
    toolsets = {text_at(entry, "mcp_server_name"): entry for entry in list_at(body, "tools")}
    for server in list_at(body, "mcp_servers"):
        name = text_at(server, "name")
        configs = object_at(toolsets.get(name), "configs")
        spend("its tools", 5 + len(configs))
        enabled = tuple(tool for tool, config in configs.items() if dig(config, "enabled"))
        if dig(server, "tool_configuration.enabled") is not False:
            allowed = texts_at(server, "tool_configuration.allowed_tools")
            yield HostedTool("mcp_call", name, tools=allowed or enabled)
