"""Ollama's chat and generate, which stream unless told not to."""

from msgspec import Struct

from ...core.chat import ChatMessage, Entry, read_message, read_tools
from ...core.jsontext import Json
from ...core.reading import Model, Object, read_stop, shaped
from ...core.request import Message, ModelRequest
from .given import Given


class _Options(Struct):
    num_predict: int | None = None
    stop: list[str] | None = None


class _Body(Struct):
    model: Model
    messages: list[ChatMessage] | None = None
    prompt: str | None = None
    system: str | None = None
    stream: bool | None = None
    tools: list[Entry] | None = None
    format: str | Object | None = None
    think: bool | str | None = None
    options: _Options | None = None


def read_generate_or_chat(body: Json, given: Given) -> ModelRequest:
    asked = shaped(body, _Body)
    messages = [Message("system", asked.system)] if asked.system else []
    messages += map(read_message, asked.messages or ())
    messages += [Message("user", asked.prompt)] if asked.prompt else []
    options = asked.options or _Options()
    return given.request(
        body,
        asked.model,
        messages,
        asked.stream is not False,
        tools=read_tools(asked.tools),
        output_schema={}
        if asked.format == "json"
        else asked.format
        if isinstance(asked.format, dict)
        else None,
        reasoning="shown" if asked.think else "off",
        max_tokens=options.num_predict if (options.num_predict or 0) > 0 else None,
        stop=read_stop(options.stop),
    )
