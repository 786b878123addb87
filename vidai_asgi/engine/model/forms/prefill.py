"""Goes on from words that the client has put in the model's mouth."""

import re

from ....core.budget import spend
from ....core.jsontext import dumps
from ..cues import pattern
from ..writer import Writer
from ..writing.snippets import ALIASES, SNIPPETS
from . import json_value
from .unfinished_json import rest_of_json

_READ_CHARS = 20_000
_COMMON_STARTS = ("A ", "The ", "There ", "Here ", "Much ", "People ")
_FENCE = pattern(r"```([\w+#]*)")
_TAG = pattern(r"<(/?)([A-Za-z_][\w-]{0,39})>")


def continued(writer: Writer, whole: str) -> str:
    """`whole` is the reply that would have been given from the start."""
    start = writer.prompt.turn.prefill[-_READ_CHARS:]
    spend("reading its prompt", len(start) // 2)
    if whole.startswith(start) and whole != start:
        return whole.removeprefix(start)
    fence = _FENCE.match(start, start.rfind("```")) if start.count("```") % 2 else None
    tags = _open_tags(start)
    ending = "\n```" * bool(fence) + "".join(f"</{name}>" for name in reversed(tags))
    if (rest := rest_of_json(writer, start)) is not None:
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
    is_mid_sentence = not start.endswith(":") and whole.startswith(_COMMON_STARTS)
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
