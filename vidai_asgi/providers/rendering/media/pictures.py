"""Pictures of one colour, as PNG, JPEG or WebP, and a video of one such picture."""

import re
import struct
import zlib
from collections.abc import Callable
from functools import lru_cache

from ....core import limits
from ....core.errors import bad_request

_GREY = 128


def image(size: object = None, format: object = None) -> bytes:
    """`size` is `WIDTHxHEIGHT` or `auto`."""
    writers: dict[str, Callable[[int, int], bytes]] = {"png": _png, "jpeg": _jpeg, "webp": _webp}
    if (format := str(format or "png")) not in writers:
        raise bad_request(f"'output_format' must be one of: {', '.join(writers)}.", "output_format")
    return writers[format](*_sides(size))


def _sides(size: object) -> tuple[int, int]:
    found = re.fullmatch(
        r"([1-9][0-9]{0,3})x([1-9][0-9]{0,3})", "1024x1024" if size in (None, "auto") else str(size)
    )
    if not found or max(map(int, found.groups())) > limits.IMAGE_SIDE:
        raise bad_request(
            f"'size' must be like 1024x1024, up to {limits.IMAGE_SIDE} a side.", "size"
        )
    return int(found[1]), int(found[2])


@lru_cache(maxsize=8)
def _png(width: int, height: int) -> bytes:
    """One bit a pixel, all pointing at the palette's only colour."""

    def chunk(name: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    return b"\x89PNG\r\n\x1a\n" + b"".join(
        [
            chunk(b"IHDR", struct.pack(">II5B", width, height, 1, 3, 0, 0, 0)),
            chunk(b"PLTE", bytes([_GREY] * 3)),
            chunk(b"IDAT", zlib.compress(bytes((1 + (width + 7) // 8) * height))),
            chunk(b"IEND", b""),
        ]
    )


def _jpeg(width: int, height: int) -> bytes:
    """Every block is two zero bits: no change from mid-grey, then the end of the block."""

    def segment(marker: int, data: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data

    one_code = bytes([1, *[0] * 15, 0])
    blocks = 3 * ((width + 7) // 8) * ((height + 7) // 8)
    whole, spare = divmod(2 * blocks, 8)
    return b"".join(
        [
            b"\xff\xd8",
            segment(0xE0, b"JFIF\0" + bytes([1, 1, 0, 0, 1, 0, 1, 0, 0])),
            segment(0xDB, bytes([0, *[1] * 64])),
            segment(
                0xC0,
                struct.pack(">BHHB", 8, height, width, 3) + bytes([1, 17, 0, 2, 17, 0, 3, 17, 0]),
            ),
            segment(0xC4, b"\x00" + one_code + b"\x10" + one_code),
            segment(0xDA, bytes([3, 1, 0, 2, 0, 3, 0, 0, 63, 0])),
            bytes(whole) + bytes([0xFF >> spare] if spare else []),
            b"\xff\xd9",
        ]
    )


def _webp(width: int, height: int) -> bytes:
    """Lossless, with one symbol in each of its five codes, so the pixels take no bits at all."""
    fields = [(0x2F, 8), (width - 1, 14), (height - 1, 14), (0, 7)]
    for symbol in (_GREY, _GREY, _GREY, 255, 0):
        fields += [(0b101, 3), (symbol, 8)]
    bits = 0
    for value, length in reversed(fields):
        bits = bits << length | value
    data = bits.to_bytes(16, "little")
    return b"RIFF" + struct.pack("<I", 28) + b"WEBPVP8L" + struct.pack("<I", 16) + data


def video(size: object = None) -> bytes:
    """An MP4 of four seconds, whose only frame is a JPEG."""
    width, height = _sides(size or "720x1280")
    frame = _jpeg(width, height)

    def box(name: bytes, *contents: bytes | int) -> bytes:
        data = b"".join(struct.pack(">I", c) if isinstance(c, int) else c for c in contents)
        return struct.pack(">I", len(data) + 8) + name + data

    upright = (1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
    head = box(b"ftyp", b"isom", 0, b"isommp41")
    entry = box(
        b"jpeg",
        0,
        1,
        bytes(16),
        width << 16 | height,
        72 << 16,
        72 << 16,
        0,
        b"\0\1",
        bytes(32),
        0x18FFFF,
    )
    samples = box(
        b"stbl",
        box(b"stsd", 0, 1, entry),
        box(b"stts", 0, 1, 1, 4),
        box(b"stsc", 0, 1, 1, 1, 1),
        box(b"stsz", 0, len(frame), 1),
        box(b"stco", 0, 1, len(head) + 8),
    )
    where = box(b"dinf", box(b"dref", 0, 1, box(b"url ", 1)))
    media = box(
        b"mdia",
        box(b"mdhd", 0, 0, 0, 1, 4, 0),
        box(b"hdlr", 0, 0, b"vide", bytes(13)),
        box(b"minf", box(b"vmhd", 1, 0, 0), where, samples),
    )
    track = box(b"tkhd", 3, 0, 0, 1, 0, 4, bytes(16), *upright, width << 16, height << 16)
    movie = box(b"mvhd", 0, 0, 0, 1, 4, 1 << 16, 1 << 24, 0, 0, *upright, bytes(24), 2)
    return head + box(b"mdat", frame) + box(b"moov", movie, box(b"trak", track, media))
