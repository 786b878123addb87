"""A template of one spec: its includes inlined, checked, compiled, and ready to render."""

import traceback
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.utils import missing
from jinja2.visitor import NodeTransformer

from ...core.errors import MockGPTError, bad_config, bad_request
from ..spec import Text
from . import checks, rewriting
from .compiling import Lookup, join_outputs, read_structs_directly
from .library import TERA_HINT, Library, Source
from .splice import can_splice

_COMPACT = "{# compact"
_INCLUDE_DEPTH = 16

Variables = dict[str, Any]
"""It gives Jinja's `missing` for a name that it does not have."""


class Workshop:
    """What the templates of one spec have in common."""

    def __init__(
        self, library: Library, snippets: Mapping[str, Text], known: Collection[str]
    ) -> None:
        self.library = library
        self.snippets = snippets
        self.known = known
        self.templates: list[Template] = []

    def inline(self, written: Text) -> "Template":
        return self.of(Source.inline(written))

    def named(self, name: Text) -> "Template":
        return self.of(self.library.find(name.text, name.where, by_user=name.origin.users))

    def of(self, source: Source) -> "Template":
        self.templates.append(template := Template(source, self))
        return template

    def find(
        self, node: nodes.Include | nodes.Import | nodes.FromImport | nodes.Extends, within: Source
    ) -> Source:
        """The source that a statement refers to. Of a list of names, the first that exists."""
        try:
            given = node.template.as_const()
        except nodes.Impossible:
            raise bad_config(f"{within.where(node.lineno)}: name the template in quotes") from None
        *others, last = map(str, given if isinstance(given, list) and given else [given])
        name = next((name for name in others if name in self.library.users), last)
        if name in self.snippets:
            return Source.inline(self.snippets[name])
        return self.library.find(name, lambda: within.where(node.lineno), by_user=within.users)


class Template:
    """Compiled at first use. A user's is compiled at load, so that its mistakes show then."""

    def __init__(self, source: Source, workshop: Workshop, depth: int = 0) -> None:
        self.source = source
        self.compact = source.text.startswith(_COMPACT)
        self._workshop = workshop
        self._depth = depth
        self._links: list[Template] = []
        self._render: Callable[[Variables], str] | None = None

    @cached_property
    def _tree(self) -> nodes.Template:
        tree = _Linker(self, self.source, self._depth, self.compact).linked()
        rewriting.keep_text_as_text(tree)
        tree.body = join_outputs(tree.body)
        return tree.set_environment(self._workshop.library.environment)  # type: ignore[return-value]

    @cached_property
    def needs(self) -> frozenset[str]:
        """Every name that it may look up."""
        if self._constant is not None or self._variable:
            return frozenset(filter(None, [self._variable]))
        names = (name.name for name in self._tree.find_all(nodes.Name) if name.ctx == "load")
        return frozenset(chain(names, *(link.needs for link in self._links)))

    @cached_property
    def reads(self) -> frozenset[str]:
        """Those of its names that it does not set itself."""
        names = self._tree.find_all(nodes.Name)
        return self.needs - {name.name for name in names if name.ctx != "load"}

    @cached_property
    def spliceable(self) -> bool:
        return can_splice(self._tree)

    @cached_property
    def _constant(self) -> str | None:
        text = self.source.text
        return None if any(opening in text for opening in ("{{", "{%", "{#")) else text

    @cached_property
    def _variable(self) -> str | None:
        """The name, if a built-in template is nothing but `{{ name }}`."""
        name = self.source.text.removeprefix("{{ ").removesuffix(" }}")
        bare = name.isidentifier() and name != self.source.text
        return name if bare and not self.source.users else None

    @cached_property
    def compiled(self) -> jinja2.Template:
        environment = self._workshop.library.environment
        try:
            code = environment.compile(self._tree)
        except jinja2.TemplateSyntaxError as error:
            raise bad_config(f"{self.source.where(error.lineno)}: {error.message}") from None
        except (SyntaxError, RecursionError) as error:
            raise bad_config(f"{self.source.where(1)}: cannot be compiled: {error}") from None
        return jinja2.Template.from_code(environment, code, environment.make_globals(None))

    def _renderer(self) -> Callable[[Variables], str]:
        """The quickest way that is enough for this template."""
        if (text := self._constant) is not None:
            return lambda _: text
        if name := self._variable:
            return lambda variables: str(variables[name])
        template, needs = self.compiled, self.needs
        environment, root = template.environment, template.root_render_func
        if not (self._links or template.blocks):
            shared = nodes.EvalContext(environment)
            return lambda variables: "".join(root(Lookup(variables, environment, shared)))

        def in_full(variables: Variables) -> str:
            known = {name: value for name in needs if (value := variables[name]) is not missing}
            return "".join(root(Context(environment, known, None, template.blocks)))

        return in_full

    def render(self, variables: Variables) -> str:
        try:
            if self._render is None:
                self._render = self._renderer()
            return self._render(variables)
        except MockGPTError:
            raise
        except jinja2.UndefinedError as error:
            message = f"The request lacks something that {self._place(error)} needs: {error}."
            raise bad_request(message) from None
        except Exception as error:
            message = f"The template failed at {self._place(error)}: {error!r:.300}"
            raise MockGPTError("MOCK_TEMPLATE", message) from None

    def _place(self, error: Exception) -> str:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [
            n for frame, n in frames if frame.f_globals.get("__jinja_template__") is self.compiled
        ]
        return self.source.where(self.compiled.get_corresponding_lineno(lines[-1]) if lines else 1)


