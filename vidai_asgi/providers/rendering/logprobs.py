"""Log probabilities: those that a reply gives, or made-up ones that depend on its text alone."""

import math
import zlib
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from msgspec.structs import replace

from ...core.budget import spend
from ...core.parts import Logprob
from ...core.reply import Alternative, ShownPart, ShownToken
from ...core.tokens import split_tokens

_OTHER_WORDS = "the a an it this that we you they one in on of to and but so as is was for with"
_OTHERS = [f" {word}" for word in _OTHER_WORDS.split()]
_LEAST_CHANCE = 1e-12


def with_logprobs(part: ShownPart, given: Sequence[Logprob], top: int) -> ShownPart:
    """Each token gets the `top` likeliest, with chances that add up to less than 1."""
    tokens = []
    for one in given or map(_made_up, split_tokens(part.text)):
        spend("its log probabilities", 4 + 3 * top, 400 * (1 + top))
        likeliest = [Alternative(t, p, list(t.encode())) for t, p in _likeliest(one, top)]
        tokens.append(ShownToken(one.token, one.logprob, list(one.token.encode()), likeliest))
    offsets = list(accumulate((len(one.token) for one in tokens[:-1]), initial=0))
    return replace(part, logprobs=tokens, token_offsets=offsets)


def _made_up(token: str) -> Logprob:
    return Logprob(token, -(1 + zlib.crc32(token.encode()) % 5000) / 10_000)


def _likeliest(one: Logprob, top: int) -> list[tuple[str, float]]:
    known = {**one.alternatives, one.token: one.logprob}
    ranked = sorted(known.items(), key=lambda pair: -pair[1])[:top]
    return ranked + list(islice(_unlikely(known), top - len(ranked)))


def _unlikely(known: dict[str, float]) -> Iterator[tuple[str, float]]:
    """Each has a third of the chance of the one before."""
    left = max(1 - sum(map(math.exp, known.values())), _LEAST_CHANCE)
    logprob = min(math.log(left), *known.values())
    for token in _OTHERS:
        if token not in known:
            logprob -= math.log(3)
            yield token, round(logprob, 6)
