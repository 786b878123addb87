"""What a rule can give on an endpoint other than chat."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from . import limits
from .errors import bad_config
from .hosted import Audio, Image, ImageFormat, ImageSize
from .options import Count, Name, check, checked
from .output import ModelOutput, ResponseDescription, describe
from .parts import Text
from .scripting import options_as

Score = Annotated[float, Meta(ge=0, le=1)]
Vector = Annotated[
    list[Annotated[float, Meta(ge=-1e30, le=1e30)]],
    Meta(min_length=1, max_length=limits.EMBEDDING_DIMENSIONS),
]
Order = Annotated[list[Count | str], Meta(min_length=1, max_length=10_000)]

_FLAGGED_SCORE = 0.95
WANTED = {
    "transcription": "text",
    "moderation": "`moderation`, as in `generator: {moderation: {flagged: [violence]}}`",
    "embedding": "a list of numbers",
    "rerank": "a list of the documents' indexes or texts, best first",
    "image": "`image`, or text for its revised prompt",
    "speech": "`speech`, or text for a tone of that length",
    "ocr": "text, or a list with the text of each page",
}
"""The endpoints whose results can be scripted, and with what."""
FOR_EACH_INPUT = ("embedding", "moderation")


class Result(Struct, frozen=True):
    task: str
    value: Any


class Verdict(Struct, frozen=True):
    flagged: list[str]
    scores: dict[str, float]


class Ranking(Struct, frozen=True):
    order: list[int | str]
    scores: list[float]


@checked
def moderation(
    flagged: Name | list[Name] | None = None, scores: dict[Name, Score] | None = None
) -> ResponseDescription:
    """A verdict that flags these categories. Any category may be given its score."""
    names = [flagged] if isinstance(flagged, str) else flagged or []
    verdict = Verdict(names, dict.fromkeys(names, _FLAGGED_SCORE) | (scores or {}))
    return ResponseDescription("result", Result("moderation", verdict))


@checked
def embedding(vector: Vector) -> ResponseDescription:
    """This vector, whatever size the request asks for."""
    return ResponseDescription("result", Result("embedding", vector))


@checked
def rerank(order: Order, scores: list[Score] | None = None) -> ResponseDescription:
    """These documents first, each named by its index or its text. The others follow."""
    if len(set(order)) < len(order):
        raise bad_config("`order`: a document is there twice; remove one")
    if scores is not None and (len(scores) != len(order) or scores != sorted(scores)[::-1]):
        raise bad_config("`scores`: give one for each item of `order`, from the highest down")
    return ResponseDescription("result", Result("rerank", Ranking(order, scores or [])))


@checked
def image(
    data: bytes = b"",
    prompt: str = "",
    format: ImageFormat | None = None,
    size: ImageSize | None = None,
) -> ResponseDescription:
    """An image: these bytes, which a file gives in base64, or else a placeholder."""
    part = options_as(
        Image, "image", {"data": data, "prompt": prompt, "format": format, "size": size}
    )
    return ResponseDescription("model", ModelOutput((part,)))


@checked
def speech(data: bytes = b"", transcript: str = "") -> ResponseDescription:
    """Audio: these bytes, which a file gives in base64, or else a tone as long as `transcript`."""
    part = options_as(Audio, "speech", {"data": data, "transcript": transcript})
    return ResponseDescription("model", ModelOutput((part,)))


def result_for(task: str, generated: Any) -> Any:
    """What a generator gave, as that task's templates take it; or an error that says what fits."""
    if isinstance(generated, list) and task in ("embedding", "rerank"):
        generated = embedding(generated) if task == "embedding" else rerank(generated)
    elif isinstance(generated, list) and task == "ocr":
        return check("pages", generated, list[str])
    elif isinstance(generated, Mapping) and task == "moderation":
        generated = moderation(**generated)
    value = describe(generated).value
    if isinstance(value, Result) and value.task == task:
        return value.value
    if isinstance(value, ModelOutput) and (found := _from_parts(task, value.parts)) is not None:
        return found
    wanted = WANTED.get(task, "only `raw`, `http_error` or `reject`")
    raise bad_config(f"{task} takes {wanted}")


def _from_parts(task: str, parts: Sequence[object]) -> Any:
    texts = [part.text for part in parts if isinstance(part, Text)]
    if len(texts) == len(parts):
        whole = "".join(texts)
        by_task = {"transcription": whole, "ocr": texts, "speech": Audio(whole)}
        return [Image(whole)] if task == "image" else by_task.get(task)
    if task == "image" and all(isinstance(part, Image) for part in parts):
        return list(parts)
    return parts[0] if task == "speech" and list(map(type, parts)) == [Audio] else None
