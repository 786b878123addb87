"""Renders a template once with placeholders, noting all that its output depended on."""

from collections import ChainMap
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from jinja2 import nodes
from jinja2.runtime import LoopContext

from .environment import Environment, Missing, members
from .expressions import Expressions, Inputs
from .slots import MARK, PLACEHOLDER, Slot, Unplannable, placeholder
from .symbols import AsJson, Captured, Computed, Symbol, Trace, Varying

Locals = ChainMap[str, Any]


class Tracer:
    """Follows Jinja's statements and its scoping. Whatever else it meets is Unplannable."""

    def __init__(self, environment: Environment, inputs: Inputs, trace: Trace) -> None:
        self.slots: list[Slot] = []
        self._trace = trace
        self._expressions = Expressions(environment, inputs, trace)
        self._has_columns = bool(inputs.columns)
        self._open_captures = 0

    def text(self, body: Iterable[nodes.Node], local: Locals) -> str:
        return "".join([self._statement(node, local) for node in body])

    def _statement(self, node: nodes.Node, local: Locals) -> str:
        value = self._expressions.value
        match node:
            case nodes.Output():
                return "".join([self._printed(value(child, local)) for child in node.nodes])
            case nodes.If():
                for branch in (node, *node.elif_):
                    if self._expressions.is_true(branch.test, local):
                        return self.text(branch.body, local)
                return self.text(node.else_, local)
            case nodes.For(test=None, recursive=False):
                return self._loop(node, local)
            case nodes.Scope():
                return self.text(node.body, local.new_child())
            case nodes.With():
                pairs = zip(node.targets, node.values, strict=True)
                given = {_name(target): self._named(source, local) for target, source in pairs}
                return self.text(node.body, local.new_child(given))
            case nodes.Assign():
                return self._assign(node.target, self._named(node.node, local), local)
            case nodes.AssignBlock(filter=None):
                return self._assign(node.target, self._captured(node.body, local), local)
            case nodes.FilterBlock(filter=nodes.Filter(name="members", node=None, kwargs=[])):
                return self._members(node, local)
        raise Unplannable

    def _named(self, node: nodes.Node, local: Locals) -> Any:
        return self._trace.worked_out(self._expressions.value(node, local))

    def _printed(self, value: Any) -> str:
        if isinstance(value, Captured):
            return value.text
        if isinstance(value, AsJson):
            slot = Slot("json", value.register, unencoded=True)
        elif isinstance(value, Computed):
            is_number = type(self._trace.registers[value.register]) is int
            slot = Slot("number" if is_number else value.form, value.register)
        elif isinstance(value, Varying):
            # A captured ticker would tick when it is captured, and not when that is printed.
            if value.form == "bare" or (value.ticker is not None and self._open_captures):
                raise Unplannable
            slot = Slot(value.form, None if self._has_columns else value.ticker, value.name)
        else:
            return str(value)
        self.slots.append(slot)
        return placeholder(slot.form, len(self.slots) - 1)

    def _loop(self, node: nodes.For, local: Locals) -> str:
        """Unrolled, so a plan holds for one length of the list."""
        source = self._expressions.value(node.iter, local)
        length = self._trace.ask(_length, source)
        if length is None:
            raise Unplannable
        if not length:
            return self.text(node.else_, local.new_child())
        items = [self._trace.apply(itemgetter(at), source) for at in range(length)]
        name = _name(node.target)
        return "".join(
            self.text(node.body, local.new_child({name: item, "loop": loop}))
            for item, loop in LoopContext(items, Missing)
        )

    def _assign(self, target: nodes.Node, value: Any, local: Locals) -> str:
        # Jinja may hide a variable from what comes before an assignment to its name.
        if _name(target) in self._expressions.names_read:
            raise Unplannable
        local[_name(target)] = value
        return ""

    def _captured(self, body: Iterable[nodes.Node], local: Locals) -> str | Captured:
        self._open_captures += 1
        text = self.text(body, local.new_child())
        self._open_captures -= 1
        return Captured(text) if MARK in text else text

    def _members(self, node: nodes.FilterBlock, local: Locals) -> str:
        """It only takes braces off, which is the same whatever fills the slots between them."""
        arguments = [self._expressions.value(argument, local) for argument in node.filter.args]
        text = self.text(node.body, local.new_child())
        fixed = PLACEHOLDER.sub("", text)
        in_braces = text.lstrip()[:1] + text.rstrip()[-1:] == "{}"
        known = text == fixed or (in_braces and '"' in fixed)
        if not known or any(isinstance(argument, Symbol) for argument in arguments):
            raise Unplannable
        return members(text, *arguments)


def _name(target: nodes.Node) -> str:
    if not isinstance(target, nodes.Name):
        raise Unplannable
    return target.name


def _length(value: object) -> int | None:
    return len(value) if isinstance(value, list | tuple) else None
