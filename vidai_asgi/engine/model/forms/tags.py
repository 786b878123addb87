"""XML tags: a skeleton to fill in, or an order such as `put your answer in <answer> tags`."""

import re

from ....core.budget import spend
from ....core.jsontext import dumps
from ..reading.orders import FORMAT_CUE
from ..reading.page import Ask
from ..reading.prompt import Prompt
from ..writer import Writer, as_text
from . import json_value
from .fields import MOST_FIELDS, Fields, hint_in

_NAME = r"[A-Za-z_][\w-]{0,39}"
_TAG = re.compile(rf"<({_NAME})>")
_ANY_TAG = re.compile(rf"<(/?)({_NAME})(?: [^<>\n]{{0,200}})?>")
_PLACES_IT = re.compile(
    r"(?i)\b(?:put|place|wrap|enclose|write|respond|reply|answer|output|give|provide|return|think"
    r"|reason|include|show|format|use|using|surround|explain|extract|go(?:es)?)\b|放在|输出|回答|包裹"
)
_IS_INPUT = re.compile(
    r"(?i)\b(?:provided|given|supplied|enclosed|found|contained|delimited|is|are|the (?:text"
    r"|document|context|article|question))(?: \w+)? (?:in|inside|within|between|by)(?: the)? \W?$"
)
_TAGGED_JSON = re.compile(r"<\w+_call>\s*\{[\"']")
_THOUGHTS = re.compile(r"(?i)think|thought|reason|scratch|analys|explan|plan")


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    if "<" not in prompt.instructions:
        return None
    if _TAGGED_JSON.search(prompt.instructions) and writer.listed_tools:
        return None  # it is an action
    skeleton = _skeleton(prompt) or "\n".join(f"<{name}></{name}>" for name in _named(prompt))
    return _filled(skeleton, writer) if skeleton else None


def _skeleton(prompt: Prompt) -> str:
    """The elements that follow a line about the format."""
    for ask in prompt.asks(FORMAT_CUE):
        start = re.match(r"[^\n<]{0,80}(?:\n\s*(?:```\w*\s*)?|(?<=: ))(?=<[A-Za-z])", ask.following)
        if start and (elements := _elements(ask.following[start.end() :])):
            return elements
    return ""


def _elements(text: str) -> str:
    """As much of the text as is whole elements, one after another."""
    depth = end = 0
    for tag in _ANY_TAG.finditer(text):
        spend("the templates in its prompt", 2)
        if depth == 0 and text[end : tag.start()].strip():
            break
        if f"</{tag[2]}>" in text:  # or it is a gap, such as <your answer>
            depth += -1 if tag[1] else 1
            end = tag.end() if depth == 0 else end
    return text[:end]


def _named(prompt: Prompt) -> list[str]:
    given = {s.label for page in prompt.pages for s in page.sections if s.kind != "instruction"}
    asks = [ask for ask in prompt.asks(_TAG) if ask.match[1].lower() not in given]
    asks = [ask for ask in asks if ask.match[0] not in prompt.request.stop[:100]]
    names = dict.fromkeys(ask.match[1] for ask in asks if _is_for_the_reply(ask))
    return sorted(names, key=lambda name: not _THOUGHTS.search(name))[:MOST_FIELDS]


def _is_for_the_reply(ask: Ask) -> bool:
    is_a_tag = re.search(rf"(?i)\btags?\b|标签|</{ask.match[1]}>", ask.sentence)
    is_code = re.search(r"(?i)\bhtml\b|\b(?:how|what|why|when) (?:do|is|to|should)", ask.before)
    is_input = _IS_INPUT.search(ask.before) and not re.search(
        r"(?i)\b(?:be|your) ", ask.before[-40:]
    )
    return bool(is_a_tag and _PLACES_IT.search(ask.before)) and not (
        is_code or is_input or ask.is_conditional
    )


def _filled(skeleton: str, writer: Writer) -> str:
    leaf = re.compile(
        rf"(<({_NAME})(?: [^<>\n]*)?>)(\s*)((?:<[^<>/]*>(?=\s*</\2>))?[^<]*?)(\s*</\2>)"
    )
    leaves = list(leaf.finditer(skeleton))[:MOST_FIELDS]
    fields = Fields(writer, {found[2]: found[4] for found in leaves})
    seen: list[str] = []

    def fill(found: re.Match[str]) -> str:
        opening, name, space, hint, closing = found.groups()
        hint = hint_in(hint) or fields.declared_item(_TAG.findall(skeleton, 0, found.start()), name)
        if len(seen) == len(leaves) - 1 and not hint and json_value.is_asked(writer.prompt):
            text = dumps(json_value.asked_for(writer))
        else:
            text = as_text(value := fields.value(name, hint, seen.count(name)))
            if isinstance(value, str):  # some parsers would unescape these, and some would not
                text = text.replace("&", "and").replace("<", "‹")
        seen.append(name)
        return opening + space + text + closing

    return re.sub(r"(?m)^\s*(?:\.\.\.|…)\n(?=\s*</)", "", leaf.sub(fill, skeleton, MOST_FIELDS))
