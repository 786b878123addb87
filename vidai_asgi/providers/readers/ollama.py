"""Ollama's chat and generate, which stream unless told not to."""

from msgspec import Struct

from ...core.chat import ChatMessage, Entry, read_message, read_tools
from ...core.jsontext import Json
from ...core.reading import Model, Object, read_seed, read_stop, shaped
from ...core.request import Message, ModelRequest
from .target import Target


class _Options(Struct):
    num_predict: int | None = None
    stop: list[str] | None = None
    seed: Json = None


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


def read_generate_or_chat(body: Json, target: Target) -> ModelRequest:
    sent = shaped(body, _Body)
    messages = [Message("system", sent.system)] if sent.system else []
    messages += map(read_message, sent.messages or ())
    messages += [Message("user", sent.prompt)] if sent.prompt else []
    options = sent.options or _Options()
    return target.request(
        body,
        sent.model,
        messages,
        sent.stream is not False,
        tools=read_tools(sent.tools),
        output_schema={}
        if sent.format == "json"
        else sent.format
        if isinstance(sent.format, dict)
        else None,
        reasoning="shown" if sent.think else "off",
        max_tokens=options.num_predict if (options.num_predict or 0) > 0 else None,
        stop=read_stop(options.stop),
        seed=read_seed(options.seed),
    )
