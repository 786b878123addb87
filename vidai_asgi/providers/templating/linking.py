"""Makes one syntax tree of a template and all that it includes, and checks a user's on the way."""

from collections.abc import Collection, Iterator, Mapping

import jinja2
from jinja2 import nodes
from jinja2.visitor import NodeTransformer
from msgspec import Struct

from ...core.errors import MockGPTError, bad_config
from ..specs.fields import SpecText
from . import checks, rewriting
from .library import Library, Source

Reference = nodes.Include | nodes.Import | nodes.FromImport | nodes.Extends

_INCLUDE_DEPTH = 16


class Linked(Struct, frozen=True):
    tree: nodes.Template
    needs: Collection[str]
    """Every name that it may look up, in order."""

    @property
    def lone_name(self) -> str | None:
        """The variable, if all that it does is print one."""
        match self.tree.body:
            case [nodes.Output(nodes=[nodes.Name(name=name)])]:
                return name
        return None

    @property
    def reads(self) -> set[str]:
        """Those of its names that it does not set itself."""
        own = {name.name for name in self.tree.find_all(nodes.Name) if name.ctx != "load"}
        return set(self.needs) - own


class Linker:
    """For the templates of one spec, whose variables are `known`."""

    def __init__(
        self, library: Library, snippets: Mapping[str, SpecText], known: Collection[str]
    ) -> None:
        self.library = library
        self._snippets = snippets
        self._known = known

    def link(self, source: Source, depth: int = 0) -> Linked:
        imports: list[Linked] = []
        tree = _Inliner(self, source, depth, source.compact, imports).tree()
        rewriting.keep_text_as_text(tree, self.library.environment.escapes)
        tree.set_environment(self.library.environment)
        needs = [name.name for name in tree.find_all(nodes.Name) if name.ctx == "load"]
        needs += (name for imported in imports for name in imported.needs)
        return Linked(tree, dict.fromkeys(needs))

    def compile(self, tree: nodes.Template, source: Source) -> jinja2.Template:
        try:
            return self.library.environment.from_string(tree)
        except jinja2.TemplateSyntaxError as error:
            raise bad_config(f"{source.where(error.lineno)}: {error.message}") from None
        except (SyntaxError, RecursionError) as error:
            raise bad_config(f"{source.where(1)}: cannot be compiled: {error}") from None

    def parse(self, source: Source, included: bool) -> nodes.Template:
        tree = self.library.parse(source)
        tree.set_environment(self.library.environment)
        rewriting.rename_functions(tree, self._known)
        for line, problem in self._mistakes(tree, included) if source.users else ():
            stop = "" if problem.endswith((".", "?")) else "."
            raise bad_config(f"{source.where(line)}: {problem}{stop}{self.library.syntax.hint}")
        return tree

    def _mistakes(self, tree: nodes.Template, included: bool) -> Iterator[checks.Mistake]:
        environment = self.library.environment
        yield from checks.unknown_filters(tree, environment)
        # An included template may use the variables of the one that includes it.
        shares_names = included or tree.find(nodes.Include) or tree.find(nodes.Extends)
        strict = self.library.syntax.strict and not shares_names
        yield from checks.unknown_names(tree, {*self._known, *environment.globals}, strict)

    def find(self, node: Reference, within: Source) -> Source:
        """The source that a statement refers to. Of a list of names, the first that exists."""
        try:
            given = node.template.as_const()
        except nodes.Impossible:
            raise bad_config(f"{within.where(node.lineno)}: name the template in quotes") from None
        *others, last = map(str, given if isinstance(given, list) and given else [given])
        name = next((name for name in others if name in self.library.users), last)
        if name in self._snippets:
            return Source.inline(self._snippets[name])
        return self.library.find(name, lambda: within.where(node.lineno), by_user=within.users)


class _Inliner(NodeTransformer):
    """Puts each include in place. Imports and parents are compiled, and added to `imports`."""

    def __init__(
        self, linker: Linker, source: Source, depth: int, compact: bool, imports: list[Linked]
    ) -> None:
        self._linker, self._source, self._depth = linker, source, depth
        self._compact, self._imports = compact, imports

    def tree(self) -> nodes.Template:
        if self._depth > _INCLUDE_DEPTH:
            raise bad_config(f"{self._source.where(1)}: templates include each other in a circle")
        tree = self._linker.parse(self._source, included=self._depth > 0)
        if self._compact:
            rewriting.fold_lines(tree)
        self.generic_visit(tree)
        return tree

    def visit_Include(self, node: nodes.Include) -> nodes.Node | None:
        try:
            source = self._linker.find(node, self._source)
        except MockGPTError:
            if node.ignore_missing:
                return None
            raise
        if compact := self._compact or source.compact:
            source = Source(source.text.rstrip("\n"), source.users, source.where)
        inner = _Inliner(self._linker, source, self._depth + 1, compact, self._imports)
        return nodes.Scope(inner.tree().body, lineno=node.lineno)

    def visit_Import(self, node: nodes.Import | nodes.FromImport | nodes.Extends) -> nodes.Node:
        source = self._linker.find(node, self._source)
        self._imports.append(linked := self._linker.link(source, self._depth + 1))
        compiled = self._linker.compile(linked.tree, source)
        name = f"linked_{id(compiled)}"
        self._linker.library.environment.globals[name] = compiled
        node.template = nodes.Name(name, "load", lineno=node.lineno)
        if not isinstance(node, nodes.Extends):
            node.with_context = True
        return node

    visit_FromImport = visit_Extends = visit_Import
