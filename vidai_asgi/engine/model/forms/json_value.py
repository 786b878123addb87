"""JSON that is asked for in words: by a schema, an example or the names of its keys."""

import re

from ....core.jsontext import Json, dumps
from ..reading.data import Found, data_in, is_schema
from ..reading.hints import declarations, schema_of
from ..reading.orders import FORMAT_CUE
from ..reading.page import Page
from ..reading.prompt import Prompt
from ..reading.quantities import COUNT, count
from ..reading.sketches import object_of, schema_like
from ..writer import Writer
from ..writing.markdown import fenced
from ..writing.prose import MOST_ITEMS

JSON = re.compile(
    r"(?i)(?:\b(?:in|as|into|to|with|only|an?|valid|raw|pure|strict|using|use|but|than|be|return"
    r"|outputs?|produce|generate|emit|format:|output:|me|```)\W{1,3}json\b"
    r"(?! (?:pars|librar|file|web|token|api|string to|and xml|or xml|is\b|works))"
    r"|\bjson (?:only|format|output|object|array|schema|response|instance|blob)"
    r"|[以用出回成]\s?json|json\s?(?:格式|对象|数组))"
)
_TALKS_ABOUT_IT = re.compile(
    r"(?i)\b(?:what(?:['’]s| is| are| does)? (?:an? |the )?$|how (?:do|to|can|does|would)\b|why\b"
    r"|(?:function|script|program|code|class|method) (?:that|to|which)\b|difference)"
    r"|(?:this|following|my|given|receive an?|explain|about)\W*$|如何|怎么|什么是"
)
_INTRODUCES = re.compile(r"(?i)\b(?:example|e\.g|like|json|keys|fields|such as)\b|例如|如下")
_IS_DATA = re.compile(
    r"(?i)\b(?:this|following|my|input|given|here is the) (?:json|data)\b(?! \w)"
    r"|\b(?:tools|input)\W*(?:json\s*)?$"
)
_KEYS = re.compile(
    r"(?i)\b(?:keys?|fields?|properties|attributes)\b(?: (?:named|called|are|is))?:?"
    r"|\b(?:containing|including|with|having|ha(?:s|ve))\b|包含|包括|字段[为有是：:]+"
)
_KEY = re.compile(
    r"\s*(?:[-*•]\s+|\d+[.)]\s+)?(?:(?:an?|the|its|their|two|three|only|just|single) )*"
    r"[`\"'“*]{0,2}([A-Za-z_][A-Za-z\d_]{0,40}|[\u4e00-\u9fff]{1,6}?(?=[、和及，。\"”]|[两三四]?个?字段))[`\"'”*]{0,2}"
    r"( ?[(（][^()（）\n]{0,200}[)）]|(?::| [-–—]) [^\n]{0,300})?(?: (?:keys?|fields?)\b)?"
    r"(?:( *(?:,? (?:and|then) |[,、和及]|\n(?!\n)))|(?=[\s.;:。，两三四个字]|$))"
)
_NOT_KEYS = re.compile(
    r"(?i)json|valid|following|these|this|keys?|fields?|no|nothing|and|only|exactly|of|for|each|in"
    r"|do|return|respond|output|one|properties|it|an?|the|that|which|to|as"
)
_ARRAY = re.compile(r"(?i)\bjson (?:array|list)|\b(?:array|list) of\b|\ban array\b|数组|列表")
_HOW_MANY = re.compile(
    rf"(?i)(?:\b(?:of|list|generate|give me|return|create|exactly|top|name|suggest|with|provide)"
    rf" (?:exactly )?|[出成含])({COUNT})(?: ?[个条项]| (?:[\w-]+ ){{0,2}}?(?!keys|fields|words|properties)"
    r"([a-z]+s|people)\b)"
)
_FENCE = re.compile(
    r"(?i)code (?:block|snippet|fence)|fenced|json markdown|markdown json|```json.{0,9}```"
)


def reply(writer: Writer) -> str | None:
    if not is_asked(writer.prompt):
        return None
    text = dumps(asked_for(writer))
    return fenced("json", text) if writer.prompt.ask(_FENCE) else text


