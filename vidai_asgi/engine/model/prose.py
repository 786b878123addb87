"""What the default model says in words."""

from collections.abc import Sequence

from ...core.jsontext import parse_or
from ...core.parts import ToolCall
from .. import language
from ..context import GenerationContext
from .turn import Turn

_QUOTED_CHARS = 160

_REQUESTING = {"tell", "explain", "describe", "write", "give", "show", "say", "help", "hello", "hi"}

_ENGLISH = (
    "The short answer depends on the details, so start with the simplest case.",
    "A good first step is to settle what matters most, then work outwards from there.",
    "There is more than one sound approach, and the plainest one usually serves best.",
    "It helps to take this one step at a time and check each result along the way.",
)
_CHINESE = (
    "答案取决于具体情况，建议先从最简单的情形入手。",
    "可以先确定最重要的目标，再逐步展开。",
    "可行的方法不止一种，通常最直接的那种最合适。",
    "建议分步进行，并在每一步核对结果。",
)


def answer(turn: Turn, context: GenerationContext) -> str:
    chinese = language.is_chinese(turn.prompt)
    if turn.results:
        found = "; ".join(language.clip(_plain(result), 500) for result in turn.results[-8:])
        if not found.strip(";{} "):
            return "工具已运行完毕。" if chinese else "The tool has run, and gave no text."
        if chinese:
            return f"查询结果如下：{found}。如需更多信息，请告诉我。"
        return f"Here is what I found: {found.rstrip('.')}. Let me know if you need anything more."
    question = _quoted(turn.prompt)
    topics = [word for word in language.keywords(question, 5) if word not in _REQUESTING][:3]
    advice = (_CHINESE if chinese else _ENGLISH)[
        (context.call_index + len(question)) % len(_ENGLISH)
    ]
    if chinese:
        about = f"要点是{'、'.join(topics)}。" if topics else ""
        return f"你的问题是：“{question}”{about}{advice}如需更多细节，请告诉我。"
    opening = f'You wrote: "{question}" ' if question else "I have your message. "
    about = f"I take this to be about {_listed(topics)}. " if topics else ""
    return f"{opening}{about}{advice} Tell me if you would like more detail."


def thoughts(turn: Turn, calls: Sequence[ToolCall]) -> str:
    names = [call.name for call in calls]
    if language.is_chinese(turn.prompt):
        plan = f"我应该调用 {'、'.join(names)}。" if names else "现有信息已经足够，可以直接回答。"
        return f"用户的请求是：“{_quoted(turn.prompt)}”{plan}"
    plan = f"I should call {_listed(names)}." if names else "I have enough to answer directly."
    return f'The request is: "{_quoted(turn.prompt)}" {plan}'


def _plain(result: str) -> str:
    """A result without the one-key wrapper that some providers make clients put around it."""
    value = parse_or(result, None)
    if isinstance(value, dict) and len(value) == 1:
        [value] = value.values()
    return value if isinstance(value, str) else result


def _quoted(prompt: str) -> str:
    return language.clip(" ".join(prompt[: 2 * _QUOTED_CHARS].split()), _QUOTED_CHARS)


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
