"""A turn of a voice session, as its socket puts it together from the conversation so far."""

from itertools import pairwise

from msgspec.structs import replace

from ...core.chat import Function, read_tool_choice
from ...core.digging import count_at, dig, list_at, text_at
from ...core.extras import Extras, HostedTool, settled
from ...core.jsontext import Json
from ...core.reading import Object, shaped
from ...core.request import Message, ModelRequest, input_tokens
from .gemini import read_generate
from .openai import read_items
from .target import Target

_AUDIO = ("input_audio", "output_audio")


def read_realtime(body: Json, target: Target) -> ModelRequest:
    """Its settings and items were checked as they came, and are nearly those of Responses."""
    messages = [Message("system", text)] if (text := text_at(body, "instructions")) else []
    messages += read_items(list(map(_in_words, list_at(body, "input"))), partial=False)
    offered = list_at(body, "tools")
    tools = [shaped(tool, Function, "tools") for tool in offered if tool.get("type") != "mcp"]
    # We have no form for MCP here. A forced tool is reported as lacking, and not passed over.
    lacking = (HostedTool("", "mcp", forced=True),) if len(tools) < len(offered) else ()
    speaks = "audio" in list_at(body, "output_modalities")
    audio_format = text_at(body, "audio.output.format.type") if speaks else None
    mode, allowed = read_tool_choice(dig(body, "tool_choice"))
    request = target.request(
        body,
        text_at(body, "model"),
        messages,
        stream=True,
        tools=tuple(tool.as_tool() for tool in tools),
        tool_choice=mode,
        allowed_tools=allowed,
        parallel_tool_calls=dig(body, "parallel_tool_calls") is not False,
        max_tokens=count_at(body, "max_output_tokens") or None,
        extras=settled(Extras(lacking, audio_format=audio_format)),
    )
    return _with_audio_tokens(request, body)


def _in_words(item: Object) -> Object:
    """The model takes speech as its transcript."""
    content = [
        {"type": "text", "text": text_at(block, "transcript")} if block["type"] in _AUDIO else block
        for block in list_at(item, "content")
    ]
    return item | {"content": content} if content else item


def read_live(body: Json, target: Target) -> ModelRequest:
    """It has the form of generateContent, with what the user said as text."""
    request = read_generate(body, target)
    pairs = pairwise((Message("system"), *request.messages))
    messages = tuple(one for before, one in pairs if not _is_a_nudge(before, one))
    return _with_audio_tokens(replace(request, messages=messages, n=1, stream=True), body)


def _is_a_nudge(before: Message, message: Message) -> bool:
    """A client that has sent the user's words may ask for the reply with a lone full stop."""
    return before.role == message.role == "user" and message.content == "."


def _with_audio_tokens(request: ModelRequest, body: Json) -> ModelRequest:
    if not (heard := count_at(body, "turn.audio_tokens")):
        return request
    return replace(request, token_count=input_tokens(request) + heard)
