"""Generators that work on a text: the prompt, unless a `source` is given."""

import inspect
import re
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from msgspec import Meta

from ...core.errors import MockGPTError, bad_config
from ...core.options import checked, compile_regex
from .. import language
from ..context import GenerationContext, budget_of, shared_request
from ..ranking import ANALYSED_CHARS, representative

Source = str | Callable[[GenerationContext], str | Awaitable[str]] | None
MaxChars = Annotated[int, Meta(ge=1, le=ANALYSED_CHARS)]
HowMany = Annotated[int, Meta(ge=1, le=100)]
TextGenerator = Callable[[GenerationContext], Any]

_LIST_MARK = re.compile(r"^(?:[-*•]|\d+\.)\s+")
_FIELDS = {
    "email": r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}",
    "date": r"(?<![0-9])[0-9]{4}[-/年][0-9]{1,2}[-/月][0-9]{1,2}(?![0-9])日?",
    "amount": r"[$¥￥€£] *(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?",
}


@checked
def summary(source: Source = None, max_chars: MaxChars = 240, count: HowMany = 3) -> TextGenerator:
    """The most representative sentences."""
    return _reading(
        source, lambda text, _: language.join(representative(text, count, max_chars, 1))
    )


@checked
def bullets(source: Source = None, max_chars: MaxChars = 500, count: HowMany = 3) -> TextGenerator:
    """The most representative sentences, as a list."""

    def write(text: str, _: GenerationContext) -> str:
        chosen = representative(text, count, max_chars, overhead=len("- \n"))
        return "\n".join(f"- {_LIST_MARK.sub('', sentence)}" for sentence in chosen)[:max_chars]

    return _reading(source, write)


@checked
def keywords(
    source: Source = None, max_chars: MaxChars = ANALYSED_CHARS, count: HowMany = 3
) -> TextGenerator:
    """A JSON array of the most frequent words. It is never cut short by `max_chars`."""
    return _reading(source, lambda text, _: language.keywords(text[:ANALYSED_CHARS], count))


@checked
def title(source: Source = None, max_chars: MaxChars = 24, count: HowMany = 1) -> TextGenerator:
    """The first sentence, as a title."""

    def write(text: str, _: GenerationContext) -> str:
        opening = language.join(language.sentences(text[:ANALYSED_CHARS])[:count])
        return language.clip(opening.lstrip("# ").rstrip(".!?;:。！？；："), max_chars)

    return _reading(source, write)


@checked
def reply(
    source: Source = None,
    max_chars: MaxChars = 500,
    count: HowMany = 3,
    template: Annotated[str, Meta(max_length=2000)] | Callable[..., str] | None = None,
) -> TextGenerator:
    """An acknowledgement. A `template` gets the `text`, and the `previous` assistant message."""

    def write(text: str, context: GenerationContext) -> str:
        messages = shared_request(context).messages
        said = [m.content for m in messages if m.role == "assistant" and m.content]
        values = {"text": text[:ANALYSED_CHARS], "previous": "".join(said[-1:])[:ANALYSED_CHARS]}
        if isinstance(template, str):
            written = re.sub(r"\{(text|previous)\}", lambda found: values[found[1]], template)
        elif template is not None:
            written = template(**values)
        else:
            gist = language.clip(language.join(language.sentences(values["text"])[:count]), 300)
            written = (
                f"收到，你说的是：“{gist}”这是一条模拟回复。"
                if language.is_chinese(text)
                else f'You said: "{gist}" This is a simulated reply.'
            )
        if not isinstance(written, str):
            raise MockGPTError("MOCK_GENERATION", "A reply's `template` must return a string.")
        return language.clip(written, max_chars)

    return _reading(source, write)


@checked
def extract(
    source: Source = None,
    fields: dict[str, Any] | None = None,
    max_chars: MaxChars = ANALYSED_CHARS,
) -> TextGenerator:
    """An object with each pattern's first group or whole match, or null. Never cut short."""
    patterns = {}
    for name, pattern in (_FIELDS if fields is None else fields).items():
        if not isinstance(pattern, str | re.Pattern):
            raise bad_config(f"`fields.{name}`: expected a regular expression")
        patterns[name] = (
            compile_regex(f"fields.{name}", pattern) if isinstance(pattern, str) else pattern
        )

    def write(text: str, _: GenerationContext) -> dict[str, str | None]:
        found = {name: p.search(text[:ANALYSED_CHARS]) for name, p in patterns.items()}
        return {
            name: match and next((g for g in match.groups() if g is not None), match[0])
            for name, match in found.items()
        }

    return _reading(source, write)


def _reading(source: Source, write: Callable[[str, GenerationContext], Any]) -> TextGenerator:
    """A generator that is async only if its source is, so that others can call it directly."""

    def finish(text: object, context: GenerationContext) -> Any:
        if not isinstance(text, str):
            raise MockGPTError("MOCK_SOURCE", f"A source must give a string, not {text!r:.80}.")
        budget_of(context).spend("the text to analyse", min(len(text), ANALYSED_CHARS) // 4)
        return write(text, context)

    async def finish_later(text: Awaitable[object], context: GenerationContext) -> Any:
        return finish(await text, context)

    def generate(context: GenerationContext) -> Any:
        text = source(context) if callable(source) else context.prompt if source is None else source
        return finish_later(text, context) if inspect.isawaitable(text) else finish(text, context)

    return generate
