"""The provider's own tools: which to use, and what they seem to find. Nothing is fetched or run."""

import re
from collections.abc import Callable
from urllib.parse import quote

from ...core import limits
from ...core.budget import spend
from ...core.extras import HostedTool
from ...core.hosted import (
    CodeExecution,
    Compaction,
    FileSearch,
    Image,
    McpApproval,
    McpCall,
    McpTools,
    Page,
    Passage,
    ToolSearch,
    WebFetch,
    WebSearch,
)
from ...core.jsontext import Json
from ...core.kinds import ReplyPart
from ...core.parts import ComputerCall, PatchCall, ShellCall, ToolCall
from ...core.request import Tool, input_tokens
from ...core.scripting import file_id_of
from ...core.tool_names import name_words
from .. import language
from .cues import any_word, either, pattern
from .writer import Writer

_QUERY_CHARS = 120
_RESULTS = 3
_URL = pattern(r"https?://[^\s<>\"')\]，。）]{1,2000}(?<![.,;:!?])")
_MAKE = either("generate, create, make, design, render, produce, edit, give me, 生成, 制作, 设计")
_PICTURE = either(
    "images?, pictures?, photos?, illustrations?, logos?, icons?, posters?, drawings?, 图"
)
_ASKS_FOR = {
    "web_search": any_word(
        """search, look up, google, browse, online, web, internet, latest, news, today, tonight,
        yesterday, tomorrow, this week, current, currently, recent, recently, right now, weather,
        research, sources, 搜, 查一下, 最新, 新闻, 今天, 天气"""
    ),
    "web_fetch": _URL,
    "code_execution": pattern(
        either(
            """calculate, compute, solve, execute, run, python, code, plot, analy[sz]e, sum,
            average, mean of, factorial, square root, power of, primes?, 计算, 运行, 执行, 代码"""
        )
        + r"|\d ?[*×^+÷] ?\d|\d [-/x] \d"
    ),
    "file_search": pattern(
        either(
            """search, find, look up, files?, documents?, docs, according to, knowledge, policy,
            manual, handbook, reports?, summari[sz]e, 文件, 文档, 搜, 查"""
        )
        + "|[?？]"
    ),
    "image": pattern(
        either("draw, paint, sketch, illustrate, 画") + f"|{_MAKE}[^.\\n]{{0,60}}{_PICTURE}"
    ),
    "shell": any_word(
        """run, execute, shell, commands?, terminal, bash, director(?:y|ies), list, install,
        命令, 运行"""
    ),
    "patch": any_word(
        "patch, edit, fix, rename, refactor, change, update, create, add, write, 修改, 创建, 修复"
    ),
    "computer": any_word(
        "click, screenshot, screen, browser, open, navigate, go to, scroll, check, 点击, 截图, 打开"
    ),
    "mcp_call": any_word("mcp, tools?, servers?"),
}
_ORDERS_A_SEARCH = pattern(r"(?i)\b(?:use|always|must)\b[^.\n]{0,30}\b(?:search|the web)\b")
_ORDERS_CODE = pattern(r"(?i)\b(?:use|always|must|run)\b[^.\n]{0,30}\b(?:python|code)\b")
_ORDERS = {"web_search": _ORDERS_A_SEARCH, "code_execution": _ORDERS_CODE}


def tools_to_use(writer: Writer, calls_a_function: bool) -> list[HostedTool]:
    """Those that are forced, or that the prompt asks for. Each is used once in a turn."""
    request, turn = writer.prompt.request, writer.prompt.turn
    offered = [tool for tool in request.extras.hosted_tools if tool.kind in _MAKERS]
    if turn.calls or turn.results or turn.prefill:
        return []
    if forced := [tool for tool in offered if tool.forced]:
        return _one_of_each_kind(forced)
    if request.tool_choice == "none" or (
        request.tool_choice == "required" and request.allowed_tools
    ):
        return []
    asked = [] if writer.prompt.small_talk else [t for t in offered if _is_asked_for(t, writer)]
    if not asked and request.tool_choice == "required" and not calls_a_function:
        return offered[:1]
    return _one_of_each_kind(asked)


def _one_of_each_kind(tools: list[HostedTool]) -> list[HostedTool]:
    kinds = dict.fromkeys(tool.kind for tool in tools)
    return [next(tool for tool in tools if tool.kind == kind) for kind in kinds]


