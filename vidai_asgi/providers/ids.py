"""Ids in each provider's format, such as `chatcmpl-{base62:29}`."""

import re
from collections.abc import Callable
from hashlib import shake_128
from string import ascii_lowercase, ascii_uppercase, digits

from ..core.errors import bad_config, unknown
from .spec import Text

IdMaker = Callable[[bytes, int], str]
"""Takes bytes that stand for one use in one call, and the time in seconds."""

_ALPHABETS = {
    "digits": digits,
    "hex": digits + "abcdef",
    "base36": digits + ascii_lowercase,
    "base62": digits + ascii_lowercase + ascii_uppercase,
    "variant": "89ab",
}
_TABLES = {name: (letters * 64)[:256].encode() for name, letters in _ALPHABETS.items()}
_UUID = "{hex:8}-{hex:4}-4{hex:3}-{variant:1}{hex:3}-{hex:12}"
_FIELD = re.compile(r"\{(\w+):(\d{1,4})\}")


def id_maker(pattern: Text) -> IdMaker:
    """The last of a pattern's pieces is fixed text; each other one is followed by a random run."""
    *pieces, tail = _FIELD.split(pattern.text.replace("{uuid}", _UUID))
    runs, size, timed = [], 0, "{time}" in pattern.text
    for before, alphabet, length in zip(*[iter(pieces)] * 3, strict=True):
        if alphabet not in _TABLES:
            raise bad_config(f"{pattern.where()}: {unknown('alphabet', alphabet, _TABLES)}")
        runs.append((before, _TABLES[alphabet], slice(size, size := size + int(length))))

    def make(label: bytes, seconds: int) -> str:
        noise, made = shake_128(label).digest(size), ""
        for before, table, span in runs:
            made += before + noise[span].translate(table).decode()
        return (made + tail).replace("{time}", str(seconds)) if timed else made + tail

    return make
