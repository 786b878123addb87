"""The variables that every template has. docs/templates.md lists them."""

import string
import zlib
from collections.abc import Callable
from functools import cache
from itertools import count, cycle
from operator import attrgetter
from random import Random

from ...core.entropy import random_bits
from ...core.outcome import Usage
from ...core.reply import Choice
from ...core.tokens import filler
from ..templating.environment import iso
from ..templating.slots import Ticker
from .context import Maker, Variables
from .ids import BASE62
from .results import OF_A_RESULT
from .usage import input_usage

_ALPHABET = string.ascii_lowercase + string.ascii_uppercase + string.digits
_PADDINGS = 256
_UNIQUE_CHARS = 21


@cache
def _paddings(style: str) -> tuple[bytes, ...]:
    random = Random(0)
    styles: dict[str, Callable[[], str]] = {
        "random": lambda: "".join(random.choices(_ALPHABET, k=random.randrange(16))),
        "spaces": lambda: " " * random.randrange(16),
        "alphabet": lambda: _ALPHABET[: random.randrange(1, len(_ALPHABET))],
    }
    return tuple(styles[style]().encode() for _ in range(_PADDINGS))


@cache
def _paddings_from(style: str, start: int) -> tuple[bytes, ...]:
    return _paddings(style)[start:]


def _padding(variables: Variables) -> Ticker:
    seed, stream = variables.context.seed, variables.context.spec.stream
    start = (random_bits(32) if seed is None else zlib.crc32(seed)) % (_PADDINGS // 2)
    return Ticker(cycle(_paddings_from(stream.padding if stream else "random", start)), "string")


def _unique(variables: Variables) -> Ticker:
    """The random part of an id that each event has for itself."""
    random = Random(variables.context.seed or random_bits(128))
    texts = (random.randbytes(_UNIQUE_CHARS).translate(BASE62) for _ in count())
    return Ticker(texts, "string")


def _choices(variables: Variables) -> list[Choice]:
    return variables.answer.choices if variables.answer else [Choice(0, "stop", None, [])]


def _usage(variables: Variables) -> Usage:
    return variables.answer.usage if variables.answer else input_usage(variables.context)


OF_THE_REPLY: dict[str, Maker] = {
    "choices": _choices,
    "choice": lambda v: _choices(v)[0],
    "parts": lambda v: _choices(v)[0].parts,
    "usage": _usage,
    "stream_text": lambda v: _choices(v)[0].text or "",
}

VARIABLES: dict[str, Maker] = {
    # The request
    "json": lambda v: {} if v.context.incoming.body is None else v.context.incoming.body,
    "headers": attrgetter("context.incoming.header_texts"),
    "query": attrgetter("context.incoming.query"),
    "method": attrgetter("context.incoming.method"),
    "path_segments": lambda v: list(filter(None, v.context.incoming.path.split("/"))),
    "base_url": attrgetter("context.incoming.base_url"),
    "params": attrgetter("context.params"),
    "request": attrgetter("context.request"),
    "model": attrgetter("context.request.model"),
    "streaming": attrgetter("context.request.stream"),
    "usage_override": lambda v: v.context.overrides.usage or {},
    "output_tokens": attrgetter("context.output_tokens"),
    "generated_text": lambda v: v.context.output_tokens and filler(v.context.output_tokens),
    # The call
    "iso_timestamp": lambda v: iso(v.context.now_ms / 1000, "milliseconds"),
    "now": lambda v: v.context.now_ms / 1000,
    "latency_ms": attrgetter("context.latency_ms"),
    "quota": attrgetter("context.quota"),
    "status_code": lambda _: 200,
    "scenario": lambda _: "",
    # The response
    **OF_THE_REPLY,
    **OF_A_RESULT,
    "sequence": lambda _: Ticker(map(b"%d".__mod__, count()), "number"),
    "padding": _padding,
    "unique": _unique,
}

SUPPLIED = ("timestamp", "error", "stored", "body", "facts")
"""Variables that come from the code that renders a template."""
