"""Traces a template's expressions: each comes to a fixed value, or to a symbol for one."""

import operator
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import jinja2
from jinja2 import nodes
from msgspec import Struct
from msgspec.structs import replace

from ...core.reply import Choice, ShownPart
from .environment import Environment
from .slots import Form, Ticker, Unplannable
from .symbols import POSITION, VARIABLES, AsJson, Computed, Symbol, Trace, Varying

Locals = Mapping[str, Any]
"""The names that the template itself has set."""

_FEW_VALUES = {
    (ShownPart, "kind"),
    (ShownPart, "form"),
    (Choice, "finish_reason"),
    (Choice, "lone_call"),
}
"""Fields that templates test again and again. A plan is made for each of their values."""

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "lteq": operator.le,
    "gt": operator.gt,
    "gteq": operator.ge,
    "in": lambda item, container: item in container,
    "notin": lambda item, container: item not in container,
}


class Inputs(Struct, frozen=True):
    """Where a template's names come from, other than the call's variables."""

    constants: Mapping[str, Any] = {}
    """Values that are the same in every render."""
    positional: Collection[str] = ()
    """Names of attributes of the position, which says where in a stream a hook is."""
    columns: Mapping[str, Form] = {}
    """Names whose values are filled in later, once for each delta."""


class Expressions:
    def __init__(self, environment: Environment, inputs: Inputs, trace: Trace) -> None:
        self._environment = environment
        self._inputs = inputs
        self._trace = trace
        self.names_read: dict[str, Any] = {}
        self._attributes: dict[tuple[int, str], Any] = {}

    def is_true(self, node: nodes.Node, local: Locals) -> bool:
        return bool(self._trace.ask(bool, self.value(node, local)))

    def value(self, node: nodes.Node, local: Locals) -> Any:
        apply, value = self._trace.apply, partial(self.value, local=local)
        match node:
            case nodes.Const():
                return node.value
            case nodes.TemplateData():
                return node.data
            case nodes.Name():
                return local[node.name] if node.name in local else self._variable(node.name)
            case nodes.Getattr():
                return self._attribute(value(node.node), node.attr)
            case nodes.Getitem():
                return apply(self._environment.getitem, value(node.node), value(node.arg))
            case nodes.Filter() | nodes.Test() if node.node:
                return self._filtered(node, value(node.node), local)
            case nodes.CondExpr():
                chosen = node.expr1 if self.is_true(node.test, local) else node.expr2
                return value(chosen) if chosen else jinja2.Undefined()
            case nodes.And():
                left = value(node.left)
                return value(node.right) if self._trace.ask(bool, left) else left
            case nodes.Or():
                left = value(node.left)
                return left if self._trace.ask(bool, left) else value(node.right)
            case nodes.Not():
                return not self.is_true(node.node, local)
            case nodes.Neg():
                return apply(operator.neg, value(node.node))
            case nodes.BinExpr() if node.operator in _OPERATORS:
                return apply(_OPERATORS[node.operator], value(node.left), value(node.right))
            case nodes.Compare(ops=[other]):
                return apply(_OPERATORS[other.op], value(node.expr), value(other.expr))
            case nodes.Concat():
                return apply(lambda *items: "".join(map(str, items)), *map(value, node.nodes))
            case nodes.Tuple():
                return apply(lambda *items: items, *map(value, node.items))
            case nodes.List():
                return apply(lambda *items: list(items), *map(value, node.items))
            case nodes.Dict():
                pairs = [nodes.Tuple([pair.key, pair.value], "load") for pair in node.items]
                return apply(lambda *items: dict(items), *map(value, pairs))
        raise Unplannable  # a call, above all, may give something else each time

    def _variable(self, name: str) -> Any:
        if name not in self.names_read:
            self.names_read[name] = self._read(name)
        return self.names_read[name]

    def _read(self, name: str) -> Any:
        inputs, trace = self._inputs, self._trace
        if name in inputs.columns:
            return Varying(name, inputs.columns[name])
        if name in inputs.positional:
            return trace.step(operator.attrgetter(name), POSITION)
        if name in inputs.constants:
            return inputs.constants[name]
        read = trace.step(operator.itemgetter(name), VARIABLES)
        found = trace.registers[read.register]
        return Varying(name, found.form, read.register) if isinstance(found, Ticker) else read

    def _attribute(self, holder: Any, name: str) -> Any:
        if not isinstance(holder, Computed):
            return self._trace.apply(self._environment.getattr, holder, name)
        key, found = (holder.register, name), self._trace.registers[holder.register]
        if key not in self._attributes:
            if isinstance(found, Struct) and hasattr(found, name):
                self._attributes[key] = self._own_attribute(holder, type(found), name)
            else:
                self._attributes[key] = self._trace.apply(self._environment.getattr, holder, name)
        return self._attributes[key]

    def _own_attribute(self, holder: Computed, struct: type, name: str) -> Any:
        """Of one of our own structs, which a step can read without Jinja's rules."""
        read = self._trace.step(operator.attrgetter(name), holder.register)
        return self._trace.pinned(read) if (struct, name) in _FEW_VALUES else read

    def _filtered(self, node: nodes.Filter | nodes.Test, subject: Any, local: Locals) -> Any:
        if node.dyn_args or node.dyn_kwargs:
            raise Unplannable
        plain = isinstance(node, nodes.Filter) and not (node.args or node.kwargs)
        form = self._environment.forms.get(node.name) if plain else None
        if isinstance(subject, Varying):
            return _reformed(subject, form)
        if plain and node.name == "tojson" and isinstance(subject, Computed):
            return AsJson(subject.register)
        arguments = [*node.args, *(keyword.value for keyword in node.kwargs)]
        values = [self.value(argument, local) for argument in arguments]
        result = self._trace.apply(self._function(node), subject, *values)
        if form is None or not isinstance(subject, Computed):
            return result
        return replace(result, form=subject.form if form == "same" else form)

    def _function(self, node: nodes.Filter | nodes.Test) -> Callable[..., Any]:
        """A filter or a test, as a function of its subject and all of its arguments in order."""
        environment, is_test = self._environment, isinstance(node, nodes.Test)
        function: Any = (environment.tests if is_test else environment.filters)[node.name]
        keys = [str(keyword.key) for keyword in node.kwargs]
        if not (keys or hasattr(function, "jinja_pass_arg")):
            return function  # type: ignore[no-any-return]
        call, split = environment.call_test if is_test else environment.call_filter, len(node.args)

        def through_jinja(subject: Any, *values: Any) -> Any:
            named = dict(zip(keys, values[split:], strict=True))
            try:
                return call(node.name, subject, values[:split], named)
            except jinja2.UndefinedError:
                raise
            except jinja2.TemplateRuntimeError:  # it needs Jinja's context, as `random` does
                raise Unplannable from None

        return through_jinja


def _reformed(subject: Varying, form: str | None) -> Symbol:
    """What varies may go through a filter only if we know what that does to any value of it."""
    if form == "same" or (form == "string" and subject.form == "number"):
        return subject
    if form == "string" and subject.ticker is not None:
        return subject  # padding needs no escaping
    if form in ("json", "string") and subject.form == "bare":
        return replace(subject, form=form)
    raise Unplannable
