"""Takes credentials out of a request's body before it is kept or logged.

They are known by their names, wherever they stand, so those of a provider with no spec are found
too. The conversation and JSON Schemas are the user's own data, and are left as they are.
"""

import re
import sys
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Literal

from msgspec.structs import replace

from . import limits
from .budget import spend
from .jsontext import Json, encode
from .request import ModelRequest

MASK = "<redacted>"
"""What OpenAI shows in place of an MCP tool's `authorization`."""

_Kind = Literal["secret", "secrets", "url", "data", "items", "source", "other"]

# Names are compared in lower case, without `_` and `-`. The first pattern that fits decides.
_KINDS: dict[_Kind, re.Pattern[str]] = {
    "secrets": re.compile(
        r".*(headers|credentials?|secrets|apikeys)|auth|authorization|authentication"
    ),
    "secret": re.compile(
        r".*(apikey(string)?|secret(key|value)?|accesskey(id)?|privatekey)"
        r"|.*(password|connectionstring)"
        r"|(?!.*(page|next|continuation|request|stop|end|eos|bos|pad|unk)token).*token|embeddingkey"
    ),
    "url": re.compile(r"(server|base)?url|endpoint|apibase"),
    "data": re.compile(
        r"messages|contents|system|systeminstruction|instructions|prompt|chathistory|toolresults"
        r"|documents|texts|inputs|instances|requests|output|steps|inputexamples"
        r"|.*schema|parameters|parameterdefinitions|properties|format|guidedjson"
    ),
    "items": re.compile("input"),
    "source": re.compile("datasources"),
}
_LABELS = ("type", "name", "domain")
"""Among secrets, these only say which secret it is."""
_LONGEST_NAME = 64
_LONGEST_URL = 8192
_USER_IN_URL = re.compile(r"(?<=://)[^/?#]+(?=@)")
_SECRET_IN_QUERY = re.compile(
    r"(?i)([?&][\w-]{0,40}(?:key|token|secret|password|sig|signature|auth|code)=)[^&#]+"
)
_SECRET_FIELD = re.compile(
    r"(?i)auth|cookie|secret|passw|credential|signature|jwt|bearer|^(sig|code)$|token$"
    r"|(?<!idempotency-)(?<!cache-)key$"
)
_PAGE_TOKEN = re.compile(r"(?i)(page|next|continuation)_?token$")
_SHORTEST_KEY = 12
"""A shorter one is a placeholder, which may also be a word."""
_NAME_IN_TEXT = re.compile(r"""(?<![\w-])([\w-]{1,64})\\?["']?(?:\s{0,40}[:=]\s{0,40}|\r\n\r\n)""")
"""As JSON, Python, YAML and forms have it before a value."""
_STRING = r"""\\?"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?"""
_VALUE_IN_TEXT = re.compile(_STRING + r"|[^,&}\]\r\n]*")
_STRING_OR_BRACKET = re.compile(_STRING + r"|[][{}]")
_FOLLOWED_SECRETS = 64
_FOLLOWED_BYTES = 64 * limits.KIB


def masked(value: Json, name: str = "") -> Json:
    """A body, or its member with that name, without credentials. If it has none, it is itself."""
    return _Search().visit(value, name, _kind_of(name))


def masked_whole(body: Json) -> tuple[Json, dict[str, str]]:
    """However large it is; and what stands for each credential that it held."""
    search = _Search(sys.maxsize)
    return search.visit(body), {value: shown for _, value, shown in search.found}


def masked_fields(fields: Mapping[str, str], key: str) -> dict[str, str]:
    """Headers or a query. A value is also masked if it holds the request's `key`."""
    shown = {}
    for name, value in islice(fields.items(), limits.RECORDED_HEADERS):
        is_secret = _SECRET_FIELD.search(name[: _LONGEST_NAME * 4]) and not _PAGE_TOKEN.search(name)
        if is_secret or (len(key) >= _SHORTEST_KEY and key in value):
            value = MASK
        elif value.startswith("{"):  # a gateway's settings, with the provider's key among them
            value = masked_text(value[: limits.RECORDED_TEXT_CHARS], key)
        elif "://" in value:
            value = _masked_url(value[: limits.RECORDED_TEXT_CHARS])
        shown[name[: limits.SCOPE_CHARS]] = value[: limits.RECORDED_TEXT_CHARS]
    return shown


def masked_text(text: str, key: str) -> str:
    """For a body that cannot be parsed. Its conversation cannot be told apart, so is masked too."""
    pieces: list[str] = []
    done = 0
    for name in _NAME_IN_TEXT.finditer(text):
        kind, start = _kind_of(name[1]), name.end()
        if name.start() < done or not (kind in ("secret", "secrets", "url") or name[1] == "key"):
            continue
        value = text[start : _end_of_value(text, start)]
        if kind == "url":
            value, shown = value[:_LONGEST_URL], _masked_url(value[:_LONGEST_URL])
        else:
            shown = f'"{MASK}"' if value.startswith(('"', "'", "{", "[")) else MASK
        if value:
            pieces += text[done:start], shown
            done = start + len(value)
    text = "".join(pieces) + text[done:]
    return text.replace(key, MASK) if len(key) >= _SHORTEST_KEY else text


