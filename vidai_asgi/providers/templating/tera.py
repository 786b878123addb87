"""Reads Tera, VidaiMock's template language, as a Jinja syntax tree.

The two look alike. `_respelled` rewrites what Jinja's lexer would misread, `_Meaning` rewrites
what it would evaluate differently, and Tera's own filters and tests are added as `tera_*`.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.parser import Parser
from jinja2.runtime import LoopContext
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer
from msgspec import Struct

from ...core.jsontext import dumps
from .environment import Escaped, Missing, defined, minify, pick

_STRING = r""""[^"]*"|'[^']*'|`[^`]*`"""
_TAG = re.compile(
    r"\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}|\{#.*?#\}"
    rf"""|(?P<code>\{{\{{(?:{_STRING}|[^"'`])*?\}}\}}|\{{%(?:{_STRING}|[^"'`])*?%\}})""",
    re.DOTALL,
)
_SPELLING = re.compile(rf"({_STRING})|\bself::|::|(?<=endmacro)\s+\w+|\bset_global\s+(?=\w)")
_GLOBALS = "tera_globals"
_ARITHMETIC = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.Mod, nodes.Concat)


def install(environment: jinja2.Environment) -> None:
    environment.filters.update({f"tera_{name}": f for name, f in _FILTERS.items()})
    environment.tests.update({f"tera_{name}": f for name, f in _TESTS.items()})
    environment.globals.update(tera_range=_range, throw=_throw)


def parse(environment: jinja2.Environment, text: str) -> nodes.Template:
    text = re.sub(r"\A(\s*\{#(?:(?!#\}).)*)-#\}", r"\1#}", text, flags=re.DOTALL)
    parser = _Parser(environment, _TAG.sub(_respelled, text))
    tree = parser.parse()
    for macro in list(tree.find_all(nodes.Macro)):
        _share_globals(macro)
    _share_globals(tree)
    _Meaning(parser.bracketed).visit(tree)
    return tree


def _respelled(tag: re.Match[str]) -> str:
    def respell(found: re.Match[str]) -> str:
        if found[1]:  # Tera's strings have no escapes
            return json.dumps(found[1][1:-1], ensure_ascii=False) + "\n" * found[1].count("\n")
        return f"set {_GLOBALS}." if "set_global" in found[0] else "." * (found[0] == "::")

    return _SPELLING.sub(respell, tag[0]) if tag["code"] else tag[0]


class _Parser(Parser):
    """Notes which expressions stood in brackets, since those keep their own filters."""

    def __init__(self, environment: jinja2.Environment, source: str) -> None:
        super().__init__(environment, source)
        self.bracketed: list[nodes.Node] = []

    def parse_primary(self, with_namespace: bool = False) -> nodes.Expr:
        opens = self.stream.current.type == "lparen"
        node = super().parse_primary(with_namespace)
        self.bracketed += [node] * opens
        return node


def _own_nodes(scope: nodes.Node) -> Iterator[nodes.Node]:
    for child in scope.iter_child_nodes():
        if not isinstance(child, nodes.Macro):
            yield child
            yield from _own_nodes(child)


def _share_globals(scope: nodes.Macro | nodes.Template) -> None:
    """Move each name that `set_global` assigns onto a namespace, which loops can change."""
    names = sorted({node.attr for node in _own_nodes(scope) if isinstance(node, nodes.NSRef)})
    if not names:
        return

    class Share(NodeTransformer):
        def visit_Macro(self, node: nodes.Macro) -> nodes.Node:
            return node

        def visit_Name(self, node: nodes.Name) -> nodes.Node:
            if node.name not in names:
                return node
            if node.ctx == "store":
                return nodes.NSRef(_GLOBALS, node.name, lineno=node.lineno)
            return nodes.Getattr(nodes.Name(_GLOBALS, "load"), node.name, "load").set_lineno(
                node.lineno
            )

    start = [nodes.Keyword(name, nodes.Name(name, "load")) for name in names]
    made = nodes.Call(nodes.Name("namespace", "load"), [], start, None, None)
    opening = nodes.Assign(nodes.Name(_GLOBALS, "store"), made).set_lineno(1)
    scope.body = [opening, *map(Share().visit, scope.body)]


def _through(name: str, node: nodes.Node, *arguments: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, f"tera_{name}", list(arguments), [], None, None, lineno=node.lineno)


