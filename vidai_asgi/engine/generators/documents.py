"""A generator of long, formatted text."""

from collections.abc import Callable, Iterator
from typing import Annotated

from msgspec import Meta

from ...core.options import checked
from ..context import GenerationContext, Pure


@checked
def markdown(
    words: Annotated[int, Meta(ge=100, le=20_000)] = 300,
) -> Callable[[GenerationContext], str]:
    """A Markdown document with headings, lists, a table, code and links."""
    from ..model.replying import writers  # here, so that only a mock that uses it loads it
    from ..model.writing.markdown import document

    def documents(context: GenerationContext, first: int) -> Iterator[str]:
        return (document(writer.prose, words) for writer in writers(context, first))

    return Pure(documents)
