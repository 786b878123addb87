"""Reads a request once, and writes each of its choices."""

import zlib
from collections.abc import Iterator
from itertools import count

from ...core.budget import Forecast
from ...core.output import ResponseDescription
from ...core.parts import ToolCall
from ...core.request import Tool
from ..context import GenerationContext, seed_of, shared_request
from .cutting import within_limits
from .forms import write
from .judging.judge import Judge
from .judging.tools import choose_tools
from .reading.prompt import SHORT_CHARS, Prompt
from .turn import read_turn
from .writer import Writer


def writers(context: GenerationContext, first: int) -> Iterator[Writer]:
    """One for each choice. What they write depends on the request and the seeds alone."""
    request = shared_request(context)
    prompt = Prompt(request, read_turn(request, context.prompt))
    judge = Judge(prompt)
    said = (
        f"{seed_of(context)} {request.seed} {len(request.messages)} {context.prompt[-SHORT_CHARS:]}"
    )
    variant = zlib.crc32(said.encode(errors="replace"))
    return (Writer(prompt, judge, variant, choice) for choice in count(first))


def replies(context: GenerationContext, first: int) -> Iterator[ResponseDescription]:
    request = shared_request(context)
    for writer in writers(context, first):
        calls = _calls(choose_tools(request, writer.prompt, writer.judge), writer)
        text = None if calls else write(writer)
        thoughts = None if request.reasoning == "off" else _thoughts(writer, calls)
        yield ResponseDescription("model", within_limits(request, thoughts, text, calls))


def _calls(tools: list[Tool], writer: Writer) -> list[ToolCall]:
    if not tools:
        return []
    calls, forecast = [], Forecast(f"calls to {len(tools)} of its tools", len(tools))
    for tool in tools:
        calls.append(writer.call(tool))
        forecast.after(len(calls))
    return calls


def _thoughts(writer: Writer, calls: list[ToolCall]) -> str:
    names, topic = [call.name for call in calls], writer.prose.topic
    if writer.prompt.is_chinese:
        plan = f"我应该调用 {'、'.join(names)}。" if names else "现有信息已经足够，可以直接回答。"
        return f"这个请求与{topic}有关。{plan}"
    plan = f"I should call {' and '.join(names)}." if names else "I have enough to answer directly."
    return f"The request is about {topic}. {plan}"
