"""One small reader for each API family. A spec picks its reader with `api`."""

from collections.abc import Callable
from importlib import import_module

from ...core.jsontext import Json
from ...core.request import ModelRequest
from .target import Target

Reader = Callable[[Json, Target], ModelRequest]

READERS = {
    "chat": "openai.read_chat_completion",
    "completions": "openai.read_completion",
    "responses": "openai.read_response",
    "anthropic": "anthropic.read_messages",
    "anthropic_count": "anthropic.read_count",
    "gemini": "gemini.read_generate",
    "interactions": "interactions.read_interaction",
    "converse": "bedrock.read_converse",
    "bedrock_count": "bedrock.read_count",
    "titan": "invoke.read_titan_text",
    "claude_text": "invoke.read_claude_text",
    "llama": "invoke.read_llama",
    "mistral_text": "invoke.read_mistral_text",
    "bedrock_chat": "invoke.read_messages_or_prompt",
    "command": "invoke.read_command",
    "jurassic": "invoke.read_jurassic",
    "cohere_v1": "cohere.read_chat_v1",
    "ollama": "ollama.read_generate_or_chat",
    "realtime": "turns.read_realtime",
    "live": "turns.read_live",
    "embeddings": "inputs.read_embeddings",
    "rerank": "inputs.read_rerank",
}
"""Each one's module and function. Most programs speak one API, so no other is imported."""


def reader_of(api: str) -> Reader:
    module, _, function = READERS[api].partition(".")
    reader: Reader = getattr(import_module(f".{module}", __name__), function)
    return reader