class _Meaning(NodeTransformer):
    def __init__(self, bracketed: list[nodes.Node]) -> None:
        self._bracketed = set(map(id, bracketed))

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        node = self._hoisted(node) if isinstance(node, _ARITHMETIC) else node
        if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
            node.kwargs = list(map(self.visit, node.kwargs))
            return node  # a macro of an import
        self.generic_visit(node)
        match node:
            case nodes.Output():
                node.nodes = [
                    n if isinstance(n, nodes.TemplateData) else _through("print", n)
                    for n in node.nodes
                ]
            case nodes.Concat():
                node.nodes = [_through("print", n) for n in node.nodes]
            case nodes.Filter() | nodes.Test():
                node.name = f"tera_{node.name}"
                if isinstance(node, nodes.Filter) and node.node and node.name != "tera_default":
                    bare = isinstance(node.node, nodes.Name) and node.node.name == "chunk"
                    node.node = node.node if bare else _through("defined", node.node)
            case nodes.Const(value=str(text)) if "\\" in text:
                return _through("escaped", node)
            case nodes.Getattr():
                return _through("at", node.node, nodes.Const(node.attr))
            case nodes.Getitem():
                return _through("at", node.node, node.arg)
            case nodes.And() | nodes.Or():
                return _through("bool", node)
            case nodes.For():
                pairs = isinstance(node.target, nodes.Tuple)
                node.iter = _through("pairs" if pairs else "defined", node.iter)
            case nodes.Call(node=nodes.Name(name="range") as callee):
                callee.name = "tera_range"
        return node

    def _is_filtered(self, node: nodes.Node) -> bool:
        return isinstance(node, nodes.Filter) and id(node) not in self._bracketed

    def _hoisted(self, node: Any) -> nodes.Node:
        """In `a + b | round`, the filter takes the sum, unless `a` has a filter of its own."""
        holder = node
        while True:
            *firsts, last = (
                holder.nodes if isinstance(holder, nodes.Concat) else (holder.left, holder.right)
            )
            if any(map(self._is_filtered, firsts)):
                return node  # type: ignore[no-any-return]
            if not isinstance(last, _ARITHMETIC) or id(last) in self._bracketed:
                break
            holder = last
        if not self._is_filtered(last):
            return node  # type: ignore[no-any-return]
        innermost: Any = last
        while self._is_filtered(innermost.node):
            innermost = innermost.node
        if isinstance(holder, nodes.Concat):
            holder.nodes[-1] = innermost.node
        else:
            holder.right = innermost.node
        innermost.node = node
        return last


def _at(value: Any, key: Any) -> Any:
    """Keys and indexes only: a string's or a list's methods are not data."""
    if isinstance(value, dict) and str(key) in value:
        return value[str(key)]
    if isinstance(value, list | tuple) and str(key).isdigit() and int(key) < len(value):
        return value[int(key)]
    if isinstance(value, Struct | Namespace | LoopContext) and hasattr(value, str(key)):
        return getattr(value, key)
    return value if isinstance(value, Missing) else Missing(obj=value, name=key)


def _dig(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = _at(value, key)
    return None if isinstance(value, Missing) else value


def _print(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_print, value))}]"
    return "[object]" if isinstance(value, dict) else str(value)


def _json_encode(value: Any, pretty: bool = False) -> str:
    text = dumps(value)
    if isinstance(value, str):
        return text
    ordered = json.loads(text, object_pairs_hook=lambda pairs: dict(sorted(pairs)))
    return json.dumps(ordered, indent=2, ensure_ascii=False) if pretty else dumps(ordered)


def _default(subject: Any, value: Any) -> Any:
    return value if subject is None or isinstance(subject, Missing) else subject


def _round(value: float, method: str = "common", precision: int = 0) -> float:
    scaled = value * 10**precision
    nearest = math.copysign(math.floor(abs(scaled) + 0.5), scaled)
    whole = {"ceil": math.ceil(scaled), "floor": math.floor(scaled), "common": nearest}[method]
    return float(whole / 10**precision)


def _number(value: Any, default: float = 0) -> float:
    try:
        return float(value)
    except ValueError:
        return default


def _filter(items: list[Any], attribute: str, value: Any = None) -> list[Any]:
    found = [(item, _dig(item, attribute)) for item in items]
    return [item for item, at in found if (at is not None if value is None else at == value)]


