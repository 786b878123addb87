"""Ids in each provider's format, such as `chatcmpl-{base62:29}`."""

import re
from collections.abc import Callable
from hashlib import shake_128
from string import ascii_lowercase, ascii_uppercase, digits

from ..core.entropy import entropy
from ..core.errors import bad_config, unknown
from .scene import Scene
from .spec import Text

IdMaker = Callable[..., str]
"""Takes a scene and, where it needs several ids of one kind, what tells them apart."""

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


def id_maker(kind: str, pattern: Text) -> IdMaker:
    """The last of a pattern's pieces is fixed text; each other one is followed by a random run."""
    *pieces, tail = _FIELD.split(pattern.text.replace("{uuid}", _UUID))
    runs, size, timed = [], 0, "{time}" in pattern.text
    for before, alphabet, length in zip(*[iter(pieces)] * 3, strict=True):
        if alphabet not in _TABLES:
            raise bad_config(f"{pattern.where()}: {unknown('alphabet', alphabet, _TABLES)}")
        runs.append((before, _TABLES[alphabet], slice(size, size := size + int(length))))

    def make(scene: Scene, use: object = "") -> str:
        if scene.token is None:
            noise = entropy.getrandbits(8 * size).to_bytes(size)
        else:
            noise = shake_128(scene.token + f"{kind}{use}".encode()).digest(size)
        made = ""
        for before, table, span in runs:
            made += before + noise[span].translate(table).decode()
        return (made + tail).replace("{time}", str(scene.seconds)) if timed else made + tail

    return make