def _end_of_value(text: str, start: int) -> int:
    """One that is never closed runs to the end."""
    if not text.startswith(("{", "["), start):
        found = _VALUE_IN_TEXT.match(text, start)
        return found.end() if found else start
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if not depth:
            return token.end()
    return len(text)


def _masked_url(url: str) -> str:
    return _SECRET_IN_QUERY.sub(rf"\1{MASK}", _USER_IN_URL.sub(MASK, url, 1))


def masked_request(request: ModelRequest) -> ModelRequest:
    return replace(request, body=masked(request.body))


@lru_cache(1024)
def _kind_of(name: str) -> _Kind:
    plain = name.lower().replace("_", "").replace("-", "")
    return next((kind for kind, names in _KINDS.items() if names.fullmatch(plain)), "other")


class _Search:
    def __init__(self, most_values: int | None = None) -> None:
        self.found: list[tuple[str, str, str]] = []
        """Each credential's name, its value, and what stands for it."""
        self.values_left = most_values or limits.CREDENTIAL_SEARCH_VALUES
        self._is_charged = most_values is not None
        self.complete = True

    def visit(self, value: Json, name: str = "", kind: _Kind = "other") -> Json:
        if isinstance(value, str):
            return self._text(value, name, kind)
        if kind == "data" or not isinstance(value, dict | list):
            return value
        if kind == "items":
            return self._items(value)
        if len(value) > self.values_left:  # what is too large to search cannot be shown
            self.complete = False
            return MASK
        self.values_left -= len(value)
        if self._is_charged:
            spend("the search for credentials", len(value))
        if isinstance(value, list):
            return _same_or(value, [self.visit(item, name, kind) for item in value])
        members = {key: self.visit(item, key, _inner(kind, key)) for key, item in value.items()}
        return _same_or(value, members)

    def _items(self, items: Json) -> Json:
        """Of a conversation's items, only those that bring tools can hold credentials."""
        if not (isinstance(items, list) and items and isinstance(items[0], dict)):
            return items
        return _same_or(items, [self.visit(i) if _brings_tools(i) else i for i in items])

    def _text(self, text: str, name: str, kind: _Kind) -> str:
        shown = text
        if kind in ("secret", "secrets") and text:
            shown = MASK
        elif kind == "url" and len(text) <= _LONGEST_URL:
            shown = _masked_url(text)
        if shown == text:
            return text
        self.found.append((name, text, shown))
        return shown


def _brings_tools(item: Json) -> bool:
    return isinstance(item, dict) and (
        "tools" in item or "added_tools" in item or "removed_tools" in item
    )


def _inner(outer: _Kind, name: str) -> _Kind:
    """The kind of a member, given that of its object."""
    if outer == "secrets":
        return "other" if name in _LABELS else "secrets"
    if outer == "source":  # Azure has settings under `parameters`, and once had a bare `key` there
        if name == "parameters":
            return "source"
        if name == "key":
            return "secret"
    return _kind_of(name[-_LONGEST_NAME:])


def _same_or(original: Json, copy: Json) -> Json:
    """Members that are the same objects compare at once."""
    return original if copy == original else copy


class FrameMask:
    """Takes a request's credentials out of the frames of a response that repeats them.

    It looks for a name and its value together, so the same word elsewhere stays.
    """

    def __init__(self, body: Json) -> None:
        search = _Search()
        search.visit(body)
        self._hides_all = (
            not search.complete
            or len(search.found) > _FOLLOWED_SECRETS
            or sum(len(name) + len(value) for name, value, _ in search.found) > _FOLLOWED_BYTES
        )
        found = [] if self._hides_all else search.found
        self._names = {encode(name) for name, _, _ in found}
        self._members = {
            encode(name) + colon + encode(value): encode(name) + colon + encode(shown)
            for name, value, shown in found
            for colon in (b":", b": ")
        }
        self._held = b""

    def apply(self, frame: bytes) -> bytes:
        """A frame may end part of the way through a credential. That part moves to the next."""
        if self._hides_all:
            return MASK.encode()
        if not self._members:
            return frame
        data = self._held + frame
        for member, shown in self._members.items():
            data = data.replace(member, shown)
        starts = [data.rfind(opening) for opening in (b'"', *self._names)]
        cut = min((at for at in starts if self._begins_member(data, at)), default=len(data))
        self._held = data[cut:]
        return data[:cut]

    def _begins_member(self, data: bytes, at: int) -> bool:
        rest = memoryview(data)[at:]
        return at >= 0 and any(member.startswith(rest) for member in self._members)
