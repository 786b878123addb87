"""The variables for results that are not a model's reply: a rule's, or else the usual ones."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice
from typing import Any

from ...core.digging import dig
from ...core.errors import bad_request, no_form
from ...core.hosted import Audio, Image
from ...core.results import Ranking
from .context import Maker, Variables
from .hosted import drawn

_USUAL_DIMENSIONS = 1536
_FORMATS = ("mp3", "opus", "aac", "flac", "wav", "pcm")


def _first(variables: Variables) -> Any:
    return next(iter(variables["scripted"]), None)


def _vectors(variables: Variables) -> Iterable[Sequence[float]]:
    from .media.vectors import Embeddings

    request, sizes = variables.context.request, variables.context.spec.dimensions
    fitting = sorted((pattern for pattern in sizes if re.search(pattern, request.model)), key=len)
    size = request.dimensions or (sizes[fitting[-1]] if fitting else _USUAL_DIMENSIONS)
    texts = [message.content for message in request.messages]
    return Embeddings(texts, size, variables["scripted"])


def _ranking(variables: Variables) -> list[dict[str, float]]:
    from .media.vectors import ranking

    request = variables.context.request
    *documents, query = (message.content for message in request.messages)
    ranked = ranking(query, documents)
    if scripted := _first(variables):
        ranked = _reordered(ranked, scripted, documents, request.endpoint)
    return ranked[: request.body.get("top_n")]


def _reordered(
    usual: list[dict[str, float]], scripted: Ranking, documents: list[str], spec_name: str
) -> list[dict[str, float]]:
    """The documents that the rule leaves out keep their order, below its lowest score."""
    places = {text: at for at, text in reversed(list(enumerate(documents)))}
    count, scores = len(scripted.order), dict[int, float]()
    for rank, name in enumerate(scripted.order):
        index = places.get(name) if isinstance(name, str) else name
        if index is None or index >= len(documents):
            raise no_form(spec_name, "this order", f"the request has no document {name!r:.80}")
        score = scripted.scores[rank] if scripted.scores else round(0.99 - 0.5 * rank / count, 6)
        scores.setdefault(index, score)
    lowest = min(scores.values())
    for one in usual:
        scores.setdefault(int(one["index"]), round(one["relevance_score"] * lowest, 6))
    return [{"index": index, "relevance_score": score} for index, score in scores.items()]


def _transcript(variables: Variables) -> str:
    scripted: str | None = _first(variables)
    return variables["heard"] if scripted is None else scripted


def _sound(variables: Variables) -> bytes:
    from .media.sound import speech

    body, scripted = variables.context.request.body, _first(variables) or Audio()
    format, formats = dig(body, "response_format") or "mp3", variables["formats"] or _FORMATS
    if format not in formats:
        message = f"'response_format' must be one of: {', '.join(formats)}."
        raise bad_request(message, "response_format")
    words = scripted.transcript or dig(body, "input")
    return scripted.data or speech(words, format, dig(body, "speed"))


def _pictures(variables: Variables) -> Callable[[int, object, object], list[Image]]:
    """That many, from the rule's in turn; or all of the rule's, if it has more."""
    scripted = _first(variables) or [Image()]

    def pictures(count: int, size: object, format: object) -> list[Image]:
        wanted = islice(cycle(scripted), max(count, len(scripted)))
        return [drawn(one, size, format) for one in wanted]

    return pictures


OF_A_RESULT: dict[str, Maker] = {
    "scripted": lambda _: (),  # for each of the request's inputs, a rule's result or None
    "vectors": _vectors,
    "ranking": _ranking,
    "transcript": _transcript,
    "sound": _sound,
    "pictures": _pictures,
}
