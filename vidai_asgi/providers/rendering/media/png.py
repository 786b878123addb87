"""The placeholder as a PNG with a palette."""

import struct
import zlib
from itertools import chain

from .landscape import PALETTE, rows

_UNFILTERED, _MINUS_ROW_ABOVE = b"\0", b"\2"
_AS_HEX_DIGITS = bytes.maketrans(bytes(range(16)), b"0123456789abcdef")


def png(width: int, height: int) -> bytes:
    """Four bits a pixel, so that a pixel is one hexadecimal digit."""
    compressor = zlib.compressobj()
    repeated = _MINUS_ROW_ABOVE + bytes((width + 1) // 2)
    pieces, above = [], b""
    for pixels, _ in rows(width, height):
        line = repeated
        if pixels != above:
            digits = pixels.translate(_AS_HEX_DIGITS).decode() + "0" * (width % 2)
            line, above = _UNFILTERED + bytes.fromhex(digits), pixels
        pieces.append(compressor.compress(line))
    return b"".join(
        [
            b"\x89PNG\r\n\x1a\n",
            _chunk(b"IHDR", struct.pack(">II5B", width, height, 4, 3, 0, 0, 0)),
            _chunk(b"PLTE", bytes(chain(*PALETTE))),
            _chunk(b"IDAT", b"".join(pieces) + compressor.flush()),
            _chunk(b"IEND", b""),
        ]
    )


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
