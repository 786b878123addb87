"""Cuts text into deltas that join to exactly that text."""

from collections.abc import Iterator

from ..core.tokens import count_tokens, split_tokens


class Chunks:
    """`text` in pieces of `size` code points, or by token. Can be iterated more than once."""

    __slots__ = ("size", "text")

    def __init__(self, text: str, size: int | None = None) -> None:
        self.text = text
        self.size = size

    def __iter__(self) -> Iterator[str]:
        text, size = self.text, self.size
        if size is None:
            return iter(split_tokens(text))
        return (text[at : at + size] for at in range(0, len(text), size))

    def __len__(self) -> int:
        return count_tokens(self.text) if self.size is None else -(-len(self.text) // self.size)