def is_asked(prompt: Prompt) -> bool:
    for ask in prompt.asks(JSON):
        lead = ask.before + ask.match[0].lower().partition("json")[0]
        if not (ask.is_conditional or _TALKS_ABOUT_IT.search(lead)):
            return True
    # An example needs no name: `Reply in this format: {...}`
    asks = prompt.asks(FORMAT_CUE) if "{" in prompt.instructions else []
    return any(re.match(r"[^\n{]{0,40}\s*(?:```\w*\s*)?\[?\s*\{+\s*\"", a.following) for a in asks)


def asked_for(writer: Writer) -> Json:
    prompt = writer.prompt
    schema = schema_asked_for(prompt)
    wants_array, many = prompt.ask(_ARRAY), _how_many(prompt)
    if schema is None and not (wants_array or many):
        return {"answer": writer.answer()}
    name = (many and many[1]) or (wants_array and _item_name(wants_array.after)) or "answer"
    if schema is None:
        item = schema_of(name)
        schema = {
            "type": "array",
            "items": object_of({"name": {}}) if item["type"] == "object" else item,
        }
    elif (wants_array or many) and "properties" in schema and not _arrays_in(schema):
        schema = {"type": "array", "items": schema}
    for array in _arrays_in(schema)[:1] if many else ():
        array |= {"minItems": many[0], "maxItems": many[0]}
    return writer.value_in_words(schema, name, writer.clues_for(schema))


def schema_asked_for(prompt: Prompt) -> dict[str, Json] | None:
    """A schema comes before an example, and an example before named keys."""
    found = [(page, data) for page in prompt.pages for data in reversed(examples_in(page))]
    for _, data in found:
        if '"properties"' in data.source or '"items"' in data.source:
            if is_schema(value := data.value):
                return (
                    dict(value)
                    if "type" in value or "properties" not in value
                    else {"type": "object", **value}
                )
    declared = declarations(prompt.instructions)
    for page, data in found:
        lead = page.instructions[max(0, data.start - 200) : data.start]
        if (FORMAT_CUE.search(lead) or _INTRODUCES.search(lead)) and not _IS_DATA.search(
            lead[-40:]
        ):
            return schema_like(data.source, declared)
    return _named_keys(prompt)


def examples_in(page: Page) -> list[Found]:
    return list(data_in(page.instructions))[-20:]


def _named_keys(prompt: Prompt) -> dict[str, Json] | None:
    best: dict[str, Json] = {}
    for ask in prompt.asks(_KEYS)[:10]:
        if not re.search(r"(?i)json|object|keys?\b|fields?\b|字段|each", ask.sentence):
            continue
        members, at = {}, 0
        while (key := _KEY.match(ask.following, at)) and not _NOT_KEYS.fullmatch(key[1]):
            members[key[1]], at = (
                schema_of((key[2] or "").strip(" :-–—（）")) if key[2] else {},
                key.end(),
            )
            if not key[3] or len(members) == 50:
                break
        is_named = re.search(r"(?i)key|field|字段|[`\"']", ask.match[0] + ask.following[: at + 8])
        if len(members) > len(best) and (is_named or len(members) > 1):
            best = members
    return (
        object_of({name: kind or typed_by_name(name) for name, kind in best.items()})
        if best
        else None
    )


def typed_by_name(name: str) -> dict[str, Json]:
    """The type that a key most likely has, when nothing else says."""
    if re.search(
        r"(?i)(?:^|_)(?:age|year|count|quantity|rating|population|index|rank)$|年龄", name
    ):
        return {"type": "integer"}
    if re.search(
        r"(?i)(?:^|_)(?:score|confidence|price|amount|total|probability|temp(?:erature)?)$", name
    ):
        return {"type": "number"}
    if re.match(r"(?:is|has|should|needs|can)(?:_|[A-Z])", name):
        return {"type": "boolean"}
    if re.search(r"[^sui]s$", name):
        return {"type": "array", "items": {"type": "string"}}
    return {"type": "string"}


def _how_many(prompt: Prompt) -> tuple[int, str] | None:
    ask = prompt.ask(_HOW_MANY)
    return ask and (min(count(ask.match[1]), MOST_ITEMS), ask.match[2] or "")


def _item_name(text: str) -> str:
    return found[1] if (found := re.match(r"(?: of)? (?:the )?([a-z]+s)\b", text)) else ""


def _arrays_in(schema: Json) -> list[dict[str, Json]]:
    """Itself, or those of its members that are arrays."""
    inner = [schema, *(schema.get("properties") or {}).values()]
    return [one for one in inner if isinstance(one, dict) and one.get("type") == "array"]
