"""Shortcuts through Jinja's run time, which would otherwise be most of the cost of a render."""

from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context

_DIRECT = "direct"
_BINDING: tuple[type[nodes.Node], ...] = (
    *(nodes.Assign, nodes.AssignBlock, nodes.Macro, nodes.Import, nodes.FromImport),
)
_STRUCTS = ("choice", "part", "usage", "request")


def read_structs_directly(tree: nodes.Template) -> None:
    """For built-in templates, in which these names are never anything but our own objects."""
    for node in tree.find_all(nodes.Getattr):
        if isinstance(node.node, nodes.Name) and node.node.name in _STRUCTS:
            node.ctx = _DIRECT


def join_outputs(body: list[nodes.Node]) -> list[nodes.Node]:
    """Open up the includes that set nothing, and make one output of those that then meet."""
    joined: list[nodes.Node] = []
    for node in body:
        for holder in (node, *getattr(node, "elif_", ())):
            for field in {"body", "else_"}.intersection(holder.fields):
                setattr(holder, field, join_outputs(getattr(holder, field)))
        opens = isinstance(node, nodes.Scope) and not any(node.find_all(_BINDING))
        for inner in node.body if opens else [node]:  # type: ignore[attr-defined]
            if isinstance(inner, nodes.Output) and joined and isinstance(joined[-1], nodes.Output):
                joined[-1].nodes += inner.nodes
            else:
                joined.append(inner)
    return joined


class Generator(CodeGenerator):
    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        """One formatted string, where Jinja would yield each piece by itself."""
        if frame.buffer or frame.require_output_check or frame.eval_ctx.autoescape:
            return super().visit_Output(node, frame)
        form, values = "", []
        for child in node.nodes:
            if isinstance(child, nodes.TemplateData):
                form += child.data.replace("%", "%%")
            else:
                form += "%s"
                values.append(child)
        self.writeline(f"yield {form!r} % (", node)
        for value in values:
            self.newline(value)  # keeps its line for error messages
            self.visit(value, frame)
            self.write(",")
        return self.write(")")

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
