"""Finishes JSON that a prefill has begun, wherever it stops."""

from ....core.jsontext import Json, dumps, parse_or
from ..cues import pattern
from ..reading.hints import type_by_name
from ..reading.sketches import object_of
from ..writer import Writer, as_text
from . import json_value

_OPENING = pattern(r"\{(?=\s*+(?:\"|$))|\[(?=\s*+(?:[{\"\d]|$))")
_TOKEN = pattern(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]:,]|[^\s{}\[\]:,"]+')
_CLOSERS = {"{": "}", "[": "]"}


def rest_of_json(writer: Writer, start: str) -> str | None:
    """None unless it stops within JSON. That is closed, with the keys that it still lacks."""
    if not (opening := _OPENING.search(start)):
        return None
    begun = start[opening.start() :]
    closers, key, last = [], "answer", ""
    for token in _TOKEN.findall(begun):
        if token in _CLOSERS:
            closers.append(_CLOSERS[token])
        elif token in ("}", "]"):
            closers.pop()
        elif token == ":":
            key = last.strip('"')
        if not closers:
            return None
        last = token
    wanted = json_value.asked_for(writer)
    if begun.strip() in _CLOSERS:
        return dumps(_opening_with(begun[0], wanted, writer))[1:]
    for middle in _ways_on(writer, wanted, key, last):
        inner = middle + "".join(reversed(closers[1:]))
        if (done := parse_or(begun + inner + closers[0], None)) is not None:
            lacking = _lacking(done, wanted)
            return inner + (f",{dumps(lacking)[1:]}" if lacking else closers[0])
    return None


def _is_shapeless(wanted: Json) -> bool:
    return isinstance(wanted, dict) and list(wanted) == ["answer"]


def _lacking(done: Json, wanted: Json) -> dict[str, Json]:
    if not (isinstance(done, dict) and isinstance(wanted, dict)) or _is_shapeless(wanted):
        return {}
    return {key: value for key, value in wanted.items() if key not in done}


def _opening_with(bracket: str, wanted: Json, writer: Writer) -> Json:
    if bracket == "{":
        return wanted if isinstance(wanted, dict) else {"items": wanted}
    if _is_shapeless(wanted):
        return [writer.prose.noun_phrase() for _ in range(3)]
    return wanted if isinstance(wanted, list) else [wanted]


def _ways_on(writer: Writer, wanted: Json, key: str, last: str) -> list[str]:
    """What could come after the `last` token. The first that makes valid JSON is right."""
    one = wanted[0] if isinstance(wanted, list) and wanted else wanted
    members = one if isinstance(one, dict) and one else {"answer": writer.answer()}
    if last == "{":
        return [dumps(members)[1:-1]]
    value = members.get(key, writer.value_in_words(object_of({key: type_by_name(key)})).get(key))
    if last == "[":
        return [dumps(value if isinstance(value, list) else [value])[1:-1]]
    name = next((name for name in members if name.startswith(last[1:])), next(iter(members)))
    member = dumps({name: members[name]})[1:-1]
    return [
        "",  # after a value
        dumps(value),  # after a colon, or a comma in an array
        dumps(as_text(value))[1:],  # within a string
        member.removeprefix(last)
        if last.startswith('"')
        else member,  # within a key, or before one
        ":" + dumps(members.get(last.strip('"'), value)),  # after a key
        f'":{dumps(value)}',  # within a key that we do not know
    ]
