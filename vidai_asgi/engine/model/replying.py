"""Reads a request once, and writes each of its choices."""

import zlib
from collections.abc import Iterator
from itertools import count

from msgspec.structs import replace

from ...core.budget import Forecast
from ...core.hosted import Compaction
from ...core.output import ModelOutput, ResponseDescription
from ...core.parts import Reasoning, Text, ToolCall
from ...core.request import Tool
from .. import language
from ..context import GenerationContext, seed_of, shared_request
from . import hosted
from .citing import with_citations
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
        output = within_limits(request, thoughts, text, calls)
        if request.extras.hosted_tools or request.extras.documents:
            output = _with_hosted_parts(output, writer)
        yield ResponseDescription("model", output)


def _with_hosted_parts(output: ModelOutput, writer: Writer) -> ModelOutput:
    """They come after the reasoning, and before the words or calls that rest on them."""
    calls, is_json = list(output.tool_calls), writer.prompt.request.output_schema is not None
    said = [] if is_json else language.sentences((output.content or "")[:SHORT_CHARS])
    finding = said[0] if said else writer.prose.sentence()
    thoughts = [part for part in output.parts if isinstance(part, Reasoning)]
    used = hosted.groundwork(writer, calls, finding)
    compaction = writer.prompt.request.extras.hosted("compaction")
    if compaction and compaction.pauses and used and isinstance(used[0], Compaction):
        return ModelOutput((used[0],))
    for tool in hosted.tools_to_use(writer, bool(calls)):
        if not any(map(hosted.waits_for_the_client, used)):
            used += hosted.use(tool, writer, finding)
    if any(map(hosted.waits_for_the_client, used)):
        return ModelOutput((*thoughts, *used))
    rest = [
        with_citations(part, finding, used, writer) if isinstance(part, Text) else part
        for part in output.parts[len(thoughts) :]
    ]
    return replace(output, parts=(*thoughts, *used, *rest))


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
