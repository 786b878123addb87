"""Cuts text into deltas that join to exactly that text."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..core.jsontext import dumps, encode
from ..core.tokens import SHORT_TEXT, count_tokens, split_tokens


class Chunks:
    """`text` in pieces of `size` code points, or by token. Can be iterated more than once."""

    __slots__ = ("_count", "_quoted", "size", "text")

    def __init__(self, text: str, size: int | None = None) -> None:
        self.text = text
        self.size = size
        self._count = count_tokens(text) if size is None else -(-len(text) // size)
        self._quoted = tuple(self._quote()) if len(text) <= SHORT_TEXT else None

    def __iter__(self) -> Iterator[str]:
        text, size = self.text, self.size
        if size is None:
            return iter(split_tokens(text))
        return (text[at : at + size] for at in range(0, len(text), size))

    def __len__(self) -> int:
        return self._count

    def quoted(self) -> Iterable[bytes]:
        """Each piece as a JSON string. Those of a long text are made as they are read."""
        return self._quote() if self._quoted is None else self._quoted

    def _quote(self) -> Iterator[bytes]:
        return map(encode, self) if self.text.isascii() else map(str.encode, map(dumps, self))


def chunks_of(text: str, size: int | None = None) -> Chunks:
    """A rule gives the same reply again and again, so short texts are cut up only once."""
    return _remembered(text, size) if len(text) <= SHORT_TEXT else Chunks(text, size)


_remembered = lru_cache(maxsize=128)(Chunks)
