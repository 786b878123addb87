"""Finds templates by name: a user's folder first, then the built-in one."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path, PurePosixPath

import jinja2
from jinja2 import nodes
from msgspec import Struct

from ...core.documents import read_text
from ...core.errors import bad_config, unknown
from ..spec import Text
from .environment import Environment

TERA_HINT = "If the template is Tera, set `template_syntax: tera` (--template-syntax tera)."

# One built-in template serves where VidaiMock has several. Each name can be replaced by itself.
_ALIASES = {
    "openai/chat_completion.json.j2": "openai/chat.json.j2",
    "openai/tool_call.json.j2": "openai/chat.json.j2",
    "groq/chat.json.j2": "openai/chat.json.j2",
    "openrouter/chat.json.j2": "openai/chat.json.j2",
    "openai/completion_stream_stop.sse.j2": "openai/completion_stream.sse.j2",
    "vertex/response.json.j2": "gemini/response.json.j2",
    "bedrock/invoke.json.j2": "anthropic/message.json.j2",
    "cohere/stream_start.json.j2": "cohere/chat_v1_events.j2",
    "cohere/stream_end.json.j2": "cohere/chat_v1_events.j2",
}
NO_COUNTERPART = {
    "openai/responses_item.json.j2": "responses are really stored, so remove "
    "openai_responses_items.yaml, or write a body of your own in it",
    "usage/macros.j2": "write the counts with `usage.input`, `usage.output`, `usage.cached`, "
    "`usage.cache_write`, `usage.reasoning` and `usage.total`, which obey X-Vidai-Usage",
}


class Source(Struct, frozen=True):
    text: str
    users: bool
    where: Callable[[int], str]
    """Names a line of it, for messages."""

    @classmethod
    def inline(cls, written: Text) -> "Source":
        return cls(written.text, written.origin.users, written.where)

    @classmethod
    def file(cls, path: Path, users: bool) -> "Source":
        return cls(read_text(path), users, lambda line: f"{path}:{line}")


def normal_name(name: str) -> str:
    name = PurePosixPath(name.replace("\\", "/")).as_posix()
    return name.removeprefix("config/templates/")


def canonical_name(name: str) -> str:
    return _ALIASES.get(normal_name(name), normal_name(name))


def files_under(folder: Path) -> dict[str, Path]:
    """Names are only ever looked up in this listing, so none can lead out of the folder."""
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}


class Library:
    def __init__(
        self, built_in: Path, users: Path | None, *, tera: bool = False, isolated: bool = False
    ) -> None:
        self._built_in = files_under(built_in)
        self.users = files_under(users) if users else {}
        self.used: set[Path] = set()
        self.tera = tera
        self._isolated = isolated
        self._sources: dict[Path, Source] = {}

    @cached_property
    def environment(self) -> Environment:
        environment = Environment()
        if self.tera:
            from . import tera

            tera.install(environment)
        return environment

    def find(self, name: str, wanted_at: Callable[[], str], *, by_user: bool) -> Source:
        own, canonical = normal_name(name), canonical_name(name)
        if path := self.users.get(own):
            self.used.add(path)
            return self._read(path, users=True)
        built_in = {} if self._isolated and by_user else self._built_in
        if canonical in built_in:
            return self._read(built_in[canonical], users=False)
        if canonical in NO_COUNTERPART:
            problem = f"{name} is not built in here; {NO_COUNTERPART[canonical]}"
        elif canonical in self._built_in:
            problem = f"{name} is built in, and `isolated` leaves those out; copy it in"
        elif self.users or built_in:
            problem = unknown("template", name, self.users or built_in)
        else:
            problem = f"there is no file templates/{own}; add it"
        raise bad_config(f"{wanted_at()}: {problem}")

    def built_in(self, name: str) -> Source | None:
        """The built-in template of that name, even if a user's file replaces it."""
        path = self._built_in.get(canonical_name(name))
        return self._read(path, users=False) if path else None

    def _read(self, path: Path, users: bool) -> Source:
        if path not in self._sources:
            self._sources[path] = Source.file(path, users)
        return self._sources[path]

    def parse(self, source: Source) -> nodes.Template:
        try:
            if source.users and self.tera:
                from . import tera

                return tera.parse(self.environment, source.text)
            return self.environment.parse(source.text)
        except jinja2.TemplateSyntaxError as error:
            hint = "" if self.tera else f" {TERA_HINT}"
            problem = str(error.message).rstrip(".")
            raise bad_config(f"{source.where(error.lineno)}: {problem}.{hint}") from None
        except RecursionError:
            raise bad_config(f"{source.where(1)}: the template is nested too deeply") from None
