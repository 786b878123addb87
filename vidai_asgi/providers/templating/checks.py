"""Mistakes that Jinja would find only when a request reaches them."""

import inspect
from collections.abc import Callable, Collection, Iterator
from typing import Any

import jinja2
from jinja2 import nodes

from ...core.errors import unknown
from .rewriting import CALLED, DIALECT, filter_name

Mistake = tuple[int, str]
"""A line, and what is wrong on it."""

_IMPLICIT = {"loop", "caller", "varargs", "kwargs", "self", "super"}


def unknown_filters(tree: nodes.Template, environment: jinja2.Environment) -> Iterator[Mistake]:
    for node in tree.find_all((nodes.Filter, nodes.Test)):
        assert isinstance(node, nodes.Filter | nodes.Test)
        what = type(node).__name__.lower()
        known: dict[str, Any] = environment.filters if what == "filter" else environment.tests
        if node.name not in known:
            dialect = node.name.startswith(DIALECT)
            names = {n.removeprefix(DIALECT) for n in known if n.startswith(DIALECT) == dialect}
            yield node.lineno, unknown(what, filter_name(node), names)
        elif wrong := _wrong_keyword(known[node.name], node.kwargs):
            yield node.lineno, f"the {what} {filter_name(node)!r} has no argument {wrong!r}"
    for call in tree.find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name == "range" and call.kwargs:
            yield call.lineno, "range() takes no named arguments"


def _wrong_keyword(function: Callable[..., Any], given: Collection[Any]) -> str | None:
    parameters = inspect.signature(function).parameters if given else {}
    if any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        return None
    return next((keyword.key for keyword in given if keyword.key not in parameters), None)


def unknown_names(tree: nodes.Template, known: Collection[str], strict: bool) -> Iterator[Mistake]:
    """Functions that do not exist and, if `strict`, variables used with no test or default."""
    own = _IMPLICIT | {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
    own |= {macro.name for macro in tree.find_all(nodes.Macro)}
    own |= {statement.target for statement in tree.find_all(nodes.Import)}
    for statement in tree.find_all(nodes.FromImport):
        own |= {name if isinstance(name, str) else name[1] for name in statement.names}
    called = {id(call.node) for call in tree.find_all(nodes.Call)}
    guarded = set(_guarded(tree))
    for name in tree.find_all(nodes.Name):
        if name.name in own or name.name in known:
            continue
        if id(name) in called:
            functions = [k.removeprefix(CALLED) for k in known if k.startswith(CALLED)]
            yield name.lineno, unknown("function", name.name, functions)
        elif strict and name.name not in guarded:
            variables = [k for k in known if not k.startswith(CALLED)]
            yield name.lineno, unknown("variable", name.name, variables)


def _guarded(tree: nodes.Template) -> Iterator[str]:
    for node in tree.find_all((nodes.If, nodes.CondExpr, nodes.Test, nodes.Or, nodes.Filter)):
        if isinstance(node, nodes.Filter) and node.name not in ("default", "d"):
            continue
        guard = node.test if isinstance(node, nodes.If | nodes.CondExpr) else node
        yield from (name.name for name in nodes.Output([guard]).find_all(nodes.Name))
