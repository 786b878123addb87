"""The variables and functions that every template has. docs/templates.md lists them."""

import re
import string
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib import import_module
from itertools import count, cycle, islice
from random import Random
from typing import Any

from ..core import limits
from ..core.entropy import entropy
from ..core.errors import bad_request
from ..core.jsontext import Json
from ..core.reply import Choice, Usage
from ..core.request import input_tokens
from ..core.tokens import split_tokens
from .readers.inputs import embedded_tokens
from .scene import Scene, Ticker
from .templating.environment import iso, minify, pick
from .templating.rewriting import CALLED

_FILLER = "the quick model writes one plain word after another until it has enough"
_ALPHABET = string.ascii_lowercase + string.ascii_uppercase + string.digits
_POOL = 256


def filler(words: int) -> str:
    return " ".join(islice(cycle(_FILLER.split()), words))


@cache
def _paddings(style: str) -> tuple[bytes, ...]:
    random = Random(0)
    styles: dict[str, Callable[[], str]] = {
        "random": lambda: "".join(random.choices(_ALPHABET, k=random.randrange(16))),
        "spaces": lambda: " " * random.randrange(16),
        "alphabet": lambda: _ALPHABET[: random.randrange(1, len(_ALPHABET))],
    }
    return tuple(styles[style]().encode() for _ in range(_POOL))


def _padding(scene: Scene) -> Ticker:
    stream = scene.endpoint.spec.stream
    start = entropy.getrandbits(7) if scene.token is None else zlib.crc32(scene.token) % 128
    return Ticker(cycle(_paddings(stream.padding if stream else "random")[start:]))


def _choices(scene: Scene) -> list[Choice]:
    return scene.reply.choices if scene.reply else [Choice(0, "stop", None, [])]


def _usage(scene: Scene) -> Usage:
    if scene.reply:
        return scene.reply.usage
    embeds = scene.endpoint.api == "embeddings"
    tokens = sum(embedded_tokens(scene.request)) if embeds else input_tokens(scene.request)
    tokens = scene.usage_override.get("input", tokens)
    return Usage(tokens, total=tokens)


def _body(scene: Scene) -> str:
    template = scene.endpoint.body
    assert template is not None
    text = template.render(scene)
    return text.strip() if template.compact else minify(text)


def _media(module: str, function: str, *args: Any, **kwargs: Any) -> Any:
    return getattr(import_module(f".media.{module}", __package__), function)(*args, **kwargs)


def _vectors(scene: Scene) -> Iterator[Sequence[float]]:
    from .media.vectors import embeddings

    request, sizes = scene.request, scene.endpoint.spec.dimensions
    fitting = sorted((p for p in sizes if re.search(p, request.model)), key=len)
    size = request.dimensions or (sizes[fitting[-1]] if fitting else 1536)
    return embeddings([message.content for message in request.messages], size)


def _ranking(scene: Scene) -> list[dict[str, float]]:
    from .media.vectors import ranking

    *documents, query = (message.content for message in scene.request.messages)
    return ranking(query, documents)[: scene.request.body.get("top_n")]


def _has_tool_result(messages: Json = None, provider: str = "openai") -> bool:
    def is_result(message: Json) -> bool:
        if provider not in ("anthropic", "gemini"):
            return bool(pick(message, "role") == "tool")
        blocks = pick(message, "content" if provider == "anthropic" else "parts")
        return pick(message, "role") == "user" and any(
            pick(block, "type") == "tool_result" or pick(block, "functionResponse") is not None
            for block in (blocks if isinstance(blocks, list) else ())
        )

    return isinstance(messages, list) and any(map(is_result, messages))


def _refuse(message: str, param: str | None = None) -> None:
    raise bad_request(message, param)


def _tokens(text: object) -> list[tuple[str, int]]:
    """Each token of a text, with an id."""
    if len(str(text)) > limits.TOKENISED_CHARS:
        raise bad_request(f"'text' may have {limits.TOKENISED_CHARS:,} characters at most.", "text")
    return [(token, zlib.crc32(token.encode()) % 250_000) for token in split_tokens(str(text))]


_FUNCTIONS: dict[str, Callable[[Scene], Callable[..., Any]]] = {
    "uuid": lambda s: lambda: s.new_id("uuid", s.random.random()),
    "timestamp": lambda s: lambda: s.seconds,
    "iso_timestamp": lambda s: lambda: iso(s.now, "milliseconds"),
    "now": lambda s: lambda timestamp=False, utc=True: s.seconds if timestamp else iso(s.now),
    "get_random": lambda s: lambda end, start=0: s.random.randrange(start, end),
    "random_int": lambda s: lambda min=0, max=100: s.random.randint(min, max),
    "random_float": lambda s: lambda min=0, max=1: s.random.uniform(min, max),
    "has_tool_result": lambda s: _has_tool_result,
    "refuse": lambda s: _refuse,
    "tokens": lambda s: _tokens,
    "image": lambda s: partial(_media, "pictures", "image"),
    "video": lambda s: partial(_media, "pictures", "video"),
    "speech": lambda s: partial(_media, "sound", "speech"),
    "packed": lambda s: partial(_media, "vectors", "packed"),
    "quantised": lambda s: partial(_media, "vectors", "quantised"),
}

VARIABLES: dict[str, Callable[[Scene], Any]] = {
    # The request
    "json": lambda s: {} if s.incoming.body is None else s.incoming.body,
    "headers": lambda s: {
        name.decode("latin-1"): value.decode(errors="replace")
        for name, value in s.incoming.headers.items()
    },
    "query": lambda s: s.incoming.query,
    "method": lambda s: s.incoming.method,
    "path_segments": lambda s: list(filter(None, s.incoming.path.split("/"))),
    "base_url": lambda s: f"{s.incoming.scheme}://{s['headers'].get('host')}{s.incoming.prefix}",
    "params": lambda s: s.route.params,
    "request": lambda s: s.request,
    "model": lambda s: s.request.model,
    "streaming": lambda s: s.request.stream,
    "usage_override": lambda s: s.usage_override,
    "output_tokens": lambda s: s.output_tokens,
    "generated_text": lambda s: s.output_tokens and filler(s.output_tokens),
    # The call
    "iso_timestamp": lambda s: iso(s.now, "milliseconds"),
    "now": lambda s: s.now,
    "latency_ms": lambda s: s.latency_ms,
    "quota": lambda s: s.quota,
    "status_code": lambda s: 200,
    "scenario": lambda s: "",
    # The reply
    "choices": _choices,
    "choice": lambda s: _choices(s)[0],
    "parts": lambda s: _choices(s)[0].parts,
    "usage": _usage,
    "body": _body,
    "vectors": _vectors,
    "ranking": _ranking,
    # Streams
    "stream_text": lambda s: _choices(s)[0].text or "",
    "sequence": lambda s: Ticker(map(b"%d".__mod__, count())),
    "padding": _padding,
    **{CALLED + name: bind for name, bind in _FUNCTIONS.items()},
}

SUPPLIED = frozenset(
    {"timestamp", "error", "stored", "hook", "part", "whole_calls"}
    | {"chunk", "chunk_index", "chunk_count", "running_output", "running_total"}
)
"""Variables that are set by the code that renders a template."""

OF_THE_REPLY = frozenset({"choices", "choice", "parts", "part"})
"""A user's template that has none of these speaks for itself, and not for the engine."""
