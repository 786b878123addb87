"""What there is to say from the conversation itself: a tool's result, or the prompt's material."""

import re

from ....core.budget import spend
from ....core.jsontext import Json, parse_or
from ... import language
from ...ranking import ANALYSED_CHARS, representative
from ..cues import Cue, either, pattern
from ..judging.grounding import statements
from ..reading.headings import marker_name
from ..reading.orders import VERBS, is_about_the_reply
from ..reading.prompt import Prompt

_RESULT_CHARS = 500
_RESULTS = 8

_SUMMARY = Cue(
    "summarise summarize summary sum tl tldr condense points takeaways 总 概 摘",
    either(
        """summari[sz]e, summary, sum up, tl;?dr, condense, (?:key|main) points, takeaways,
        总结, 概括, 摘要"""
    ),
)
_WRAPPING = pattern(
    r"(?im)^(?:observation|tool (?:result|output|response)|call id: \S+|[a-z ]{1,40}:$|none$):?"
    r"|</?tool_\w+>"
)
_RESULT_KEYS = ("result", "results", "output", "content", "value", "tool_call_results")


def found_by_tools(prompt: Prompt) -> str | None:
    """This turn's results, without what frameworks wrap them in. None if there are none."""
    if not (results := prompt.results[-_RESULTS:]):
        return None
    found = "; ".join(language.clip(_plain(result), _RESULT_CHARS) for result in results)
    return found if found.strip(";{} ") else ""


def said_by_agents(prompt: Prompt) -> str:
    """What the agent that was handed the request said, for the one that it hands back to."""
    return language.clip(next(filter(None, reversed(prompt.turn.said)), ""), _RESULT_CHARS)


def _plain(result: str) -> str:
    spend("its tool calls and results", 5 + len(result) // 10)
    if (value := parse_or(result, None)) is None and re.match(
        r"(?i)\W*(?:obs|call id|tool)", result
    ):
        lines = _WRAPPING.sub("", result).splitlines()
        kept = [line for line in lines if not (marker_name(line) or is_about_the_reply(line))]
        result = "\n".join(line.strip() for line in kept if line.strip())
        value = parse_or(result, None)
    inner = _unwrapped(value)
    is_a_figure = isinstance(inner, int | float) and any(f'"{k}"' in result for k in _RESULT_KEYS)
    return str(inner) if isinstance(inner, str) or is_a_figure else result


def _unwrapped(value: Json) -> Json:
    while isinstance(value, dict | list) and value:
        if len(value) == 1:
            [value] = value.values() if isinstance(value, dict) else value
        elif isinstance(value, dict) and "name" in value:  # it says which call it answers
            value = next((value[key] for key in _RESULT_KEYS if key in value), None)
        else:
            return None
    return value


def summary(prompt: Prompt, count: int) -> list[str]:
    """Up to that many of its material's sentences, if the prompt asks for a summary."""
    return gist(prompt, count) if prompt.ask(_SUMMARY) else []


def gist(prompt: Prompt, count: int, material: str = "") -> list[str]:
    material = material or "\n".join([prompt.context, prompt.subject])
    is_marked = prompt.context or prompt.user.texts["subject"]
    instructs = is_about_the_reply if is_marked else _starts_with_an_order
    sentences = [s for s in statements(material) if not instructs(s) and len(s.encode()) > 12]
    text = "\n".join(sentences)
    spend("the text to analyse", min(len(text), ANALYSED_CHARS) // 2)
    return representative(text, min(count, 100), ANALYSED_CHARS, 1) if text else []


def _starts_with_an_order(sentence: str) -> bool:
    first = sentence.lower().removeprefix("please ").partition(" ")[0]
    return first in VERBS or is_about_the_reply(sentence)
