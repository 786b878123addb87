"""Reads what a real provider said, whole or event by event, so that it can be said another way."""

from ..routing.endpoint import Endpoint
from . import (
    anthropic,
    bedrock,
    cohere,
    gemini,
    interactions,
    invoke,
    ollama,
    openai_chat,
    openai_responses,
)
from .transcript import EventReader, Transcript

_BY_API: dict[str, EventReader] = {
    "chat": openai_chat.read,
    "completions": openai_chat.read,
    "responses": openai_responses.read,
    "anthropic": anthropic.read,
    "gemini": gemini.read,
    "interactions": interactions.read,
    "converse": bedrock.read_converse,
    "titan": bedrock.read_titan,
    "claude_text": invoke.read_claude_text,
    "llama": invoke.read_llama,
    "mistral_text": invoke.read_mistral_text,
    "bedrock_chat": invoke.read_chat,
    "command": invoke.read_command,
    "jurassic": invoke.read_jurassic,
    "cohere_v1": cohere.read_v1,
    "ollama": ollama.read,
}
_BY_SPEC: dict[str, EventReader] = {"cohere_v2": cohere.read_v2}
"""For those whose requests are another API's, and whose replies are their own."""


def transcript_for(endpoint: Endpoint) -> Transcript | None:
    """An empty one, ready for that endpoint's events. None if its replies are not a model's."""
    api = endpoint.spec.api
    if api is None or endpoint.action != "generate":
        return None
    reader = _BY_SPEC.get(endpoint.name) or _BY_API.get(api.text)
    return Transcript(reader) if reader else None
