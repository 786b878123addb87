"""For a miss: how alike two requests are, and where they first differ."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, zip_longest
from zlib import crc32

from msgspec import UNSET, Struct

from ..core.jsontext import Json, dumps, encode
from .conversations import conversation_of
from .meaning import Meaning

_MOST_TRAITS = 50
_PROMPT_CHARS = 1000
_LAST_TURNS = 10
_TURN_CHARS = 4000
_SENTENCE = re.compile(rb"[^.!?\\]+")
_CHARS_BEFORE = 20
_CHARS_SHOWN = 60


class Traits(Struct, frozen=True, gc=False):
    """Hashes, which are small and quick to compare."""

    path: str
    fields: tuple[int, ...]
    words: tuple[int, ...]
    sentences: tuple[int, ...]


def traits_of(meaning: Meaning) -> Traits:
    prompt = meaning.chat.request.prompt if meaning.chat else encode(meaning.view["body"])
    words = prompt[-_PROMPT_CHARS:].lower().split()[-_MOST_TRAITS:]
    fields = islice(_fields(meaning.view), _MOST_TRAITS)
    return Traits(
        meaning.view["path"],
        tuple(set(map(hash, fields))),
        tuple(set(map(hash, words))),
        _sentences(meaning.chat.turns) if meaning.chat else (),
    )


def _sentences(turns: list[list[Json]]) -> tuple[int, ...]:
    """A sample of a conversation's sentences, as checksums.

    Taking the lowest means that two conversations which share sentences sample the same ones.
    """
    pieces = (piece for turn in [*turns[:1], *turns[-_LAST_TURNS:]] for piece in turn)
    text = b".".join(encode(piece)[:_TURN_CHARS] for piece in pieces)
    return tuple(sorted(set(map(crc32, _SENTENCE.findall(text))))[:_MOST_TRAITS])


def _fields(view: dict[str, Json]) -> Iterator[object]:
    """Each part of the path, each field of the body, and the last items of its lists."""
    yield view["method"]
    yield from view["path"].split("/")[-5:]
    for name, value in view["body"].items() if isinstance(view["body"], dict) else ():
        for item in value[-10:] if isinstance(value, list) else [value]:
            yield name, encode(item)


class Likeness:
    """Scores recordings by how near they are to one request."""

    def __init__(self, wanted: Traits) -> None:
        self._path, self._fields, self._words = wanted.path, set(wanted.fields), set(wanted.words)
        self._sentences = set(wanted.sentences)

    def of(self, other: Traits) -> float:
        return (
            (1.0 if other.path == self._path else 0.0)
            + _overlap(self._fields, other.fields)
            + _overlap(self._words, other.words)
            + _overlap(self._sentences, other.sentences)
        )


def _overlap(ours: set[int], theirs: tuple[int, ...]) -> float:
    shared = len(ours.intersection(theirs))
    return shared / (len(ours) + len(theirs) - shared) if shared else 0.0


def first_difference(recorded: Meaning, asked: Meaning, quotes_the_request: bool) -> str:
    """A field, and what each has there."""
    old, new = _compared(recorded, asked)
    field, was, now = next(_differences(old, new, ""), ("", UNSET, UNSET))
    start = _first_unlike(was, now)
    told = f"`{field.removeprefix('body.')}`: the recording has {_shown(was, start)}"
    return f"{told}, and the request {_shown(now, start)}" if quotes_the_request else told


def _compared(recorded: Meaning, asked: Meaning) -> tuple[Json, Json]:
    """What a translation would bridge is not the reason for the miss."""
    if not (recorded.chat and asked.chat) or recorded.chat.form == asked.chat.form:
        return recorded.view, asked.view
    if recorded.chat.form.door != asked.chat.form.door:
        old, new = recorded.chat, asked.chat
        return conversation_of(old.request, old.turns), conversation_of(new.request, new.turns)
    return _in_any_form(recorded), _in_any_form(asked)


def _in_any_form(meaning: Meaning) -> Json:
    assert meaning.chat is not None
    body = {k: v for k, v in meaning.view["body"].items() if k not in ("stream", "stream_options")}
    return {"body": body | {"model": meaning.chat.form.model}}


def _differences(old: Json, new: Json, at: str) -> Iterator[tuple[str, Json, Json]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            was, now = old.get(key, UNSET), new.get(key, UNSET)
            yield from _differences(was, now, f"{at}.{key:.100}" if at else key)
    elif isinstance(old, list) and isinstance(new, list):
        for index, (was, now) in enumerate(zip_longest(old, new, fillvalue=UNSET)):
            if was != now:
                yield from _differences(was, now, f"{at}[{index}]")
    elif old != new or type(old) is not type(new):
        yield at, old, new


def _first_unlike(old: Json, new: Json) -> int:
    """Where to start showing two texts, so that their difference is in view."""
    if not (isinstance(old, str) and isinstance(new, str)):
        return 0
    alike = bisect_left(
        range(min(len(old), len(new))), True, key=lambda n: old[: n + 1] != new[: n + 1]
    )
    return max(0, alike - _CHARS_BEFORE)


def _shown(value: Json, start: int) -> str:
    if value is UNSET:
        return "nothing"
    text = value if isinstance(value, str) else dumps(value)
    piece = "..." * (start > 0) + text[start : start + _CHARS_SHOWN]
    piece += "..." * (len(text) > start + _CHARS_SHOWN)
    return repr(piece) if isinstance(value, str) else piece
