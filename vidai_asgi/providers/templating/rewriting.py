"""Changes made to a template's syntax tree before it is compiled."""

import re
from collections.abc import Collection

from jinja2 import nodes

CALLED = "called__"
"""Marks a function's name, so that `uuid()` can live beside the variable `uuid`."""
DIALECT = "dialect_"
"""Marks the filters and tests of another language, so that they can live beside Jinja's."""

_CONTINUATION = re.compile(r"\n +")
_JSON_SYNTAX = re.compile(r'\\.|["{[\n]')


def filter_name(node: nodes.Filter | nodes.Test) -> str:
    return node.name.removeprefix(DIALECT)


def rename_functions(tree: nodes.Template, known: Collection[str]) -> None:
    macros = {macro.name for macro in tree.find_all(nodes.Macro)}
    for call in tree.find_all(nodes.Call):
        callee = call.node
        if (
            isinstance(callee, nodes.Name)
            and CALLED + callee.name in known
            and callee.name not in macros
        ):
            callee.name = CALLED + callee.name


def fold_lines(tree: nodes.Template) -> None:
    """In a compact template, an indented line continues the line before it."""
    for data in tree.find_all(nodes.TemplateData):
        data.data = _CONTINUATION.sub("", data.data)


def keep_text_as_text(tree: nodes.Template, escapes: Collection[str]) -> None:
    """Escape what is printed inside a JSON string, and shield a chunk that is printed bare."""
    in_json = in_string = False
    for output in tree.find_all(nodes.Output):
        for at, node in enumerate(output.nodes):
            if isinstance(node, nodes.TemplateData):
                for mark in _JSON_SYNTAX.findall(node.data):
                    in_json = in_json or mark in "{["
                    in_string = in_json and mark != "\n" and in_string != (mark == '"')
            elif not _escapes_itself(node, escapes) and (in_string or _prints_reply_text(node)):
                name = "in_json" if in_string else "in_frame"
                output.nodes[at] = nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


def _within(node: nodes.Node, kind: type[nodes.Node]) -> list[nodes.Node]:
    return [node] * isinstance(node, kind) + list(node.find_all(kind))


def _escapes_itself(node: nodes.Node, escapes: Collection[str]) -> bool:
    filters = [f for f in _within(node, nodes.Filter) if isinstance(f, nodes.Filter)]
    return any(
        f.name in escapes and (filter_name(f) != "replace" or _mentions_quote(f)) for f in filters
    )


def _mentions_quote(node: nodes.Filter) -> bool:
    """A `replace` that handles quotes is a template's own escaping."""
    return any('"' in str(constant.value) for constant in node.find_all(nodes.Const))


def _prints_reply_text(node: nodes.Node) -> bool:
    names = {name.name for name in _within(node, nodes.Name) if isinstance(name, nodes.Name)}
    return not names.isdisjoint(("chunk", "stream_text"))
