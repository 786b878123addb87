"""JSON that is asked for in words: by a schema, an example or the names of its keys."""

import re

from ....core.jsontext import Json, dumps
from ..cues import Cue, either, pattern
from ..reading.hints import schema_of
from ..reading.orders import FORMAT
from ..reading.prompt import Prompt
from ..reading.quantities import COUNT, COUNT_TOKENS, count
from ..reading.shapes import shape_asked_for
from ..reading.sketches import object_of
from ..writer import Writer
from ..writing.markdown import fenced
from ..writing.prose import MOST_ITEMS

_BEFORE_IT = either(
    """in, as, into, to, with, only, an?, valid, raw, pure, strict, using, use, but, than, be,
    return, outputs?, produce, generate, emit, format, me"""
)
_JSON = Cue(
    "json",
    rf"(?i)(?:{_BEFORE_IT}\W{{1,4}}|[以用出回成] ?)json(?![a-z])"
    r"(?! (?:pars|librar|file|web|token|api|string to|and xml|or xml|is\b|works))"
    r"|json ?(?:only|format|output|object|array|schema|response|instance|blob|格式|对象|数组)",
)
_TALKS_ABOUT_IT = pattern(
    either(
        """how (?:do|to|can|does|would), why, difference,
        (?:function|script|program|code|class|method) (?:that|to|which), 如何, 怎么, 什么是"""
    )
    + r"|(?i:\b(?:what(?:['’]s| is| are| does)?(?: an?| the)?|this|following|my|given|explain"
    r"|about|receive an?)\W*$)"
)
_AN_EXAMPLE_FOLLOWS = pattern(r"[^\n{]{0,40}\s*+(?:```\w*\s*+)?(?:\[\s*+)?\{\{?\s*+\"")
_ARRAY = Cue(
    "array list 组 表", either("json (?:array|list), (?:array|list) of, an array, 数组, 列表")
)
_COUNTING = either(
    "of, list, generate, give me, return, create, exactly, top, name, suggest, with, provide"
)
_HOW_MANY = Cue(
    COUNT_TOKENS,
    rf"(?i)(?:{_COUNTING} (?:exactly )?|[出成含])({COUNT})(?: ?[个条项](?!字)"
    r"| (?:[\w-]+ ){0,2}?(?!keys|fields|words|sentences|properties)([a-z]+s|people)\b)",
)
_FENCE = Cue(
    "code fenced markdown `",
    r"(?i)code (?:block|snippet|fence)|fenced|json markdown|markdown json|```json.{0,9}```",
)


def reply(writer: Writer) -> str | None:
    if not is_asked(writer.prompt):
        return None
    text = dumps(asked_for(writer))
    return fenced("json", text) if writer.prompt.ask(_FENCE) else text


def is_asked(prompt: Prompt) -> bool:
    for ask in prompt.asks(_JSON):
        if not _TALKS_ABOUT_IT.search(ask.before + ask.match[0].lower().partition("json")[0]):
            return True
    # An example needs no name: `Reply in this format: {...}`
    asks = prompt.asks(FORMAT) if "{" in prompt.tokens else []
    return any(_AN_EXAMPLE_FOLLOWS.match(ask.following) for ask in asks)


def asked_for(writer: Writer) -> Json:
    prompt = writer.prompt
    schema, array, many = shape_asked_for(prompt), prompt.ask(_ARRAY), prompt.ask(_HOW_MANY)
    name = "answer"
    if array or many:
        name = (many and many.match[2]) or (array and _name_of_items(array.after)) or name
        if schema is None or not _arrays_in(schema):
            schema = {"type": "array", "items": schema or _item_called(name)}
    if schema is None:
        return {"answer": writer.answer()}
    if many:
        size = min(count(many.match[1]), MOST_ITEMS)
        _arrays_in(schema)[0].update(minItems=size, maxItems=size)
    return writer.value_in_words(schema, name, writer.clues_for(schema))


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
