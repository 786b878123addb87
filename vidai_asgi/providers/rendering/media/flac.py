"""The tone as FLAC, with the very samples of the WAV."""

import struct
from functools import cache

from ....core.budget import may_pause
from .bits import bits, to_bytes
from .tone import RATE, cycle

_BLOCK = RATE // 5
"""The samples in a frame. They are whole cycles, so every frame begins alike."""


def flac(seconds: float) -> bytes:
    samples = round(seconds * RATE)
    facts = struct.pack(">HH6xQ16x", _BLOCK, _BLOCK, RATE << 44 | 15 << 36 | samples)
    pieces = [b"fLaC\x80\0\0\x22" + facts]
    for number, start in enumerate(range(0, samples, _BLOCK)):
        may_pause("the speech")
        size = min(_BLOCK, samples - start)
        # A frame's number is written as UTF-8 would write it.
        head = b"\xff\xf8\x77\x08" + chr(number).encode() + struct.pack(">H", size - 1)
        frame = head + bytes([_crc(head, 8, 0x07)]) + _prediction()
        pieces.append(frame + struct.pack(">H", _crc(frame, 16, 0x8005)))
    return b"".join(pieces)


@cache
def _prediction() -> bytes:
    """Half a cycle, and the rule that each later sample is minus the one half a cycle before."""
    half = cycle()[: len(cycle()) // 2]
    fields = [
        "01" + bits(len(half) - 1, 5) + "0",  # linear prediction, from so many samples
        *(bits(sample, 16) for sample in half),
        bits(1, 4) + bits(0, 5),  # weights have two bits, and no fraction
        "00" * (len(half) - 1) + "11",  # all are 0 but the oldest sample's, which is -1
        bits(0, 6) + "1111" + bits(0, 5),  # the rule is exact, so corrections take no bits
    ]
    return to_bytes("".join(fields))


def _crc(data: bytes, width: int, polynomial: int) -> int:
    table, shift, mask = _crc_table(width, polynomial), width - 8, (1 << width) - 1
    value = 0
    for byte in data:
        value = value << 8 & mask ^ table[value >> shift ^ byte]
    return value


@cache
def _crc_table(width: int, polynomial: int) -> list[int]:
    """The checksum of each single byte."""
    table = []
    for byte in range(256):
        value = byte << (width - 8)
        for _ in range(8):
            value = value << 1 ^ (polynomial | 1 << width if value >> (width - 1) else 0)
        table.append(value)
    return table
