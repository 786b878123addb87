"""The functions that every template has. docs/templates.md lists them."""

import zlib
from collections.abc import Callable
from functools import partial
from importlib import import_module
from random import Random
from typing import Any

from ...core import limits
from ...core.budget import spend
from ...core.errors import bad_request
from ...core.jsontext import Json
from ...core.tokens import split_tokens
from ..templating.environment import iso, pick
from .context import Variables
from .ids import IdFormat
from .pages import page

RANDOM = "call random"
"""The variable that holds the call's random stream. No template can write this name."""


def random_of(variables: Variables) -> Random:
    return Random(variables.context.seed)


def uuid_function(uuids: IdFormat, variables: Variables) -> Callable[[], str]:
    return lambda: uuids.make(variables.context, repr(variables[RANDOM].random()).encode())


def _now(variables: Variables) -> Callable[..., int | str]:
    context = variables.context

    def now(timestamp: bool = False, utc: bool = True) -> int | str:
        return context.timestamp if timestamp else iso(context.now_ms / 1000)

    return now


def _has_tool_result(messages: Json = None, provider: str = "openai") -> bool:
    def is_result(message: Json) -> bool:
        if provider not in ("anthropic", "gemini"):
            return bool(pick(message, "role") == "tool")
        blocks = pick(message, "content" if provider == "anthropic" else "parts")
        return pick(message, "role") == "user" and any(
            pick(block, "type") == "tool_result" or pick(block, "functionResponse") is not None
            for block in (blocks if isinstance(blocks, list) else ())
        )

    return isinstance(messages, list) and any(map(is_result, messages))


def _refuse(message: str, param: str | None = None) -> None:
    raise bad_request(message, param)


def _tokens(text: object) -> list[tuple[str, int]]:
    """Each token of a text, with an id."""
    if len(str(text)) > limits.TOKENISED_CHARS:
        raise bad_request(f"'text' may have {limits.TOKENISED_CHARS:,} characters at most.", "text")
    spend("the text to tokenise", 3 * len(str(text)))  # a template then loops over each token
    return [(token, zlib.crc32(token.encode()) % 250_000) for token in split_tokens(str(text))]


def _media(module: str, function: str, *args: Any, **kwargs: Any) -> Any:
    return getattr(import_module(f".media.{module}", __package__), function)(*args, **kwargs)


FUNCTIONS: dict[str, Callable[[Variables], Callable[..., Any]]] = {
    "timestamp": lambda v: lambda: v.context.timestamp,
    "iso_timestamp": lambda v: lambda: iso(v.context.now_ms / 1000, "milliseconds"),
    "now": _now,
    "get_random": lambda v: lambda end, start=0: v[RANDOM].randrange(start, end),
    "random_int": lambda v: lambda min=0, max=100: v[RANDOM].randint(min, max),
    "random_float": lambda v: lambda min=0, max=1: v[RANDOM].uniform(min, max),
    "has_tool_result": lambda _: _has_tool_result,
    "refuse": lambda _: _refuse,
    "tokens": lambda _: _tokens,
    "page": lambda v: partial(page, v.context),
    "image": lambda _: partial(_media, "pictures", "image"),
    "video": lambda _: partial(_media, "pictures", "video"),
    "speech": lambda _: partial(_media, "sound", "speech"),
    "packed": lambda _: partial(_media, "vectors", "packed"),
    "quantised": lambda _: partial(_media, "vectors", "quantised"),
}
"""Each is made for one call, from its variables. `uuid` also needs the spec's format."""
