"""Bedrock's InvokeModel, on which each family of models has a body of its own."""

import re
from typing import Annotated, TypeVar

from msgspec import Meta, Struct, structs

from ...core.chat import read_chat
from ...core.errors import bad_request
from ...core.jsontext import Json
from ...core.options import SAFE_INTEGER
from ...core.reading import Object, TokenLimit, read_stop, shaped
from ...core.request import Message, ModelRequest
from .chat_templates import claudes_messages_in, messages_in
from .target import Target

T = TypeVar("T")

NOVA_TEXT = re.compile(r"amazon\.nova-(\d+-)?(micro|lite|pro|premier)")
_CLAUDE_TEXT = re.compile(r"anthropic\.claude-(v[12]|instant)")


class _Family(Struct, frozen=True):
    name: re.Pattern[str]
    needs: tuple[str, ...]
    """Its body has one of these keys."""
    refuses: tuple[str, ...] = ()
    """The keys of another family that needs the same one."""


_COMMAND_KEYS = ("p", "k", "num_generations", "return_likelihoods")
_TELLING_KEYS = (
    *("anthropic_version", "schemaVersion", "inferenceConfig", "toolConfig"),
    *("inputText", "inputImage", "textGenerationConfig"),
    *("texts", "input_type", "singleEmbeddingParams"),
    *("max_tokens_to_sample", "max_gen_len", "maxTokens", *_COMMAND_KEYS),
    *("max_tokens", "prompt", "messages"),
)
"""Those that show whose a body is. Each key in the `match` of an InvokeModel spec is here."""


def _family(name: str, needs: tuple[str, ...], *takes: str) -> _Family:
    """One that refuses every telling key but its own."""
    others = tuple(key for key in _TELLING_KEYS if key not in needs + takes)
    return _Family(re.compile(name), needs, others)


# A model is of the first family that fits.
_FAMILIES = (
    _family(r"anthropic\.", ("messages",), "anthropic_version", "max_tokens"),
    _Family(re.compile(r"amazon\.titan-"), ("inputText", "inputImage")),
    _Family(NOVA_TEXT, ("messages",), ("anthropic_version", "max_tokens")),
    _Family(re.compile(r"amazon\.nova"), ("singleEmbeddingParams",)),
    _family(r"cohere\.command", ("prompt",), "max_tokens", *_COMMAND_KEYS),
    _Family(re.compile(r"cohere\."), ("texts", "inputs", "images")),
    _family(r"meta\.llama", ("prompt",), "max_gen_len"),
    _family(r"ai21\.j2-", ("prompt",), "maxTokens"),
    _family(r"mistral\.(mistral-7b|mixtral-)", ("prompt",), "max_tokens"),
    _family(r"mistral\.", ("messages", "prompt"), "max_tokens"),
    _family(r"openai\.gpt-oss", ("messages",), "max_tokens"),
)


class _Generation(Struct, rename="camel"):
    max_token_count: TokenLimit | None = None
    stop_sequences: list[str] | None = None


class _Body(Struct, rename="camel"):
    input_text: str
    text_generation_config: _Generation | None = None


class _Claude(Struct):
    prompt: str
    max_tokens_to_sample: TokenLimit
    stop_sequences: list[str] | None = None


class _Llama(Struct):
    prompt: str
    max_gen_len: TokenLimit | None = None
    images: list[str] | None = None


class _Mistral(Struct):
    prompt: str
    max_tokens: TokenLimit | None = None
    stop: list[str] | None = None


class _Command(Struct):
    prompt: str
    max_tokens: TokenLimit | None = None
    stop_sequences: list[str] | None = None
    num_generations: Annotated[int, Meta(ge=1, le=5)] | None = None


class _Jurassic(Struct, rename="camel"):
    prompt: str
    max_tokens: Annotated[int, Meta(ge=0, le=SAFE_INTEGER)] | None = None
    stop_sequences: list[str] | None = None


def check_family(body: Object, target: Target) -> None:
    """A body may choose its spec, since an ARN names no family. One that is named must agree."""
    if target.provider != "bedrock" or not target.validate:
        return
    family = next((f for f in _FAMILIES if f.name.search(target.model)), None)
    if family is None:
        return
    if body.keys().isdisjoint(family.needs):
        raise bad_request(f"Malformed input request: required key [{family.needs[0]}] not found.")
    for key in family.refuses:
        if key in body:
            raise bad_request(f"Malformed input request: extraneous key [{key}] is not permitted.")


def read_titan_text(body: Json, target: Target) -> ModelRequest:
    sent = _checked(body, _Body, target)
    config = sent.text_generation_config or _Generation()
    messages = [Message("user", sent.input_text)]
    return _request(body, target, messages, config.max_token_count, config.stop_sequences)


def read_claude_text(body: Json, target: Target) -> ModelRequest:
    """The oldest Claudes take this body as well as their family's."""
    is_old = _CLAUDE_TEXT.search(target.model)
    sent = shaped(body, _Claude) if is_old else _checked(body, _Claude, target)
    messages = claudes_messages_in(sent.prompt)
    return _request(body, target, messages, sent.max_tokens_to_sample, sent.stop_sequences)


def read_llama(body: Json, target: Target) -> ModelRequest:
    sent = _checked(body, _Llama, target)
    messages = messages_in(sent.prompt)
    if sent.images:
        at = max((at for at, said in enumerate(messages) if said.role == "user"), default=0)
        said = messages[at]
        messages[at] = Message(said.role, said.content, attachments=len(sent.images))
    return _request(body, target, messages, sent.max_gen_len)


def read_mistral_text(body: Json, target: Target) -> ModelRequest:
    sent = _checked(body, _Mistral, target)
    return _request(body, target, messages_in(sent.prompt), sent.max_tokens, sent.stop)


def read_messages_or_prompt(body: Json, target: Target) -> ModelRequest:
    """Chat Completions, but only the path names the model and asks for a stream."""
    sent = _checked(body, Object, target)
    if "prompt" in sent and "messages" not in sent:
        return read_mistral_text(body, target)
    named = sent | {"model": target.model or target.endpoint}
    request = read_chat(named, target.provider, target.endpoint)
    return structs.replace(request, stream=target.stream, body=body)


def read_command(body: Json, target: Target) -> ModelRequest:
    sent = _checked(body, _Command, target)
    messages, n = [Message("user", sent.prompt)], sent.num_generations or 1
    return _request(body, target, messages, sent.max_tokens, sent.stop_sequences, n)


def read_jurassic(body: Json, target: Target) -> ModelRequest:
    sent = _checked(body, _Jurassic, target)
    messages = [Message("user", sent.prompt)]
    return _request(body, target, messages, sent.max_tokens, sent.stop_sequences)


def _request(
    body: Json,
    target: Target,
    messages: list[Message],
    max_tokens: int | None,
    stop: list[str] | None = None,
    n: int = 1,
) -> ModelRequest:
    model = target.model or target.endpoint
    return target.request(body, model, messages, max_tokens=max_tokens, stop=read_stop(stop), n=n)


def _checked(body: Json, shape: type[T], target: Target) -> T:
    """The family comes first, since another's body lacks what this one needs."""
    check_family(shaped(body, Object), target)
    return shaped(body, shape)
