"""The tone as Opus, in an Ogg file."""

import struct
import zlib

from .bits import bits
from .tone import RATE

# 20 ms, which joins up with itself. Unlike our other frames it is not built here, as that would
# take most of an Opus encoder. We had libopus, through PyAV, encode our 500 Hz sine once (mono,
# 24 kbit/s, vbr=off, application=lowdelay, cutoff=4000), and kept the packet that repeats best.
_PACKET = bytes.fromhex(
    "98afe7f613c9281dae601e945facf5c288fce060a71d4a3cd8963a07e8c8"
    "26cd1d34b0fcd9cec2707bbbe065a3321f0c14fa46dd9bdbdfc3157ed5e1"
)
_PACKETS_A_SECOND = 50
_TICKS_A_PACKET = 960
"""Positions in the file are counted at 48 kHz, whatever the sound's own rate."""
_FIRST_PAGE, _LAST_PAGE = 2, 4
_MIRRORED = bytes(int(bits(byte, 8)[::-1], 2) for byte in range(256))


def opus(seconds: float) -> bytes:
    """Two pages of headers, and then one for each second."""
    pages = [
        _page(0, _FIRST_PAGE, 0, [b"OpusHead" + struct.pack("<BBHIhB", 1, 1, 0, RATE, 0, 0)]),
        _page(1, 0, 0, [b"OpusTags" + bytes(8)]),
    ]
    total = round(seconds * _PACKETS_A_SECOND)
    for start in range(0, total, _PACKETS_A_SECOND):
        end = min(start + _PACKETS_A_SECOND, total)
        flags = _LAST_PAGE if end == total else 0
        pages.append(_page(len(pages), flags, end * _TICKS_A_PACKET, [_PACKET] * (end - start)))
    return b"".join(pages)


def _page(number: int, flags: int, position: int, packets: list[bytes]) -> bytes:
    head = b"OggS" + struct.pack("<BBQII", 0, flags, position, 1, number)
    rest = bytes([len(packets), *map(len, packets)]) + b"".join(packets)
    return head + _checksum(head + bytes(4) + rest) + rest


def _checksum(page: bytes) -> bytes:
    """Ogg's CRC is zlib's, with bits in the opposite order and not flipped at the start and end."""
    value = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return value.to_bytes(4, "big").translate(_MIRRORED)
