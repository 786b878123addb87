"""Two shortcuts through Jinja's run time, which would otherwise be most of the cost of a render."""

from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context

_DIRECT = "direct"
_STRUCTS = ("choice", "part", "usage", "request")


def read_structs_directly(tree: nodes.Template) -> None:
    """For built-in templates, in which these names are never anything but our own objects."""
    for node in tree.find_all(nodes.Getattr):
        if isinstance(node.node, nodes.Name) and node.node.name in _STRUCTS:
            node.ctx = _DIRECT


class Generator(CodeGenerator):
    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        if node.ctx == _DIRECT:
            self.visit(node.node, frame)
            self.write(f".{node.attr}")
        else:
            super().visit_Getattr(node, frame)


class Lookup(Context):
    """A context that only looks names up: enough for a template with no imports and no blocks."""

    def __init__(self, variables: Any, environment: jinja2.Environment, shared: Any) -> None:
        self.resolve_or_missing = variables.__getitem__  # type: ignore[method-assign]
        self.environment, self.eval_ctx = environment, shared
        self.vars, self.exported_vars = {}, set()
