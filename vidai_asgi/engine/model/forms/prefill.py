"""Goes on from words that the client has put in the model's mouth."""

import re

from ....core.budget import spend
from ....core.jsontext import Json, dumps, parse_or
from ..cues import pattern
from ..reading.hints import type_by_name
from ..reading.sketches import object_of
from ..writer import Writer, as_text
from ..writing.snippets import ALIASES, SNIPPETS
from . import json_value

_READ_CHARS = 20_000
_OPEN_JSON = pattern(r"\{(?=\s*(?:\"|$))|\[(?=\s*(?:[{\"\d]|$))")
_TOKEN = pattern(r'"(?:[^"\\]|\\.)*+(")?|[{}\[\]:,]|[^\s{}\[\]:,"]+')
_OPEN_FENCE = pattern(r"```([\w+#]*)[^`]*$")
_TAG = pattern(r"<(/?)([A-Za-z_][\w-]{0,39})>")


def continued(writer: Writer, whole: str) -> str:
    """`whole` is the reply that would have been given from the start."""
    start = writer.prompt.turn.prefill[-_READ_CHARS:]
    spend("reading its prompt", len(start) // 2)
    if whole.startswith(start) and whole != start:
        return whole.removeprefix(start)
    fence = _OPEN_FENCE.search(start) if start.count("```") % 2 else None
    tags = _open_tags(start)
    ending = "\n```" * bool(fence) + "".join(f"</{name}>" for name in reversed(tags))
    if (rest := _rest_of_json(writer, start)) is not None:
        return rest + ending
    if fence:
        return _new_line(start) + _code(writer, fence[1], whole) + ending
    if tags and f"<{tags[-1]}>" in whole and start.rstrip().endswith(">"):
        return whole.partition(f"<{tags[-1]}>")[2]
    if tags:
        return _rest_of_text(start, whole if "<" not in whole else writer.answer()) + ending
    return _rest_of_text(start, whole)


def _rest_of_text(start: str, whole: str) -> str:
    if start.rstrip()[-1:] in (".", "!", "?", "。", "！", "？", "}", "]", ">", "`", ""):
        return whole
    if start.endswith(("(", "[")):
        return whole + {"(": ")", "[": "]"}[start[-1]]
    if start[-1].isspace() or not start[-1].isascii():
        return whole
    if "\n" in whole and start.endswith(":"):
        return f"\n{whole}"
    is_mid_sentence = not start.endswith(":") and re.match(
        r"(?:A|The|There|Here|Much|People) ", whole
    )
    return f" {whole[0].lower() if is_mid_sentence else whole[0]}{whole[1:]}"


def _new_line(start: str) -> str:
    return "" if start.endswith("\n") else "\n"


def _code(writer: Writer, language: str, whole: str) -> str:
    if block := re.fullmatch(r"(?s)```\S*\n(.*)\n```", whole):
        return block[1]
    if language == "json":
        return dumps(json_value.asked_for(writer))
    snippet = SNIPPETS.get(ALIASES.get(language, language))
    return snippet.replace("NAME", "example") if snippet else whole


def _open_tags(start: str) -> list[str]:
    names: list[str] = []
    for is_closing, name in _TAG.findall(start)[-100:]:
        if not is_closing:
            names.append(name)
        elif name in names:
            del names[names.index(name) :]
    return names


def _rest_of_json(writer: Writer, start: str) -> str | None:
    """None unless it stops within JSON. That is closed, with the keys that it still lacks."""
    if not (opening := _OPEN_JSON.search(start)):
        return None
    begun = start[opening.start() :]
    closers, key, last = [], "answer", ""
    for token in _TOKEN.finditer(begun):
        if token[0] in "{[":
            closers.append("}" if token[0] == "{" else "]")
        elif token[0] in "}]" and closers.pop() and not closers:
            return None
        key, last = last.strip('"') if token[0] == ":" else key, token[0]
    target = json_value.asked_for(writer)
    if begun.strip() in ("{", "["):
        return dumps(_as_kind(target, begun[0], writer))[1:]
    for middle in _ways_on(writer, target, key, last):
        inner = middle + "".join(reversed(closers[1:]))
        if (done := parse_or(begun + inner + closers[0], None)) is not None:
            is_shaped = (
                isinstance(done, dict) and isinstance(target, dict) and "answer" not in target
            )
            lacking = {k: v for k, v in target.items() if k not in done} if is_shaped else {}
            return inner + (f",{dumps(lacking)[1:]}" if lacking else closers[0])
    return None


def _as_kind(target: Json, opening: str, writer: Writer) -> Json:
    if opening == "{":
        return target if isinstance(target, dict) else {"items": target}
    if isinstance(target, list):
        return target
    return (
        [writer.prose.noun_phrase() for _ in range(3)] if list(target) == ["answer"] else [target]
    )


def _ways_on(writer: Writer, target: Json, key: str, last: str) -> list[str]:
    """What could finish the member that it stops in. The first that makes valid JSON is right."""
    example = target[0] if isinstance(target, list) and target else target
    members = example if isinstance(example, dict) and example else {"answer": writer.answer()}
    own = writer.value_in_words(object_of({key: type_by_name(key)})).get(key, "")
    value = members.get(key, own)
    if last == "[":
        value = value if isinstance(value, list) else [value]
        return [dumps(value)[1:-1]]
    name = next((k for k in members if k.startswith(last[1:])), next(iter(members)))
    member = dumps({name: members[name]})[1:-1]
    if last == "{":
        return [dumps(members)[1:-1]]
    return [
        "",
        dumps(value),
        dumps(as_text(value))[1:],
        member.removeprefix(last) if last.startswith('"') else member,
        ":" + dumps(members.get(last.strip('"'), value)),
        f'":{dumps(value)}',
    ]
