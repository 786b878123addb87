"""The tone that stands for speech, and its uncompressed forms: PCM, WAV and G.711."""

import math
import struct

RATE = 24_000
_HERTZ = 500
"""Whole cycles of it fill a frame of MP3 or of Opus, so that one frame can be repeated."""
_PEAK = 32_768 * 10 ** (-26 / 20) * math.sqrt(2)
"""Gives an RMS level of -26 dBFS."""
_TELEPHONE_RATE = 8000
_LINEAR, _MU_LAW = 1, 7
"""WAV's numbers for its encodings."""


def cycle(rate: int = RATE) -> list[int]:
    """One cycle, as 16-bit samples."""
    count = rate // _HERTZ
    return [round(_PEAK * math.sin(2 * math.pi * at / count)) for at in range(count)]


def pcm(seconds: float) -> bytes:
    samples = cycle()
    return struct.pack(f"<{len(samples)}h", *samples) * round(seconds * _HERTZ)


def wav(seconds: float) -> bytes:
    layout = struct.pack("<HHIIHH", _LINEAR, 1, RATE, 2 * RATE, 2, 16)
    return _wave_file({b"fmt ": layout, b"data": pcm(seconds)})


def pcmu(seconds: float) -> bytes:
    """G.711 at 8 kHz, as American telephones have it."""
    return bytes(map(_mu_law, cycle(_TELEPHONE_RATE))) * round(seconds * _HERTZ)


def pcma(seconds: float) -> bytes:
    """The same, as European ones do."""
    return bytes(map(_a_law, cycle(_TELEPHONE_RATE))) * round(seconds * _HERTZ)


def mulaw(seconds: float) -> bytes:
    """G.711 in a WAV."""
    data = pcmu(seconds)
    layout = struct.pack("<HHIIHHH", _MU_LAW, 1, _TELEPHONE_RATE, _TELEPHONE_RATE, 1, 8, 0)
    return _wave_file({b"fmt ": layout, b"fact": struct.pack("<I", len(data)), b"data": data})


def _mu_law(sample: int) -> int:
    """A sign, three bits of exponent and four of fraction, all flipped."""
    size = abs(sample) + 132
    exponent = size.bit_length() - 8
    return 0xFF ^ ((sample < 0) << 7 | exponent << 4 | size >> (exponent + 3) & 15)


def _a_law(sample: int) -> int:
    """As in mu-law, but with no bias, and with every other bit flipped."""
    exponent = max(0, abs(sample).bit_length() - 8)
    return 0x55 ^ ((sample >= 0) << 7 | exponent << 4 | abs(sample) >> max(4, exponent + 3) & 15)


def _wave_file(chunks: dict[bytes, bytes]) -> bytes:
    pieces = [b"WAVE"]
    for name, data in chunks.items():
        pieces += [name, struct.pack("<I", len(data)), data]
    return b"".join([b"RIFF", struct.pack("<I", sum(map(len, pieces))), *pieces])