class _Linker(NodeTransformer):
    """Parses and checks one source. Includes are inlined; imports and parents are compiled."""

    def __init__(self, template: Template, source: Source, depth: int, compact: bool) -> None:
        self.template, self.source, self.depth, self.compact = template, source, depth, compact
        self.workshop = template._workshop

    def linked(self) -> nodes.Template:
        library, known = self.workshop.library, self.workshop.known
        if self.depth > _INCLUDE_DEPTH:
            raise bad_config(f"{self.source.where(1)}: templates include each other in a circle")
        tree = library.parse(self.source).set_environment(library.environment)
        assert isinstance(tree, nodes.Template)
        prefix = rewriting.CALLED
        rewriting.rename_functions(
            tree, {k.removeprefix(prefix) for k in known if k.startswith(prefix)}
        )
        if self.source.users:
            for line, problem in self._mistakes(tree):
                hint = "" if library.tera else f" {TERA_HINT}"
                stop = "" if problem.endswith((".", "?")) else "."
                raise bad_config(f"{self.source.where(line)}: {problem}{stop}{hint}")
        else:
            read_structs_directly(tree)
        if self.compact:
            rewriting.fold_lines(tree)
        self.generic_visit(tree)
        return tree

    def _mistakes(self, tree: nodes.Template) -> Iterator[checks.Mistake]:
        library = self.workshop.library
        yield from checks.unknown_filters(tree, library.environment)
        # An included template may use the variables of the one that includes it.
        strict = (
            not library.tera
            and not self.depth
            and not (tree.find(nodes.Include) or tree.find(nodes.Extends))
        )
        known = {*self.workshop.known, *library.environment.globals}
        yield from checks.unknown_names(tree, known, strict)

    def visit_Include(self, node: nodes.Include) -> nodes.Node | None:
        try:
            source = self.workshop.find(node, self.source)
        except MockGPTError:
            if node.ignore_missing:
                return None
            raise
        if compact := self.compact or source.text.startswith(_COMPACT):
            source = Source(source.text.rstrip("\n"), source.users, source.where)
        return nodes.Scope(
            _Linker(self.template, source, self.depth + 1, compact).linked().body,
            lineno=node.lineno,
        )

    def visit_Import(self, node: nodes.Import | nodes.FromImport | nodes.Extends) -> nodes.Node:
        link = Template(self.workshop.find(node, self.source), self.workshop, self.depth + 1)
        self.template._links.append(link)
        name = f"linked_{id(link)}"
        self.workshop.library.environment.globals[name] = link.compiled
        node.template = nodes.Name(name, "load", lineno=node.lineno)
        if not isinstance(node, nodes.Extends):
            node.with_context = True
        return node

    visit_FromImport = visit_Extends = visit_Import
