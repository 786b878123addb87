"""Silence, as long as a text would take to say, in each format that speech APIs offer."""

import io
import struct
import wave
from collections.abc import Callable

from ....core.errors import bad_request

_RATE = 24_000
_CHARS_A_SECOND = 15
_LONGEST_SECONDS = 30


def speech(text: object, format: object = None) -> bytes:
    if (format := str(format or "mp3")) not in _WRITERS:
        message = f"'response_format' must be one of: {', '.join(_WRITERS)}."
        raise bad_request(message, "response_format")
    seconds = min(1 + len(str(text)) // _CHARS_A_SECOND, _LONGEST_SECONDS)
    return _WRITERS[format](seconds * _RATE)


def _wav(samples: int) -> bytes:
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, _RATE, samples, "NONE", ""))
        writer.writeframes(bytes(2 * samples))
    return file.getvalue()


def _mp3(samples: int) -> bytes:
    """MPEG-2 layer III, mono, at 32 kbit/s. A frame of zeros has no spectrum."""
    return (b"\xff\xf3\x44\xc0" + bytes(92)) * (samples // 576)


def _aac(samples: int) -> bytes:
    """ADTS frames of AAC-LC, each one channel with no bands."""
    return (b"\xff\xf1\x58\x40\x01\x7f\xfc" + b"\x01\x18\x20\x07") * (samples // 1024)


def _crc(data: bytes, width: int, polynomial: int) -> int:
    value = 0
    for byte in data:
        value ^= byte << (width - 8)
        for _ in range(8):
            value = value << 1 ^ (polynomial | 1 << width if value >> (width - 1) else 0)
    return value


def _flac(samples: int) -> bytes:
    """Blocks of a fifth of a second, each one constant."""
    block = _RATE // 5
    facts = struct.pack(">HH6xQ16x", block, block, _RATE << 44 | 15 << 36 | samples)
    file = b"fLaC\x80\0\0\x22" + facts
    for number in range(samples // block):
        # A frame's number is written as UTF-8 would write it.
        head = b"\xff\xf8\x77\x08" + chr(number).encode() + struct.pack(">H", block - 1)
        frame = head + bytes([_crc(head, 8, 0x07), 0, 0, 0])
        file += frame + struct.pack(">H", _crc(frame, 16, 0x8005))
    return file


def _opus(samples: int) -> bytes:
    """Ogg pages of a second, each of 50 silent packets."""

    def page(number: int, flags: int, position: int, packets: list[bytes]) -> bytes:
        head = b"OggS" + struct.pack("<BBQII", 0, flags, position, 1, number)
        rest = bytes([len(packets), *map(len, packets)]) + b"".join(packets)
        return head + struct.pack("<I", _crc(head + bytes(4) + rest, 32, 0x04C11DB7)) + rest

    seconds = samples // _RATE
    file = page(0, 2, 0, [b"OpusHead" + struct.pack("<BBHIhB", 1, 1, 0, _RATE, 0, 0)])
    file += page(1, 0, 0, [b"OpusTags" + bytes(8)])
    for n in range(1, seconds + 1):
        file += page(n + 1, 4 * (n == seconds), n * 48_000, [b"\xf8\xff\xfe"] * 50)
    return file


_WRITERS: dict[str, Callable[[int], bytes]] = {
    "mp3": _mp3,
    "opus": _opus,
    "aac": _aac,
    "flac": _flac,
    "wav": _wav,
    "pcm": lambda samples: bytes(2 * samples),
}
