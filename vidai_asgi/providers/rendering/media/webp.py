"""The placeholder as a lossless WebP.

A run of one colour is a pixel, and then an order to copy the pixel on the left so many times.
A row like the last is one order to copy the pixels above.
"""

import struct
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from .bits import bits, to_bytes
from .landscape import PALETTE, rows

_FIRST_LENGTH = 256
"""Green's 256 values share an alphabet with the 24 symbols that give the length of a copy."""
_GREEN_SYMBOLS = _FIRST_LENGTH + 24
_FROM_ABOVE, _FROM_THE_LEFT = "0", "1"
_ORDER_OF_CODE_LENGTHS = (17, 18, 0, 1, 2, 3, 4, 5, 16, 6)


def _number(value: int, width: int) -> str:
    """WebP puts a number's lowest bit first."""
    return bits(value, width)[::-1]


def _codes(symbols: Iterable[int]) -> dict[int, str]:
    """Codes of nearly equal length. No code may be left unused, so the first few are shorter."""
    ordered = sorted(set(symbols))
    width = (len(ordered) - 1).bit_length()
    short = 2**width - len(ordered)
    return {
        symbol: bits(place, width - 1) if place < short else bits(place + short, width)
        for place, symbol in enumerate(ordered)
    }


def _table(codes: dict[int, str], symbols: int) -> str:
    """Tells the decoder the length of each symbol's code. Those lengths have codes of their own."""
    lengths = [len(codes.get(symbol, "")) for symbol in range(symbols)]
    length_codes = _codes(lengths)
    return "".join(
        [
            "0" + _number(len(_ORDER_OF_CODE_LENGTHS) - 4, 4),
            *(_number(len(length_codes.get(n, "")), 3) for n in _ORDER_OF_CODE_LENGTHS),
            "0",  # every symbol follows
            *(length_codes[length] for length in lengths),
        ]
    )


_REDS = _codes(red for red, _, _ in PALETTE)
_GREENS = _codes([*(green for _, green, _ in PALETTE), *range(_FIRST_LENGTH, _GREEN_SYMBOLS)])
_BLUES = _codes(blue for _, _, blue in PALETTE)
_PIXELS = [_GREENS[green] + _REDS[red] + _BLUES[blue] for red, green, blue in PALETTE]
_TABLES = "".join(
    [
        _table(_GREENS, _GREEN_SYMBOLS),
        _table(_REDS, 256),
        _table(_BLUES, 256),
        "101" + _number(255, 8),  # alpha has one symbol, opaque, which takes no bits
        "1100" + _number(1, 8),  # distance has two: 0 is the pixel above, and 1 that on the left
    ]
)


def webp(width: int, height: int) -> bytes:
    pieces = [
        _number(0x2F, 8) + _number(width - 1, 14) + _number(height - 1, 14),
        _number(0, 7),  # no alpha, version 0, no transform, no colour cache, one set of tables
        _TABLES,
    ]
    above = b""
    for pixels, starts in rows(width, height):
        if pixels == above:
            pieces.append(_copy(width) + _FROM_ABOVE)
            continue
        above = pixels
        for start, end in pairwise([*starts, width]):
            pieces.append(_PIXELS[pixels[start]])
            if end - start > 1:
                pieces.append(_copy(end - start - 1) + _FROM_THE_LEFT)
    # Each byte is filled from its lowest bit, so the whole is packed backwards.
    text = "".join(pieces)
    text += "0" * (-len(text) % 16)  # a chunk's size is even
    data = to_bytes(text[::-1])[::-1]
    chunk = b"VP8L" + struct.pack("<I", len(data)) + data
    return b"RIFF" + struct.pack("<I", len(chunk) + 4) + b"WEBP" + chunk


@cache
def _copy(length: int) -> str:
    """A symbol gives the two highest bits of `length - 1`, and the others follow as they are."""
    others = max(0, (length - 1).bit_length() - 2)
    highest, rest = divmod(length - 1, 1 << others)
    return _GREENS[_FIRST_LENGTH + 2 * others + highest] + _number(rest, others)
