"""The replies that only Bedrock's InvokeModel has, one for each family of models."""

from ...core.digging import count_at, dig, list_at, text_at
from ...core.jsontext import Json
from . import openai_chat
from .bedrock import read_exception
from .transcript import Transcript


def read_claude_text(event: dict[str, Json], reply: Transcript) -> None:
    """A turn that simply ends is said to stop at the next speaker's name."""
    reply.say("text", text_at(event, "completion"))
    if reason := text_at(event, "stop_reason"):
        reply.finish_reasons[0] = reason
    if (stop := text_at(event, "stop")) not in ("", "\n\nHuman:"):
        reply.stop_sequence = stop
    _read_bedrocks_own(event, reply)


def read_llama(event: dict[str, Json], reply: Transcript) -> None:
    reply.say("text", text_at(event, "generation"))
    if reason := text_at(event, "stop_reason"):
        reply.finish_reasons[0] = reason
    if read := count_at(event, "prompt_token_count"):
        reply.count(read, count_at(event, "generation_token_count"))
    _read_bedrocks_own(event, reply)


def read_mistral_text(event: dict[str, Json], reply: Transcript) -> None:
    reply.say("text", text_at(event, "outputs.0.text"))
    if reason := text_at(event, "outputs.0.stop_reason"):
        reply.finish_reasons[0] = reason
    _read_bedrocks_own(event, reply)


def read_chat(event: dict[str, Json], reply: Transcript) -> None:
    """Mistral's models may say `stop_reason` in place of `finish_reason`."""
    openai_chat.read(event, reply)
    for entry in list_at(event, "choices"):
        if reason := text_at(entry, "stop_reason"):
            reply.finish_reasons.setdefault(count_at(entry, "index"), reason)
    _read_bedrocks_own(event, reply)


def read_command(event: dict[str, Json], reply: Transcript) -> None:
    """A stream's event is shaped as one of a whole reply's generations."""
    reply.id = reply.id or text_at(event, "id")
    for place, entry in enumerate(list_at(event, "generations") or [event]):
        choice = count_at(entry, "index") or place
        if (text := text_at(entry, "text")) != "<EOS_TOKEN>":
            reply.say("text", text, choice)
        if reason := text_at(entry, "finish_reason"):
            reply.finish_reasons[choice] = reason
        reply.leave_out_any(entry, "token_likelihoods")
    _read_bedrocks_own(event, reply)


def read_jurassic(event: dict[str, Json], reply: Transcript) -> None:
    completion = dig(event, "completions.0")
    reply.say("text", text_at(completion, "data.text"))
    if reason := text_at(completion, "finishReason.reason"):
        reply.finish_reasons[0] = reason
    if read := list_at(event, "prompt.tokens"):
        reply.count(len(read), len(list_at(completion, "data.tokens")))


def _read_bedrocks_own(event: dict[str, Json], reply: Transcript) -> None:
    """What Bedrock adds to any model's stream: counts in the last event, or an exception."""
    if counts := event.get("amazon-bedrock-invocationMetrics"):
        reply.count(count_at(counts, "inputTokenCount"), count_at(counts, "outputTokenCount"))
    read_exception(event, reply)
