"""Bedrock's InvokeModel, on which each family of models has a body of its own."""

import re

from msgspec import Struct

from ...core.errors import bad_request
from ...core.jsontext import Json
from ...core.reading import Object, TokenLimit, read_stop, shaped
from ...core.request import Message, ModelRequest
from .target import Target

NOVA_TEXT = re.compile(r"amazon\.nova-(\d+-)?(micro|lite|pro|premier)")


class _Family(Struct, frozen=True):
    name: re.Pattern[str]
    needs: tuple[str, ...]
    """Its body has one of these keys."""
    refuses: tuple[str, ...] = ()
    """The keys of another family that needs the same one."""


# A model is of the first family that fits.
_FAMILIES = (
    _Family(
        re.compile(r"anthropic\."),
        ("messages",),
        ("schemaVersion", "inferenceConfig", "toolConfig"),
    ),
    _Family(re.compile(r"amazon\.titan-"), ("inputText", "inputImage")),
    _Family(NOVA_TEXT, ("messages",), ("anthropic_version", "max_tokens")),
    _Family(re.compile(r"amazon\.nova"), ("singleEmbeddingParams",)),
    _Family(re.compile(r"cohere\."), ("texts", "inputs", "images")),
)


class _Generation(Struct, rename="camel"):
    max_token_count: TokenLimit | None = None
    stop_sequences: list[str] | None = None


class _Body(Struct, rename="camel"):
    input_text: str
    text_generation_config: _Generation | None = None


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
    sent = shaped(body, _Body)
    check_family(body, target)
    config = sent.text_generation_config or _Generation()
    return target.request(
        body,
        target.model or target.endpoint,
        [Message("user", sent.input_text)],
        max_tokens=config.max_token_count,
        stop=read_stop(config.stop_sequences),
    )
