"""The names that VidaiMock gives its templates."""

from pathlib import PurePosixPath

from ..templating.library import Naming

# One built-in template serves where VidaiMock has several. Each name can be replaced by itself.
_ALIASES = {
    "openai/chat_completion.json.j2": "openai/chat.json.j2",
    "openai/tool_call.json.j2": "openai/chat.json.j2",
    "groq/chat.json.j2": "openai/chat.json.j2",
    "openrouter/chat.json.j2": "openai/chat.json.j2",
    "openai/completion_stream_stop.sse.j2": "openai/completion_stream.sse.j2",
    "vertex/response.json.j2": "gemini/response.json.j2",
    "bedrock/invoke.json.j2": "anthropic/message.json.j2",
    "cohere/stream_start.json.j2": "cohere/chat_v1_events.j2",
    "cohere/stream_end.json.j2": "cohere/chat_v1_events.j2",
}
_NO_COUNTERPART = {
    "openai/responses_item.json.j2": "responses are really stored, so remove "
    "openai_responses_items.yaml, or write a body of your own in it",
    "usage/macros.j2": "write the counts with `usage.input`, `usage.output`, `usage.cached`, "
    "`usage.cache_write`, `usage.reasoning` and `usage.total`, which obey X-Vidai-Usage",
}


def _normal(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).as_posix().removeprefix("config/templates/")


NAMING = Naming(_normal, _ALIASES, _NO_COUNTERPART)
