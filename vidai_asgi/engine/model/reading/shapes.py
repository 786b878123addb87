"""The shape of JSON that a prompt wants: a schema, an example, or the names of its keys."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ....core.jsontext import Json
from ..cues import Cue, any_word, either, pattern, word_cue
from .data import Found, data_in, is_schema
from .headings import points_back
from .hints import declarations, schema_of, type_by_name
from .orders import FORMAT, SENTENCE_BREAK, is_request
from .page import Ask
from .prompt import Prompt
from .sketches import object_of, schema_like

_EXAMPLES = 20
_SURE = 3
_MOST_KEYS = 200

_INTRODUCES = any_word(r"example, e\.g, like, json, keys, fields, such as, 例如, 如下")
_IS_DATA = pattern(
    r"(?i)\b(?:this|following|my|input|given|here is the) (?:json|data)\b(?! \w)"
    r"|\b(?:tools|inputs?)\W*(?:json\s*)?$"
)
_BEFORE_A_FENCE = pattern(r"\s*+(?:```\w*\s*+)?$")
_SHOWS_THE_REPLY = any_word(
    r"""format(?:ted)?, schema, structure, shape, template, 格式,
    (?:your|example|expected) (?:\w+ )?output, (?:respond|reply|answer|return|outputs?|json)(?=:|$),
    (?:respond|reply|answer)(?: only| exactly)? (?:with|as|like|like this)(?=:|$),
    (?:return|output) (?:only|exactly)(?=:|$)"""
)
_LISTS_KEYS = pattern(r"(?i)\b(?:keys|fields)\W*$")
_CLASS = pattern(r"(?m)^(?:class|interface|type) \w+.{0,80}\n((?: ++\w+\??: .{1,200}\n?){1,100})")
_MEMBER = pattern(r"(\w+)\??: ([^=;\n]+)")
_KEYS = Cue(
    "key keys field fields properties attributes containing including with having has have needs"
    " json give extract return 包 段",
    r"(?i)\b(?:keys?|fields?|properties|attributes)\b(?: (?:named|called|are|is))?:?"
    r"|字段[为有是：:]+|"
    + either("containing, including, with, having, has, have, needs, 包含, 包括")
    + r"|json \(|\b(?:give|extract|return)\b(?=.* (?:as|in) json)",
)
_OF_AN_OBJECT = any_word("json, jsonl, yaml, dict, objects?, keys?, fields?, each, 字段")
_JSON = word_cue("json")
_EXTRACT = word_cue("extract")
_SAYS_KEY = pattern(r"(?i)key|field|字段|[`\"']")
_CHINESE_KEY = r"[\u4e00-\u9fff]{1,6}?(?=[、和及，。\"”]|[两三四]?个?字段)"
_KEY = pattern(
    r"[:,]?\s*+\[?(?:[-*•] +|\d+[.)] +)?"
    r"(?:(?:an?(?! and )|the|its|their|two|three|only|just|single) )*"
    rf"[`\"'“*]{{0,2}}(?P<name>[A-Za-z_][A-Za-z\d_]{{0,40}}|{_CHINESE_KEY})[`\"'”*]{{0,2}}"
    r"(?P<hint>(?: ?[(（][^()（）\n]{0,200}[)）])?(?:(?::| [-–—]) [^\n]{0,300})?)"
    r"(?P<noun> (?:keys?|fields?|string|array|list|number|integer|boolean)\b)?"
    r"(?:(?P<more> *(?:,? (?:and|then) |[,、和及]|\n(?!\n)))|(?=[\s.;:)\]。，两三四个字]|$))"
)
_TABLE = pattern(r":?\s++\|.*+\n[|: -]++\n((?:\|.*+\n?){1,200})")
_ROW = pattern(r"(?m)^\| *+[`\"*]{0,2}(\w{1,60})[`\"*]{0,2} *+\|(.*)\|")
_NOT_A_KEY = any_word(
    """json, valid, following, these, this, keys?, fields?, no, nothing, and, only, exactly, of,
    for, each, in, do, return, respond, output, one, properties, it, an?, the, that, which, to,
    as"""
)


class Example(NamedTuple):
    lead: str
    found: Found
    sequel: str


def shape_asked_for(prompt: Prompt) -> dict[str, Json] | None:
    """A schema comes before an example, and an example before named keys."""
    examples = examples_in(prompt)
    for _, found, _ in examples:
        may_be_one = '"properties"' in found.source or '"items"' in found.source
        if may_be_one and is_schema(value := found.value):
            return {"type": "object", **value} if "properties" in value else dict(value)
    if likely := list(filter(_likelihood, examples)):
        return schema_like(
            max(likely, key=_likelihood).found.source, declarations(prompt.instructions)
        )
    if model := _CLASS.search(prompt.instructions):
        return object_of({name: schema_of(hint) for name, hint in _MEMBER.findall(model[1])})
    return object_of(keys) if (keys := _named_keys(prompt)) else None


def _named_keys(prompt: Prompt) -> dict[str, Json]:
    """Those that it calls keys; or else names in backticks; or else what it says to extract."""
    of_an_object = [ask for ask in prompt.asks(_KEYS)[:10] if _OF_AN_OBJECT.search(ask.sentence)]
    return (
        _longest(map(_keys, of_an_object))
        or _longest(map(_keys_in_backticks, prompt.asks(_JSON)[:10]))
        or _longest(map(_keys, prompt.asks(_EXTRACT)[:10]))
    )


def _longest(candidates: Iterable[dict[str, Json]]) -> dict[str, Json]:
    return max(candidates, key=len, default={})


def shows_an_example(prompt: Prompt) -> bool:
    """An example needs no word such as JSON: `Reply in this format: {...}`"""
    if prompt.tokens.isdisjoint("{["):
        return False
    return any(_likelihood(example) >= _SURE for example in examples_in(prompt))


def _likelihood(example: Example) -> int:
    """That it shows the reply, and not the input."""
    line = _BEFORE_A_FENCE.sub("", example.lead).rpartition("\n")[2]
    sentence = SENTENCE_BREAK.split(line)[-1]
    is_an_object = ":" in example.found.source
    if _IS_DATA.search(sentence) or (_LISTS_KEYS.search(sentence) and not is_an_object):
        return 0
    if _SHOWS_THE_REPLY.search(sentence) and is_request(sentence):
        return _SURE + is_an_object
    if is_an_object and points_back(example.sequel):
        return _SURE
    is_near_a_cue = FORMAT.pattern.search(example.lead) or _INTRODUCES.search(example.lead)
    return 1 + is_an_object if is_near_a_cue else 0


def examples_in(prompt: Prompt) -> list[Example]:
    """The data in its instructions, the latest first."""
    return [
        Example(
            text[max(0, found.start - 200) : found.start], found, text[found.end : found.end + 80]
        )
        for text in (page.instructions for page in prompt.pages)
        for found in list(data_in(text))[::-1][:_EXAMPLES]
    ]


def _keys(ask: Ask) -> dict[str, Json]:
    """From `name (string), age and city`. One bare word after `with` is too little to go on."""
    text, at = ask.following, 0
    if table := _TABLE.match(text):
        return {name: schema_of(hint) for name, hint in _ROW.findall(table[1])}
    members: dict[str, Json] = {}
    while len(members) < _MOST_KEYS and (key := _KEY.match(text, at)):
        if _NOT_A_KEY.fullmatch(key["name"]) and not (key["name"] == "a" and key["more"]):
            break
        hint, at = key["hint"].strip(" :-–—（）"), key.end()
        hint = hint or ("" if key["noun"] is None or key["noun"][1] in "kf" else key["noun"])
        members[key["name"]] = schema_of(hint) if hint else type_by_name(key["name"])
        if not key["more"]:
            break
    return members if len(members) > 1 or _SAYS_KEY.search(ask.match[0] + text[: at + 8]) else {}


def _keys_in_backticks(ask: Ask) -> dict[str, Json]:
    """From ``a boolean `correct`, and an integer `score` from 1 to 5``."""
    clauses = re.findall(r"([\w ]{0,40})`(\w{1,40})`([^,;`]*)", ask.after)
    return {
        name: schema_of(f"{before.removeprefix(' and')} {after}") for before, name, after in clauses
    }
