"""The shape of JSON that a prompt wants: a schema, an example, or the names of its keys."""

from ....core.jsontext import Json
from ..cues import Cue, any_word, either, pattern
from .data import Found, data_in, is_schema
from .hints import declarations, schema_of, type_by_name
from .orders import FORMAT
from .page import Ask
from .prompt import Prompt
from .sketches import object_of, schema_like

_EXAMPLES = 20
_MOST_KEYS = 200

_INTRODUCES = any_word(r"example, e\.g, like, json, keys, fields, such as, 例如, 如下")
_IS_DATA = pattern(
    r"(?i)\b(?:this|following|my|input|given|here is the) (?:json|data)\b(?! \w)"
    r"|\b(?:tools|input)\W*(?:json\s*)?$"
)
_KEYS = Cue(
    "key keys field fields properties attributes containing including with having has have 包 段",
    r"(?i)\b(?:keys?|fields?|properties|attributes)\b(?: (?:named|called|are|is))?:?|字段[为有是：:]+|"
    + either("containing, including, with, having, has, have, 包含, 包括"),
)
_OF_AN_OBJECT = any_word("json, objects?, keys?, fields?, each, 字段")
_SAYS_KEY = pattern(r"(?i)key|field|字段|[`\"']")
_CHINESE_KEY = r"[\u4e00-\u9fff]{1,6}?(?=[、和及，。\"”]|[两三四]?个?字段)"
_KEY = pattern(
    r"\s*+(?:[-*•] +|\d+[.)] +)?(?:(?:an?|the|its|their|two|three|only|just|single) )*"
    rf"[`\"'“*]{{0,2}}(?P<name>[A-Za-z_][A-Za-z\d_]{{0,40}}|{_CHINESE_KEY})[`\"'”*]{{0,2}}"
    r"(?P<hint> ?[(（][^()（）\n]{0,200}[)）]|(?::| [-–—]) [^\n]{0,300})?(?: (?:keys?|fields?)\b)?"
    r"(?:(?P<more> *(?:,? (?:and|then) |[,、和及]|\n(?!\n)))|(?=[\s.;:。，两三四个字]|$))"
)
_NOT_A_KEY = any_word(
    """json, valid, following, these, this, keys?, fields?, no, nothing, and, only, exactly, of,
    for, each, in, do, return, respond, output, one, properties, it, an?, the, that, which, to, as"""
)


def shape_asked_for(prompt: Prompt) -> dict[str, Json] | None:
    """A schema comes before an example, and an example before named keys."""
    examples = examples_in(prompt)
    for _, found in examples:
        value = found.value if '"properties"' in found.source or '"items"' in found.source else None
        if is_schema(value):
            return {"type": "object", **value} if "properties" in value else dict(value)
    for lead, found in examples:
        is_introduced = FORMAT.pattern.search(lead) or _INTRODUCES.search(lead)
        if is_introduced and not _IS_DATA.search(lead[-40:]):
            return schema_like(found.source, declarations(prompt.instructions))
    named = [_keys(ask) for ask in prompt.asks(_KEYS)[:10] if _OF_AN_OBJECT.search(ask.sentence)]
    return object_of(max(named, key=len)) if any(named) else None


def examples_in(prompt: Prompt) -> list[tuple[str, Found]]:
    """The data in its instructions, the latest first, each with the words that lead up to it."""
    return [
        (page.instructions[max(0, found.start - 200) : found.start], found)
        for page in prompt.pages
        for found in list(data_in(page.instructions))[::-1][:_EXAMPLES]
    ]


def _keys(ask: Ask) -> dict[str, Json]:
    """From `name (string), age and city`. One bare word after `with` is too little to go on."""
    text, at = ask.following, 0
    members: dict[str, Json] = {}
    while len(members) < _MOST_KEYS and (key := _KEY.match(text, at)):
        if _NOT_A_KEY.fullmatch(key["name"]):
            break
        hint, at = (key["hint"] or "").strip(" :-–—（）"), key.end()
        members[key["name"]] = schema_of(hint) if hint else type_by_name(key["name"])
        if not key["more"]:
            break
    return members if len(members) > 1 or _SAYS_KEY.search(ask.match[0] + text[: at + 8]) else {}
