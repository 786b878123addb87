"""A template of one spec, ready to render: by a plan where it can be, and otherwise by Jinja."""

import re
import traceback
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

import jinja2

from ...core.errors import MockGPTError, bad_request
from ..specs.fields import SpecText
from .expressions import Inputs
from .library import Library, Source
from .linking import Linked, Linker
from .plans import Planner
from .printing import Layout

Variables = Mapping[str, Any]
"""It gives Jinja's undefined value for a name that it does not have."""
_NO_NAMES: Variables = {}
_INCLUDED = re.compile(r'include "([^"]+)"')
"""The one way in which a built-in template refers to another."""


class TemplateSet:
    """The templates of one spec, which share its snippets and its variables."""

    def __init__(
        self,
        library: Library,
        snippets: Mapping[str, SpecText],
        known: Collection[str],
        constants: Mapping[str, Any],
    ) -> None:
        """`known` names every variable. The `constants` among them are the same for all calls."""
        self.library = library
        self.snippets = snippets
        self.linker = Linker(library, snippets, known)
        self.constants = constants
        self.made: dict[Source | SpecText, Template] = {}

    def inline(self, written: SpecText) -> "Template":
        if written not in self.made:
            self.made[written] = Template(Source.inline(written), self)
        return self.made[written]

    def named(self, name: SpecText) -> "Template":
        return self.of(self.library.find(name.text, name.where, by_user=name.origin.users))

    def either(self, name: SpecText | None, written: SpecText | None) -> "Template | None":
        """For the pairs of fields that give a template by its name, or else inline."""
        if name:
            return self.named(name)
        return self.inline(written) if written else None

    def of(self, source: Source) -> "Template":
        return self.made.setdefault(source, Template(source, self))


class Template:
    """Read at first use. `check` reads and compiles it now, so that its mistakes show."""

    def __init__(self, source: Source, family: TemplateSet) -> None:
        self.source = source
        self.compact = source.compact
        self._family = family

    @cached_property
    def linked(self) -> Linked:
        return self._family.linker.link(self.source)

    @property
    def has_users_text(self) -> bool:
        """Whether a user wrote this template, or any that it includes.

        It searches the text for includes, which is much faster than parsing.
        """
        library, snippets = self._family.library, self._family.snippets
        sources, seen = [self.source], set[str]()
        while sources:
            if (source := sources.pop()).users:
                return True
            for name in set(_INCLUDED.findall(source.text)) - seen:
                seen.add(name)
                if name in snippets:
                    sources.append(Source.inline(snippets[name]))
                elif name in library.users:
                    sources.append(library.own(name))
                elif built_in := library.built_in(name):
                    sources.append(built_in)
        return False

    @cached_property
    def _compiled(self) -> jinja2.Template:
        return self._family.linker.compile(self.linked.tree, self.source)

    def check(self) -> None:
        _ = self._compiled

    def planner(self, inputs: Inputs, layout: Layout | None = None) -> Planner:
        """Plans for one use of the template."""
        constants = {**self._family.constants, **inputs.constants}
        inputs = Inputs(constants, inputs.positional, inputs.columns)
        return Planner(self.linked.tree, self._family.library.environment, inputs, layout)

    @cached_property
    def _plans(self) -> Planner:
        return self.planner(Inputs())

    def render(self, variables: Variables) -> str:
        data = self._plans.fill(variables)
        return self.render_plainly(variables, {}) if data is None else data.decode()

    def render_plainly(self, variables: Variables, local: Mapping[str, Any]) -> str:
        """`local` has values that come before those of `variables`."""
        return "".join(self.render_lazily(variables, local))

    def render_lazily(self, variables: Variables, local: Variables = _NO_NAMES) -> Iterator[str]:
        """The output in short pieces, each of which is worked out when it is read."""
        template = self._compiled
        names: Any = _Names(self.linked.needs, local, variables)
        try:
            yield from template.root_render_func(template.new_context(names, shared=True))
        except MockGPTError:
            raise
        except jinja2.UndefinedError as error:
            message = f"The request lacks something that {self._place(error)} needs: {error}."
            raise bad_request(message) from None
        except Exception as error:
            message = f"The template failed at {self._place(error)}: {error!r:.300}"
            raise MockGPTError("MOCK_TEMPLATE", message) from None

    def _place(self, error: Exception) -> str:
        template, frames = self._compiled, traceback.walk_tb(error.__traceback__)
        lines = [n for frame, n in frames if frame.f_globals.get("__jinja_template__") is template]
        return self.source.where(template.get_corresponding_lineno(lines[-1]) if lines else 1)


class _Names(Mapping[str, Any]):
    """What Jinja looks names up in. A variable is not worked out until Jinja asks for it."""

    def __init__(
        self, needs: Collection[str], local: Mapping[str, Any], variables: Variables
    ) -> None:
        self._needs, self._local, self._variables = needs, local, variables

    def __getitem__(self, name: str) -> Any:
        return self._local[name] if name in self._local else self._variables[name]

    def __contains__(self, name: object) -> bool:
        return name in self._needs

    def __iter__(self) -> Iterator[str]:
        return iter(self._needs)

    def __len__(self) -> int:
        return len(self._needs)
