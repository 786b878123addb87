"""Ids in each provider's format, such as `chatcmpl-{base62:29}`."""

import re
from hashlib import shake_128
from string import ascii_lowercase, ascii_uppercase, digits

from ...core.entropy import random_bits
from ...core.errors import bad_config, unknown
from ..specs.fields import SpecText
from .context import Maker, RenderContext, Variables

_ALPHABETS = {
    "digits": digits,
    "hex": digits + "abcdef",
    "base36": digits + ascii_lowercase,
    "base62": digits + ascii_lowercase + ascii_uppercase,
    "variant": "89ab",
}
_TABLES = {name: (letters * 64)[:256].encode() for name, letters in _ALPHABETS.items()}
BASE62 = _TABLES["base62"]
"""With `bytes.translate`, it turns random bytes into letters and digits."""
_UUID = "{hex:8}-{hex:4}-4{hex:3}-{variant:1}{hex:3}-{hex:12}"
_FIELD = re.compile(r"\{(\w+):(\d{1,4})\}")


class IdFormat:
    def __init__(self, kind: str, pattern: SpecText) -> None:
        *pieces, self._tail = _FIELD.split(pattern.text.replace("{uuid}", _UUID))
        self._kind = kind.encode()
        self._timed = "{time}" in pattern.text
        self._size = 0
        self._runs: list[tuple[str, bytes, slice]] = []
        """Each is some fixed text, and then the alphabet and the bytes of a random run."""
        for before, alphabet, length in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            if alphabet not in _TABLES:
                raise bad_config(f"{pattern.where()}: {unknown('alphabet', alphabet, _TABLES)}")
            start, self._size = self._size, self._size + int(length)
            self._runs.append((before, _TABLES[alphabet], slice(start, self._size)))

    def make(self, context: RenderContext, use: bytes = b"") -> str:
        """Where a call needs several ids of one kind, `use` tells them apart."""
        if context.seed is None:
            noise = random_bits(8 * self._size).to_bytes(self._size)
        else:
            noise = shake_128(context.seed + self._kind + use).digest(self._size)
        made = ""
        for before, table, span in self._runs:
            made += before + noise[span].translate(table).decode()
        made += self._tail
        return made.replace("{time}", str(context.timestamp)) if self._timed else made

    def as_variable(self) -> Maker:
        if len(self._runs) != 1 or self._tail or self._timed:
            return lambda variables: self.make(variables.context)
        [(prefix, table, _)], size = self._runs, self._size

        def prefixed(variables: Variables) -> str:
            """The usual pattern, which most responses need twice, in fewer steps."""
            if variables.context.seed is not None:
                return self.make(variables.context)
            return prefix + random_bits(8 * size).to_bytes(size).translate(table).decode()

        return prefixed
