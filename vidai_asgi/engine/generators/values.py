"""Generators of single values, to use alone or for the fields of an object."""

import builtins
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Unpack
from urllib.parse import quote

from msgspec import Meta

from ...core.errors import bad_config
from ...core.jsontext import Json, snapshot
from ...core.options import SAFE_INTEGER, Name, checked
from ...core.output import OutputOptions, ResponseDescription, tool_calls
from .. import language
from ..context import GenerationContext

Integer = Annotated[int, Meta(ge=-SAFE_INTEGER, le=SAFE_INTEGER)]
Number = Annotated[builtins.float, Meta(ge=-1e300, le=1e300)]
Side = Annotated[int, Meta(ge=1, le=4096)]
Items = Annotated[Sequence[Any], Meta(min_length=1)]

_SENTENCES = (
    ("The report is ready for review.", "报告已经准备好，请查阅。"),
    ("Everything is running as expected.", "一切都在按预期运行。"),
    ("The next step is to confirm the details.", "下一步是确认细节。"),
    ("Two options remain, and both are workable.", "还剩两个方案，都可以实施。"),
    ("The results match last week's estimate.", "结果与上周的估计一致。"),
    ("Nothing more is needed for now.", "目前不需要其他操作。"),
)


@checked
def integer(min: Integer = 0, max: Integer = 100) -> Callable[[GenerationContext], int]:
    """A whole number from `min` to `max`, both included."""
    _check_order(min, max)
    return lambda context: context.random.randint(min, max)


@checked
def float(min: Number = 0, max: Number = 1) -> Callable[[GenerationContext], builtins.float]:
    """A number from `min` to `max`."""
    _check_order(min, max)
    return lambda context: context.random.uniform(min, max)


@checked
def boolean() -> Callable[[GenerationContext], bool]:
    """True or false."""
    return lambda context: context.random() < 0.5


@checked
def pick(items: Items) -> Callable[[GenerationContext], Json]:
    """One of `items`, which are data."""
    choices = snapshot(items, "MOCK_CONFIG")
    return lambda context: snapshot(context.random.choice(choices), "MOCK_GENERATION")


@checked
def id(prefix: Name = "mock") -> Callable[[GenerationContext], str]:
    """An identifier."""
    return lambda context: f"{prefix}-{context.random.getrandbits(48):012x}"


@checked
def date() -> Callable[[GenerationContext], str]:
    """The time by the mock's clock, in ISO 8601."""

    def generate(context: GenerationContext) -> str:
        moment = datetime.fromtimestamp(context.clock() / 1000, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    return generate


@checked
def sentence() -> Callable[[GenerationContext], str]:
    """A stock sentence: in Chinese if the prompt is, and otherwise in English."""
    return lambda context: context.random.choice(_SENTENCES)[language.is_chinese(context.prompt)]


@checked
def image_url(width: Side = 320, height: Side = 180) -> Callable[[GenerationContext], str]:
    """A placeholder picture, as an SVG data URL."""

    def generate(context: GenerationContext) -> str:
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">'
            f'<rect width="100%" height="100%" '
            f'fill="hsl({context.random.randrange(360)},50%,80%)"/>'
            f'<text x="50%" y="50%" text-anchor="middle">{width}×{height}</text></svg>'
        )
        return f"data:image/svg+xml,{quote(svg)}"

    return generate


def tool_call(
    name: str, arguments: Json = None, id: str | None = None, **options: Unpack[OutputOptions]
) -> Callable[[GenerationContext], ResponseDescription]:
    """A proposal to call one tool. `arguments` may be a function of the context."""

    def propose(given: Json) -> ResponseDescription:
        call = {"name": name, "arguments": {} if given is None else given, "id": id}
        return tool_calls([call], **options)

    fixed = propose(None if callable(arguments) else arguments)
    return lambda context: propose(arguments(context)) if callable(arguments) else fixed


def _check_order(low: builtins.float, high: builtins.float) -> None:
    if low > high:
        raise bad_config(f"`min`: {low} is above `max`, {high}; swap them")
