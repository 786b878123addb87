"""The placeholder as a baseline JPEG.

JPEG gives each block of 8 by 8 pixels, in each of three channels, as a mean and 63 waves. Nearly
all our blocks are like the one before, and few of the others differ, so few are worked out.
"""

import math
import struct
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice, pairwise
from operator import mul

from .bits import bits, to_bytes
from .landscape import PALETTE, rows

_MEAN_STEP, _WAVE_STEP = 8, 16
"""Strengths are rounded to multiples of these."""


def _levels(red: int, green: int, blue: int) -> tuple[int, int, int]:
    """JPEG's channels: brightness, blueness and redness."""
    light = 0.299 * red + 0.587 * green + 0.114 * blue
    return round(light), round(128 + (blue - light) / 1.772), round(128 + (red - light) / 1.402)


_CHANNELS = [
    bytes(_levels(*colour)[channel] for colour in PALETTE).ljust(256) for channel in range(3)
]
"""Tables with which `bytes.translate` turns pixels into one channel's levels."""

# There are two sets of codes. In each, the commonest symbol is a lone 0, and all others have a 1
# and then their place in a list. For means, a symbol is the number of bits in a change of mean.
# For waves, it is how many waves were skipped, and the number of bits in the next one's strength.
_SAME_MEAN = _NO_MORE_WAVES = "0"
_SKIP_SIXTEEN = 0xF0
_MEAN_SYMBOLS = bytes(range(1, 9))
_WAVE_SYMBOLS = bytes([_SKIP_SIXTEEN, *(n << 4 | size for n in range(16) for size in range(1, 8))])
_MEAN_CODES = {symbol: "1" + bits(place, 4) for place, symbol in enumerate(_MEAN_SYMBOLS)}
_WAVE_CODES = {symbol: "1" + bits(place, 7) for place, symbol in enumerate(_WAVE_SYMBOLS)}


def jpeg(width: int, height: int) -> bytes:
    def segment(marker: int, data: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data

    def table(symbols: bytes, length: int) -> bytes:
        """How many codes have each length from 1 to 16, and then what they stand for."""
        counts = {1: 1, length: len(symbols)}
        return bytes(counts.get(n, 0) for n in range(1, 17)) + b"\0" + symbols

    channels = bytes([1, 17, 0, 2, 17, 0, 3, 17, 0])  # all at full size, with the same steps
    return b"".join(
        [
            b"\xff\xd8",
            segment(0xE0, b"JFIF\0" + bytes([1, 1, 0, 0, 1, 0, 1, 0, 0])),
            segment(0xDB, bytes([0, _MEAN_STEP, *[_WAVE_STEP] * 63])),
            segment(0xC0, struct.pack(">BHHB", 8, height, width, 3) + channels),
            segment(0xC4, b"\x00" + table(_MEAN_SYMBOLS, 5) + b"\x10" + table(_WAVE_SYMBOLS, 8)),
            segment(0xDA, bytes([3, 1, 0, 2, 0, 3, 0, 0, 63, 0])),
            # A bare 0xFF would begin a segment.
            to_bytes(_scan(width, height), padding="1").replace(b"\xff", b"\xff\0"),
            b"\xff\xd9",
        ]
    )


def _scan(width: int, height: int) -> str:
    pieces = []
    means: tuple[int, ...] = (128, 128, 128)
    for block, count in _blocks(width, height):
        before = means
        means, waves, again = _coded(block)
        for channel in range(3):
            pieces.append(_change_of_mean(means[channel] - before[channel]) + waves[channel])
        pieces.append(again * (count - 1))
    return "".join(pieces)


def _blocks(width: int, height: int) -> Iterator[tuple[bytes, int]]:
    """Each block's 64 pixels, and how many times in a row it comes."""
    remaining = rows(width, height)
    columns = (width + 7) // 8
    above, blocks = None, []
    while strip := list(islice(remaining, 8)):
        if strip != above:
            above = strip
            # Blocks that overhang the picture repeat its last row and column.
            lines = [pixels + pixels[-1:] * (-width % 8) for pixels, _ in strip]
            lines += lines[-1:] * (8 - len(lines))
            changing = {x // 8 for row in strip for x in row.starts}
            cuts = sorted({columns, *changing, *(column + 1 for column in changing)})
            blocks = [
                (b"".join([line[8 * start : 8 * start + 8] for line in lines]), end - start)
                for start, end in pairwise(cuts)
            ]
        yield from blocks


@lru_cache(maxsize=512)
def _coded(block: bytes) -> tuple[tuple[int, ...], tuple[str, ...], str]:
    """Each channel's mean, each channel's waves in bits, and the bits that repeat the block."""
    channels = [block.translate(table) for table in _CHANNELS]
    waves = tuple(map(_waves, channels))
    means = tuple(round(sum(levels) / 64) for levels in channels)
    return means, waves, "".join(_SAME_MEAN + channel for channel in waves)


@cache
def _change_of_mean(change: int) -> str:
    return _MEAN_CODES[change.bit_length()] + _signed(change) if change else _SAME_MEAN


@cache
def _wave(skipped: int, strength: int) -> str:
    code = _WAVE_CODES[skipped % 16 << 4 | strength.bit_length()]
    return _WAVE_CODES[_SKIP_SIXTEEN] * (skipped // 16) + code + _signed(strength)


def _signed(value: int) -> str:
    """A negative number is its size with every bit flipped."""
    width = value.bit_length()
    return bits(value if value > 0 else value + (1 << width) - 1, width)


def _waves(levels: bytes) -> str:
    total = sum(map(mul, levels, _shares()), _ROUNDING)
    pieces, skipped = [], 0
    for raised in _WHOLE_PARTS.unpack(total.to_bytes(_WHOLE_PARTS.size, "little")):
        if raised == _RAISE:
            skipped += 1
        else:
            pieces.append(_wave(skipped, raised - _RAISE))
            skipped = 0
    return "".join(pieces) + (_NO_MORE_WAVES if skipped else "")


# For speed, the 63 strengths are added up side by side in one long integer. Each has 16 bits for
# its fraction and 16 for its whole part, which is raised so that it is never negative.
_ONE, _RAISE = 1 << 16, 128
_ROUNDING = sum((_RAISE * _ONE + _ONE // 2) << 32 * place for place in range(63))
_WHOLE_PARTS = struct.Struct("<" + "2xH" * 63)


@cache
def _shares() -> list[int]:
    """What one level of each pixel adds to the strengths: the discrete cosine transform."""
    cosines = [
        [math.cos((2 * at + 1) * n * math.pi / 16) / math.sqrt(4 if n else 8) for n in range(8)]
        for at in range(8)
    ]
    zigzag = sorted(
        ((across, down) for across in range(8) for down in range(8) if across or down),
        key=lambda wave: (sum(wave), wave[sum(wave) % 2]),
    )
    return [
        sum(
            round(x[across] * y[down] * _ONE / _WAVE_STEP) << 32 * place
            for place, (across, down) in enumerate(zigzag)
        )
        for y in cosines
        for x in cosines
    ]
