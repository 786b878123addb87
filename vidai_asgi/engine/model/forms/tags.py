"""XML tags: a skeleton to fill in, or an order such as `put your answer in <answer> tags`."""

import re

from ....core.budget import spend
from ....core.jsontext import dumps
from ..cues import Cue, any_word, either, pattern, word_cue
from ..reading.labels import labels_at
from ..reading.orders import FORMAT
from ..reading.page import Ask
from ..reading.prompt import Prompt
from ..writer import ARGUMENTS_KEY, TOOL_KEY, Writer, as_one_text, as_text
from . import json_value
from .fields import MOST_FIELDS, Fields, hint_in, repeats

_NAME = r"[^\W\d][\w-]{0,39}"
_TAG = Cue("<", rf"<({_NAME})>")
_LISTED = word_cue("tags, elements")
_ANY_TAG = pattern(rf"<(/?)({_NAME})(?: [^<>\n]{{0,200}})?>")
_LEAF = pattern(
    rf"(?P<opening><(?P<name>{_NAME})(?: [^<>\n]{{0,200}})?>\s*+)"
    r"(?P<hint><[^<>/]*+>\s*+|[^<]*+)</(?P=name)>"
)
_UP_TO_A_SKELETON = pattern(r"[^\n<]{0,80}(?:\n\s*+(?:```\w*\s*+)?|(?<=: ))(?=<[A-Za-z])")
_AND_SO_ON = pattern(r"(?m)^ *+(?:\.\.\.|…)\n(?= *+</)")
_TAGGED_ACTION = pattern(r"<\w+_call>\s*+\{[\"']")

_PLACES_IT = any_word(
    """put, place, wrap, enclose, write, respond, reply, answer, output, give, provide, return,
    think, reason, include, show, format, use, using, surround, explain, extract, goes, note,
    list, plan, each, in, inside, within,
    在, 输出, 回答, 包裹"""
)
_SAYS_WHERE_INPUT_IS = pattern(
    either(
        """(?<!be )(?:provided|given|supplied|enclosed|found|contained|delimited), is, are,
        the (?:text|document|context|article|question)"""
    )
    + r"(?: \w+)? (?:in|inside|within|between|by)(?: the)? \W?$"
)
_TALKS_ABOUT_IT = any_word("html, (?:how|what|why|when) (?:do|is|to|should|the)")
_THOUGHTS = pattern(r"(?i)think|thought|reason|scratch|analys|explan|plan")


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    if "<" not in prompt.tokens:
        return _document(writer)
    if _TAGGED_ACTION.search(prompt.instructions) and writer.listed_tools:
        return None
    if step := _next_step(writer):
        return _filled("".join(f"<{name}></{name}>" for name in step), writer)
    skeleton = _skeleton(prompt) or _skeleton_of_named_tags(writer)
    return _filled(skeleton, writer) if skeleton else _document(writer)


def _skeleton_of_named_tags(writer: Writer) -> str:
    """For `put your answer in <answer> tags`. A lone tag is repeated if a count is asked for."""
    prompt = writer.prompt
    elements = [f"<{name}>{_contents_shown(name, prompt)}</{name}>" for name in _named(prompt)]
    return "\n".join(elements * repeats(writer) if len(elements) == 1 else elements)


def _document(writer: Writer) -> str | None:
    """XML with one root, for tags listed in words: `Return XML with the tags name and age.`"""
    asks = writer.prompt.asks(_LISTED) if "xml" in writer.prompt.tokens else []
    for ask in reversed(asks):
        names = labels_at(ask.following.replace("```", ""))
        if names and all(re.fullmatch(_NAME, name) for name in names):
            elements = "".join(f"  <{name}></{name}>\n" for name in names)
            return _filled(f"<result>\n{elements}</result>", writer)
    return None


def _next_step(writer: Writer) -> list[str]:
    """For an agent that writes its calls in tags: those of a call, or that of its answer."""
    shown = list(dict.fromkeys(_TAG.pattern.findall(writer.prompt.instructions)))
    tool, arguments = (list(filter(key.fullmatch, shown)) for key in (TOOL_KEY, ARGUMENTS_KEY))
    if not (tool and arguments and writer.listed_tools):
        return []
    return [tool[0], arguments[0]] if writer.action else [n for n in shown if "answer" in n][:1]


def _skeleton(prompt: Prompt) -> str:
    """The elements that follow a line about the format."""
    for ask in prompt.asks(FORMAT):
        start = _UP_TO_A_SKELETON.match(ask.following)
        if start and (elements := _elements(ask.following[start.end() :])):
            return elements
    return ""


def _elements(text: str) -> str:
    """As much of the text as is whole elements, one after another."""
    depth = end = 0
    for tag in _ANY_TAG.finditer(text):
        spend("the templates in its prompt", 5)
        if depth == 0 and text[end : tag.start()].strip():
            break
        if f"</{tag[2]}>" in text:  # or it is a gap, such as <your answer>
            depth += -1 if tag[1] else 1
            end = tag.end() if depth == 0 else end
    return text[:end]


def _named(prompt: Prompt) -> list[str]:
    """The tags that the reply is to use, with those for thoughts first."""
    given = {s.label for page in prompt.pages for s in page.sections if s.kind != "instruction"}
    names = dict.fromkeys(
        ask.match[1]
        for ask in prompt.asks(_TAG)
        if ask.match[1].lower() not in given
        and ask.match[0] not in prompt.request.stop[:100]
        and _is_for_the_reply(ask)
    )
    return sorted(names, key=lambda name: not _THOUGHTS.search(name))


def _contents_shown(name: str, prompt: Prompt) -> str:
    """`yes | no`, if the prompt has `<name>yes</name> or <name>no</name>`."""
    spend("the templates in its prompt", len(prompt.instructions) // 100)
    words = set(re.findall(rf"<{name}>(\w{{1,30}})</{name}>", prompt.instructions))
    return " | ".join(sorted(words)[:MOST_FIELDS]) if len(words) > 1 else ""


def _is_for_the_reply(ask: Ask) -> bool:
    if _TALKS_ABOUT_IT.search(ask.before) or _SAYS_WHERE_INPUT_IS.search(ask.before):
        return False
    is_a_tag = any(
        sign in ask.sentence.lower() for sign in (" tag", "标签", f"</{ask.match[1].lower()}>")
    )
    return is_a_tag and _PLACES_IT.search(ask.before) is not None


def _filled(skeleton: str, writer: Writer) -> str:
    leaves = list(_LEAF.finditer(skeleton))[:MOST_FIELDS]
    fields = Fields(writer, {leaf["name"]: leaf["hint"] for leaf in leaves})

    def fill(leaf: re.Match[str]) -> str:
        name, hint = leaf["name"], hint_in(leaf["hint"])
        if not hint and name in ("item", "entry"):
            hint = fields.type_of_items(_TAG.pattern.findall(skeleton, 0, leaf.start()))
        if not hint and leaf.end() == leaves[-1].end() and json_value.is_asked(writer.prompt):
            text = dumps(json_value.asked_for(writer))
        elif isinstance(value := fields.value(name, hint), str):
            text = value.replace("&", "and").replace("<", "‹")  # not every parser would unescape
        else:
            text = as_one_text(value) if name.endswith("input") else as_text(value)
        margin = leaf["hint"][len(leaf["hint"].rstrip()) :]
        return f"{leaf['opening']}{text}{margin}</{name}>"

    return _AND_SO_ON.sub("", _LEAF.sub(fill, skeleton, MOST_FIELDS))