def _group_by(items: list[Any], attribute: str) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {}
    for item in _filter(items, attribute):
        groups.setdefault(_print(_dig(item, attribute)), []).append(item)
    return groups


def _date(value: Any, format: str = "%Y-%m-%d") -> str:
    is_text = isinstance(value, str)
    moment = datetime.fromisoformat(value) if is_text else datetime.fromtimestamp(value, UTC)
    return moment.strftime(format)


def _range(end: int, start: int = 0, step_by: int = 1) -> list[int]:
    if (end - start) // step_by > 1_000_000:
        raise ValueError("range() is limited to a million numbers")
    return list(range(start, end, step_by))


def _throw(message: str) -> None:
    raise ValueError(message)


def _unescaped(pattern: str) -> str:
    return pattern.replace(r"\n", "\n").replace(r"\t", "\t")


_SAME = ("upper", "lower", "trim", "capitalize", "title", "wordcount", "length", "abs", "escape")
_FILTERS: dict[str, Callable[..., Any]] = {
    **{name: jinja2.filters.FILTERS[name] for name in (*_SAME, "striptags", "urlencode")},
    "at": _at,
    "escaped": Escaped,
    "bool": bool,
    "defined": defined,
    "pairs": lambda value: sorted(defined(value).items()),
    "print": _print,
    "addslashes": lambda text: re.sub(r"""[\\"']""", r"\\\g<0>", text),
    "as_str": _print,
    "concat": lambda items, **given: (
        items + (given["with"] if isinstance(given["with"], list) else [given["with"]])
    ),
    "date": _date,
    "default": _default,
    "escape_xml": jinja2.filters.FILTERS["escape"],
    "filter": _filter,
    "first": lambda items: items[0] if items else "",
    "float": _number,
    "get": pick,
    "group_by": _group_by,
    "indent": lambda text, prefix="    ", first=False, blank=False: jinja2.filters.do_indent(
        text, prefix, first, blank
    ),
    "int": lambda value, default=0: int(_number(value, default)),
    "join": lambda items, sep="": _unescaped(sep).join(map(_print, items)),
    "json_encode": _json_encode,
    "last": lambda items: items[-1] if items else "",
    "linebreaksbr": lambda text: re.sub(r"\r?\n", "<br>", text),
    "map": lambda items, attribute: [_dig(item, attribute) for item in _filter(items, attribute)],
    "minify": minify,
    "nth": lambda items, n: items[n] if n < len(items) else "",
    "pick": pick,
    "pluralize": lambda count, singular="", plural="s": singular if abs(count) == 1 else plural,
    "replace": lambda text, **given: text.replace(given["from"], given["to"]),
    "reverse": lambda items: items[::-1],
    "round": _round,
    "safe": lambda value: value,
    "slice": lambda items, start=0, end=None: items[int(start) : end and int(end)],
    "slugify": lambda text: "-".join(re.findall(r"[^\W_]+", text.lower())),
    "sort": lambda items, attribute="": sorted(
        items, key=lambda i: _dig(i, attribute) if attribute else i
    ),
    "split": lambda text, pat: text.split(_unescaped(pat)) if pat else ["", *text, ""],
    "trim_end": str.rstrip,
    "trim_end_matches": lambda text, pat: re.sub(rf"(?:{re.escape(pat)})+\Z", "", text),
    "trim_start": str.lstrip,
    "trim_start_matches": lambda text, pat: re.sub(rf"\A(?:{re.escape(pat)})+", "", text),
    "truncate": lambda text, length=255, end="…": text[:length] + end * (len(text) > length),
    "unique": lambda items: list({dumps(item): item for item in items}.values()),
}
_TESTS: dict[str, Callable[..., Any]] = {
    "defined": jinja2.tests.test_defined,
    "undefined": jinja2.tests.test_undefined,
    "odd": jinja2.tests.test_odd,
    "even": jinja2.tests.test_even,
    "containing": lambda value, part: part in value,
    "divisibleby": lambda value, divisor: value % divisor == 0,
    "ending_with": lambda text, end: text.endswith(end),
    "iterable": lambda value: isinstance(value, list | tuple | dict),
    "matching": lambda text, pattern: re.search(pattern, text) is not None,
    "number": lambda value: type(value) in (int, float),
    "object": lambda value: isinstance(value, dict),
    "starting_with": lambda text, start: text.startswith(start),
    "string": lambda value: isinstance(value, str),
}
