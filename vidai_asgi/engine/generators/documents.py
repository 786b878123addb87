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

    def documents(context: GenerationContext, first: int) -> Iterator[str]:
        from ..model.replying import writers
        from ..model.writing.markdown import document

        return (document(writer.prose, words) for writer in writers(context, first))

    return Pure(documents)
