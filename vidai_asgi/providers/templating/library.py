"""Finds templates by name: a user's folder first, then the built-in one."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

import jinja2
from jinja2 import nodes
from msgspec import Struct

from ...core.documents import read_text
from ...core.errors import bad_config, unknown
from ..specs.fields import SpecText
from .environment import Environment


class Source(Struct, frozen=True):
    text: str
    users: bool
    where: Callable[[int], str]
    """Names a line of it, for messages."""

    @classmethod
    def inline(cls, written: SpecText) -> "Source":
        return cls(written.text, written.origin.users, written.where)

    @classmethod
    def file(cls, path: Path, users: bool) -> "Source":
        return cls(read_text(path), users, lambda line: f"{path}:{line}")

    @property
    def compact(self) -> bool:
        """Whether it declares that an indented line continues the line before it."""
        return self.text.startswith("{# compact")


class Syntax(Struct, frozen=True):
    """The language of a user's templates. Built-in ones are always Jinja."""

    parse: Callable[[Environment, str], nodes.Template] = Environment.parse
    install: Callable[[Environment], None] | None = None
    """Adds its own filters, tests and functions."""
    strict: bool = True
    """Whether a variable that does not exist is a mistake at load."""
    hint: str = ""
    """Follows the message about a mistake."""


class Naming(Struct, frozen=True):
    """The other names that templates go by."""

    normal: Callable[[str], str]
    """The usual spelling of a name."""
    aliases: Mapping[str, str]
    """The built-in template that serves for a name, unless a user has a file of that name."""
    absent: Mapping[str, str]
    """Names that users may expect and that we lack, with what to do about each."""


def files_under(folder: Path) -> dict[str, Path]:
    """Names are only ever looked up in this listing, so none can lead out of the folder."""
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}


class Library:
    def __init__(
        self,
        built_in: Mapping[str, Path],
        users: Mapping[str, Path],
        naming: Naming,
        syntax: Syntax,
        isolated: bool = False,
    ) -> None:
        self.users = users
        self.syntax = syntax
        self.used: set[Path] = set()
        self._built_in = built_in
        self._naming = naming
        self._isolated = isolated
        self._sources: dict[Path, Source] = {}

    @cached_property
    def environment(self) -> Environment:
        environment = Environment()
        if self.syntax.install:
            self.syntax.install(environment)
        return environment

    def find(self, name: str, wanted_at: Callable[[], str], *, by_user: bool) -> Source:
        name = self._naming.normal(name)
        hidden = self._isolated and by_user
        # Where the built-in template of an alias is left out, the user's copy of it serves.
        own = self._naming.aliases.get(name, name) if hidden and name not in self.users else name
        if path := self.users.get(own):
            self.used.add(path)
            return self.own(own)
        if source := None if hidden else self.built_in(name):
            return source
        known = self.users or ({} if hidden else self._built_in)
        if name in self._naming.absent:
            problem = f"{name} is not built in here; {self._naming.absent[name]}"
        elif self.built_in(name):
            problem = f"{name} is built in, and `isolated` leaves those out; copy it in"
        elif known:
            problem = unknown("template", name, known)
        else:
            problem = f"there is no file templates/{name}; add it"
        raise bad_config(f"{wanted_at()}: {problem}")

    def own(self, name: str) -> Source:
        """A user's file. An unchanged copy of a built-in one is that one, in all but its path."""
        path = self.users[name]
        if path not in self._sources:
            source, built_in = Source.file(path, users=True), self.built_in(name)
            unchanged = built_in is not None and built_in.text == source.text
            self._sources[path] = Source(source.text, not unchanged, source.where)
        return self._sources[path]

    def built_in(self, name: str) -> Source | None:
        """The built-in template of that name, even if a user's file replaces it."""
        name = self._naming.normal(name)
        path = self._built_in.get(self._naming.aliases.get(name, name))
        if path and path not in self._sources:
            self._sources[path] = Source.file(path, users=False)
        return self._sources[path] if path else None

    def parse(self, source: Source) -> nodes.Template:
        parse = self.syntax.parse if source.users else Environment.parse
        try:
            return parse(self.environment, source.text)
        except jinja2.TemplateSyntaxError as error:
            problem = str(error.message).rstrip(".")
            raise bad_config(
                f"{source.where(error.lineno)}: {problem}.{self.syntax.hint}"
            ) from None
        except RecursionError:
            raise bad_config(f"{source.where(1)}: the template is nested too deeply") from None