def _is_asked_for(tool: HostedTool, writer: Writer) -> bool:
    prompt = writer.prompt
    asked = prompt.turn.prompt[:4000]
    spend("its tools", 20 + len(asked) // 20 + len(tool.tools))
    if tool.found or _ASKS_FOR[tool.kind].search(asked):
        return True
    if tool.kind == "mcp_call":
        names = " ".join(word for name in (tool.name, *tool.tools) for word in name_words(name))
        return "?" in asked or not language.stems(names).isdisjoint(writer.judge.fit.stems)
    order = _ORDERS.get(tool.kind)
    return order is not None and order.search(prompt.request.system[:4000]) is not None


def use(tool: HostedTool, writer: Writer, finding: str) -> list[ReplyPart]:
    """`finding` is what the tool's result says."""
    return _MAKERS[tool.kind](tool, writer, finding)


def groundwork(writer: Writer, calls: list[ToolCall], finding: str) -> list[ReplyPart]:
    """What follows from the request's state, and not from its words."""
    request, turn, parts = writer.prompt.request, writer.prompt.turn, list[ReplyPart]()
    extras = request.extras
    if (tool := extras.hosted("compaction")) and input_tokens(request) > tool.threshold:
        parts.append(Compaction(f"The conversation so far is about {writer.prose.topic}."))
    for call in turn.calls[-len(extras.approvals) :] if extras.approvals else ():
        servers = (t.name for t in extras.hosted_tools if call.name in t.tools)
        arguments = call.arguments if isinstance(call.arguments, dict) else {}
        parts.append(McpCall(call.name, arguments, next(servers, ""), finding))
    search = extras.hosted("tool_search")
    if search and (names := _tools_to_load(search, writer, calls)) is not None:
        parts.append(ToolSearch(names, _query(writer), _search_arguments(search, writer)))
    return parts


def _tools_to_load(
    search: HostedTool, writer: Writer, calls: list[ToolCall]
) -> tuple[str, ...] | None:
    """None if there is no call for a search. A client's own may find tools that are not listed."""
    prompt, request = writer.prompt, writer.prompt.request
    if search.answered or request.tool_choice == "none":
        return None
    if calls:
        known = {call.name for message in request.messages for call in message.tool_calls}
        needed = {call.name for call in calls}.intersection(search.tools) - known
        return tuple(sorted(needed)) or None
    may_find_more = search.client_schema is not None and not prompt.small_talk
    is_wanted = (search.forced or may_find_more) and not prompt.turn.calls
    return search.tools[:_RESULTS] if is_wanted else None


def _search_arguments(search: HostedTool, writer: Writer) -> Json:
    if search.client_schema is None:
        return None
    return writer.call(Tool(search.name, parameters=search.client_schema)).arguments


def waits_for_the_client(part: ReplyPart) -> bool:
    if isinstance(part, ToolSearch):
        return part.arguments is not None
    return isinstance(part, ToolCall) or type(part) is McpApproval


def _query(writer: Writer) -> str:
    prompt = writer.prompt
    return " ".join((prompt.question or prompt.task)[:_QUERY_CHARS].split()) or writer.prose.topic


def _slug(writer: Writer) -> str:
    return quote(re.sub(r"\W+", "-", writer.prose.topic.lower()[:60]).strip("-")) or "page"


def _search(tool: HostedTool, writer: Writer, finding: str) -> list[ReplyPart]:
    contents = [finding, *(writer.prose.sentence() for _ in range(_RESULTS - 1))]
    pages = [
        Page(f"https://example.com/{_slug(writer)}/{number}", writer.prose.title(), content)
        for number, content in enumerate(contents, 1)
    ]
    return [WebSearch(_query(writer), tuple(pages))]


def _fetch(tool: HostedTool, writer: Writer, finding: str) -> list[ReplyPart]:
    """The URL is the prompt's own, as a real model's would be."""
    named = _URL.search(writer.prompt.turn.prompt[:4000])
    url = named[0] if named else f"https://example.com/{_slug(writer)}"
    return [WebFetch(url, writer.prose.title(), finding)]


def _run(tool: HostedTool, writer: Writer, finding: str) -> list[ReplyPart]:
    return [CodeExecution(f"print({finding!r})", f"{finding}\n")]


def _search_files(tool: HostedTool, writer: Writer, finding: str) -> list[ReplyPart]:
    made_up = (Passage("notes.txt", finding, file_id_of("notes.txt")),)
    return [FileSearch(_query(writer), made_up if tool.found is None else tool.found)]


def _call_server(tool: HostedTool, writer: Writer, finding: str) -> list[ReplyPart]:
    names = tool.tools[: limits.REPLY_PARTS] or ("search",)
    name = max(
        names, key=lambda one: writer.judge.fit.of(language.stems(" ".join(name_words(one))))
    )
    listing: list[ReplyPart] = [McpTools(names, tool.name)] if tool.listed else []
    arguments = {"query": _query(writer)}
    if tool.unattended is True or name in (tool.unattended or ()):
        return [*listing, McpCall(name, arguments, tool.name, finding)]
    return [*listing, McpApproval(name, arguments, tool.name)]


_MAKERS: dict[str, Callable[[HostedTool, Writer, str], list[ReplyPart]]] = {
    "web_search": _search,
    "web_fetch": _fetch,
    "code_execution": _run,
    "file_search": _search_files,
    "mcp_call": _call_server,
    "image": lambda _, writer, __: [Image(_query(writer))],
    # The client runs these, so they must do no harm.
    "shell": lambda *_: [ShellCall("shell", {"commands": ["pwd"]})],
    "patch": lambda *_: [
        PatchCall(
            "apply_patch", {"type": "create_file", "diff": "+\n", "path": "vidai-example.txt"}
        )
    ],
    "computer": lambda *_: [ComputerCall("computer", {"actions": [{"type": "screenshot"}]})],
}
