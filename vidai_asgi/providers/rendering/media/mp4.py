"""A still picture as a video."""

import struct


def mp4(frame: bytes, width: int, height: int) -> bytes:
    """Four seconds, whose only frame is this JPEG."""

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
