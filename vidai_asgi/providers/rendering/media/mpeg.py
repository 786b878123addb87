"""The tone as MP3 and as AAC. Each repeats one frame, whose spectrum has a single line."""

from .bits import bits, to_bytes
from .tone import RATE


def mp3(seconds: float) -> bytes:
    """MPEG-2 layer III, mono, at 32 kbit/s. Line 24 of 576 gives 500 Hz."""
    # Lines come in fours, with a 1 for each that is empty. The last 0 is our line's sign.
    spectrum = "1111" * 6 + "0111" + "0"
    fields = [
        bits(0, 9),  # nothing is borrowed from earlier frames
        bits(len(spectrum), 12),
        bits(0, 9),  # no line is stronger than 1
        bits(195, 8),  # the gain, in steps of 1.5 dB
        bits(0, 33),  # no scale factors, a long window, and no tables for strong lines
        "1",  # the table in which four lines are four bits
        spectrum,
    ]
    frame = b"\xff\xf3\x44\xc0" + to_bytes("".join(fields)).ljust(92, b"\0")
    return frame * round(seconds * RATE / 576)


def aac(seconds: float) -> bytes:
    """AAC-LC, mono, in ADTS frames. Line 42 of 1,024 gives 492 Hz, the nearest that repeats."""
    fields = [
        bits(0, 7),  # a single channel
        bits(185, 8),  # the gain, in steps of 1.5 dB
        bits(0, 4) + bits(11, 6) + "0",  # a long sine window, 11 bands, and no prediction
        bits(0, 4) + bits(10, 5),  # ten bands, of four lines each, are empty
        bits(1, 4) + bits(1, 5),  # one band uses codebook 1
        "0",  # its gain is the frame's
        "000",  # no pulses, noise shaping or gain control
        "10110",  # codebook 1's code for the lines 0, 0, 1, 0
        "111",  # the end
    ]
    data = to_bytes("".join(fields))
    # The header ends with the frame's size, and the marks of a variable bit rate and of one block.
    header = b"\xff\xf1\x58\x40" + to_bytes(bits(7 + len(data), 11) + "1" * 11 + "00")
    return (header + data) * round(seconds * RATE / 1024)
