"""Tools and agents that a prompt lists in words, as those of the request would be."""

import re

from ....core.budget import spend
from ....core.jsontext import Json
from ....core.request import Tool
from ..cues import pattern
from .data import data_in, is_schema
from .hints import schema_of
from .labels import MOST_OPTIONS
from .sketches import object_of, schema_like

_ENTRY_CHARS = 4000
_LIST_CHARS = 60_000
_HEADINGS = 20
AGENTS = "agents?|team|roles|workers|co-?workers|members|candidates?|destinations|routes|sources"
"""What a list of those that can be handed work is called."""

_NAME = r"[`\"'*]{0,2}([A-Za-z_][\w.-]{0,63})[`\"'*]{0,2}"
_BULLET = r" {0,12}(?:[-*•>]|\(?\d{1,3}[.)])? ?"
_DEFINED = pattern(rf"(?m)^(?:(?:async )?def |{_BULLET}(?:Tool|Function)(?: [Nn]ame)?: ){_NAME}")
_LISTED = pattern(rf"(?m)^{_BULLET}{_NAME}(?=\(|\[|:| [-–—(]|, wh)")
_AFTER_A_DEFINITION = pattern(r"\n\n(?=\S)")
_AFTER_AN_ITEM = pattern(r"\n(?=\S)(?![\w ]{1,20}:|[{}\]])")
_NOT_NAMES = pattern(
    r"(?i)args?|arguments|description|parameters|inputs?|returns|example|e\.g\.?|note|usage|action"
    r"|action_input|thought|observation|question|answer|important|task|format"
)
_PARAMETER = pattern(r"(\w{1,60})(?:: *((?:[^,=\[\]]|\[[^\]]{0,200}\]+){1,200}))?( *=[^,]*)?")


def tools_in(text: str) -> list[Tool]:
    spend("the tools in its prompt", len(text) // 10)
    defined = [tool for tool in _entries(_DEFINED, text) if tool.name.lower() != "name"]
    return defined or listed_under("tools?|functions|actions|action can|commands", text)


def listed_under(noun: str, text: str) -> list[Tool]:
    """The entries under the last heading with that noun that has any."""
    spend("the tools in its prompt", len(text) // 10)
    heading = rf"(?im)\b(?:{noun})\b(?:[^\n]{{0,160}}:|(?: \w+)?[ #*>\]]{{0,8}}) *+\n|<(?:{noun})>"
    for found in reversed(list(re.finditer(heading, text))[-_HEADINGS:]):
        rest = text[found.end() : found.end() + _LIST_CHARS]
        rest = re.sub(r"\A(?:\s|```\w*|-{3,})*", "", rest)
        if tools := _from_data(rest) if rest[:1] in ("[", "{") else _from_lines(rest):
            return tools[:MOST_OPTIONS]
    inline = re.search(
        rf"(?i)\b(?:{noun}): ([\w -]{{1,60}}(?:, [\w -]{{1,60}}){{0,50}})(?:\.|\n|$)", text
    )
    return [Tool(name) for name in inline[1].split(", ")] if inline and noun == AGENTS else []


def _from_lines(text: str) -> list[Tool]:
    """The list ends at the first paragraph that does not start with an entry."""
    kept = []
    for paragraph in re.split(r"\n *+\n", text):
        spend("the tools in its prompt", 2 + len(paragraph) // 20)
        first = _LISTED.match(paragraph.lstrip("\n"))
        if not first or _NOT_NAMES.fullmatch(first[1]):
            break
        kept.append(paragraph)
    return _entries(_LISTED, "\n".join(kept))


def _from_data(text: str) -> list[Tool]:
    entries: list[Json] = []
    end = 0
    for found in data_in(text):
        if text[end : found.start].strip(", \n"):
            break
        value, end = found.value, found.end
        entries += value if isinstance(value, list) else [value]
    tools = []
    for entry in entries[:MOST_OPTIONS]:
        if isinstance(entry, str):
            tools += _entries(_LISTED, " ".join(entry.split()))
        elif isinstance(entry, dict):
            tools += _from_object(entry)
    return tools


def _from_object(entry: dict[str, Json]) -> list[Tool]:
    """One tool as a provider would be given it, or a description for each name."""
    entry = inner if isinstance(inner := entry.get("function"), dict) else entry
    if isinstance(name := entry.get("name"), str):
        keys = ("parameters", "input_schema", "inputSchema", "args", "arguments")
        parameters: Json = next(
            (entry[key] for key in keys if isinstance(entry.get(key), dict)), {}
        )
        described = "description" in entry or is_schema(parameters)
        return [Tool(name, str(entry.get("description", "")), _schema(parameters))] * described
    is_index = all(isinstance(about, str) for about in entry.values())
    return [Tool(name, about) for name, about in entry.items() if is_index and _is_name(name)]


def _is_name(text: str) -> bool:
    return text.isidentifier() and not _NOT_NAMES.fullmatch(text)


def _entries(start: re.Pattern[str], text: str) -> list[Tool]:
    starts = [found for found in start.finditer(text) if not _NOT_NAMES.fullmatch(found[1])]
    ends = [*(found.start() for found in starts[1:]), len(text)]
    tools = {}
    for found, end in list(zip(starts, ends, strict=False))[:MOST_OPTIONS]:
        body = text[found.end() : min(end, found.end() + _ENTRY_CHARS)]
        spend("the tools in its prompt", 20 + len(body) // 10)
        body = (_AFTER_A_DEFINITION if start is _DEFINED else _AFTER_AN_ITEM).split(body, 1)[0]
        tools[found[1]] = Tool(found[1], body, _parameters(found[1], body))
    return list(tools.values())


def _parameters(name: str, body: str) -> Json:
    """From data in its entry, or else from a signature. None if there is neither."""
    for found in data_in(body):
        if found.source.startswith("{"):
            value = found.value
            return _schema(value) if isinstance(value, dict) else schema_like(found.source, {})
    signature = re.search(rf"(?:^|{re.escape(name)})\(([^()]*)\)", body)
    if not signature:
        return object_of({}) if "{}" in body else None
    members = {
        parameter: schema_of(hint)
        for parameter, hint, default in _PARAMETER.findall(signature[1])
        if not default and parameter not in ("self", "args", "kwargs")
    }
    return object_of(members)


def _schema(parameters: dict[str, Json]) -> Json:
    """They are a whole schema, or each has a schema or a hint of its own."""
    if is_schema(parameters):
        return parameters
    return object_of({name: _member(about) for name, about in parameters.items()})


def _member(about: Json) -> Json:
    if is_schema(about):
        return about
    return schema_of(str(about.get("type", "") if isinstance(about, dict) else about))
