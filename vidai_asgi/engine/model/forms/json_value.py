"""JSON that is asked for in words: by a schema, an example or the names of its keys."""

import re

from ....core.jsontext import Json, dumps
from ..cues import Cue, either, pattern
from ..reading.hints import schema_of
from ..reading.page import Ask
from ..reading.prompt import Prompt
from ..reading.quantities import COUNT, COUNT_TOKENS, count
from ..reading.shapes import shape_asked_for, shows_an_example
from ..reading.sketches import object_of
from ..writer import Writer
from ..writing.markdown import fenced
from ..writing.prose import MOST_ITEMS

_BEFORE_IT = either(
    """in, as, into, to, with, only, an?, valid, raw, pure, strict, using, use, but, than, be,
    return, outputs?, produce, generate, emit, format, me, put the, need, want, expect,
    give, provide, send, print, write, create, make, respond, reply, answer, just, plain,
    (?:answer|output|response|reply) is"""
)
_JSON = Cue(
    "json",
    rf"(?i)(?:{_BEFORE_IT}\W{{1,4}}|[以用出回成] ?)json(?![a-z])"
    r"(?! (?:pars|librar|file|web|token|api|string to|and xml|or xml|is\b|works))"
    r"|json(?=,? please|[^.?]{0,20}\b(?:keys|fields)\b)"
    r"|```json|json ?(?:only|format|output|object|array|schema|response|instance|blob"
    r"|格式|对象|数组)",
)
_TALKS_ABOUT_IT = pattern(
    either(
        """how (?:do|to|can|does|would), why, difference,
        (?:function|script|program|code|class|method) (?:that|to|which), 如何, 怎么, 什么是"""
    )
    + r"|(?i:\b(?:what(?:['’]s| is| are| does)?(?: an?| the)?|this|following|my|given|explain"
    r"|about|receive an?)\W*$)"
)
_PYTHON = Cue("python", r"(?i)\b(?:a|as) python (?:dict|dictionary|list)\b")
_LINES = Cue("jsonl ndjson lines", r"(?i)\b(?:jsonl|ndjson|json lines)\b")
_ARRAY = Cue(
    "array list 组 表", either("json (?:array|list), (?:array|list) of, an array, 数组, 列表")
)
_COUNTING = either(
    "of, list, generate, give me, return, create, exactly, top, name, suggest, with, provide,"
    " write, output, produce, need, want, make"
)
_HOW_MANY = Cue(
    COUNT_TOKENS,
    rf"(?i)(?:{_COUNTING} (?:exactly )?|[出成含])({COUNT})(?: ?[个条项道](?!字)"
    r"| (?:[\w-]+ ){0,2}?(?!keys|fields|words|sentences|properties)([a-z]+s|people)\b)",
)
_IN_A_KEY = pattern(r"\([^)]*$|^\W*\w+\W*[:(]|[{\"'`] ?$")
_GIVES_IT = pattern(
    r"(?i)^(?!.*\b(?:how|function|that)\b).*\b(?:return|output|respond|reply|give|as)\b"
)
_FENCE = Cue(
    "code fenced markdown `",
    r"(?i)code (?:block|snippet|fence)|fenced|json markdown|markdown json|```json.{0,9}```",
)


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    if prompt.ask(_LINES):
        value = asked_for(writer)
        return "\n".join(map(dumps, value if isinstance(value, list) else [value]))
    if (literal := prompt.ask(_PYTHON)) and _GIVES_IT.search(literal.before):
        return repr(asked_for(writer))
    if not is_asked(prompt):
        return None
    text = dumps(asked_for(writer))
    return fenced("json", text) if prompt.ask(_FENCE) else text


def is_asked(prompt: Prompt) -> bool:
    for ask in prompt.asks(_JSON):
        if not _TALKS_ABOUT_IT.search(ask.before + ask.match[0].lower().partition("json")[0]):
            return True
    return shows_an_example(prompt)


def asked_for(writer: Writer) -> Json:
    prompt = writer.prompt
    schema = shape_asked_for(prompt)
    array, many = (
        next(filter(_is_of_the_whole, prompt.asks(cue)), None) for cue in (_ARRAY, _HOW_MANY)
    )
    if schema and writer.judge.label:
        _let_hold_a_label(schema)
    name = "answer"
    if array or many:
        name = (many and many.match[2]) or (array and _name_of_items(array.after)) or name
        if schema is None or not _arrays_in(schema) or (array and _wraps(array, schema)):
            schema = {"type": "array", "items": schema or _item_called(name)}
    if schema is None:
        return {"answer": writer.answer()}
    if many:
        size = min(count(many.match[1]), MOST_ITEMS)
        _arrays_in(schema)[0].update(minItems=size, maxItems=size)
    return writer.value_in_words(schema, name, writer.clues_for(schema))


def _is_of_the_whole(ask: Ask) -> bool:
    """And not of one key, as in `- tags (array of strings)`."""
    return not _IN_A_KEY.search(ask.before)


def _wraps(array: Ask, schema: dict[str, Json]) -> bool:
    """Whether the shape is that of each item, though it has arrays of its own."""
    is_the_reply = not array.match[0].lower().endswith(" of")
    return is_the_reply and "properties" in schema and "each" in array.following[:200].lower()


def _let_hold_a_label(schema: dict[str, Json]) -> None:
    """With `a score of yes or no`, a `score` is no number."""
    members = schema.get("properties")
    if isinstance(members, dict) and list(members) == ["score"]:
        members["score"] = {"type": "string"}


def _name_of_items(text: str) -> str:
    return found[1] if (found := re.match(r"(?: of)? (?:the )?([a-z]+s)\b", text)) else ""


def _item_called(name: str) -> Json:
    item = schema_of(name)
    return object_of({"name": {"type": "string"}}) if item["type"] == "object" else item


def _arrays_in(schema: Json) -> list[dict[str, Json]]:
    """Itself, or those of its members that are arrays."""
    members = schema.get("properties")
    inner = [schema, *(members.values() if isinstance(members, dict) else ())]
    return [one for one in inner if isinstance(one, dict) and one.get("type") == "array"]
